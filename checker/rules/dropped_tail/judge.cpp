#include "rules/dropped_tail/judge.h"

#include <set>

#include "analysis/naming.h"
#include "rules/dropped_tail/quotient.h"

namespace wideload::analysis {
namespace {

constexpr int uneven_inputs = 12;

// A launch that gets to the access with a limit that has a remainder.
std::optional<Tail> find_witness(Context& context, const Access& access, const VectorBound& bound) {
  const i64 unit = bound.tested + 1;
  for (int seed = 0; seed < uneven_inputs; ++seed) {
    Warp& warp = context.warps[{context.shapes[0], {Inputs::Kind::uneven, seed}, {}, Purpose::witness}];
    const Lanes limits = warp.value_of(bound.limit);
    const LaneMask lanes = warp.passing(access.guard) & limits.known();
    if (lanes == 0 || limits[first_lane(lanes)] % unit == 0) continue;
    return Tail{
        .need = Requirement::congruence(express(context.program, bound.limit), unit),
        .guard = site_of(*bound.test),
        .witness = describe_witness(context.program, access, warp, first_lane(lanes), bound.limit.atoms()),
        .elements = static_cast<int>(unit),
        .elements_astray = static_cast<int>(limits[first_lane(lanes)] % unit)};
  }
  return std::nullopt;
}

// The bound that admits exactly the whole groups of elements, if there is one.
std::optional<VectorBound> whole_vectors_only(VectorBounds& bounds, const Access& access) {
  for (VectorBound& bound : bounds.over(access)) {
    const i64 unit = bound.tested + 1;
    if (std::has_single_bit(static_cast<u64>(unit)) && unit >= bound.elements && unit <= bound.grain())
      return std::move(bound);
  }
  return std::nullopt;
}

// `out[i + n / 2]` under `i < n / 2` is the second half of the array.
bool starts_at_its_limit(Context& context, const Access& access, const VectorBound& bound) {
  return std::ranges::any_of(context.expansion.of(access.address).terms(), [&](const Term& term) {
    if (term.monomial.degree() != 1) return false;
    const Node& node = context.graph[term.monomial.atoms()[0]];
    return divisor_of(context.graph, node) > 1 && context.expansion.of(node.a) == bound.limit;
  });
}

// Any other access to the array may be the one that handles the rest.
std::optional<Tail> tail_of_array(Context& context, VectorBounds& bounds, Value root, Direction direction) {
  std::optional<std::pair<int, VectorBound>> first;
  for (const int index : context.accesses_to(root)) {
    const Access& access = context.program.accesses[index];
    if (access.operand.direction != direction) continue;
    auto bound = whole_vectors_only(bounds, access);
    if (!bound) bound = bound_by_a_quotient(context, access);
    if (!bound || starts_at_its_limit(context, access, *bound)) return std::nullopt;
    if (!first) first.emplace(index, *std::move(bound));
  }
  auto tail =
      first ? find_witness(context, context.program.accesses[first->first], first->second) : std::nullopt;
  if (tail) tail->access = first->first;
  return tail;
}

}  // namespace

std::vector<Tail> find_dropped_tails(Context& context, VectorBounds& bounds) {
  if (!context.program.unfollowed_calls.empty()) return {};
  std::set<Value> roots;
  for (const Access& access : context.program.accesses) {
    if (access.operand.space != Space::global && access.operand.space != Space::generic) continue;
    if (access.address == no_value) return {};
    const Origin& origin = context.graph[access.address].known.origin;
    if (origin.root != no_value) roots.insert(origin.root);
    // So may one whose array is not known.
    if (origin.root == no_value && (origin.space == Space::generic || origin.space == Space::global))
      return {};
  }
  std::vector<Tail> tails;
  for (const Direction direction : {Direction::store, Direction::load}) {
    for (const Value root : roots) {
      if (auto tail = tail_of_array(context, bounds, root, direction)) tails.push_back(*std::move(tail));
    }
    if (!tails.empty()) break;
  }
  return tails;
}

}  // namespace wideload::analysis
