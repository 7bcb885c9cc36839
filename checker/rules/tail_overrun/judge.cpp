#include "rules/tail_overrun/judge.h"

#include "analysis/naming.h"

namespace wideload::analysis {
namespace {

constexpr std::size_t max_bounds = 8;
constexpr int small_inputs = 64;

bool varies(const Graph& graph, const Monomial& monomial) {
  return std::ranges::any_of(monomial.atoms(), [&](Value atom) {
    return graph[atom].has(from_position) && (graph[atom].op != Op::load || graph[atom].has(from_thread));
  });
}

// Of `min(tile, n - first)`, the operand that the caller chooses, if only one is.
Value run_time_arm_of_minimum(const Graph& graph, const Node& node) {
  if (graph.extreme_in(node) != Graph::Extreme::least ||
      graph[node.b].has(from_run_time) == graph[node.c].has(from_run_time))
    return no_value;
  return graph[node.b].has(from_run_time) ? node.b : node.c;
}

// A comparison of pointers counts bytes.
Polynomial in_lowest_terms(const Polynomial& slack) {
  return slack.shifted_right(std::min(slack.without_constant().trailing_zeros(), 4));
}

}  // namespace

// A loop's own test is made on the next index, so `counter` is taken back by one.
void TailJudge::add_bounds(Value guard, Value counter, std::vector<Bound>& bounds) {
  for (const Literal& literal : literals_of(graph_, guard, from_run_time)) {
    const Node& test = graph_[literal.condition];
    if ((test.op != Op::less_s && test.op != Op::less_u) || test.instruction == nullptr) continue;
    if (bounds.size() == max_bounds) return;
    Polynomial slack = context_.expansion.of(test.b).plus(context_.expansion.of(test.a), -1);
    slack = literal.holds ? slack.plus(Polynomial::constant(1), -1) : slack.scaled(-1);
    for (const Term& term : std::vector(slack.terms())) {
      if (const auto step = term.monomial.divided_by(Monomial(counter)))
        slack = slack.plus(Polynomial({*step, term.coefficient}), -1);
      if (term.coefficient != 1 || term.monomial.degree() != 1) continue;
      if (const Value arm = run_time_arm_of_minimum(graph_, graph_[term.monomial.atoms()[0]]);
          arm != no_value)
        slack = slack.plus(Polynomial(term), -1).plus(context_.expansion.of(arm));
    }
    bounds.push_back({in_lowest_terms(slack), test.instruction});

    // `i < (n + 3) / 4` counts vectors. In elements it is `4 * (i + 1) <= n + 3`.
    for (const Term& term : slack.terms()) {
      if (term.coefficient != 1 || term.monomial.degree() != 1 || varies(graph_, term.monomial)) continue;
      const Node& limit = graph_[term.monomial.atoms()[0]];
      if (const i64 divisor = divisor_of(graph_, limit); divisor > 1) {
        bounds.back().slack =
            slack.plus(Polynomial(term), -1).scaled(divisor).plus(context_.expansion.of(limit.a));
      }
    }
  }
}

const std::vector<TailJudge::Bound>& TailJudge::bounds_over(const Access& access) {
  const auto [entry, added] = bounds_.try_emplace({access.guard, access.loop});
  if (added) {
    add_bounds(access.guard, no_value, entry->second);
    if (access.loop >= 0)
      add_bounds(graph_.loops[access.loop].continues, graph_.loops[access.loop].counter, entry->second);
  }
  return entry->second;
}

// `out[i]` under `2 * i < n` is no overrun if `out` holds floats, and the store is of one.
bool TailJudge::holds_elements_of(const Access& access, i64 bytes) const {
  const Parameter* array = context_.program.parameter_of(graph_[access.address].known.origin.root);
  const int declared = array != nullptr ? array->data.element_bytes : 0;
  const int lanes = access.instruction->mnemonic->vector_length;
  if (declared == bytes) return true;
  if (declared > 1 && array->data.is_scalar()) return false;
  return lanes > 1 && (bytes * lanes == access.operand.bytes ||
                       (bytes <= 2 && array != nullptr && array->data.content != Content::floating));
}

std::optional<Tail> TailJudge::find_witness(const Access& access, const Polynomial& room,
                                            const Polynomial& limit, int elements) {
  for (int seed = 0; seed < small_inputs; ++seed) {
    Warp& warp = context_.warps[{context_.shapes[0], {Inputs::Kind::small, seed, false}, {}, true}];
    const Lanes rooms = warp.value_of(room);
    for (LaneMask lanes = warp.passing(access.guard) & rooms.known; lanes != 0; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      const auto inside = static_cast<i64>(rooms.values[lane]);
      if (inside < 1 || inside >= elements) continue;
      std::vector<Value> inputs;
      for (const Term& term : limit.terms())
        inputs.insert(inputs.end(), term.monomial.atoms().begin(), term.monomial.atoms().end());
      Tail tail{.elements = elements, .elements_past = elements - static_cast<int>(inside)};
      tail.witness = {describe_thread(context_.program, warp, lane),
                      describe_inputs(context_.program, inputs, warp, lane)};
      return tail;
    }
  }
  return std::nullopt;
}

std::optional<Tail> TailJudge::judge(const Access& access, const Bound& bound) {
  // The bound is `index + c <= limit`, and the address is `element_bytes * (index + d)` and other things.
  const Polynomial& address = context_.expansion.of(access.address);
  Polynomial index, limit;
  i64 element_bytes = 0;
  for (const Term& term : bound.slack.terms()) {
    if (term.monomial.degree() == 0) continue;
    const auto step = static_cast<i64>(-term.coefficient),
               moves = static_cast<i64>(address.coefficient_of(term.monomial));
    if (!varies(graph_, term.monomial)) {
      limit = limit.plus(Polynomial(term));
      continue;
    }
    if (step <= 0 || moves <= 0 || moves % step != 0 || (element_bytes != 0 && element_bytes != moves / step))
      return std::nullopt;
    element_bytes = moves / step;
    index = index.plus(Polynomial(term), -1);
  }
  const int bytes = access.operand.bytes;
  if (element_bytes == 0 || element_bytes >= bytes || bytes % element_bytes != 0 || limit.is_zero())
    return std::nullopt;
  const int elements = bytes / static_cast<int>(element_bytes);
  if (!holds_elements_of(access, element_bytes)) return std::nullopt;

  // `room` counts the elements from the store's first up to the limit. A thread's further vectors share it.
  const i64 grain = i64{1} << std::min(index.trailing_zeros(), 5);
  const i64 d = static_cast<i64>(address.constant_term()) / element_bytes,
            c = -static_cast<i64>(bound.slack.constant_term()) - 1;
  const i64 start = c >= 0 && d >= 0 && d - c < std::max<i64>(grain, elements) ? d : 0;
  if (c < 0 || c - start >= elements - 1) return std::nullopt;
  const Polynomial room = limit.plus(index, -1).plus(Polynomial::constant(start), -1);
  auto tail =
      find_witness(access, room.plus(Polynomial::constant(std::max<i64>(start - c, 0))), limit, elements);
  if (!tail) return std::nullopt;

  const i64 multiple = std::max<i64>(
      elements, static_cast<i64>(std::bit_ceil(static_cast<u64>(std::max<i64>(start - c, 0) + elements))));
  const int bits = std::countr_zero(static_cast<u64>(multiple));
  const Polynomial left_over = context_.given.reduce(limit, bits);
  if (left_over.is_zero()) return std::nullopt;
  tail->contradicts_assumption = left_over.cannot_vanish();
  tail->need = Requirement::congruence(express(context_.program, limit), multiple);
  tail->guard = site_of(*bound.test);
  return tail;
}

std::optional<Tail> TailJudge::judge(const Access& access) {
  const ptx::MemoryOperand& operand = access.operand;
  if (operand.kind != AccessKind::plain || operand.direction != Direction::store || operand.bytes < 2 ||
      access.address == no_value || (operand.space != Space::global && operand.space != Space::generic)) {
    return std::nullopt;
  }
  for (const Bound& bound : bounds_over(access)) {
    if (auto tail = judge(access, bound)) return tail;
  }
  return std::nullopt;
}

}  // namespace wideload::analysis
