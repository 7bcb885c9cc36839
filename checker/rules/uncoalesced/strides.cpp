#include "rules/uncoalesced/strides.h"

#include "simulate/hardware.h"

namespace wideload::analysis {
namespace {

constexpr int largest_record = 64;

// Whether the address has a stride that the caller chooses and, beside it, an index that no stride
// multiplies.
bool has_an_inner_index(const Graph& graph, const Polynomial& address) {
  const auto is_stride = [&](Value atom) {
    return graph[atom].has(from_run_time) && !graph[atom].has(from_position);
  };
  const auto is_index = [&](Value atom) {
    return graph[atom].has(from_position) && graph[atom].known.origin.kind == Origin::Kind::number;
  };
  int indices = 0, bare_indices = 0;
  for (const Term& term : address.terms()) {
    if (std::ranges::none_of(term.monomial.atoms(), is_index)) continue;
    ++indices;
    bare_indices += std::ranges::none_of(term.monomial.atoms(), is_stride) ? 1 : 0;
  }
  return bare_indices > 0 && indices > 1;
}

// In `if (x * step + dx < width) sum += image[y * width + x * step + dx]` the product is a place within a
// row. That makes its factor the step of a window, which is small. No test compares a row's offset with a
// size.
bool is_the_step_of_a_window(Context& context, const Access& access) {
  const Graph& graph = context.graph;
  const Polynomial& address = context.expansion.of(access.address);
  const auto is_scaled = [&](const Term& term, int index) {
    const auto is_chosen = [&](Value atom) {
      return graph[atom].has(from_parameter) && !graph[atom].has(from_position);
    };
    return (ingredients_of(graph, term.monomial) & index) != 0 &&
           std::ranges::any_of(term.monomial.atoms(), is_chosen);
  };
  return std::ranges::any_of(literals_of(graph, access.guard, from_thread), [&](const Literal& test) {
    if (!is_ordering(graph[test.condition].op)) return false;
    const Polynomial slack = context.expansion.slack_of(test);
    const auto is_a_step = [&](const Term& term) {
      return is_scaled(term, from_thread) && address.coefficient_of(term.monomial) != 0;
    };
    // Where the whole index is tested, as in `i * chunk + k < n`, the array has no rows.
    const auto is_a_row = [&](const Term& term) {
      return is_scaled(term, from_position) && slack.coefficient_of(term.monomial) == 0;
    };
    return std::ranges::any_of(slack.terms(), is_a_step) && std::ranges::any_of(address.terms(), is_a_row);
  });
}

}  // namespace

std::vector<Value> factors_of_lanes(Context& context, const Access& access) {
  std::vector<Value> factors;
  for (const Term& term : context.expansion.of(access.address).terms()) {
    if ((ingredients_of(context.graph, term.monomial) & from_thread) != 0)
      factors.insert(factors.end(), term.monomial.atoms().begin(), term.monomial.atoms().end());
  }
  return factors;
}

int record_bytes_used(Context& context, const Families& families, int index, const Pattern& pattern) {
  const i64 stride = pattern.stride;
  if (stride == 0 || stride > largest_record) return pattern.bytes;
  for (const Term& term : context.expansion.of(context.program.accesses[index].address).terms()) {
    const auto atoms = term.monomial.atoms();
    const bool walks_the_record = atoms.size() == 1 && context.graph[atoms[0]].has(from_iteration) &&
                                  term.coefficient < static_cast<u64>(stride);
    if (walks_the_record) return static_cast<int>(stride);
  }
  const Families::Family& family = families.of(index);
  const i64 offset = families.offset_of(index);
  const u64 whole = low_mask(static_cast<int>(stride));
  u64 used = 0;  // A bit for each byte.
  auto member = std::ranges::upper_bound(family, offset - stride, {}, &Families::Member::offset);
  for (; member != family.end() && member->offset < offset + stride && used != whole; ++member) {
    for (int byte = 0; byte < context.program.accesses[member->access].operand.bytes; ++byte)
      used |= u64{1} << (member->offset - offset + stride + byte) % stride;
  }
  return std::popcount(used);
}

bool stride_may_be_one(Context& context, const Families& families, int index, Observer& observer,
                       const Observation& seen) {
  const Graph& graph = context.graph;
  const Access& access = context.program.accesses[index];
  if (!graph[access.address].has(from_run_time)) return false;
  if (has_an_inner_index(graph, context.expansion.of(access.address)))
    return is_the_step_of_a_window(context, access);

  Scenario ones = seen.scenario;
  for (const Value leaf : leaves_of(graph, factors_of_lanes(context, access))) {
    if (graph[leaf].has(from_run_time) && !graph[leaf].has(from_pointer))
      ones.inputs = ones.inputs.with(leaf, 1);
  }
  const LaneMask lanes = seen.pattern.lanes & context.warps[ones].maybe_passing(access.guard);
  if (2 * std::popcount(lanes) <= std::popcount(seen.pattern.lanes)) return false;
  auto dense = observer.observe(ones, lanes);
  if (!dense) return true;
  find_stride(dense->pattern);
  const Families::Family& family = families.of(index);
  const i64 span = family.back().offset - family.front().offset;
  return dense->waste() < seen.waste() && (span == 0 || span < dense->pattern.stride);
}

}  // namespace wideload::analysis
