#include "simulate/trips.h"

#include "prove/guard.h"

namespace wideload::analysis {
namespace {

constexpr i64 never = Position::last_iteration;

// An operand of a test: its value in iteration 0, and what each iteration adds.
struct Line {
  Wide start, slope;

  Wide at(Wide iteration) const { return start + slope * iteration; }
};

// The first iteration in which a test fails that held in iteration 0. Nothing if an operand wraps before.
std::optional<i64> first_failure(const Node& test, bool holds, int width, const Line& a, const Line& b) {
  const Line gap{b.start - a.start, b.slope - a.slope};
  if (test.op == Op::equal) {
    if (gap.slope == 0) return never;
    if (holds) return 1;
    const Wide meeting = -gap.start / gap.slope;
    return gap.at(meeting) == 0 && meeting > 0 && meeting < never ? std::optional<i64>(meeting)
                                                                  : std::nullopt;
  }
  const Line room = holds ? Line{gap.start - 1, gap.slope} : Line{-gap.start, -gap.slope};
  if (room.slope >= 0) return a.slope == 0 && b.slope == 0 ? std::optional(never) : std::nullopt;
  const Wide failure = room.start / -room.slope + 1;
  const Wide least = test.op == Op::less_s ? -(Wide{1} << (width - 1)) : 0;
  const auto fits = [&](const Line& line) {
    return line.at(failure) >= least && line.at(failure) - least <= low_mask(width);
  };
  return failure < never && fits(a) && fits(b) ? std::optional<i64>(failure) : std::nullopt;
}

// Returns false if the loop also goes on by something else than even steps.
bool gather_tests(const Graph& graph, Induction& induction, int loop, Literal literal,
                  std::vector<Literal>& tests) {
  const Node& node = graph[literal.condition];
  if (node.loop < loop || (node.op == Op::loop_exit && literal.holds)) return true;
  if (const Value opposite = graph.negated_in(literal.condition); opposite != no_value)
    return gather_tests(graph, induction, loop, {opposite, !literal.holds}, tests);
  if (node.op == (literal.holds ? Op::bit_and : Op::bit_or)) {
    return gather_tests(graph, induction, loop, {node.a, literal.holds}, tests) &&
           gather_tests(graph, induction, loop, {node.b, literal.holds}, tests);
  }
  constexpr std::size_t max_tests = 8;
  tests.push_back(literal);
  return tests.size() <= max_tests && is_comparison(node.op) && induction.moves_evenly(node.a, loop) &&
         induction.moves_evenly(node.b, loop);
}

}  // namespace

LastIterations last_iterations(const Graph& graph, Induction& induction, int loop, Warp& first) {
  const Value continues = graph.loops[loop].continues;
  const LaneMask stopping = first[continues].where(false);
  LaneMask going_on = first[continues].where(true);
  LastIterations last{.known = stopping};
  std::vector<Literal> tests;
  if (going_on == 0 || !gather_tests(graph, induction, loop, {continues, true}, tests)) return last;

  for (int lane = 0; lane < warp_size; ++lane) last.of_lane[lane] = has_lane(going_on, lane) ? never : 0;
  Warp& second = first.at(loop, 1);
  for (const auto& [condition, holds] : tests) {
    const Node& test = graph[condition];
    const int width = graph[test.a].width;
    const Lanes a = first[test.a], b = first[test.b], next_a = second[test.a], next_b = second[test.b];
    const auto line = [&](u64 start, u64 next) {
      return Line{test.op == Op::less_u ? Wide{start} : as_signed(start, width),
                  as_signed(next - start, width)};
    };
    going_on &= a.known() & b.known() & next_a.known() & next_b.known();
    for (LaneMask lanes = going_on; lanes != 0; lanes &= lanes - 1) {
      const int lane = first_lane(lanes);
      const auto failure =
          first_failure(test, holds, width, line(a[lane], next_a[lane]), line(b[lane], next_b[lane]));
      if (!failure) going_on &= ~(LaneMask{1} << lane);
      last.of_lane[lane] = std::min(last.of_lane[lane], failure.value_or(never));
    }
  }
  for (int lane = 0; lane < warp_size; ++lane)
    last.known |= LaneMask{has_lane(going_on, lane) && last.of_lane[lane] != never} << lane;
  return last;
}

}  // namespace wideload::analysis
