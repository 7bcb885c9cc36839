#include "rules/out_of_bounds/witness.h"

#include <set>

namespace wideload::analysis {
namespace {

constexpr int max_loops_tried = 2;
constexpr int later_block = 8;
constexpr std::ptrdiff_t max_copies_apart = 32;
constexpr u64 huge_input = 1 << 22;

}  // namespace

std::span<const int> accesses_near(const Context& context, const Access& access) {
  const std::vector<int>& all = context.accesses_to(context.graph[access.address].known.origin.root);
  const auto here = std::ranges::lower_bound(all, &access - context.program.accesses.data());
  return {here - std::min(here - all.begin(), max_copies_apart),
          here + std::min(all.end() - here, max_copies_apart)};
}

StraySearch::StraySearch(Context& context, const Access& access)
    : context_(context),
      graph_(context.graph),
      access_(access),
      root_(graph_[access.address].known.origin.root),
      is_outside_(graph_.negation(context.is_inside_its_array(access.address, access.bytes_in_each_lane()))) {
}

std::optional<Stray> StraySearch::look(const Scenario& scenario, int threads) {
  const int lanes_in_crew = threads - scenario.position.warp * warp_size;
  if (lanes_in_crew <= 0) return std::nullopt;
  Warp& warp = context_.warps[scenario];
  LaneMask lanes = warp.passing(is_outside_) & static_cast<LaneMask>(low_mask(lanes_in_crew));
  if (lanes != 0) lanes &= warp.passing(access_.guard);
  return lanes == 0 ? std::nullopt : std::optional(Stray{scenario, first_lane(lanes)});
}

std::vector<Position> StraySearch::positions() const {
  const Node& address = graph_[access_.address];
  std::vector<Position> all{{}};
  for (int loop = access_.loop, tried = 0; loop >= 0 && tried < max_loops_tried;
       loop = graph_.loops[loop].outer, ++tried) {
    if (loop > address.loop) continue;
    all.push_back({.loop = loop, .iteration = Position::last_iteration});
    // The stage of a pipeline comes round after a few.
    const int early = context_.induction.moves_evenly(access_.address, loop) ? 1 : 3;
    for (int iteration = 1; iteration <= early; ++iteration)
      all.push_back({.loop = loop, .iteration = iteration});
  }
  if (address.has(from_block) || graph_[access_.guard].has(from_block))
    all.push_back({.block = address.has(from_block) ? later_block : 1});
  return all;
}

std::optional<Stray> StraySearch::find(const Crew& crew, const Inputs& inputs) {
  Scenario scenario{crew.shape, inputs, {}, Purpose::witness};
  std::set warps{0, std::min(crew.likely_thread / warp_size, scenario.last_warp()), scenario.last_warp()};
  // A test may admit only some warps in the middle of a given block.
  if (context_.program.setting.block && graph_[access_.guard].has(from_thread)) {
    for (int warp = 1; warp < scenario.last_warp(); ++warp) warps.insert(warp);
  }
  for (const Position& position : positions()) {
    scenario.position = position;
    for (const int seed : {0, 1}) {
      scenario.inputs.seed = seed;
      for (const int warp : warps) {
        scenario.position.warp = warp;
        if (auto stray = look(scenario, crew.threads)) return stray;
      }
    }
  }
  return std::nullopt;
}

std::optional<Stray> StraySearch::solve(const Crew& crew, const Inputs& from) {
  const Aim aim{.predicate = graph_.both(access_.guard, is_outside_), .loop = access_.loop, .freedoms = 0};
  const auto solved = context_.solver.solve(aim, {{crew.shape, from, {}, Purpose::witness}});
  return solved ? look(*solved, crew.threads) : std::nullopt;
}

i64 StraySearch::offset_of(const Stray& stray) {
  Warp& warp = context_.warps[stray.scenario];
  return as_signed(warp[access_.address][stray.lane] - warp[root_][stray.lane],
                   graph_[access_.address].width);
}

bool StraySearch::some_warp_strays(Scenario scenario) {
  for (scenario.position.warp = 0; scenario.position.warp <= scenario.last_warp(); ++scenario.position.warp) {
    if (look(scenario)) return true;
  }
  return false;
}

// Which copy of an unrolled access takes the last index hangs on the block's size.
std::vector<StraySearch> StraySearch::copies_of_the_line() {
  const LineTable& lines = context_.program.module.lines;
  const std::vector<SourceLine> line = lines.trace(access_.instruction->source);
  std::vector<StraySearch> copies;
  for (const int index : accesses_near(context_, access_)) {
    const Access& other = context_.program.accesses[index];
    if (other.operand.bytes == access_.operand.bytes && lines.trace(other.instruction->source) == line)
      copies.emplace_back(context_, other);
  }
  return copies;
}

bool StraySearch::holds_for_any_shape(const Stray& stray) {
  const bool is_first = stray.thread() == 0;
  if (!hangs_on_the_shape()) return is_first;

  std::vector<StraySearch> copies = copies_of_the_line();
  const auto strays_in = [&](const ptx::Dimensions& shape) {
    Scenario other = stray.scenario;
    other.shape = shape;
    other.inputs.seed = 1;  // Sizes that the largest blocks do not exhaust.
    if (some_warp_strays(other)) return true;
    return std::ranges::any_of(copies, [&](StraySearch& copy) {
      other.position.loop = copy.access_.loop;
      other.position.iteration = copy.access_.loop < 0 ? 0 : Position::last_iteration;
      return copy.some_warp_strays(other);
    });
  };
  // What is left to other threads in a large block falls to the only thread in the smallest.
  return (is_first || strays_in({1})) && std::ranges::all_of(other_shapes(context_.program), strays_in);
}

bool StraySearch::hangs_on_the_shape() const {
  return graph_[access_.address].has(from_shape) || graph_[access_.guard].has(from_shape);
}

// The remainder of an unrolled loop looks limited to three iterations. The rest of the loop is not.
bool StraySearch::runs_away(const Stray& stray, Value leaf) {
  Scenario scenario = stray.scenario;
  scenario.inputs = scenario.inputs.with(leaf, huge_input & low_mask(graph_[leaf].width));
  return std::ranges::any_of(accesses_near(context_, access_), [&](int index) {
    const Access& other = context_.program.accesses[index];
    if (other.loop < 0 || graph_[other.address].loop != other.loop) return false;
    Warp& first = context_.warps[scenario].at(other.loop, 0);
    if (!has_lane(first.maybe_passing(other.guard), stray.lane)) return false;
    Warp& last = first.at(other.loop, Position::last_iteration);
    const Lanes address = last[other.address];
    return has_lane(last.maybe_passing(other.guard), stray.lane) &&
           (!has_lane(address.known(), stray.lane) ||
            ((address[stray.lane] - last[root_][stray.lane]) & low_mask(32)) >= huge_input / warp_size);
  });
}

bool StraySearch::ends_its_loop(Value leaf) const {
  return access_.loop >= 0 &&
         std::ranges::count(leaves_of(graph_, {graph_.loops[access_.loop].continues}), leaf) != 0;
}

bool StraySearch::is_clamped(const Stray& stray, Value leaf) {
  if (graph_[leaf].width < 32 || !ends_its_loop(leaf)) return false;
  const auto furthest_at = [&](u64 value) -> std::optional<u64> {
    Scenario scenario = stray.scenario;
    scenario.inputs = scenario.inputs.with(leaf, value);
    scenario.position.loop = access_.loop;
    scenario.position.iteration = Position::last_iteration;
    Warp& warp = context_.warps[scenario];
    const bool strays = has_lane(warp.passing(access_.guard) & warp.passing(is_outside_), stray.lane);
    return strays ? std::optional(warp[access_.address][stray.lane]) : std::nullopt;
  };
  // A remainder of the input would differ between these two.
  const auto furthest = furthest_at(huge_input);
  return furthest && furthest == furthest_at(3 * huge_input - 1);
}

// A test that lets the witness through in any launch that does some work: a bound on the whole grid, such
// as `blockIdx.x * blockDim.x + threadIdx.x < n`, or one that the smallest sizes pass, such as `k > 0`.
bool StraySearch::is_mere_gate(Literal test, const Stray& stray) {
  const Node& node = graph_[test.condition];
  if (node.has(from_data) || !graph_.encloses(node.loop, access_.loop)) return false;
  if (node.has(from_thread) && node.has(from_block) && is_ordering(node.op)) return true;
  Scenario smallest = stray.scenario;
  smallest.inputs = {Inputs::Kind::ones};
  const bool passes = has_lane(context_.warps[smallest][test.condition].where(test.holds), stray.lane);
  return passes && (is_ordering(node.op) || !node.has(from_parameter) ||
                    (node.op == Op::equal && graph_[node.b].is(0)));
}

std::vector<Value> StraySearch::limiting_leaves(const Stray& stray) {
  std::vector<Value> limiting{access_.address};
  for (const Literal& test : literals_of(graph_, access_.guard, from_run_time)) {
    if (!is_mere_gate(test, stray)) limiting.push_back(test.condition);
  }
  if (const int loop = stray.scenario.position.loop; loop >= 0)
    limiting.push_back(graph_.loops[loop].continues);
  std::vector<Value> leaves = leaves_of(graph_, limiting);
  // A test of floats has no leaves of its own.
  const auto is_opaque = [&](Value value) {
    return graph_[value].has(from_run_time) && leaves_of(graph_, {value}).empty();
  };
  std::ranges::copy_if(limiting, std::back_inserter(leaves), is_opaque);
  return leaves;
}

}  // namespace wideload::analysis
