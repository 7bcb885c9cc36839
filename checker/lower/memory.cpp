#include "lower/memory.h"

#include <span>

namespace wideload::analysis {
namespace {

using Kind = ptx::Operand::Kind;

std::span<const ptx::Operand> lanes_of(const ptx::Operand& operand) {
  return operand.kind == Kind::list ? std::span(operand.items) : std::span(&operand, 1);
}

int lane_width(const ptx::Instruction& instruction) {
  return std::clamp(instruction.mnemonic->type().bits, 1, 64);
}

bool translate_parameter(Frame& frame, const ptx::Instruction& instruction, Value condition) {
  const bool is_load = instruction.mnemonic->opcode == "ld";
  if (instruction.operands.size() != 2 || (!is_load && instruction.mnemonic->opcode != "st")) return false;
  const ptx::Operand& brackets = instruction.operands[is_load ? 1 : 0];
  if (brackets.kind != Kind::address || brackets.items.size() != 1) return false;

  int variable = brackets.items[0].id;
  i64 offset = brackets.items[0].value;
  if (brackets.items[0].kind != Kind::variable) {
    const Node* address = &frame.graph[frame.address_in(brackets.items[0])];
    const bool has_offset = address->op == Op::add && frame.graph[address->b].is_constant();
    offset = has_offset ? static_cast<i64>(frame.graph[address->b].detail) : 0;
    if (has_offset) address = &frame.graph[address->a];
    if (address->op != Op::variable) return false;
    variable = static_cast<int>(address->detail);
  }
  if (offset < 0 || offset > frame.program.module.variables[variable].bytes) return false;
  const ptx::Type type = instruction.mnemonic->type();
  for (const ptx::Operand& lane : lanes_of(instruction.operands[is_load ? 0 : 1])) {
    if (is_load) {
      frame.write(lane, frame.read_parameter(variable, offset, type), condition, type.is_signed());
    } else {
      const Value value = frame.read(lane, lane_width(instruction));
      const auto [slot, added] = frame.slots.try_emplace({variable, offset}, value);
      if (slot->second != value) slot->second = frame.graph.unknown(lane_width(instruction), from_thread);
    }
    offset += type.bits / 8;
  }
  return true;
}

// The bytes that cp.async reads, if it is told. It fills the rest with zeros.
Value source_size(Frame& frame, const ptx::Instruction& instruction, const ptx::MemoryOperand& operand) {
  Graph& graph = frame.graph;
  const bool is_told = operand.kind == AccessKind::async_copy && operand.direction == Direction::load &&
                       instruction.operands.size() > (instruction.mnemonic->has("L2::cache_hint") ? 4U : 3U);
  if (!is_told) return no_value;
  const ptx::Operand& size = instruction.operands[3];
  if (size.kind != Kind::reg || frame.width_of(size.id) != 1) return frame.read(size, 32);
  return graph.select(frame.read(size, 1), graph.constant(0, 32), graph.constant(operand.bytes, 32));
}

// Some instructions ignore the addresses of some lanes.
Value address_counts(Frame& frame, const ptx::Instruction& instruction, const ptx::MemoryOperand& operand) {
  Graph& graph = frame.graph;
  if (operand.kind == AccessKind::matrix) {
    return graph.binary_with(Op::less_u, frame.special("%laneid"), 2 * operand.bytes);
  }
  const Value size = source_size(frame, instruction, operand);
  return size == no_value ? graph.truth(true) : graph.negation(graph.binary_with(Op::equal, size, 0));
}

int used_bytes(const RegisterFlow& registers, const ptx::Instruction& instruction, int bytes) {
  const auto lanes = lanes_of(instruction.operands[0]);
  int first = -1, last = -1;
  for (int lane = 0; lane < std::ssize(lanes); ++lane) {
    if (lanes[lane].kind != Kind::reg || registers.last_read[lanes[lane].id] < 0) continue;
    if (first < 0) first = lane;
    last = lane;
  }
  return first < 0 ? 0 : (last - first + 1) * bytes / static_cast<int>(lanes.size());
}

void write_loaded(Frame& frame, const Access& access, Value condition) {
  Graph& graph = frame.graph;
  const ptx::Instruction& instruction = *access.instruction;
  const ptx::Type type = instruction.mnemonic->type();
  const int width = lane_width(instruction);
  const AccessKind kind = access.operand.kind;
  // What a thread keeps in local memory is its own work, not input that could be anything.
  const bool is_input = access.address != no_value &&
                        (kind == AccessKind::plain || kind == AccessKind::atomic) &&
                        access.operand.space != Space::local && !frame.program.module.is_debug &&
                        graph[access.address].known.origin.space != Space::local;
  Known known{Bits::any(width), {}, type.is_float() ? Content::floating : Content::data};
  const bool is_shared =
      access.address != no_value && graph[access.address].known.origin.space == Space::shared;
  if (is_shared)
    known.ingredients = from_own_memory | (frame.program.has_stored_a_test ? from_hidden_test : 0);
  const Value race = kind == AccessKind::atomic ? graph.unknown(1, from_thread) : no_value;
  const Parameter* array =
      is_input ? frame.program.parameter_of(graph[access.address].known.origin.root) : nullptr;
  if (array != nullptr && !type.is_float() && 8 * array->data.element_bytes == width)
    known.content = array->data.content;
  const auto lanes = lanes_of(instruction.operands[0]);
  for (const ptx::Operand& lane : lanes) {
    if (lane.kind != Kind::reg) continue;
    const u64 offset = (&lane - lanes.data()) * width / 8;
    const Value value = is_input ? graph.fresh(Op::load, width, known, access.address, race, offset)
                                 : graph.unknown(frame.width_of(lane.id),
                                                 from_thread | from_data | from_lane_data | from_hidden_test);
    frame.write(lane, value, condition, type.is_signed());
  }
}

// Other atomics are applied to a float's bits on purpose.
void record_addend(Frame& frame, const ptx::Instruction& atomic) {
  const ptx::Type type = atomic.mnemonic->type();
  const ptx::Operand& addend = atomic.operands.back();
  if (!atomic.inline_asm || !atomic.mnemonic->has("add") || type.packed || addend.kind != Kind::reg ||
      frame.function.registers[addend.id].is_float())
    return;
  frame.program.typed_uses.push_back(
      {&atomic, 2, frame.read_register(addend.id), type.is_float() ? Content::floating : Content::integer});
}

bool stores_a_test(const Frame& frame, const ptx::Instruction& store) {
  bool found = false;
  for_each_register(store.operands.back(), [&](int id) {
    if (frame.registers[id] == no_value) return;
    const Node& stored = frame.graph[frame.registers[id]];
    found |= stored.has(from_remainder) && stored.has(from_parameter | from_pointer);
  });
  return found;
}

struct Summands {
  std::vector<Value> leaves;
  std::vector<Value> other_arms;  // Of choices between a pointer and these, which are then pointers too.
  int budget = 64;
};

// Gathers the leaves that are added up to `value`. Returns whether one of them is known to be an address.
bool gather_summands(const Graph& graph, Value value, Summands& found) {
  const Node& node = graph[value];
  if (--found.budget < 0 || node.known.origin.is_address()) return true;
  if (node.op == Op::parameter || node.op == Op::load) found.leaves.push_back(value);
  const auto gather = [&](Value operand) { return gather_summands(graph, operand, found); };
  switch (node.op) {
    case Op::add:
      return gather(node.a) || gather(node.b);
    case Op::sub:
    case Op::loop_value:
    case Op::after_loop:
      return gather(node.a);
    case Op::bit_and:
      return graph[node.b].is_constant() && graph[node.b].detail >> 63 != 0 && gather(node.a);
    case Op::select: {
      const bool yes = gather(node.b), no = gather(node.c);
      if (yes != no && found.budget >= 0) found.other_arms.push_back(yes ? node.c : node.b);
      return yes || no;
    }
    default:
      return false;
  }
}

void mark_base_of(Program& program, Value address) {
  Graph& graph = program.graph;
  Summands summands;
  const bool has_base = gather_summands(graph, address, summands);
  for (const Value arm : summands.other_arms) mark_base_of(program, arm);
  if (has_base || summands.leaves.empty()) return;
  // A size_t that is added to a pointer is declared after it far more often than before.
  const auto rank = [&](Value leaf) {
    const Parameter* parameter = program.parameter_of(leaf);
    const bool is_number = parameter != nullptr && parameter->data.alignment != 0;
    return std::tuple(is_number, graph[leaf].op == Op::load, graph[leaf].field().index,
                      graph[leaf].field().offset);
  };
  const Value base = std::ranges::min(summands.leaves, {}, rank);
  graph.set_origin(base, {Origin::Kind::address, true, Space::generic, base});
}

}  // namespace

bool translate_memory(Frame& frame, const RegisterFlow& registers, const ptx::Instruction& instruction,
                      Value reached, Value condition) {
  if (instruction.mnemonic->space() == Space::parameter && translate_parameter(frame, instruction, condition))
    return true;
  Graph& graph = frame.graph;
  const std::vector<ptx::MemoryOperand> operands = ptx::memory_operands(instruction);
  for (const ptx::MemoryOperand& operand : operands) {
    Access access{&frame.function, &instruction, operand};
    if (operand.address != nullptr) access.address = frame.address_in(*operand.address);
    access.guard = graph.both(graph.both(reached, condition), address_counts(frame, instruction, operand));
    access.guard = graph.both(access.guard, frame.program.not_stopped);
    access.call = frame.program.call;
    access.loop = graph.current_loop;
    access.barriers_before = frame.program.barriers;
    const bool has_result = writes_first_operand(instruction);
    access.used_bytes = has_result ? used_bytes(registers, instruction, operand.bytes) : operand.bytes;
    const Value size = source_size(frame, instruction, operand);
    if (size != no_value && graph[size].known.bits.trailing_zeros() < access.alignment_bits())
      access.used_bytes = 0;
    frame.program.accesses.push_back(access);

    if (operand.kind == AccessKind::fragment && access.address != no_value &&
        instruction.operands.size() == 3) {
      const Value stride = graph.resize(frame.read(instruction.operands[2], 32), graph[access.address].width);
      const int bits = instruction.mnemonic->has("tf32") ? 32 : instruction.mnemonic->type().bits;
      Access& row = frame.program.accesses.emplace_back(access);
      row.address = graph.binary(Op::add, access.address, graph.binary_with(Op::mul, stride, bits / 8));
      row.is_next_row = true;
    }
    if (operand.kind == AccessKind::atomic) record_addend(frame, instruction);
    if (has_result) write_loaded(frame, access, condition);
    if (instruction.mnemonic->opcode == "st" && operand.space != Space::global &&
        !frame.program.has_stored_a_test) {
      frame.program.has_stored_a_test = stores_a_test(frame, instruction);
    }
  }
  return !operands.empty();
}

void mark_pointers(Program& program) {
  for (const Access& access : program.accesses) {
    const Space space = access.operand.space;
    if (access.address == no_value || (space != Space::global && space != Space::generic)) continue;
    if (program.graph[access.address].width == 64) mark_base_of(program, access.address);
  }
}

}  // namespace wideload::analysis
