#include "rules/tail_overrun/judge.h"

#include "analysis/naming.h"

namespace wideload::analysis {
namespace {

constexpr int small_inputs = 64;

// A thread that passes every test with only a part of its vector below the limit.
std::optional<Tail> find_witness(Context& context, const Access& access, const VectorBound& bound) {
  // A thread's further vectors overrun by the same amount at a larger size.
  const Polynomial room =
      bound.limit.plus(bound.index, -1).plus(Polynomial::constant(std::min(bound.start, bound.tested)), -1);
  for (int seed = 0; seed < small_inputs; ++seed) {
    const Inputs inputs{Inputs::Kind::small, seed, Inputs::Assumptions::are_ignored};
    Warp& warp = context.warps[{context.shapes[0], inputs, {}, Purpose::witness}];
    LaneMask lanes = warp.passing(access.guard);
    const Lanes rooms = lanes != 0 ? warp.value_of(room) : Lanes{};
    for (lanes &= rooms.known(); lanes != 0; lanes &= lanes - 1) {
      const auto inside = static_cast<i64>(rooms[first_lane(lanes)]);
      if (inside < 1 || inside >= bound.elements) continue;
      Graph& graph = context.graph;
      const Value beyond_one = graph.binary_with(Op::sub, value_of(graph, room, Atoms::as_signed), 1);
      return Tail{
          .guard = site_of(*bound.test),
          .witness = describe_witness(context.program, access, warp, first_lane(lanes), bound.limit.atoms()),
          .elements = bound.elements,
          .elements_astray = bound.elements - static_cast<int>(inside),
          .is_astray = graph.binary_with(Op::less_u, beyond_one, bound.elements - 1)};
    }
  }
  return std::nullopt;
}

std::optional<Tail> overrun_of(Context& context, VectorBounds& bounds, const Access& access,
                               const VectorBound& bound) {
  if (bound.tested - bound.start >= bound.elements - 1) return std::nullopt;
  const u64 multiple = std::bit_ceil<u64>(std::max<i64>(bound.start - bound.tested, 0) + bound.elements);
  const Polynomial left_over = context.given.reduce(bound.limit, std::countr_zero(multiple));
  if (left_over.is_zero()) return std::nullopt;
  const bool is_load =
      access.operand.direction == Direction::load && access.operand.kind != AccessKind::atomic;
  if (is_load && access.used_bytes < access.operand.bytes) return std::nullopt;
  if ((is_load || bound.is_single) && bounds.tests_later_elements(bound)) return std::nullopt;

  auto tail = find_witness(context, access, bound);
  if (!tail) return std::nullopt;
  tail->contradicts_assumption = left_over.cannot_vanish();
  tail->need = Requirement::congruence(express(context.program, bound.limit), static_cast<i64>(multiple));
  return tail;
}

}  // namespace

std::vector<Tail> find_overrun_tails(Context& context, VectorBounds& bounds) {
  const std::vector<Access>& accesses = context.program.accesses;
  struct Found {
    Tail tail;
    bool is_single, is_load;
  };
  std::vector<Found> found;
  for (int index = 0; index < std::ssize(accesses); ++index) {
    context.warps.trim();
    for (const VectorBound& bound : bounds.over(accesses[index])) {
      auto tail = overrun_of(context, bounds, accesses[index], bound);
      if (!tail) continue;
      tail->access = index;
      found.push_back(
          {*std::move(tail), bound.is_single, accesses[index].operand.direction == Direction::load});
      break;
    }
  }

  // A load adds nothing to a store with the same fault, nor a single element to any access.
  std::ranges::stable_sort(found, {}, [](const Found& one) {
    return std::tuple(one.is_single, one.is_load, -one.tail.need.modulus);
  });
  std::vector<Tail> tails;
  std::vector<Requirement> needed, needed_by_stores;
  for (auto& [tail, is_single, is_load] : found) {
    if ((is_single && implies(needed, tail.need)) || (is_load && implies(needed_by_stores, tail.need)))
      continue;
    require(needed, tail.need);
    if (!is_load) require(needed_by_stores, tail.need);
    tails.push_back(std::move(tail));
  }
  return tails;
}

}  // namespace wideload::analysis
