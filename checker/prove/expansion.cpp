#include "prove/expansion.h"

namespace wideload::analysis {

i64 divisor_of(const Graph& graph, const Node& node) {
  if (!is_binary(node.op) || !graph[node.b].is_constant() || graph[node.b].detail > 32) return 0;
  if (node.op == Op::shr_u || node.op == Op::shr_s) return i64{1} << graph[node.b].detail;
  return node.op == Op::div_s ? static_cast<i64>(graph[node.b].detail) : 0;
}

int ingredients_of(const Graph& graph, const Monomial& monomial) {
  int all = 0;
  for (const Value atom : monomial.atoms()) all |= graph[atom].known.ingredients;
  return all;
}

Value value_of(Graph& graph, const Polynomial& polynomial, Atoms atoms) {
  Value sum = graph.constant(0, 64);
  for (const Term& term : polynomial.terms()) {
    Value product = graph.constant(term.coefficient, 64);
    for (const Value atom : term.monomial.atoms())
      product = graph.binary(Op::mul, product,
                             graph.resize(atom, 64, atoms == Atoms::as_signed && graph[atom].width > 1));
    sum = graph.binary(Op::add, sum, product);
  }
  return sum;
}

const Polynomial& Expansion::of(Value value) {
  if (const auto found = known_.find(value); found != known_.end()) return found->second;
  std::optional<Polynomial> expanded = expand(value);
  if (!expanded || expanded->terms().size() > Polynomial::max_terms) expanded = Polynomial::atom(value);
  return known_[value] = *std::move(expanded);
}

Polynomial Expansion::slack_of(Literal test) {
  const Node& node = graph_[test.condition];
  const Polynomial gap = of(node.b).plus(of(node.a), -1);
  return test.holds ? gap.plus(Polynomial::constant(1), -1) : gap.scaled(-1);
}

// An index of elements is often divided to count vectors: `vectors[i / 4]`, where i is `4 * thread`.
std::optional<Polynomial> Expansion::exact_quotient(const Node& division) {
  constexpr u64 most_lanes = 32;
  const auto divisor = static_cast<u64>(divisor_of(graph_, division));
  if (!std::has_single_bit(divisor)) return std::nullopt;
  const int bits = std::countr_zero(divisor);
  const Polynomial& dividend = of(division.a);
  // Shifting up by 32 and down again is how a 64-bit index is kept in an int.
  if (divisor > most_lanes && dividend.trailing_zeros() < 32) return std::nullopt;
  return dividend.trailing_zeros() >= bits ? std::optional(dividend.shifted_right(bits)) : std::nullopt;
}

// After an unrolled loop an index is `ran ? start + steps : start`, which is `start + ran * steps`.
std::optional<Polynomial> Expansion::common_part_first(const Node& select) {
  const Polynomial &yes = of(select.b), &no = of(select.c);
  const auto is_common_index = [&](const Term& term) {
    return term.monomial.degree() == 1 && graph_[term.monomial.atoms()[0]].has(from_thread) &&
           no.coefficient_of(term.monomial) == term.coefficient;
  };
  if (std::ranges::none_of(yes.terms(), is_common_index)) return std::nullopt;
  const auto change = yes.plus(no, -1).times(Polynomial::atom(select.a));
  return change ? std::optional(no.plus(*change)) : std::nullopt;
}

std::optional<Polynomial> Expansion::expand(Value value) {
  const Node& node = graph_[value];
  if (keeps_low_bits(node.op) && node.width > 8) return of(node.a);
  switch (node.op) {
    case Op::constant:
      return Polynomial::constant(as_signed(node.detail, node.width));
    case Op::bit_or:
      if (!graph_[node.a].known.bits.is_disjoint_from(graph_[node.b].known.bits)) return std::nullopt;
      [[fallthrough]];
    case Op::add:
      return of(node.a).plus(of(node.b));
    case Op::sub:
      return of(node.a).plus(of(node.b), -1);
    case Op::mul:
      return of(node.a).times(of(node.b));
    case Op::bit_and:  // A 32-bit index that is kept in 64 bits.
      if (graph_[node.b].is_constant() && std::bit_width(graph_[node.b].detail) >= 31 && node.width == 64 &&
          ((graph_[node.b].detail | graph_[node.a].known.bits.zeros) & low_mask(31)) == low_mask(31)) {
        return of(node.a);
      }
      return std::nullopt;
    case Op::div_s:
    case Op::shr_s:
    case Op::shr_u:
      return exact_quotient(node);
    case Op::select:
      return common_part_first(node);
    case Op::loop_value:
      if (const Value form = induction_.closed_form(value); form != no_value) return of(form);
      return std::nullopt;
    default:
      return std::nullopt;
  }
}

}  // namespace wideload::analysis
