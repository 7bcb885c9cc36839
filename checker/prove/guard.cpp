#include "prove/guard.h"

namespace wideload::analysis {

std::vector<Literal> literals_of(const Graph& graph, Value guard, int ingredients) {
  constexpr int max_steps = 256;  // Forgetting the conditions that are far away is safe.
  std::vector<Literal> literals, pending{{guard, true}};
  for (int step = 0; step < max_steps && !pending.empty(); ++step) {
    const auto [condition, holds] = pending.back();
    pending.pop_back();
    const Node& node = graph[condition];
    if (node.is_constant() || (ingredients != 0 && !node.has(ingredients))) continue;
    if (const Value opposite = graph.negated_in(condition); opposite != no_value) {
      pending.push_back({opposite, !holds});
    } else if (node.op == Op::after_loop || node.op == Op::loop_exit) {
      pending.push_back({node.a, holds});
    } else if (node.op == (holds ? Op::bit_and : Op::bit_or)) {
      const bool a_is_chain = graph[node.a].op == node.op;
      pending.push_back({a_is_chain ? node.a : node.b, holds});
      pending.push_back({a_is_chain ? node.b : node.a, holds});
    } else {
      literals.push_back({condition, holds});
    }
  }
  return literals;
}

bool implies(const Graph& graph, Value stronger, Value weaker) {
  if (stronger == weaker) return true;
  std::vector<Literal> given = literals_of(graph, stronger);
  std::ranges::sort(given);
  return std::ranges::all_of(literals_of(graph, weaker), [&](const Literal& literal) {
    return std::ranges::binary_search(given, literal);
  });
}

}  // namespace wideload::analysis
