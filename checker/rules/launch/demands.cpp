#include "rules/launch/demands.h"

#include "analysis/naming.h"

namespace wideload::analysis {
namespace {

using Topic = Breach::Topic;

Value is_off(Graph& graph, const Access& access) {
  const Value excess = graph.binary_with(Op::bit_and, access.address, low_mask(access.alignment_bits()));
  return graph.negation(graph.binary_with(Op::equal, excess, 0));
}

std::optional<Demand> alignment_demand(Context& context, const KernelFacts& kernel, int index) {
  const Access& access = context.program.accesses[index];
  const Alignment& alignment = kernel.accesses[index].alignment;
  const bool is_unproven = alignment.verdict == Alignment::Verdict::unproven;
  if (access.address == no_value ||
      (is_unproven ? alignment.conditions.empty() : alignment.verdict != Alignment::Verdict::aligned))
    return std::nullopt;
  Demand demand{Topic::alignment, index, alignment.conditions, alignment.needs};
  // A cast in the launcher breaks what the parameter's type promises.
  const Value root = context.graph[access.address].known.origin.root;
  if (context.program.parameter_of(root) != nullptr && access.operand.alignment > 1 &&
      demand.of_pointers.empty() && !is_unproven) {
    demand.of_pointers.push_back(
        Requirement::congruence(express(context.program, root), access.operand.alignment));
    demand.of_pointers.back().follows_from_type = true;
  }
  if (demand.conditions.empty() && demand.of_pointers.empty()) return std::nullopt;
  demand.goes_wrong = is_off(context.graph, access);
  return demand;
}

}  // namespace

std::vector<Demand> demands_of(Context& context, const KernelFacts& kernel) {
  std::vector<Demand> demands;
  Graph& graph = context.graph;
  for (int index = 0; index < std::ssize(kernel.accesses); ++index) {
    if (auto demand = alignment_demand(context, kernel, index)) demands.push_back(*std::move(demand));
    const Access& access = context.program.accesses[index];
    const std::vector<Requirement>& limits = kernel.accesses[index].bounds.needs;
    if (limits.empty()) continue;
    const bool hangs_on_data = graph[access.address].has(from_data) || graph[access.guard].has(from_data);
    const Value is_inside = context.is_inside_its_array(access.address, access.bytes_in_each_lane());
    demands.push_back(
        {Topic::bounds, index, limits, {}, hangs_on_data ? no_value : graph.negation(is_inside)});
  }
  for (const Tail& tail : kernel.overrun_tails)
    demands.push_back({Topic::overrun_tail, tail.access, {tail.need}, {}, tail.is_astray});
  for (const Tail& tail : kernel.dropped_tails)
    demands.push_back({Topic::dropped_tail, tail.access, {tail.need}, {}, graph.truth(true)});
  // An input that the launcher holds in 32 bits loses nothing by a cut.
  for (const Overflow& overflow : kernel.overflows) {
    Demand demand{Topic::index_width, overflow.access, {}};
    for (const Expression& input : overflow.wide_inputs)
      demand.conditions.push_back(Requirement::bound(input, low_mask(31)));
    if (!demand.conditions.empty()) demands.push_back(std::move(demand));
  }
  return demands;
}

}  // namespace wideload::analysis
