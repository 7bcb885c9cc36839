#include "rules/out_of_bounds/ranges.h"

namespace wideload::analysis {
namespace {

constexpr std::size_t max_provers_held = 64;

}  // namespace

Premises Ranges::premises_of(const Hypothesis& hypothesis) const {
  Premises premises{.ignored_caps = hypothesis.ignored_caps};
  for (const auto& [value, fact] : context_.assumed) {
    const i64 given = as_signed(fact.value, context_.graph[value].width);
    if (fact.modulus == 0) premises.ranges[value] = {given, given};
  }
  for (int axis = 0; axis < 3; ++axis) {
    const Value index = context_.warps.chooser.special(thread_index + axis);
    const Value size = context_.warps.chooser.special(block_size + axis);
    if (index != no_value && size != no_value) premises.ascending.emplace_back(index, size);
    if (hypothesis.threads == 0) continue;
    if (index != no_value) premises.ranges[index] = {0, hypothesis.threads - 1};
    if (size != no_value) premises.ranges[size] = {1, hypothesis.threads};
  }
  if (hypothesis.leaf != no_value) premises.ranges[hypothesis.leaf] = {0, hypothesis.most};
  return premises;
}

Range Ranges::of(Value value, Value guard, const Hypothesis& hypothesis) {
  const Graph& graph = context_.graph;
  auto entry = provers_.find({guard, hypothesis});
  if (entry == provers_.end()) {
    if (provers_.size() == max_provers_held) provers_.clear();
    Prover fresh{{graph, context_.induction, guard, premises_of(hypothesis)}};
    entry = provers_.emplace(std::pair(guard, hypothesis), std::move(fresh)).first;
  }
  Prover& prover = entry->second;

  const Node& node = graph[value];
  const bool has_offset = node.op == Op::add && graph[node.b].is_constant() && node.known.origin.is_address();
  const Value base = has_offset ? node.a : value;
  const Wide offset = has_offset ? as_signed(graph[node.b].detail, node.width) : 0;
  const Range* known = prover.ranges.find(base);
  const Range range = known != nullptr ? *known : prover.inequalities.range_of(base);
  prover.ranges.add(base, range);
  return {range.low + offset, range.high + offset};
}

}  // namespace wideload::analysis
