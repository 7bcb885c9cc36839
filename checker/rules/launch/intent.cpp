#include "rules/launch/intent.h"

#include <set>

namespace wideload::analysis {
namespace {

constexpr std::size_t max_ways_tried = 8;

}  // namespace

LauncherIntent::LauncherIntent(Host& host, Binding& binding, Context& kernel, const Access& access,
                               Inputs ordinary)
    : host_(host),
      binding_(binding),
      kernel_(kernel),
      access_(access),
      ordinary_(std::move(ordinary)),
      guard_(binding.guard_of(access)),
      root_(host.root_of(binding.launch, kernel.program, access)),
      tests_(host.remainder_tests_in(guard_)) {
  std::vector<Value> passed(binding.launch.grid.begin(), binding.launch.grid.end());
  passed.insert(passed.end(), binding.launch.block.begin(), binding.launch.block.end());
  for (const Value parameter : kernel.parameters) passed.push_back(binding.argument(parameter));
  const std::vector<Value> used = host.leaves_in(passed);
  // Two queries of one tensor are about the same thing.
  const auto are_related = [&](Value tested, Value leaf) {
    const host::Leaf& about = host.values.about(tested);
    return tested == leaf || (about.part.ends_with(')') && about.owner == host.values.about(leaf).owner);
  };
  std::erase_if(tests_, [&](Value test) {
    const std::vector<Value> tested = host.leaves_in({test});
    return std::ranges::find_first_of(tested, used, are_related) == tested.end();
  });
}

int LauncherIntent::widest_access(const host::Launch& other) {
  const Program& program = host_.program_of(other.kernel);
  std::map<Value, Value> roots;
  int widest = 0;
  for (const Access& access : program.accesses) {
    if (access.address == no_value) continue;
    const auto [root, added] = roots.try_emplace(program.graph[access.address].known.origin.root);
    if (added) root->second = host_.root_of(other, program, access);
    if (root->second == root_) widest = std::max(widest, access.operand.alignment);
  }
  return widest;
}

// The guards under which other code works on the same array in smaller pieces.
std::vector<Value> LauncherIntent::narrower_ways() {
  if (root_ == no_value) return {};
  std::set<Value> ways;
  const auto is_a_choice = [&](Value guard) {
    const std::vector<Value> theirs = host_.remainder_tests_in(guard);
    return std::ranges::find_first_of(theirs, tests_) != theirs.end() && !host_.holds_under(ordinary_, guard);
  };
  for (const host::Launch& other : host_.launches.followed) {
    if (other.launcher != binding_.launch.launcher || !is_a_choice(other.guard)) continue;
    const int widest = widest_access(other);
    if (widest > 0 && widest < access_.operand.alignment) ways.insert(other.guard);
  }
  for (const host::Handoff& call : host_.launches.handoffs) {
    if (call.launcher == binding_.launch.launcher && std::ranges::count(call.pointers, root_) != 0 &&
        is_a_choice(call.guard))
      ways.insert(call.guard);
  }
  for (const int index : kernel_.accesses_to(kernel_.graph[access_.address].known.origin.root)) {
    const Access& own = kernel_.program.accesses[index];
    if (own.operand.alignment < access_.operand.alignment && is_a_choice(binding_.guard_of(own)))
      ways.insert(binding_.guard_of(own));
  }
  return {ways.begin(), ways.end()};
}

// Whether turning a test round leads from the access to one of `ways`.
bool LauncherIntent::switches_to(const std::vector<Value>& ways, Value test) {
  Graph& graph = host_.graph;
  const bool holds = host_.holds_under(ordinary_, test);
  const Value turned = holds ? graph.negation(test) : test;
  // A product keeps its remainder until all its factors are odd.
  Inputs odd = ordinary_;
  for (const Value leaf : host_.leaves_in({test})) {
    if (!graph[leaf].has(from_pointer))
      odd = odd.with(leaf, host_.value_under(ordinary_, leaf).value_or(0) | 1);
  }
  auto changed = host_.solve(turned, ordinary_);
  if (!changed) changed = host_.solve(turned, odd);
  if (!changed) return false;
  std::size_t tried = 0;
  return std::ranges::any_of(ways, [&](Value way) {
    std::optional<Inputs> there = changed;
    if (!host_.holds_under(*changed, way)) {
      const bool may_turn = std::ranges::count(literals_of(graph, way), Literal{test, holds}) == 0 &&
                            std::ranges::count(host_.remainder_tests_in(way), test) != 0;
      there = may_turn && ++tried <= max_ways_tried ? host_.solve(graph.both(way, turned), *changed)
                                                    : std::nullopt;
    }
    return there && !host_.holds_under(*there, guard_);
  });
}

std::optional<Value> LauncherIntent::choosing_test() {
  const std::vector<Value> ways = tests_.empty() ? tests_ : narrower_ways();
  if (ways.empty()) return std::nullopt;
  for (const Value leaf : host_.leaves_in({guard_})) {
    const bool is_a_flag = host_.graph[leaf].known.bits.high == 1 &&
                           host_.source_of(leaf) == host::Source::input &&
                           !host_.values.about(leaf).part.ends_with(')');
    if (is_a_flag && switches_to(ways, host_.graph.binary_with(Op::equal, leaf, 0))) return std::nullopt;
  }
  const auto found = std::ranges::find_if(tests_, [&](Value test) { return switches_to(ways, test); });
  return found == tests_.end() ? std::nullopt : std::optional(*found);
}

const host::Launch* LauncherIntent::companion(const Inputs& inputs) {
  const auto found = std::ranges::find_if(host_.launches.followed, [&](const host::Launch& other) {
    return root_ != no_value && other.launcher == binding_.launch.launcher &&
           other.kernel != binding_.launch.kernel && host_.holds_under(inputs, other.guard) &&
           widest_access(other) > 0;
  });
  return found == host_.launches.followed.end() ? nullptr : &*found;
}

const host::Launch* LauncherIntent::ragged_companion(const Inputs& inputs) {
  const auto found = std::ranges::find_if(host_.launches.followed, [&](const host::Launch& other) {
    if (root_ == no_value || other.launcher != binding_.launch.launcher ||
        !host_.holds_under(inputs, other.guard) || host_.holds_under(ordinary_, other.guard) ||
        !host_.graph[other.guard].has(from_remainder))
      return false;
    const int widest = widest_access(other);
    return widest > 0 && widest < access_.operand.alignment;
  });
  return found == host_.launches.followed.end() ? nullptr : &*found;
}

}  // namespace wideload::analysis
