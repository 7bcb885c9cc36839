#include "simulate/solver.h"

#include <cmath>
#include <span>

#include "model/target.h"

namespace wideload::analysis {
namespace {

constexpr std::size_t work_for_any_kernel = 12'000, work_for_each_node = 24, work_for_one_search = 24'000;
constexpr int max_rounds = 10, max_rounds_stuck = 2;
constexpr int max_nodes_visited = 300;
constexpr std::size_t max_tests_blamed = 3, max_leaves_tried = 6;
constexpr i64 large = 1 << 20;

// For each lane, the weight of the tests that keep it out.
using Costs = std::array<std::uint16_t, warp_size>;

struct Score {
  int cost = 0;     // Of the lanes that are nearest to passing.
  int lanes = 0;    // How many those are.
  int target = -1;  // The nearest of the lanes that do not pass.

  bool is_better_than(const Score& other) const {
    return cost != other.cost ? cost < other.cost : lanes > other.lanes;
  }
};

// Something that a search can turn.
struct Knob {
  enum class Kind { warp, iteration, leaf, block_size };
  Kind kind;
  int which = 0;  // The loop, the leaf or the axis.
};

}  // namespace

class Solver::Search {
 public:
  Search(Warps& warps, const Aim& aim, std::size_t work)
      : warps_(warps), graph_(warps.program.graph), aim_(aim), deadline_(warps.work + work) {}

  std::optional<Scenario> run(const std::vector<Scenario>& starts) {
    for (const Scenario& start : starts) {
      if (consider(start) && is_done()) return best_;
    }
    for (int round = 0, stuck = 0; round < max_rounds && !is_done() && warps_.work < deadline_; ++round) {
      const Scenario from = *best_;
      const Score before = score_;
      std::vector<Literal> blamed;
      nodes_left_ = max_nodes_visited;
      blame(warps_[from], {aim_.predicate, true}, before.target, blamed);
      for (const Literal& test : blamed) {
        if (repair(from, test, before)) break;
      }
      if (score_.is_better_than(before)) continue;
      if (score_.cost == 0 || ++stuck > max_rounds_stuck) break;
      for (const Literal& test : blamed) extra_weights_[test] += 2;
      score_ = score(from);
    }
    return score_.cost == 0 ? best_ : std::nullopt;
  }

  // The way of a switch names the value that gets there.
  Scenario with_equalities_met(Scenario scenario) const {
    for (const auto& [condition, holds] : literals_of(graph_, aim_.predicate, from_run_time)) {
      const Node& test = graph_[condition];
      if (!holds || test.op != Op::equal || !graph_[test.b].is_constant() || is_fixed(test.a)) continue;
      const Node& input = graph_[test.a];
      if (input.op == Op::parameter || (input.op == Op::load && !input.has(from_own_memory)))
        scenario.inputs = scenario.inputs.with(test.a, graph_[test.b].detail);
    }
    return scenario;
  }

 private:
  bool is_done() const { return score_.cost == 0 && (score_.lanes >= aim_.lanes || score_.target < 0); }

  bool is_fixed(Value leaf) const {
    return warps_.chooser.is_fixed(leaf) || std::ranges::count(aim_.fixed, leaf) != 0 ||
           (graph_[leaf].op == Op::special && (aim_.freedoms & any_block) == 0);
  }

  Literal without_negation(Literal literal) const {
    const Value opposite = graph_.negated_in(literal.condition);
    return opposite == no_value ? literal : Literal{opposite, !literal.holds};
  }

  bool is_compound(Literal literal) const {
    const Op op = graph_[literal.condition].op;
    return op == Op::bit_and || op == Op::bit_or;
  }
  bool needs_both(Literal literal) const {
    return (graph_[literal.condition].op == Op::bit_and) == literal.holds;
  }

  // Both sides of an "and" have to be paid for, and the cheaper side of an "or".
  Costs costs(Warp& warp, Literal literal) {
    literal = without_negation(literal);
    const LaneMask failing = warp[literal.condition].where(!literal.holds) & warp.present();
    Costs sum{};
    if (failing == 0) return sum;
    if (!is_compound(literal) || --nodes_left_ < 0) {
      const auto extra = extra_weights_.find(literal);
      const int weight = 1 + (extra == extra_weights_.end() ? 0 : extra->second);
      for (int lane = 0; lane < warp_size; ++lane) sum[lane] = has_lane(failing, lane) ? weight : 0;
      return sum;
    }
    const Node& node = graph_[literal.condition];
    const Costs a = costs(warp, {node.a, literal.holds}), b = costs(warp, {node.b, literal.holds});
    const bool adds = needs_both(literal);
    for (int lane = 0; lane < warp_size; ++lane)
      sum[lane] = adds ? a[lane] + b[lane] : std::min(a[lane], b[lane]);
    return sum;
  }

  Score score(const Scenario& scenario) {
    Warp& warp = warps_[scenario];
    nodes_left_ = max_nodes_visited;
    const Costs all = costs(warp, {aim_.predicate, true});
    warps_.work += (max_nodes_visited - nodes_left_) / 2;
    const auto lanes = std::span(all).first(std::popcount(warp.present()));
    Score made{std::ranges::min(lanes)};
    made.lanes = static_cast<int>(std::ranges::count(lanes, made.cost));
    for (int lane = 0; lane < std::ssize(lanes); ++lane) {
      if (lanes[lane] > 0 && (made.target < 0 || lanes[lane] < lanes[made.target])) made.target = lane;
    }
    return made;
  }

  bool consider(const Scenario& scenario) {
    const Score theirs = score(scenario);
    if (best_ && !theirs.is_better_than(score_)) return false;
    best_ = scenario;
    score_ = theirs;
    return true;
  }

  // The tests that fail in one lane, the outermost first.
  void blame(Warp& warp, Literal literal, int lane, std::vector<Literal>& blamed) {
    literal = without_negation(literal);
    if (blamed.size() == max_tests_blamed || --nodes_left_ < 0 ||
        !has_lane(warp[literal.condition].where(!literal.holds), lane))
      return;
    if (!is_compound(literal)) {
      if (std::ranges::count(blamed, literal) == 0) blamed.push_back(literal);
      return;
    }
    const Node& node = graph_[literal.condition];
    blame(warp, {node.a, literal.holds}, lane, blamed);
    blame(warp, {node.b, literal.holds}, lane, blamed);
  }

  std::vector<Knob> knobs_of(Value test) const {
    std::vector<Knob> knobs;
    for (const Value leaf : leaves_of(graph_, {test})) {
      if (!is_fixed(leaf) && knobs.size() < max_leaves_tried) knobs.push_back({Knob::Kind::leaf, leaf});
    }
    for (int loop = aim_.loop; loop >= 0; loop = graph_.loops[loop].outer) {
      if (loop <= graph_[test].loop) knobs.push_back({Knob::Kind::iteration, loop});
    }
    if (graph_[test].has(from_thread)) knobs.push_back({Knob::Kind::warp});
    // Another place in the same launch is the smallest change.
    std::ranges::stable_partition(knobs, [&](const Knob& knob) {
      return knob.kind != Knob::Kind::leaf || graph_[knob.which].has(from_block);
    });
    const bool is_of_the_shape =
        graph_[test].has(from_shape) && !graph_[test].has(from_position | from_run_time);
    const bool may_reshape = (aim_.freedoms & any_shape) != 0 && !warps_.program.setting.block;
    for (int axis = 0; axis < 3 && may_reshape && is_of_the_shape; ++axis)
      knobs.push_back({Knob::Kind::block_size, axis});
    return knobs;
  }

  std::optional<i64> setting_of(const Scenario& scenario, const Knob& knob, int lane) {
    if (knob.kind == Knob::Kind::warp) return scenario.position.warp;
    if (knob.kind == Knob::Kind::block_size) return scenario.shape[knob.which];
    if (knob.kind == Knob::Kind::iteration)
      return scenario.position.loop == knob.which ? scenario.position.iteration : 0;
    const Lanes value = warps_[scenario][knob.which];
    return has_lane(value.known(), lane) ? std::optional(as_signed(value[lane], graph_[knob.which].width))
                                         : std::nullopt;
  }

  std::optional<Scenario> reshaped(Scenario scenario, int axis, i64 size) const {
    const auto& largest = warps_.program.kernel.largest_block;
    const int most = largest ? largest->volume() : Target::max_threads;
    if (size < 1 || size > most) return std::nullopt;
    ptx::Dimensions& shape = scenario.shape;
    (axis == 0 ? shape.x : axis == 1 ? shape.y : shape.z) = static_cast<int>(size);
    scenario.position.warp = 0;
    return shape.volume() <= most ? std::optional(scenario) : std::nullopt;
  }

  std::optional<Scenario> turned(Scenario scenario, const Knob& knob, i64 setting) const {
    if (knob.kind == Knob::Kind::block_size) return reshaped(scenario, knob.which, setting);
    if (knob.kind == Knob::Kind::leaf) {
      const Node& leaf = graph_[knob.which];
      const u64 bits = setting & low_mask(leaf.width);
      if (!leaf.known.bits.admits(bits) ||
          (setting >= 0 && leaf.width >= 32 && as_signed(bits, leaf.width) != setting))
        return std::nullopt;
      scenario.inputs = scenario.inputs.with(knob.which, bits);
    } else if (setting < 0 ||
               setting > (knob.kind == Knob::Kind::warp ? scenario.last_warp() : Position::last_iteration)) {
      return std::nullopt;
    } else if (knob.kind == Knob::Kind::warp) {
      scenario.position.warp = static_cast<int>(setting);
    } else {
      scenario.position.loop = setting == 0 ? -1 : knob.which;
      scenario.position.iteration = static_cast<int>(setting);
    }
    return scenario;
  }

  std::optional<double> gap_in(const Scenario& scenario, const Node& test, int lane) {
    Warp& warp = warps_[scenario];
    const Lanes a = warp[test.a], b = warp[test.b];
    if (!has_lane(a.known() & b.known(), lane)) return std::nullopt;
    const int width = graph_[test.a].width;
    return static_cast<double>(Wide{as_signed(a[lane], width)} - as_signed(b[lane], width));
  }

  // The setting at which the two sides of a comparison would meet, if they moved evenly with the knob.
  std::optional<i64> meeting_point(const Scenario& from, const Knob& knob, i64 setting, const Node& test,
                                   int lane) {
    const auto gap = is_comparison(test.op) ? gap_in(from, test, lane) : std::nullopt;
    if (!gap || setting > i64{1} << 40 || setting < -large) return std::nullopt;
    for (const i64 probe : {i64{1}, std::max<i64>(setting, 1024)}) {  // A quotient takes long steps.
      const auto moved = turned(from, knob, setting + probe);
      const auto then = moved ? gap_in(*moved, test, lane) : std::nullopt;
      if (!then || *then == *gap) continue;
      const double point = static_cast<double>(setting) - *gap * static_cast<double>(probe) / (*then - *gap);
      if (std::abs(point) < 0x1p40) return std::llround(point);
    }
    return std::nullopt;
  }

  std::vector<i64> pointer_settings(Value pointer, i64 setting, const Node& test) const {
    if (!test.has(from_remainder)) return {setting == 0 ? i64{1} << 40 : 0};
    std::vector<i64> settings;
    for (int step = warps_.chooser.promised_alignment(pointer);
         step <= 16 && (aim_.freedoms & any_alignment) != 0; step *= 2)
      settings.push_back(setting ^ step);
    return settings;
  }

  // Those that leave room for a whole warp come first, and round ones before others.
  std::vector<i64> settings_to_try(const Scenario& from, const Knob& knob, const Node& test, int lane) {
    const auto setting = setting_of(from, knob, lane);
    if (!setting) return {};
    const bool is_leaf = knob.kind == Knob::Kind::leaf;
    if (is_leaf && graph_[knob.which].has(from_pointer)) return pointer_settings(knob.which, *setting, test);

    std::vector<i64> settings;
    const bool is_number = is_leaf && graph_[knob.which].op != Op::special;
    if (const auto point = meeting_point(from, knob, *setting, test, lane)) {
      const bool is_above = *point >= *setting;
      if (is_number && test.op != Op::equal && *point > 0) {
        const auto roomy = is_above ? 2 * std::bit_ceil<u64>(*point) : std::bit_floor<u64>(*point) / 2;
        settings.push_back(static_cast<i64>(roomy));
      }
      // A size is not negative, though a value that is compared with -1 may be.
      const bool may_be_negative = graph_[test.b].is_constant() &&
                                   (test.a == knob.which || graph_[test.a].a == knob.which) &&
                                   !is_binary(graph_[test.a].op);
      for (const i64 near : {*point, *point + (is_above ? 1 : -1)}) {
        if (near >= 0 || may_be_negative) settings.push_back(near);
      }
    }
    if (knob.kind == Knob::Kind::warp) settings.push_back(from.last_warp());
    if (knob.kind == Knob::Kind::block_size && knob.which == 0 && test.has(from_remainder))
      settings.insert(settings.end(), {32, 64, 96});
    if (knob.kind == Knob::Kind::iteration)
      settings.insert(settings.end(), {1, 2, 3, Position::last_iteration});
    if (is_leaf && test.has(from_remainder) && *setting < i64{1} << 40)
      settings.insert(settings.end(),
                      {*setting + 1, *setting + 2, *setting + 4, *setting | 255, *setting & -64});
    if (is_leaf) settings.insert(settings.end(), {1, 0, is_number ? 2 : 1025, is_number ? large : 65535});
    std::erase(settings, *setting);
    return settings;
  }

  // Returns whether a change was found that is good enough to look no further.
  bool repair(const Scenario& from, Literal literal, const Score& before) {
    const Node& test = graph_[literal.condition];
    const auto settles = [&](const std::optional<Scenario>& changed) {
      if (!changed) return false;
      // Looking at the one test first is much cheaper than scoring the whole predicate.
      Warp& warp = warps_[*changed];
      const Lanes outcome = warp[literal.condition];
      if ((outcome.where(literal.holds) & warp.present()) == 0 || !consider(*changed)) return false;
      return is_done() || (score_.cost < before.cost && score_.lanes >= std::min(before.lanes, aim_.lanes));
    };
    const auto [knobs, is_new] = knobs_.try_emplace(literal.condition);
    if (is_new) knobs->second = knobs_of(literal.condition);
    for (const Knob& knob : knobs->second) {
      for (const i64 setting : settings_to_try(from, knob, test, before.target)) {
        if (warps_.work > deadline_ || settles(turned(from, knob, setting))) return true;
      }
    }
    if ((aim_.freedoms & any_shape) == 0 || before.cost == 0 || !test.has(from_shape | from_thread))
      return false;
    return std::ranges::any_of(other_shapes(warps_.program), [&](const ptx::Dimensions& shape) {
      Scenario changed = from;
      changed.shape = shape;
      changed.position.warp = 0;
      if (settles(changed)) return true;
      changed.position.warp = changed.last_warp();
      return settles(changed);
    });
  }

  Warps& warps_;
  const Graph& graph_;
  const Aim& aim_;
  const std::size_t deadline_;
  std::map<Literal, int> extra_weights_;
  std::map<Value, std::vector<Knob>> knobs_;  // By test.
  std::optional<Scenario> best_;
  Score score_;
  int nodes_left_ = 0;
};

Solver::Solver(Warps& warps)
    : warps_(warps), work_left_(work_for_any_kernel + work_for_each_node * warps.program.graph.size()) {}

std::optional<Scenario> Solver::solve(const Aim& aim, const std::vector<Scenario>& starts) {
  // What the starts cost is shared with every other question, and is not the search's.
  const auto is_enough = [&](const Scenario& start) {
    return std::popcount(warps_[start].maybe_passing(aim.predicate)) >= aim.lanes;
  };
  if (is_enough(starts[0])) return starts[0];
  Scenario direct = Search(warps_, aim, 0).with_equalities_met(starts[0]);
  if (direct != starts[0] && is_enough(direct)) return direct;
  if (const auto start = std::find_if(starts.begin() + 1, starts.end(), is_enough); start != starts.end())
    return *start;

  const std::size_t before = warps_.work;
  std::vector<Scenario> all = starts;
  if (direct != starts[0]) all.push_back(direct);
  auto found = Search(warps_, aim, std::min(work_left_, work_for_one_search)).run(all);
  work_left_ -= std::min(work_left_, warps_.work - before);
  return found;
}

}  // namespace wideload::analysis
