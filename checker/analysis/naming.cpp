#include "analysis/naming.h"

#include <fmt/core.h>

#include "support/text.h"

namespace wideload::analysis {
namespace {

using Kind = Expression::Kind;

constexpr int max_depth = 3;   // Of operations other than sums and products.
constexpr int max_nodes = 48;  // In one expression.
constexpr std::size_t max_inputs_shown = 3;

std::optional<Kind> kind_of(Op op) {
  switch (op) {
    case Op::div_u:
    case Op::div_s:
      return Kind::quotient;
    case Op::rem_u:
    case Op::rem_s:
      return Kind::remainder;
    case Op::shl:
      return Kind::shift_left;
    case Op::shr_u:
    case Op::shr_s:
      return Kind::shift_right;
    case Op::bit_and:
      return Kind::bit_and;
    case Op::bit_or:
      return Kind::bit_or;
    case Op::bit_xor:
      return Kind::bit_xor;
    case Op::equal:
      return Kind::equal;
    case Op::less_u:
    case Op::less_s:
      return Kind::less;
    default:
      return std::nullopt;
  }
}

// A parameter that is indexed at run time is reached through its address, as a variable is. Null for others.
const Parameter* parameter_at(const Program& program, Value address) {
  const Node& node = program.graph[address];
  if (node.op != Op::variable) return nullptr;
  const std::vector<int>& variables = program.kernel.parameters;
  const auto found = std::ranges::find(variables, static_cast<int>(node.detail));
  return found == variables.end() ? nullptr : &program.setting.parameters[found - variables.begin()];
}

std::string name_of_leaf(const Program& program, Value value) {
  if (const Parameter* parameter = parameter_at(program, value)) return parameter->name;
  const Node& node = program.graph[value];
  if (node.op == Op::variable) {
    const ptx::Variable& variable = program.module.variables[node.detail];
    return variable.space == Space::local ? "the stack frame" : short_name(variable.name);
  }
  if (node.op == Op::parameter) {
    if (const Parameter* parameter = program.parameter_of(value)) return parameter->name;
    return name_by_offset(program.setting.parameters[node.field().index].name,
                          static_cast<int>(node.field().offset));
  }
  constexpr std::array names{"threadIdx", "blockDim", "blockIdx", "gridDim"};
  return node.detail == lane_index ? "lane"
                                   : fmt::format("{}.{}", names[node.detail / 3], "xyz"[node.detail % 3]);
}

Expression index_at(const Expression& offset, int element_bytes) {
  std::vector<Expression::Term> terms = offset.terms();
  for (Expression::Term& term : terms) {
    if (term.coefficient % element_bytes != 0 || offset.has(Kind::unknown)) return Expression::unknown();
    term.coefficient /= element_bytes;
  }
  return Expression::of(std::move(terms));
}

// `m.strides[axis]` for the 4 bytes at `4 * axis + 8` of m.
std::optional<Expression> element_of_field(const Parameter& parameter, const Expression& offset, int bytes) {
  const std::vector<Expression::Term> terms = offset.terms();
  const i64 fixed = !terms.empty() && terms.back().atoms.empty() ? terms.back().coefficient : 0;
  const Parameter* field = parameter.field_at(static_cast<int>(fixed), bytes);
  if (field == nullptr || !field->name.ends_with(']')) return std::nullopt;
  const std::string array = field->name.substr(0, field->name.rfind('['));
  const auto first = std::ranges::find(parameter.fields, array + "[0]", &Parameter::name);
  if (first == parameter.fields.end()) return std::nullopt;
  return Expression::of(Kind::element, {Expression::symbol(array),
                                        index_at(offset - Expression::constant(first->offset), bytes)});
}

Expression express_to(const Program& program, Value value, int depth, int& nodes_left) {
  const Graph& graph = program.graph;
  const Node& node = graph[value];
  if (keeps_low_bits(node.op)) return express_to(program, node.a, depth, nodes_left);
  if (node.is_constant()) return Expression::constant(as_signed(node.detail, std::max(node.width, 2)));
  if (node.op <= Op::variable) return Expression::symbol(name_of_leaf(program, value));
  if (--nodes_left < 0) return Expression::unknown();

  const auto part = [&](Value operand, int deeper = 1) {
    return express_to(program, operand, depth - deeper, nodes_left);
  };
  if (node.op == Op::load) {
    const Value array = graph[node.a].known.origin.root;
    if (array == no_value || depth == 0)
      return Expression::of(Kind::element, {Expression::symbol("memory"), Expression::unknown()});
    const Expression start = part(array);
    // The compiler may read a part of a number.
    const Parameter* typed = program.parameter_of(array);
    const int bytes =
        std::max(node.width / 8, typed != nullptr && typed->data.is_scalar() ? typed->data.element_bytes : 1);
    const Expression offset = part(node.a) - start + Expression::constant(static_cast<i64>(node.detail));
    const Parameter* holder = parameter_at(program, array);
    if (const auto field = holder == nullptr ? std::nullopt : element_of_field(*holder, offset, bytes))
      return *field;
    return Expression::of(Kind::element, {start, index_at(offset, bytes)});
  }
  if (node.op == Op::add || node.op == Op::sub || node.op == Op::mul) {
    const Expression left = part(node.a, 0), right = part(node.b, 0);
    return node.op == Op::add ? left + right : node.op == Op::sub ? left - right : left * right;
  }
  if (depth == 0) return Expression::unknown();
  if (const auto extreme = graph.extreme_in(node))
    return Expression::of(extreme == Graph::Extreme::least ? Kind::minimum : Kind::maximum,
                          {part(node.b), part(node.c)});
  if (node.op == Op::select) return Expression::of(Kind::choice, {part(node.b), part(node.c)});
  const auto kind = kind_of(node.op);
  return kind ? Expression::of(*kind, {part(node.a), part(node.b)}) : Expression::unknown();
}

// "thread (1, 0) of block 1, in iteration 2,"
std::string describe_thread(const Program& program, Warp& warp, int lane) {
  const auto [x, y, z] = warp.thread_of(lane);
  std::string text = program.axes == 1   ? fmt::format("thread {}", x)
                     : program.axes == 2 ? fmt::format("thread ({}, {})", x, y)
                                         : fmt::format("thread ({}, {}, {})", x, y, z);
  const Position& position = warp.scenario().position;
  const std::array<u64, 3> block = warp.block();
  if (block[1] != static_cast<u64>(position.block) || block[2] != block[1]) {
    text += fmt::format(" of block ({}, {}, {})", block[0], block[1], block[2]);
  } else if (block[0] != 0) {
    text += fmt::format(" of block {}", block[0]);
  }
  const u64 iteration = position.loop < 0 ? 0 : warp[program.graph.loops[position.loop].counter][lane];
  return iteration == 0 ? text : fmt::format("{}, in iteration {},", text, iteration);
}

}  // namespace

Expression express(const Program& program, Value value) {
  int nodes_left = max_nodes;
  return express_to(program, value, max_depth, nodes_left);
}

Expression express(const Program& program, const Polynomial& polynomial) {
  std::vector<Expression> summands;
  for (const Term& term : polynomial.terms()) {
    std::vector factors{Expression::constant(static_cast<i64>(term.coefficient))};
    for (const Value atom : term.monomial.atoms()) factors.push_back(express(program, atom));
    summands.push_back(Expression::of(Kind::product, std::move(factors)));
  }
  return Expression::of(Kind::sum, std::move(summands));
}

std::string describe(const Program& program, Value value) { return express(program, value).operand_text(); }

std::string describe_inputs(const Program& program, const std::vector<Value>& values, Warp& warp, int lane) {
  constexpr u64 usual_alignment = 16, widest_alignment = 32;
  std::vector<Value> leaves = leaves_of(program.graph, values);
  std::ranges::sort(leaves);
  std::vector<std::string> shown;
  for (const Value leaf : leaves) {
    const Node& node = program.graph[leaf];
    if (node.op == Op::special || node.op == Op::unknown || !has_lane(warp[leaf].known(), lane) ||
        shown.size() == max_inputs_shown)
      continue;
    const u64 value = warp[leaf][lane];
    if (!node.has(from_pointer)) {
      shown.push_back(fmt::format("{} = {}", describe(program, leaf),
                                  node.width == 8 ? static_cast<i64>(value) : as_signed(value, node.width)));
    } else if (value == 0) {
      shown.push_back(describe(program, leaf) + " = null");
    } else if (value % widest_alignment != 0 && warp.scenario().inputs.chosen(leaf)) {
      const u64 modulus = value % usual_alignment != 0 ? usual_alignment : widest_alignment;
      shown.push_back(fmt::format("{} % {} = {}", describe(program, leaf), modulus, value % modulus));
    }
  }
  return wideload::join(shown, ", ");
}

Witness describe_witness(const Program& program, const Access& access, Warp& warp, int lane,
                         std::vector<Value> values) {
  for (const Choice& choice : warp.scenario().inputs.choices) values.push_back(choice.leaf);
  Witness witness{describe_thread(program, warp, lane), describe_inputs(program, values, warp, lane)};
  const Node& address = program.graph[access.address];
  const Value root = address.known.origin.root;
  if (root != no_value && has_lane(warp[access.address].known(), lane))
    witness.offset = as_signed(warp[access.address][lane] - warp[root][lane], address.width);
  return witness;
}

}  // namespace wideload::analysis
