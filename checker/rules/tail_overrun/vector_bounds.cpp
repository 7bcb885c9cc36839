#include "rules/tail_overrun/vector_bounds.h"

namespace wideload::analysis {
namespace {

constexpr std::size_t max_tests = 8;

bool varies(const Graph& graph, const Monomial& monomial) {
  return std::ranges::any_of(monomial.atoms(), [&](Value atom) {
    return graph[atom].has(from_position) && (graph[atom].op != Op::load || graph[atom].has(from_thread));
  });
}

// The atom of a term such as `+ n`.
Value lone_atom(const Term& term) {
  return term.coefficient == 1 && term.monomial.degree() == 1 ? term.monomial.atoms()[0] : no_value;
}

// Of `min(tile, n - first)`, the operand that the caller chooses, if only one is.
Value run_time_arm_of_minimum(const Graph& graph, const Node& node) {
  if (graph.extreme_in(node) != Graph::Extreme::least ||
      graph[node.b].has(from_run_time) == graph[node.c].has(from_run_time))
    return no_value;
  return graph[node.b].has(from_run_time) ? node.b : node.c;
}

}  // namespace

Polynomial VectorBounds::in_elements(Polynomial slack) {
  const auto replace = [&](const Term& term, const Polynomial& by) {
    slack = slack.plus(Polynomial(term), -1).plus(by);
  };
  for (const Term& term : std::vector(slack.terms())) {
    if (lone_atom(term) == no_value) continue;
    const Node& node = graph_[lone_atom(term)];
    if (const Value arm = run_time_arm_of_minimum(graph_, node); arm != no_value)
      replace(term, context_.expansion.of(arm));
    // `n & ~3` is `4 * (n / 4)`.
    const u64 unit = node.op == Op::bit_and && graph_[node.b].is_constant()
                         ? -graph_[node.b].detail & low_mask(node.width)
                         : 0;
    if (std::has_single_bit(unit) && unit <= warp_size)
      replace(term,
              Polynomial::atom(graph_.binary_with(Op::shr_u, node.a, std::countr_zero(unit))).scaled(unit));
  }
  // A comparison of pointers counts bytes.
  slack = slack.shifted_right(std::min(slack.without_constant().trailing_zeros(), 4));

  // `i < (n + 3) / 4` counts vectors. In elements it is `4 * (i + 1) <= n + 3`.
  for (const Term& term : slack.terms()) {
    if (lone_atom(term) == no_value || varies(graph_, term.monomial)) continue;
    const Node& limit = graph_[lone_atom(term)];
    const i64 divisor = divisor_of(graph_, limit);
    if (divisor <= 1) continue;
    Polynomial rest = slack.plus(Polynomial(term), -1), dividend = context_.expansion.of(limit.a);
    // So does `n / 4 + (n % 4 != 0)`.
    const auto carry = std::ranges::find_if(rest.terms(), [&](const Term& other) {
      const Value atom = lone_atom(other);
      return atom != no_value && graph_[atom].known.bits.high == 1 && graph_[atom].has(from_remainder);
    });
    if (carry != rest.terms().end()) {
      rest = rest.plus(Polynomial(*carry), -1);
      dividend = dividend.plus(Polynomial::constant(divisor - 1));
    }
    return rest.scaled(divisor).plus(dividend);
  }
  return slack;
}

// A loop's own test is made on the next index, so `counter` is taken back by one.
void VectorBounds::add_tests(Value guard, Value counter, std::vector<Test>& tests) {
  for (const Literal& literal : literals_of(graph_, guard, from_run_time)) {
    const Node& test = graph_[literal.condition];
    if (!is_ordering(test.op) || test.instruction == nullptr || !test.has(from_position)) continue;
    // A switch on loaded data has no index in its tests.
    const auto [lesser, greater] = std::minmax(graph_[test.a].op, graph_[test.b].op);
    if (lesser == Op::constant && greater == Op::load) continue;
    if (tests.size() == max_tests) return;
    Polynomial slack = context_.expansion.slack_of(literal);
    for (const Term& term : std::vector(slack.terms())) {
      if (const auto step = term.monomial.divided_by(Monomial(counter)))
        slack = slack.plus(Polynomial({*step, term.coefficient}), -1);
    }
    tests.push_back({in_elements(slack), test.instruction});
  }
}

const std::vector<VectorBounds::Test>& VectorBounds::tests_over(const Access& access) {
  const auto [entry, added] = tests_.try_emplace({access.guard, access.loop});
  if (added) {
    add_tests(access.guard, no_value, entry->second);
    if (access.loop >= 0)
      add_tests(graph_.loops[access.loop].continues, graph_.loops[access.loop].counter, entry->second);
  }
  return entry->second;
}

// `out[i]` under `2 * i < n` is no vector if `out` holds floats, and the store is of one.
bool VectorBounds::holds_elements_of(const Access& access, i64 bytes) const {
  const Parameter* array = context_.program.parameter_of(graph_[access.address].known.origin.root);
  const int declared = array != nullptr ? array->data.element_bytes : 0;
  const int lanes = access.instruction->mnemonic->vector_length;
  if (declared == bytes) return true;
  if (declared > 1 && array->data.is_scalar()) return false;
  const bool may_be_packed = bytes <= 2 && array != nullptr && array->data.content != Content::floating;
  return lanes > 1 && (bytes * lanes == access.operand.bytes || may_be_packed);
}

std::optional<VectorBound> VectorBounds::match(const Access& access, const Test& test) {
  const Polynomial& address = context_.expansion.of(access.address);
  VectorBound bound{.tested = -static_cast<i64>(test.slack.constant_term()) - 1, .test = test.instruction};
  i64 element_bytes = 0;
  for (const Term& term : test.slack.terms()) {
    if (term.monomial.degree() == 0) continue;
    if (!varies(graph_, term.monomial)) {
      bound.limit = bound.limit.plus(Polynomial(term));
      continue;
    }
    const auto step = static_cast<i64>(-term.coefficient),
               moves = static_cast<i64>(address.coefficient_of(term.monomial));
    if (step <= 0 || moves <= 0 || moves % step != 0 || (element_bytes != 0 && element_bytes != moves / step))
      return std::nullopt;
    element_bytes = moves / step;
    bound.index = bound.index.plus(Polynomial(term), -1);
  }
  const int bytes = access.operand.bytes;
  if (element_bytes == 0 || element_bytes > bytes || bytes % element_bytes != 0 || bound.limit.is_zero() ||
      bound.tested < 0 || !holds_elements_of(access, element_bytes))
    return std::nullopt;
  bound.elements = bytes / static_cast<int>(element_bytes);

  // A constant near the tested element is a further vector of the same thread. One far from it is another
  // part of the array, with a bound of its own.
  const i64 offset = static_cast<i64>(address.constant_term()) / element_bytes;
  const bool is_near = offset >= 0 && offset - bound.tested < std::max<i64>(bound.grain(), bound.elements);
  if (is_near) bound.start = offset;
  if (bound.elements > 1) return bound;

  // `out[4 * i + 3]` under `4 * i < n` ends a vector that is written out element by element.
  if (!is_near || offset <= bound.tested || offset >= bound.grain()) return std::nullopt;
  // A loop that goes on from there in small steps has a test of its own, and the compiler unrolled it.
  const auto steps_within_the_vector = [&](const Term& term) {
    return (ingredients_of(graph_, term.monomial) & from_iteration) != 0 &&
           test.slack.coefficient_of(term.monomial) == 0 &&
           term.coefficient < static_cast<u64>(bound.grain() * element_bytes) &&
           std::ranges::all_of(
               term.monomial.atoms(), [&](Value atom) { return graph_[atom].has(from_position); });
  };
  if (std::ranges::any_of(address.terms(), steps_within_the_vector)) return std::nullopt;
  bound.is_single = true;
  bound.start = 0;
  bound.elements = static_cast<int>(offset) + 1;
  return bound;
}

std::vector<VectorBound> VectorBounds::over(const Access& access) {
  const ptx::MemoryOperand& operand = access.operand;
  const bool is_whole_copy = operand.kind == AccessKind::async_copy && access.used_bytes != 0;
  if ((operand.kind != AccessKind::plain && operand.kind != AccessKind::atomic && !is_whole_copy) ||
      access.address == no_value || (operand.space != Space::global && operand.space != Space::generic))
    return {};
  // Only the array's type tells how many elements one register holds.
  const Parameter* array = context_.program.parameter_of(graph_[access.address].known.origin.root);
  if (access.instruction->mnemonic->vector_length == 1) {
    if (array == nullptr || array->data.element_bytes == 0) return {};
    if (array->data.element_bytes >= operand.bytes && !is_past_a_round_index(access)) return {};
  }

  std::vector<VectorBound> bounds;
  for (const Test& test : tests_over(access)) {
    if (auto bound = match(access, test)) bounds.push_back(*std::move(bound));
  }
  return bounds;
}

// Whether a single element has an index such as `4 * thread + 3`.
bool VectorBounds::is_past_a_round_index(const Access& access) {
  if (!graph_[access.guard].has(from_run_time) || !graph_[access.guard].has(from_thread)) return false;
  const Polynomial& address = context_.expansion.of(access.address);
  for (int axis = 0; axis < 3 && address.constant_term() != 0; ++axis) {
    const Value thread = context_.warps.chooser.special(thread_index + axis);
    const u64 stride = thread == no_value ? 0 : address.coefficient_of(Monomial(thread));
    if (std::has_single_bit(stride) && address.constant_term() < stride) return true;
  }
  return false;
}

// What is left in the first iteration of every loop, without the constant.
Polynomial VectorBounds::outside_loops(const Polynomial& polynomial) const {
  Polynomial rest;
  for (const Term& term : polynomial.terms()) {
    const auto is_counter = [&](Value atom) { return graph_[atom].op == Op::counter; };
    if (term.monomial.degree() > 0 && std::ranges::none_of(term.monomial.atoms(), is_counter))
      rest = rest.plus(Polynomial(term));
  }
  return rest;
}

bool VectorBounds::tests_later_elements(const VectorBound& bound) {
  if (!all_slacks_) {
    all_slacks_.emplace();
    for (Value value = 0, end = graph_.size(); value < end; ++value) {
      const Node& test = graph_[value];
      if (!is_comparison(test.op) || test.instruction == nullptr || !test.has(from_run_time) ||
          !test.has(from_position))
        continue;
      for (const bool holds : {true, false}) {
        const Polynomial slack = in_elements(context_.expansion.slack_of({value, holds}));
        all_slacks_->emplace(outside_loops(slack), static_cast<i64>(slack.constant_term()));
      }
    }
  }
  const auto [first, last] = all_slacks_->equal_range(outside_loops(bound.limit.plus(bound.index, -1)));
  return std::any_of(first, last, [&](const auto& slack) {
    const i64 tested = -slack.second - 1;
    return tested > bound.tested && tested < bound.start + bound.elements;
  });
}

}  // namespace wideload::analysis
