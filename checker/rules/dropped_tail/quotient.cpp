#include "rules/dropped_tail/quotient.h"

#include <set>

namespace wideload::analysis {
namespace {

constexpr std::size_t max_nodes_searched = 128;

// Of the array's declared type, in one access.
int elements_in(const Context& context, const Access& access) {
  const Parameter* array = context.program.parameter_of(context.graph[access.address].known.origin.root);
  const bool is_cast =
      array != nullptr && array->data.is_scalar() && access.operand.kind == AccessKind::plain;
  return is_cast ? access.operand.bytes / array->data.element_bytes : 0;
}

bool drops_low_bits(const Graph& graph, const Node& node, int unit) {
  if (const i64 divisor = divisor_of(graph, node); divisor != 0) return divisor % unit == 0;
  return node.op == Op::bit_and && graph[node.b].is_constant() && graph[node.b].detail % unit == 0;
}

// `n / 4 > 0` is folded to `n > 3`, or to `n + 3 > 6` without a sign.
bool is_test_of_a_threshold(const Graph& graph, const Node& node) {
  if (!is_ordering(node.op) || graph[node.a].is_constant() == graph[node.b].is_constant()) return false;
  const Node& tested = graph[graph[node.a].is_constant() ? node.b : node.a];
  return tested.op == Op::parameter ||
         (tested.op == Op::add && graph[tested.a].op == Op::parameter && graph[tested.b].is_constant());
}

}  // namespace

std::optional<VectorBound> bound_by_a_quotient(const Context& context, const Access& access) {
  const Graph& graph = context.graph;
  const int elements = elements_in(context, access);
  if (elements < 2) return std::nullopt;

  std::vector<Value> queue{access.guard}, quotients;
  if (access.loop >= 0) queue.push_back(graph.loops[access.loop].continues);
  std::set<Value> seen;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const Value value = queue[next];
    if (value == no_value || !graph[value].has(from_parameter) || !seen.insert(value).second) continue;
    if (seen.size() > max_nodes_searched) return std::nullopt;
    const Node& node = graph[value];
    if (is_binary(node.op) && graph[node.a].op == Op::parameter && drops_low_bits(graph, node, elements)) {
      if (divisor_of(graph, node) == elements && node.instruction != nullptr) quotients.push_back(value);
    } else if (!is_test_of_a_threshold(graph, node)) {
      queue.insert(queue.end(), {node.a, node.b, node.c});
    }
  }
  if (quotients.size() != 1) return std::nullopt;
  const Node& quotient = graph[quotients[0]];
  if (seen.contains(quotient.a)) return std::nullopt;
  return VectorBound{.index = Polynomial::constant(elements),
                     .limit = Polynomial::atom(quotient.a),
                     .tested = elements - 1,
                     .elements = elements,
                     .test = quotient.instruction};
}

}  // namespace wideload::analysis
