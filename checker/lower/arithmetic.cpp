#include "lower/arithmetic.h"

#include <unordered_map>

#include "lower/registers.h"

namespace wideload::analysis {
namespace {

using Kind = ptx::Operand::Kind;

class Arithmetic {
 public:
  Arithmetic(Frame& frame, const ptx::Instruction& instruction, Value condition)
      : frame_(frame),
        graph_(frame.graph),
        instruction_(instruction),
        name_(*instruction.mnemonic),
        type_(name_.type()),
        condition_(condition) {}

  void translate() {
    record_typed_uses();
    if (!modelled()) write_unknown();
  }

 private:
  struct Rule {
    std::size_t sources;
    Value (Arithmetic::*compute)();
    bool moves_floats = false;
  };

  bool modelled() {
    using A = Arithmetic;
    static const std::unordered_map<std::string_view, Rule> rules{
        {"mov", {1, &A::move, true}},
        {"selp", {3, &A::choose, true}},
        {"add", {2, &A::plain<Op::add>}},
        {"sub", {2, &A::plain<Op::sub>}},
        {"and", {2, &A::plain<Op::bit_and>}},
        {"or", {2, &A::plain<Op::bit_or>}},
        {"xor", {2, &A::plain<Op::bit_xor>}},
        {"div", {2, &A::by_sign<Op::div_u, Op::div_s>}},
        {"rem", {2, &A::by_sign<Op::rem_u, Op::rem_s>}},
        {"shl", {2, &A::shift}},
        {"shr", {2, &A::shift}},
        {"mul", {2, &A::multiply}},
        {"mul24", {2, &A::multiply}},
        {"mad", {3, &A::multiply_add}},
        {"mad24", {3, &A::multiply_add}},
        {"neg", {1, &A::negate}},
        {"not", {1, &A::invert}},
        {"abs", {1, &A::magnitude}},
        {"min", {2, &A::extreme}},
        {"max", {2, &A::extreme}},
        {"cvt", {1, &A::convert}},
        {"cvta", {1, &A::convert_address}},
        {"mapa", {2, &A::map_to_block}},
        {"isspacep", {1, &A::test_space}},
        {"setp", {2, &A::compare}},
        {"popc", {1, &A::count<Op::count_ones>}},
        {"clz", {1, &A::count<Op::leading_zeros>}},
        {"brev", {1, &A::reverse}},
        {"bfind", {1, &A::find_top_bit}},
        {"bfe", {3, &A::extract}},
        {"bfi", {4, &A::insert}},
        {"shfl", {3, &A::shuffle}},
        {"vote", {1, &A::vote}},
        {"elect", {1, &A::elect}}};
    const auto found = rules.find(name_.opcode);
    if (found == rules.end() || instruction_.operands.size() <= found->second.sources) return false;
    for (const ptx::Type& type : name_.types) {
      if (type.bits > 64 || ((type.is_float() || type.packed) && !found->second.moves_floats)) return false;
    }
    if (name_.has("sat") || name_.has("relu")) return false;
    if (name_.opcode == "mov" && result().kind == Kind::list) return unpack();
    const Value value = (this->*found->second.compute)();
    if (value == no_value) return false;
    if (result().kind == Kind::list) {
      write_unknown();  // The `q` of `p|q`.
      if (!result().items.empty())
        frame_.write(result().items[name_.opcode == "elect" ? result().items.size() - 1 : 0], value,
                     condition_);
    } else {
      frame_.write(result(), value, condition_, type_.is_signed());
    }
    return true;
  }

  const ptx::Operand& result() const { return instruction_.operands[0]; }
  int width() const { return std::max(type_.bits, 1); }
  Value source(int index, int bits) { return frame_.read(instruction_.operands[index], bits); }
  Value source(int index) { return source(index, width()); }
  Value less(Value a, Value b) { return graph_.binary(type_.is_signed() ? Op::less_s : Op::less_u, a, b); }

  template <Op Operation>
  Value plain() {
    return graph_.binary(Operation, source(1), source(2));
  }
  template <Op Unsigned, Op Signed>
  Value by_sign() {
    return type_.is_signed() ? plain<Signed>() : plain<Unsigned>();
  }

  template <Op Operation>
  Value count() {
    return graph_.unary(Operation, source(1), 32);
  }

  Value reverse() { return graph_.unary(Op::reverse_bits, source(1), width()); }
  Value find_top_bit() {
    if (type_.is_signed()) return no_value;
    const Value zeros = count<Op::leading_zeros>();
    if (!name_.has("shiftamt")) return graph_.binary(Op::sub, graph_.constant(width() - 1, 32), zeros);
    return graph_.select(graph_.binary_with(Op::equal, source(1), 0), graph_.constant(-1, 32), zeros);
  }

  Value choose() { return graph_.select(source(3, 1), source(1), source(2)); }
  Value negate() { return graph_.binary(Op::sub, graph_.constant(0, width()), source(1)); }
  Value invert() { return graph_.binary_with(Op::bit_xor, source(1), -1); }
  Value magnitude() {
    return graph_.select(graph_.binary_with(Op::less_s, source(1), 0), negate(), source(1));
  }

  Value extreme() {
    const Value a = source(1), b = source(2);
    return name_.opcode == "min" ? graph_.select(less(a, b), a, b) : graph_.select(less(a, b), b, a);
  }

  // Of a packed pair of registers, the low one is often an address or an index.
  Value move() {
    const ptx::Operand& from = instruction_.operands[1];
    if (from.kind != Kind::list) return source(1);
    if (from.items.size() != 2 || width() != 64) return no_value;
    const auto half = [&](int index) { return graph_.resize(frame_.read(from.items[index], 32), 64); };
    return graph_.binary(Op::bit_or, half(0), graph_.binary_with(Op::shl, half(1), 32));
  }

  bool unpack() {
    const auto parts = static_cast<int>(result().items.size());
    if (parts < 2 || width() < 8 * parts) return false;
    const Value whole = source(1);
    for (int part = 0; part < parts; ++part) {
      const Value shifted = graph_.binary_with(Op::shr_u, whole, part * width() / parts);
      frame_.write(result().items[part], graph_.resize(shifted, width() / parts), condition_);
    }
    return true;
  }

  Value shift() {
    if (width() < 16) return no_value;
    Value amount = source(2, 32);
    if (width() < 32) {
      amount = graph_.select(graph_.binary_with(Op::less_u, amount, 32), amount, graph_.constant(32, 32));
    }
    const Op op = name_.opcode == "shl" ? Op::shl : type_.is_signed() ? Op::shr_s : Op::shr_u;
    return graph_.binary(op, source(1), graph_.resize(amount, width()));
  }

  Value multiply() {
    const bool is_24 = name_.opcode.ends_with("24");
    if (name_.has("hi")) return is_24 ? no_value : by_sign<Op::mul_high_u, Op::mul_high_s>();
    const int bits = name_.has("wide") ? std::min(2 * width(), 64) : width();
    const auto factor = [&](int index) {
      return graph_.resize(source(index, is_24 ? 24 : width()), bits, type_.is_signed());
    };
    return graph_.binary(Op::mul, factor(1), factor(2));
  }

  Value multiply_add() {
    const Value product = multiply();
    return product == no_value ? no_value : graph_.binary(Op::add, product, source(3, graph_[product].width));
  }

  Value convert() {
    if (name_.types.size() != 2 || type_.kind == ptx::Type::Kind::untyped) return no_value;
    return graph_.resize(source(1, name_.types[1].bits), width(), name_.types[1].is_signed());
  }

  // Global addresses are generic addresses as they stand.
  Value convert_address() {
    const Value from = source(1);
    if (name_.space() != Space::global) {
      return graph_.unary(name_.has("to") ? Op::from_generic : Op::to_generic, from, width(),
                          static_cast<u64>(name_.space()));
    }
    const Node& node = graph_[from];
    if ((node.op == Op::parameter || node.op == Op::load) && !node.known.origin.is_address()) {
      graph_.set_origin(from, {Origin::Kind::address, true, Space::generic, from});
    }
    return from;
  }

  // The same offset in another block of the cluster. The block's rank goes into the upper bits.
  Value map_to_block() {
    constexpr int offset_bits = 24;
    return graph_.binary(Op::add, source(1),
                         graph_.binary_with(Op::shl, graph_.unknown(width(), from_block), offset_bits));
  }

  Value test_space() { return graph_.unary(Op::is_space, source(1, 64), 1, static_cast<u64>(name_.space())); }

  Value compare() {
    const auto is = [&](std::string_view x, std::string_view y) { return name_.has(x) || name_.has(y); };
    const Value a = source(1), b = source(2);
    Value test = is("eq", "ne")                     ? graph_.binary(Op::equal, a, b)
                 : is("lt", "lo") || is("ge", "hs") ? less(a, b)
                                                    : less(b, a);
    if (name_.has("ne") || is("ge", "hs") || is("le", "ls")) test = graph_.negation(test);
    if (instruction_.operands.size() < 4) return test;
    return graph_.binary(name_.has("and")  ? Op::bit_and
                         : name_.has("or") ? Op::bit_or
                                           : Op::bit_xor,
                         test, source(3, 1));
  }

  std::optional<std::pair<u64, int>> bit_field(int first_operand) {
    const Node &start = graph_[source(first_operand, 32)], &length = graph_[source(first_operand + 1, 32)];
    if (!start.is_constant() || !length.is_constant() || length.detail == 0 ||
        start.detail + length.detail > static_cast<u64>(width())) {
      return std::nullopt;
    }
    return std::pair(start.detail, static_cast<int>(length.detail));
  }

  Value extract() {
    const auto field = bit_field(2);
    if (!field) return no_value;
    const Value shifted = graph_.binary_with(Op::shr_u, source(1), field->first);
    if (!type_.is_signed()) return graph_.binary_with(Op::bit_and, shifted, low_mask(field->second));
    return graph_.resize(graph_.resize(shifted, field->second), width(), true);
  }

  Value insert() {
    const auto field = bit_field(3);
    if (!field) return no_value;
    const u64 mask = low_mask(field->second) << field->first;
    const Value moved =
        graph_.binary_with(Op::bit_and, graph_.binary_with(Op::shl, source(1), field->first), mask);
    return graph_.binary(Op::bit_or, moved, graph_.binary_with(Op::bit_and, source(2), ~mask));
  }

  // Whichever lane it comes from, the result has the bits that all lanes have.
  Value shuffle() {
    const bool is_plain = name_.has("idx") && graph_[source(3, 32)].is(warp_size - 1);
    return graph_.fresh(Op::shuffle, width(), {}, source(1),
                        is_plain ? source(2, 32) : graph_.unknown(32, from_thread));
  }

  Value vote() {
    if (!name_.has("all") && !name_.has("any")) return no_value;
    const Value others = graph_.unknown(1, from_thread);
    return graph_.binary(name_.has("all") ? Op::bit_and : Op::bit_or, source(1, 1), others);
  }

  // One lane, and it is not said which.
  Value elect() { return graph_.binary(Op::equal, frame_.special("%laneid"), graph_.unknown(32, 0)); }

  bool is_one_of(std::initializer_list<std::string_view> opcodes) const {
    return std::ranges::find(opcodes, name_.opcode) != opcodes.end();
  }

  void write_unknown() {
    int ingredients = 0;
    for (std::size_t index = 1; index < instruction_.operands.size(); ++index) {
      for_each_register(instruction_.operands[index], [&](int id) {
        if (frame_.registers[id] != no_value) ingredients |= graph_[frame_.registers[id]].known.ingredients;
      });
    }
    const bool has_floats = std::ranges::any_of(name_.types, &ptx::Type::is_float);
    if (!has_floats) ingredients |= from_thread;   // It may be a vote or a clock.
    if (has_floats) ingredients &= ~from_pointer;  // A float that a null pointer picked holds no address.
    if ((ingredients & from_parameter) != 0 && is_one_of({"bfind", "lop3", "shf", "prmt"}))
      ingredients |= from_hidden_test;
    Content content = type_.is_float() && !type_.packed ? Content::floating : Content::crafted;
    const bool makes_integer = type_.is_signed() || type_.kind == ptx::Type::Kind::unsigned_integer;
    if (name_.opcode == "cvt" && makes_integer) content = Content::integer;
    for_each_register(result(), [&](int id) {
      frame_.write({.kind = Kind::reg, .id = id}, graph_.unknown(frame_.width_of(id), ingredients, content),
                   condition_);
    });
  }

  // The compiler keeps floats in float registers and marks a bit cast with a move, so a value that is in
  // an untyped register when it meets the other sort of arithmetic came through inline asm.
  void record_typed_uses() {
    const ptx::Type type = name_.opcode == "cvt" && name_.types.size() == 2 ? name_.types[1] : type_;
    if (type.packed || type.bits < 16) return;
    const bool takes_floats =
        type.is_float() && !is_one_of({"mov", "selp", "mma", "wmma", "wgmma", "shfl", "set"});
    const bool may_be_asm = instruction_.inline_asm || (type.bits >= 32 && frame_.has_float_registers);
    if (takes_floats ? !may_be_asm : !takes_integers()) return;
    for (int position = 1; position < std::ssize(instruction_.operands); ++position) {
      const ptx::Operand& operand = instruction_.operands[position];
      if (operand.kind != Kind::reg || frame_.registers[operand.id] == no_value) continue;
      const ptx::Type held = frame_.function.registers[operand.id];
      const Value value = frame_.registers[operand.id];
      if (held.is_float() || held.bits == 1 || (!takes_floats && !is_stray_float(operand.id, value)))
        continue;
      frame_.program.typed_uses.push_back(
          {&instruction_, position, value, takes_floats ? Content::floating : Content::integer});
    }
  }

  // Comparing, masking and adding a constant are what is done to a float's bits on purpose.
  bool takes_integers() {
    if (name_.opcode == "cvt") return type_.is_float();
    if (!is_one_of({"add", "sub"})) return is_one_of({"mul", "mad", "div", "rem"});
    return instruction_.operands.size() == 3 && !graph_[source(1)].is_constant() &&
           !graph_[source(2)].is_constant();
  }

  bool is_stray_float(int id, Value value) const {
    const Node& node = graph_[value];
    if (node.known.content != Content::floating || node.instruction == nullptr) return false;
    const auto& made = node.instruction->operands;
    const bool is_asm_result = node.instruction->inline_asm && made[0].kind == Kind::reg && made[0].id == id;
    return instruction_.inline_asm || is_asm_result;
  }

  Frame& frame_;
  Graph& graph_;
  const ptx::Instruction& instruction_;
  const ptx::Mnemonic& name_;
  const ptx::Type type_;
  const Value condition_;
};

}  // namespace

void translate_arithmetic(Frame& frame, const ptx::Instruction& instruction, Value condition) {
  if (writes_first_operand(instruction)) Arithmetic(frame, instruction, condition).translate();
}

}  // namespace wideload::analysis
