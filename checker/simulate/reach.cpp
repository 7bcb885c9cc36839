#include "simulate/reach.h"

namespace wideload::analysis {
namespace {

constexpr std::size_t max_recent = 6;

}  // namespace

const std::optional<Scenario>& Reach::scenario_for(Value guard, int loop, const ptx::Dimensions& shape) {
  const auto [entry, added] = found_.try_emplace({guard, shape});
  if (!added) return entry->second;

  using enum Inputs::Kind;
  std::vector<Scenario> starts{{shape}};
  if (graph_[guard].has(from_run_time))
    starts.insert(starts.end(), {{shape, {round, 1}}, {shape, {round, 2}}});
  for (auto scenario = recent_.rbegin(); scenario != recent_.rend(); ++scenario) {
    if (scenario->shape == shape && graph_.encloses(scenario->position.loop, loop))
      starts.push_back(*scenario);
  }
  const Aim aim{guard, loop, warp_size / 2 + 1, any_block | any_shape | any_alignment};
  entry->second = solver_.solve(aim, starts);
  if (entry->second && std::ranges::count(starts, *entry->second) == 0) {
    if (recent_.size() == max_recent) recent_.erase(recent_.begin());
    recent_.push_back(*entry->second);
  }
  return entry->second;
}

bool Reach::is_fallback(const Access& access, const Scenario& scenario) {
  constexpr u64 round_unit = 64;
  Scenario rounded = scenario;
  for (auto& [leaf, value] : rounded.inputs.choices) {
    if (graph_[leaf].op != Op::special) value = (value + round_unit - 1) & -round_unit;
  }
  if (rounded == scenario) return false;
  Warp& warp = warps_[rounded];
  return std::ranges::any_of(literals_of(graph_, access.guard, from_congruence), [&](const Literal& test) {
    const bool is_here = graph_.encloses(graph_[test.condition].loop, access.loop);
    return is_here && (warp.present() & ~warp[test.condition].where(!test.holds)) == 0;
  });
}

}  // namespace wideload::analysis
