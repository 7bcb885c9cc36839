#include "prove/congruences.h"

#include <map>

#include "prove/expansion.h"

namespace wideload::analysis {
namespace {

constexpr int fact_bits = 10;  // No alignment that matters is larger.
constexpr std::size_t max_rules = 32;

bool is_count(const Graph& graph, Value value) {
  const Node& node = graph[value];
  const auto is_case = [&](Value part) {
    return graph[part].op == Op::zero_extend && graph[graph[part].a].width == 1;
  };
  const auto adds_a_case = [&](const Node& sum) {
    return sum.op == Op::add && (is_case(sum.a) || is_case(sum.b));
  };
  return adds_a_case(node) ||
         (node.op == Op::add && (adds_a_case(graph[node.a]) || adds_a_case(graph[node.b])));
}

// A chain of `if (keep) at += ld` makes `ld * p1 + ld * p2 + ...`. Past a few such terms, the predicates'
// sum becomes one atom, which keeps the polynomial short and `ld` in sight.
Polynomial with_cases_counted(Graph& graph, const Polynomial& polynomial) {
  constexpr std::size_t max_cases = 6;
  if (polynomial.terms().size() <= max_cases) return polynomial;
  std::map<Term, Polynomial> cases;  // By what they multiply.
  for (const Term& term : polynomial.terms()) {
    const auto atoms = term.monomial.atoms();
    const auto last = std::ranges::find_if(atoms.rbegin(), atoms.rend(), [&](Value atom) {
      return graph[atom].width == 1 || is_count(graph, atom);
    });
    if (last == atoms.rend()) continue;
    Polynomial& sum = cases[{*term.monomial.divided_by(Monomial(*last)), term.coefficient}];
    sum = sum.plus(Polynomial::atom(*last));
  }
  Polynomial shorter = polynomial;
  for (const auto& [factor, sum] : cases) {
    if (sum.terms().size() <= max_cases) continue;
    const auto counted =
        Polynomial::atom(value_of(graph, sum, Atoms::as_unsigned)).plus(sum, -1).times(Polynomial(factor));
    if (counted) shorter = shorter.plus(*counted);
  }
  return shorter;
}

}  // namespace

// Newton's iteration doubles the number of right bits, from three.
u64 inverse_of(u64 odd) {
  u64 inverse = odd;
  for (int round = 0; round < 5; ++round) inverse *= 2 - odd * inverse;
  return inverse;
}

Polynomial Congruences::reduce(Polynomial polynomial, int bits) const {
  polynomial = polynomial.modulo_bits(bits);
  for (const Rule& rule : rules_) {
    // Each power of the pattern takes a round.
    for (int round = 0; round < Monomial::max_degree; ++round) {
      std::optional<Polynomial> rewritten;
      for (const Term& term : polynomial.terms()) {
        const auto rest = term.monomial.divided_by(rule.pattern);
        const auto replaced =
            rest ? rule.replacement.times(Polynomial({*rest, term.coefficient})) : std::nullopt;
        if (replaced) rewritten = rewritten.value_or(polynomial).plus(Polynomial(term), -1).plus(*replaced);
      }
      if (!rewritten || rewritten->terms().size() > 2 * Polynomial::max_terms) break;
      polynomial = rewritten->modulo_bits(bits);
    }
  }
  return polynomial;
}

Polynomial Congruences::residue(Value value, int bits) {
  const Bits& known = (*graph_)[value].known.bits;
  if (known.known_low_bits() >= bits) return Polynomial::constant(known.ones & low_mask(bits));
  const u64 key = static_cast<u64>(value) << 8 | bits;
  if (const auto found = known_->find(key); found != known_->end()) return found->second;
  const std::optional<Polynomial> expanded = expand(value, bits);
  const bool fits = expanded && expanded->terms().size() <= Polynomial::max_terms;
  return (*known_)[key] = reduce(fits ? *expanded : opaque(value, bits), bits);
}

Polynomial Congruences::opaque(Value value, int bits) {
  const Bits& known = (*graph_)[value].known.bits;
  const int low = std::min(known.known_low_bits(), bits);
  const Value rest = graph_->binary_with(Op::shr_u, value, low);
  return Polynomial::constant(known.ones & low_mask(low)).plus(Polynomial::atom(rest), u64{1} << low);
}

// `value >> shift`, where no bit above the value's width reaches the result.
Polynomial Congruences::quotient(Value value, int shift, int bits) {
  if (bits <= 0) return {};
  if (shift == 0) return residue(value, bits);
  if (shift + bits <= max_bits) {
    const Polynomial whole = residue(value, shift + bits);
    if (whole.without_constant().trailing_zeros() >= shift) return whole.shifted_right(shift);
    while (keeps_low_bits((*graph_)[value].op) && (*graph_)[(*graph_)[value].a].width >= shift + bits) {
      value = (*graph_)[value].a;
    }
  }
  const Value shifted = graph_->binary_with(Op::shr_u, value, shift);
  const Bits& known = (*graph_)[shifted].known.bits;
  if (known.known_low_bits() >= bits) return Polynomial::constant(known.ones);
  return reduce(opaque(shifted, bits), bits);
}

Polynomial Congruences::masked(Value value, u64 mask, int bits) {
  Polynomial sum;
  for (mask &= low_mask(bits); mask != 0;) {
    const int start = std::countr_zero(mask), end = start + std::countr_one(mask >> start);
    sum = sum.plus(quotient(value, start, bits - start), u64{1} << start)
              .plus(quotient(value, end, bits - end), -(u64{1} << end));
    mask &= ~low_mask(end);
  }
  return sum;
}

std::optional<Polynomial> Congruences::product(Value a, Value b, int bits) {
  const Polynomial right = residue(b, bits);
  if (right.is_zero()) return Polynomial();
  return residue(a, bits - right.trailing_zeros()).times(right);
}

// `a | b` and `a ^ b` are `a + b` if one ends in as many zeros as the other has bits.
std::optional<Polynomial> Congruences::disjoint_sum(Value a, Value b, int bits) {
  const Polynomial left = residue(a, bits), right = residue(b, bits);
  const auto possible = [&](Value value, const Polynomial& polynomial) {
    if (polynomial.is_constant()) return polynomial.constant_term();
    return ~(*graph_)[value].known.bits.zeros & low_mask(bits) & ~low_mask(polynomial.trailing_zeros());
  };
  if ((possible(a, left) & possible(b, right)) != 0) return std::nullopt;
  return left.plus(right);
}

std::optional<Polynomial> Congruences::expand(Value value, int bits) {
  Graph& graph = *graph_;
  const Node& node = graph[value];
  if (keeps_low_bits(node.op)) {
    if (graph[node.a].width >= bits) return residue(node.a, bits);
    // The extension of a narrow value is that value plus some multiple of 2^width.
    const int narrow = graph[node.a].width;
    const Polynomial low = residue(node.a, narrow);
    const Value rest = graph.binary_with(
        Op::shr_u, graph.binary(Op::sub, graph.resize(value, 64), value_of(graph, low, Atoms::as_unsigned)),
        narrow);
    return graph[rest].op == Op::shr_u ? std::optional(low.plus(Polynomial::atom(rest), u64{1} << narrow))
                                       : std::nullopt;
  }
  const Node* right = is_binary(node.op) ? &graph[node.b] : nullptr;
  const auto shifted = [&](u64 shift) -> std::optional<Polynomial> {
    if (shift >= 64 || static_cast<int>(shift) + bits > node.width) return std::nullopt;
    return quotient(node.a, static_cast<int>(shift), bits);
  };
  switch (node.op) {
    case Op::add:
      return residue(node.a, bits).plus(residue(node.b, bits));
    case Op::sub:
      return residue(node.a, bits).plus(residue(node.b, bits), -1);
    case Op::mul:
      return product(node.a, node.b, bits);
    case Op::shl:
      if (graph[node.a].is(1)) return std::nullopt;
      return product(node.a, graph.binary(Op::shl, graph.constant(1, node.width), node.b), bits);
    case Op::shr_u:
    case Op::shr_s:
      return right->is_constant() ? shifted(right->detail) : std::nullopt;
    case Op::div_s: {
      const int shift = std::countr_zero(right->detail);
      const bool is_power =
          right->is_constant() && std::has_single_bit(right->detail) && shift + bits <= max_bits;
      return is_power && shift + 1 < node.width && residue(node.a, shift).is_zero() ? shifted(shift)
                                                                                    : std::nullopt;
    }
    case Op::rem_u:
    case Op::rem_s: {
      const Value whole = graph.binary(node.op == Op::rem_u ? Op::div_u : Op::div_s, node.a, node.b);
      const auto multiple = product(whole, node.b, bits);
      return multiple ? std::optional(residue(node.a, bits).plus(*multiple, -1)) : std::nullopt;
    }
    case Op::bit_and:
      if (const Polynomial mask = residue(node.b, bits); mask.is_constant())
        return masked(node.a, mask.constant_term(), bits);
      return residue(node.a, bits).is_zero() ? std::optional(Polynomial()) : std::nullopt;
    case Op::bit_or:
    case Op::bit_xor:
      return disjoint_sum(node.a, node.b, bits);
    case Op::select: {
      const Polynomial no = residue(node.c, bits);
      const auto change =
          residue(node.b, bits).plus(no, -1).modulo_bits(bits).times(Polynomial::atom(node.a));
      return change ? std::optional(with_cases_counted(graph, no.plus(*change))) : std::nullopt;
    }
    case Op::loop_value:
      if (const Value form = induction_->closed_form(value); form != no_value) return residue(form, bits);
      return std::nullopt;
    default:
      return std::nullopt;
  }
}

void Congruences::assume_zero(const Polynomial& polynomial, int bits) {
  Polynomial fact = reduce(polynomial, bits);
  if (fact.is_zero() || rules_.size() >= max_rules) return;
  const int common = fact.without_constant().trailing_zeros();
  if (fact.trailing_zeros() < common) {
    contradictory_ = true;
    return;
  }
  fact = fact.shifted_right(common);

  // What is solved for disappears, so the parameters, which requirements are stated in, come last.
  const auto rank = [&](const Term& term) {
    const Node& first = (*graph_)[term.monomial.atoms()[0]];
    return std::tuple(is_binary(first.op), term.monomial.degree(), !first.has(from_pointer),
                      !first.has(from_position));
  };
  const Term* pivot = nullptr;
  for (const Term& term : fact.terms()) {
    const auto contains_it = [&](const Term& other) {
      return &other != &term && other.monomial.divided_by(term.monomial);
    };
    if (term.coefficient % 2 == 0 || term.monomial.degree() == 0 ||
        std::ranges::any_of(fact.terms(), contains_it))
      continue;
    if (pivot == nullptr || rank(term) < rank(*pivot)) pivot = &term;
  }
  if (pivot == nullptr) return;

  // pivot + rest is a multiple of 2^precision, and that multiple is a value of the graph like any other.
  const int precision = bits - common;
  const Polynomial monic = fact.scaled(inverse_of(pivot->coefficient)).modulo_bits(precision);
  const Value multiple =
      graph_->binary_with(Op::shr_u, value_of(*graph_, monic, Atoms::as_unsigned), precision);
  const Polynomial rest = monic.plus(Polynomial({pivot->monomial, 1}), -1);
  if ((*graph_)[multiple].op != Op::shr_u) return;
  rules_.push_back({pivot->monomial, rest.scaled(-1).plus(Polynomial::atom(multiple), u64{1} << precision)});
  known_ = std::make_shared<Residues>();
}

void Congruences::assume_ending(Value value, u64 ending, int bits) {
  bits = std::min({bits, (*graph_)[value].width, fact_bits});
  assume_zero(residue(value, bits).plus(Polynomial::constant(ending), -1), bits);
}

// The bits of `mask` are zero in `value`. Tests of several addresses at once come apart here.
void Congruences::assume_clear(Value value, u64 mask, int& budget) {
  const Node& node = (*graph_)[value];
  const int bits = std::min(node.width, fact_bits);
  mask &= low_mask(bits);
  if (mask == 0 || --budget < 0) return;
  if (keeps_low_bits(node.op)) return assume_clear(node.a, mask, budget);
  if (node.op == Op::bit_and && (*graph_)[node.b].is_constant()) {
    return assume_clear(node.a, mask & (*graph_)[node.b].detail, budget);
  }
  if (node.op == Op::bit_or) {
    assume_clear(node.a, mask, budget);
    return assume_clear(node.b, mask, budget);
  }
  const int span = static_cast<int>(std::bit_width(mask));
  if (node.op == Op::bit_xor)
    return assume_zero(masked(node.a, mask, span).plus(masked(node.b, mask, span), -1), span);
  assume_zero(masked(value, mask, span), span);
}

void Congruences::assume(Literal literal) {
  Graph& graph = *graph_;
  const Node& test = graph[literal.condition];
  int budget = 32;
  if (test.op == Op::truncate) return assume_ending(test.a, literal.holds, 1);
  if (test.op != Op::equal) return;
  const Node &left = graph[test.a], &right = graph[test.b];
  const int bits = std::min(left.width, fact_bits);
  if (literal.holds && right.is(0)) return assume_clear(test.a, ~u64{0}, budget);
  if (literal.holds) return assume_zero(residue(test.a, bits).plus(residue(test.b, bits), -1), bits);

  const u64 largest = std::max(left.known.bits.high, right.known.bits.high);
  if (const int span = static_cast<int>(std::bit_width(largest)); span > 0 && span <= bits)
    contradictory_ |= residue(test.a, span).plus(residue(test.b, span), -1).modulo_bits(span).is_zero();

  // A value with one free bit that is not one thing is the other.
  const u64 free = ~left.known.bits.zeros;
  if (!std::has_single_bit(free) || !(right.is(0) || right.is(free))) return;
  if (right.is(free)) return assume_clear(test.a, free, budget);
  assume_ending(test.a, free, std::countr_zero(free) + 1);
}

}  // namespace wideload::analysis
