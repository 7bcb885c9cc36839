#include "rules/launch/judge.h"

#include <set>

#include "rules/launch/breach.h"
#include "rules/launch/extents.h"
#include "rules/launch/quotients.h"
#include "support/demangle.h"

namespace wideload::analysis {
namespace {

using Cause = Breach::Cause;
using Topic = Breach::Topic;

// Later launches are only tried for proofs.
constexpr std::size_t max_launches_searched = 12;
constexpr int max_copies_searched = 3;  // Of one line.

class LaunchJudge {
 public:
  LaunchJudge(Host& host, Context& context, KernelFacts& kernel)
      : host_(host),
        context_(context),
        kernel_(kernel),
        demands_(demands_of(context, kernel)),
        is_met_(demands_.size(), true) {}

  void judge(Binding& binding, bool searches) {
    proved_.clear();
    copies_.clear();
    for (std::size_t index = 0; index < demands_.size(); ++index) {
      const Demand& demand = demands_[index];
      context_.warps.trim();
      for (const Requirement& condition : demand.conditions) {
        if (!weigh(binding, demand, condition, searches)) is_met_[index] = false;
      }
      for (const Requirement& need : demand.of_pointers) weigh(binding, demand, need, searches);
    }
  }

  void conclude() {
    for (std::size_t index = 0; index < demands_.size(); ++index) {
      if (is_met_[index]) kernel_.launches.met.emplace(demands_[index].topic, demands_[index].access);
    }
    for (const auto& [text, outcome] : kept_) {
      if (outcome.second) kernel_.launches.kept.push_back(outcome.first);
    }
  }

 private:
  bool proves(Binding& binding, const Requirement& requirement, Value guard, Pointers pointers) {
    const auto [known, added] = proved_.try_emplace({requirement.text(), guard, pointers});
    if (added) known->second = host_.graph[guard].is(0) || binding.proves(requirement, guard, pointers);
    return known->second;
  }

  // What the kernel's rules report of the launch's numbers.
  Value contracts_of(Binding& binding, const Requirement& besides) {
    Value all = host_.graph.truth(true);
    std::set<std::string> seen{besides.text()};
    for (const Demand& demand : demands_) {
      for (const Requirement& condition : demand.conditions) {
        const Value is_met = seen.insert(condition.text()).second ? binding.is_met(condition) : no_value;
        if (is_met != no_value && !host_.graph[is_met].is(0)) all = host_.graph.both(all, is_met);
      }
    }
    return all;
  }

  void pass_on(Binding& binding, const Requirement& requirement) {
    const Value quantity = binding.lowered(requirement.quantity);
    if (quantity == no_value || !binding.are_known(host_.leaves_in({quantity}))) return;
    for (const Requirement& own : binding.restated(requirement))
      require(kernel_.launches.passed_on[demangle(binding.launch.launcher)], own);
  }

  // Returns whether the launch meets it.
  bool weigh(Binding& binding, const Demand& demand, const Requirement& requirement, bool searches) {
    const Access& access = context_.program.accesses[demand.access];
    const Value guard = binding.guard_of(access);
    const bool is_proved = proves(binding, requirement, guard, Pointers::unknown);
    const bool is_stated = !requirement.follows_from_type && demand.topic != Topic::index_width;
    if (is_stated) kept_.try_emplace(requirement.text(), requirement, true).first->second.second &= is_proved;
    if (is_proved) return true;
    if (demand.topic == Topic::index_width) return false;
    // What a type promises of a caller's pointer is in doubt only where the launcher casts it to choose a
    // width.
    const bool may_choose = access.is_wide() && host_.graph[guard].has(from_congruence);
    if (!is_stated && !may_choose && proves(binding, requirement, guard, Pointers::aligned)) return false;

    const AccessFacts& facts = kernel_.accesses[demand.access];
    auto& [copies, worst] = copies_[{demand.topic, kernel_.locate(facts.site).source, requirement.text()}];
    if (!searches && is_stated) pass_on(binding, requirement);
    if (!searches || ++copies > max_copies_searched || worst > Cause::partly_tested) return false;
    Breach breach =
        search_for_breach(host_, binding, context_, demand, requirement, contracts_of(binding, requirement));
    worst = breach.cause;
    if (is_stated && worst != Cause::made_up_for && worst != Cause::certain) pass_on(binding, requirement);
    // Of a caller's pointer that nothing is wrong with, the launcher's requirement says all.
    const bool is_reported = std::ranges::count(demand.conditions, requirement) != 0;
    if (is_reported ||
        (breach.cause > Cause::passed_on && (is_stated || breach.cause != Cause::partly_tested)))
      kernel_.launches.breaches.push_back(std::move(breach));
    return false;
  }

  Host& host_;
  Context& context_;
  KernelFacts& kernel_;
  const std::vector<Demand> demands_;
  std::vector<bool> is_met_;
  std::map<std::string, std::pair<Requirement, bool>> kept_;

  // Of the launch at hand.
  std::map<std::tuple<std::string, Value, Pointers>, bool> proved_;
  std::map<std::tuple<Topic, SourceLine, std::string>, std::pair<int, Cause>> copies_;
};

}  // namespace

void take_constant_arguments(Host& host, Context& context) {
  const std::vector<host::Launch>& launches = host.launches_of(context.program.kernel.name);
  if (launches.empty() || host.launches.launched_unseen.contains(launches[0].kernel)) return;
  for (const Value parameter : context.parameters) {
    const Value first = host.argument(launches[0], context.program, parameter);
    const auto agrees = [&](const host::Launch& launch) {
      return host.argument(launch, context.program, parameter) == first;
    };
    if (host.graph[first].is_constant() && !context.assumed.contains(parameter) &&
        std::ranges::all_of(launches, agrees))
      context.program.setting.arguments[parameter] =
          host.graph[first].detail & low_mask(context.graph[parameter].width);
  }
}

void judge_launches(Host& host, Context& context, KernelFacts& kernel) {
  const std::vector<host::Launch>& launches = host.launches_of(kernel.symbol);
  // A dispatch often instantiates more than it can choose.
  if (launches.empty() && !host.launches.dead.contains(kernel.symbol)) return;
  using Scope = AtLaunches::Scope;
  kernel.launches.scope = host.launches.launched_unseen.contains(kernel.symbol) ? Scope::some
                          : host.launches.exported.contains(kernel.symbol)      ? Scope::all_of_the_unit
                                                                                : Scope::all;
  LaunchJudge judge(host, context, kernel);
  std::set<int> kept_inside;
  for (const Overrun& overrun : kernel.overruns) {
    if (overrun.cause <= Overrun::Cause::tested_input) kept_inside.insert(overrun.access);
  }
  std::set<std::vector<Value>> seen;
  for (const host::Launch& launch : launches) {
    std::vector<Value> identity = launch.arguments;
    identity.insert(identity.end(), launch.grid.begin(), launch.grid.end());
    identity.insert(identity.end(), launch.block.begin(), launch.block.end());
    identity.insert(identity.end(), {launch.guard, launch.shared_bytes});
    if (!seen.insert(std::move(identity)).second) continue;
    Binding binding(host, launch, context);
    const bool searches = seen.size() <= max_launches_searched;
    judge.judge(binding, searches);
    std::set<int> inside;
    if (searches) {
      inside = judge_extents(host, binding, context, kernel);
      judge_quotients(host, binding, context, kernel);
    }
    std::erase_if(kept_inside, [&](int access) { return !inside.contains(access); });
  }
  judge.conclude();
  for (const int access : kept_inside) kernel.launches.met.emplace(Topic::bounds, access);
}

}  // namespace wideload::analysis
