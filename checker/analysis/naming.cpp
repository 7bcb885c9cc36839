#include "analysis/naming.h"

#include <fmt/core.h>

#include <set>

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

std::string name_of_leaf(const Program& program, Value value) {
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
    const int bytes = std::max(node.width / 8, 1);
    const Expression offset = part(node.a) - start + Expression::constant(static_cast<i64>(node.detail));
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

void gather_inputs(const Graph& graph, Value value, std::set<Value>& seen, std::vector<Value>& inputs) {
  if (value == no_value || !graph[value].has(from_run_time) || seen.size() > 200 ||
      !seen.insert(value).second)
    return;
  const Node& node = graph[value];
  if (node.op == Op::parameter || node.op == Op::load) {
    if (!node.has(from_pointer)) inputs.push_back(value);
    return;
  }
  for (const Value operand : {node.a, node.b, node.c}) gather_inputs(graph, operand, seen, inputs);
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

std::string describe_thread(const Program& program, const Warp& warp, int lane) {
  const auto [x, y, z] = warp.thread_of(lane);
  std::string text = program.axes == 1   ? fmt::format("thread {}", x)
                     : program.axes == 2 ? fmt::format("thread ({}, {})", x, y)
                                         : fmt::format("thread ({}, {}, {})", x, y, z);
  const Position& position = warp.scenario().position;
  if (position.block != 0) text += fmt::format(" of block {}", position.block);
  if (position.iteration != 0) text += fmt::format(", in iteration {},", position.iteration);
  return text;
}

std::string describe_inputs(const Program& program, const std::vector<Value>& values, Warp& warp, int lane) {
  std::set<Value> seen;
  std::vector<Value> inputs;
  for (const Value value : values) gather_inputs(program.graph, value, seen, inputs);
  std::vector<std::string> shown;
  for (const Value input : inputs) {
    if (!has_lane(warp[input].known, lane) || shown.size() == max_inputs_shown) continue;
    shown.push_back(fmt::format("{} = {}", describe(program, input),
                                as_signed(warp[input].values[lane], program.graph[input].width)));
  }
  return wideload::join(shown, ", ");
}

}  // namespace wideload::analysis
