#include "rules/launch/host.h"

#include <set>
#include <unordered_set>

#include "analysis/naming.h"
#include "model/target.h"
#include "support/text.h"

namespace wideload::analysis {
namespace {

std::unordered_map<Value, Value> said_by(Graph& graph, Value guard) {
  std::unordered_map<Value, Value> said;
  for (const auto& [condition, holds] : literals_of(graph, guard)) {
    said[condition] = graph.truth(holds);
    const Node& test = graph[condition];
    if (holds && test.op == Op::equal && graph[test.b].is_constant()) said[test.a] = test.b;
  }
  return said;
}

Scenario scenario_of(const Inputs& inputs) { return {{1}, inputs, {}, Purpose::witness}; }

// ".shape[1]" is "shape", then "[1]".
std::vector<std::string> steps_of(std::string_view path) {
  std::vector<std::string> steps;
  for (const char c : path) {
    if (c == '.' || c == '[' || steps.empty()) steps.emplace_back();
    if (c != '.') steps.back() += c;
  }
  return steps;
}

}  // namespace

Host::Host(host::Launches& found, Translate translate)
    : launches(found),
      values(found.values),
      graph(values.graph),
      induction(graph),
      translate_(std::move(translate)),
      warps_(values.program, induction, nothing_assumed_) {
  for (host::Launch launch : launches.followed) {
    auto said = said_by(graph, launch.guard);
    for (Value& extent : launch.block) extent = values.rebuilt(extent, said);
    for (Value& extent : launch.grid) extent = values.rebuilt(extent, said);
    launch.shared_bytes = values.rebuilt(launch.shared_bytes, said);
    for (Value& passed : launch.arguments) passed = values.rebuilt(passed, said);
    by_kernel_[launch.kernel].push_back(std::move(launch));
  }
}

const std::vector<host::Launch>& Host::launches_of(std::string_view kernel) const {
  static const std::vector<host::Launch> none;
  const auto found = by_kernel_.find(kernel);
  return found == by_kernel_.end() ? none : found->second;
}

std::vector<ptx::Dimensions> Host::shapes_of(std::string_view kernel) {
  if (launches.launched_unseen.contains(std::string(kernel))) return {};
  std::set<ptx::Dimensions> shapes;
  for (const host::Launch& launch : launches_of(kernel)) {
    const auto extent = [&](Value value) {
      const Node& node = graph[value];
      return node.is_constant() && node.detail <= Target::max_threads ? static_cast<int>(node.detail) : 0;
    };
    // Where several extents are choices, not every combination need occur.
    const int y = extent(launch.block[1]), z = extent(launch.block[2]);
    for (const auto& [condition, x] : values.cases_of(launch.block[0]))
      shapes.insert({y * z == 0 ? extent(launch.block[0]) : extent(x), y, z});
  }
  std::erase_if(shapes, [](const ptx::Dimensions& shape) { return shape.volume() > Target::max_threads; });
  std::vector<ptx::Dimensions> sorted(shapes.begin(), shapes.end());
  std::ranges::stable_sort(sorted, std::greater(), &ptx::Dimensions::volume);
  return sorted;
}

Value Host::argument(const host::Launch& launch, const Program& kernel, Value parameter) {
  using Kind = host::Type::Kind;
  const Node& node = kernel.graph[parameter];
  const Parameter* declared = kernel.parameter_of(parameter);
  const std::size_t index = node.field().index;
  const bool is_known = declared != nullptr && launch.arguments.size() == kernel.setting.parameters.size();
  if (!is_known) return values.number(values.whole(host::Source::opaque, "..."), {});
  Value passed = launch.arguments[index];
  for (const std::string& step :
       steps_of(declared->name.substr(kernel.setting.parameters[index].name.size())))
    passed = values.part(passed, step);
  const Kind kind = node.has(from_pointer)                    ? Kind::pointer
                    : node.known.content == Content::floating ? Kind::other
                    : declared->type == "bool"                ? Kind::boolean
                                                              : Kind::integer;
  const bool is_signed = kind == Kind::integer && !contains(declared->type, "unsigned");
  auto said = said_by(graph, launch.guard);
  return values.rebuilt(values.number(passed, {kind, node.width, is_signed}), said);
}

Value Host::root_of(const host::Launch& launch, const Program& kernel, const Access& access) {
  const Value root = access.address == no_value ? no_value : kernel.graph[access.address].known.origin.root;
  return kernel.parameter_of(root) == nullptr ? no_value
                                              : graph[argument(launch, kernel, root)].known.origin.root;
}

const Program& Host::program_of(const std::string& kernel) {
  auto& program = programs_[kernel];
  if (!program) program = std::make_unique<Program>(translate_(kernel));
  return *program;
}

std::optional<u64> Host::value_under(const Inputs& inputs, Value value) {
  warps_.trim();
  const Lanes lanes = warps_[scenario_of(inputs)][value];
  return has_lane(lanes.known(), 0) ? std::optional(lanes[0]) : std::nullopt;
}

// A launcher may have more tests than one search repairs, so they are taken on one after another.
std::optional<Inputs> Host::solve(Value predicate, Inputs from, std::vector<Value> fixed) {
  for (const Value leaf : leaves_in({predicate})) {
    if (source_of(leaf) != host::Source::iteration) continue;
    from = from.with(leaf, from.chosen(leaf).value_or(0));
    fixed.push_back(leaf);
  }
  std::vector<Literal> tests = literals_of(graph, predicate);
  std::ranges::sort(tests);
  Value so_far = graph.truth(true);
  for (const auto& [condition, holds] : tests) {
    const Value test = holds ? condition : graph.negation(condition);
    so_far = graph.both(so_far, test);
    if (holds_under(from, test)) continue;
    const auto found = Solver(warps_).solve({.predicate = so_far, .freedoms = any_alignment, .fixed = fixed},
                                            {scenario_of(from)});
    if (!found) return std::nullopt;
    from = found->inputs;
  }
  return holds_under(from, predicate) ? std::optional(from) : std::nullopt;
}

const std::optional<Inputs>& Host::ordinary_inputs(Value guard) {
  const auto [known, added] = ordinary_.try_emplace(guard);
  if (added) known->second = solve(guard, {});
  return known->second;
}

std::string Host::describe_inputs(const Inputs& inputs, const std::vector<Value>& leaves) {
  return analysis::describe_inputs(values.program, leaves, warps_[scenario_of(inputs)], 0);
}

std::vector<Value> Host::remainder_tests_in(Value predicate) const {
  std::vector<Value> tests, pending{predicate};
  std::unordered_set<Value> seen;
  while (!pending.empty()) {
    const Value next = pending.back();
    pending.pop_back();
    if (next == no_value || !graph[next].has(from_congruence) || !seen.insert(next).second) continue;
    const Node& node = graph[next];
    pending.insert(pending.end(), {node.a, node.b, node.c});
    const auto is_a_remainder = [&](Value side) {
      while (keeps_low_bits(graph[side].op)) side = graph[side].a;
      const Op op = graph[side].op;
      return op == Op::bit_and || op == Op::rem_u || op == Op::rem_s || op == Op::mul;
    };
    if (node.op == Op::equal && launches.tests.contains(next) &&
        (is_a_remainder(node.a) || is_a_remainder(node.b)))
      tests.push_back(next);
  }
  std::ranges::sort(tests);
  return tests;
}

}  // namespace wideload::analysis
