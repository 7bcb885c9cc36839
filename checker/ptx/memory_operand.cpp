#include "ptx/memory_operand.h"

#include <algorithm>
#include <bit>

namespace wideload::ptx {
namespace {

using enum AccessKind;
using enum Direction;
using Operands = std::vector<MemoryOperand>;

constexpr int matrix_row_bytes = 16;
// The CUDA guide asks 32 bytes of a fragment's pointer, but its rows move in pieces of 16, and run there.
constexpr int fragment_alignment = 16;
constexpr int bulk_alignment = 16;  // Of a bulk copy's addresses, and of its size.
constexpr int bulk_store_size_multiple = 8;
constexpr int barrier_bytes = 8;
constexpr int tensor_box_alignment = 128;
constexpr int tensor_map_alignment = 64;
constexpr int cache_line_bytes = 128;

int element_bytes(const Mnemonic& name) {
  // Only multimem moves the 8-bit floats under their own names: e4m3, e5m2x2, e4m3x4.
  for (const std::string_view modifier : name.modifiers) {
    if (modifier.starts_with("e4m3") || modifier.starts_with("e5m2"))
      return modifier.ends_with("x4") ? 4 : modifier.ends_with("x2") ? 2 : 1;
  }
  return static_cast<int>(std::bit_ceil(unsigned(name.type().bits / 8)));
}

// Takes an instruction's bracketed operands from left to right.
class Reader {
 public:
  explicit Reader(const Instruction& instruction) : instruction_(instruction), name_(*instruction.mnemonic) {}

  Operands read() {
    const std::string_view opcode = name_.opcode;
    if (opcode == "tex" || opcode == "tld4" || opcode == "suld" || opcode == "txq" || opcode == "suq")
      return {{nullptr, texture, load, Space::texture}};
    if (opcode == "sust" || opcode == "sured") return {{nullptr, texture, store, Space::texture}};
    if (opcode == "tcgen05" || opcode == "wgmma") return tensor_core();
    if (!has_more()) return {};
    Operands operands = opcode == "cp" || name_.has("cp") ? copy() : single();
    if (operands.empty()) return {{nullptr, unknown, load, name_.space()}};
    // The barrier that tells when an asynchronous instruction is done comes last.
    if (has_more()) operands.push_back(next(barrier, store, barrier_space(), barrier_bytes));
    return operands;
  }

 private:
  bool has_more() {
    while (at_ < instruction_.operands.size() && instruction_.operands[at_].kind != Operand::Kind::address)
      ++at_;
    return at_ < instruction_.operands.size();
  }

  MemoryOperand next(AccessKind kind, Direction direction, Space space, int bytes, int alignment) {
    // Only a tensor map has more beside it in the brackets: its coordinates.
    const Operand* brackets = has_more() ? &instruction_.operands[at_++] : nullptr;
    if (brackets == nullptr || brackets->items.empty() || (brackets->items.size() > 1 && kind != tensor_map))
      return {nullptr, unknown, direction, space};
    return {brackets->items.data(), kind, direction, space, bytes, std::max(alignment, 1)};
  }

  MemoryOperand next(AccessKind kind, Direction direction, Space space, int bytes) {
    return next(kind, direction, space, bytes, bytes);
  }

  // The operand that follows the addresses.
  MemoryOperand size(Direction direction, int multiple) const {
    if (at_ >= instruction_.operands.size()) return {nullptr, unknown, direction};
    return {&instruction_.operands[at_], bulk_size, direction, Space::parameter, 0, multiple};
  }

  Space barrier_space() const { return name_.spaces.empty() ? Space::generic : Space::shared; }

  Operands single() {
    const std::string_view opcode = name_.opcode;
    const Space space = name_.space();
    const int width = element_bytes(name_) * name_.vector_length;
    const bool is_multicast = opcode == "multimem";
    if (opcode == "st" && name_.has("bulk"))
      return {next(bulk_copy, store, space, 0), size(store, bulk_store_size_multiple)};
    if (opcode == "ld" || opcode == "ldu" || (is_multicast && name_.has("ld_reduce")))
      return {next(plain, load, space, width)};
    if (opcode == "st" || (is_multicast && name_.has("st")) || opcode == "clusterlaunchcontrol")
      return {next(plain, store, space, width)};
    if (opcode == "atom" || opcode == "red" || (is_multicast && name_.has("red")))
      return {next(atomic, store, space, width)};
    if (opcode == "ldmatrix" || opcode == "stmatrix") {
      const int matrices = name_.has("x4") ? 4 : name_.has("x2") ? 2 : 1;
      const int bytes = matrices * (name_.has("m16n16") ? 8 : 4);
      return {next(matrix, opcode == "ldmatrix" ? load : store, space, bytes, matrix_row_bytes)};
    }
    if (opcode == "wmma")
      return {next(fragment, name_.has("load") ? load : store, space, 0, fragment_alignment)};
    if (opcode == "mbarrier") return {next(barrier, store, space, barrier_bytes)};
    if (opcode == "fence" || name_.has("tensormap"))
      return {next(tensor_map, load, space, 0, tensor_map_alignment)};
    if (opcode == "tensormap") {
      Operands maps{next(tensor_map, store, space, 0, tensor_map_alignment)};
      if (name_.spaces.size() == 2)
        maps.push_back(next(tensor_map, load, name_.spaces[1], 0, tensor_map_alignment));
      return maps;
    }
    if (opcode == "prefetch" || opcode == "prefetchu" || opcode == "createpolicy")
      return {next(cache_hint, load, space, 0)};
    if ((opcode == "discard" || opcode == "applypriority") && !name_.has("bulk"))
      return {next(cache_hint, load, space, 0, cache_line_bytes)};
    return {};
  }

  Operands copy() {
    if (name_.has("mbarrier")) return {next(barrier, store, name_.space(), barrier_bytes)};
    if (name_.has("tensor")) return tensor_copy_operands();
    if (name_.has("prefetch"))
      return {next(cache_hint, load, name_.space(), 0, bulk_alignment), size(load, bulk_alignment)};
    if (name_.spaces.size() != 2 || instruction_.operands.size() < 3) return {};
    const Operand& count = instruction_.operands[2];
    const bool is_bulk = name_.has("bulk");
    if (!is_bulk && count.value != 4 && count.value != 8 && count.value != 16) return {};
    const AccessKind kind = is_bulk ? bulk_copy : async_copy;
    const int bytes = is_bulk ? 0 : static_cast<int>(count.value);
    const int alignment = is_bulk ? bulk_alignment : bytes;
    const MemoryOperand to = next(kind, store, name_.spaces[0], bytes, alignment);
    Operands operands{next(kind, load, name_.spaces[1], bytes, alignment), to};
    if (is_bulk) operands.push_back(size(load, bulk_alignment));
    return operands;
  }

  // The tensor's own addresses are in its map, where the host put them.
  Operands tensor_copy_operands() {
    const bool is_prefetch = name_.has("prefetch");
    const bool fills_shared = !is_prefetch && name_.space() == Space::shared;
    Operands operands{{nullptr, tensor_copy, fills_shared || is_prefetch ? load : store, Space::global}};
    if (fills_shared) operands.push_back(next(tensor_copy, store, Space::shared, 0, tensor_box_alignment));
    operands.push_back(next(tensor_map, load, Space::generic, 0, tensor_map_alignment));
    if (!fills_shared && !is_prefetch)
      operands.push_back(next(tensor_copy, load, Space::shared, 0, tensor_box_alignment));
    return operands;
  }

  Operands tensor_core() {
    // These reach only shared memory, and compilers hand them its offsets with no space named.
    if (name_.has("alloc") || (name_.has("commit") && has_more())) {
      MemoryOperand operand = name_.has("alloc") ? next(plain, store, name_.space(), sizeof(std::uint32_t))
                                                 : next(barrier, store, name_.space(), barrier_bytes);
      operand.takes_any_space = name_.spaces.empty();
      return {operand};
    }
    Operands operands;
    if (has_more())
      operands.push_back({nullptr, tensor_memory, name_.has("ld") ? load : store, Space::tensor});
    if (name_.has("mma") || name_.has("mma_async") || name_.has("cp"))
      operands.push_back({nullptr, matrix_descriptor, load, Space::shared});
    return operands;
  }

  const Instruction& instruction_;
  const Mnemonic& name_;
  std::size_t at_ = 0;
};

bool names_a_parameter(const Instruction& instruction) {
  return std::ranges::any_of(instruction.operands, [](const Operand& operand) {
    return operand.kind == Operand::Kind::address && !operand.items.empty() &&
           operand.items[0].kind == Operand::Kind::variable;
  });
}

}  // namespace

std::vector<MemoryOperand> memory_operands(const Instruction& instruction) {
  const Mnemonic& name = *instruction.mnemonic;
  const bool has_brackets =
      std::ranges::count(instruction.operands, Operand::Kind::address, &Operand::kind) != 0;
  if (!has_brackets && !name.has("mma_async")) return {};
  if (name.space() == Space::parameter && names_a_parameter(instruction)) return {};
  std::vector<MemoryOperand> operands = Reader(instruction).read();
  // A hint for memory that has no such cache does nothing.
  for (MemoryOperand& operand : operands)
    operand.takes_any_space |=
        operand.kind == bulk_size || (operand.kind == cache_hint && operand.alignment == 1);
  return operands;
}

}  // namespace wideload::ptx
