#include "rules/unproven_alignment/conditions.h"

#include <map>

#include "analysis/naming.h"

namespace wideload::analysis {
namespace {

// A monomial as the part that a caller controls, times the part that varies within a launch.
struct Factors {
  Monomial controlled, varying;
};

Factors factors_of(const Graph& graph, const Monomial& monomial) {
  const auto is_parameter = [](const Node& atom) {
    return atom.has(from_parameter) && !atom.has(from_position | from_data);
  };
  const auto is_data = [](const Node& atom) { return atom.op == Op::load; };
  const auto is_shape = [](const Node& atom) {
    return (atom.known.ingredients & ~from_remainder) == from_shape;
  };
  const auto is_mixed = [](const Node& atom) { return atom.has(from_run_time | from_pointer); };
  for (const auto controls : {+is_parameter, +is_data, +is_shape, +is_mixed}) {
    Factors factors;
    for (const Value atom : monomial.atoms()) {
      Monomial& part = graph[atom].width > 1 && controls(graph[atom]) ? factors.controlled : factors.varying;
      part = *part.times(Monomial(atom));
    }
    if (factors.controlled.degree() > 0) return factors;
  }
  return {{}, monomial};
}

std::map<Monomial, Polynomial> by_varying_part(const Graph& graph, const Polynomial& residue) {
  std::map<Monomial, Polynomial> groups;
  for (const Term& term : residue.terms()) {
    const Factors factors = factors_of(graph, term.monomial);
    groups[factors.varying] =
        groups[factors.varying].plus(Polynomial({factors.controlled, term.coefficient}));
  }
  return groups;
}

bool is_up_to_the_caller(const Graph& graph, const Polynomial& coefficient) {
  return std::ranges::all_of(coefficient.terms(), [&](const Term& term) {
    return std::ranges::all_of(term.monomial.atoms(), [&](Value atom) {
      return graph[atom].has(from_data) || !graph[atom].has(from_position);
    });
  });
}

// `(x >> k) % m == r` is how a fact about x shows once its low bits are known.
Requirement stated(const Context& context, Polynomial coefficient, int bits) {
  const int common = coefficient.trailing_zeros();
  bits -= common;
  coefficient = coefficient.shifted_right(common);
  if (const Polynomial variable = coefficient.without_constant(); variable.terms().size() == 1) {
    coefficient = coefficient.scaled(inverse_of(variable.terms()[0].coefficient)).modulo_bits(bits);
  }
  const Polynomial variable = coefficient.without_constant();
  const auto remainder = static_cast<i64>(-coefficient.constant_term() & low_mask(bits));
  const Node& atom = context.graph[variable.terms()[0].monomial.atoms()[0]];
  const bool is_alone = variable.terms().size() == 1 && variable.terms()[0].monomial.degree() == 1;
  if (is_alone && atom.op == Op::shr_u && context.graph[atom.b].is_constant() &&
      context.graph[atom.b].detail < 16) {
    const u64 shift = context.graph[atom.b].detail;
    return Requirement::congruence(express(context.program, atom.a), i64{1} << (bits + shift),
                                   remainder << shift);
  }
  return Requirement::congruence(express(context.program, variable), i64{1} << bits, remainder);
}

}  // namespace

bool has_fixed_term(const Graph& graph, const Polynomial& residue) {
  return std::ranges::any_of(by_varying_part(graph, residue),
                             [](const auto& group) { return group.second.cannot_vanish(); });
}

std::vector<Requirement> requirements_for(Context& context, Polynomial residue, int bits) {
  constexpr std::size_t max_requirements = 6;
  constexpr int max_rounds = 16;
  std::vector<Requirement> requirements;
  Congruences met(context.graph, context.induction);
  for (int round = 0; !residue.is_zero(); ++round) {
    // The simplest first, since it often settles the others.
    const auto groups = by_varying_part(context.graph, residue);
    const auto& [varying, coefficient] = *std::ranges::min_element(groups, {}, [](const auto& group) {
      const Polynomial& polynomial = group.second;
      return std::tuple(polynomial.is_constant(), polynomial.terms().size(),
                        polynomial.terms().back().monomial.degree(), polynomial.trailing_zeros());
    });
    if (coefficient.cannot_vanish() || requirements.size() == max_requirements || round == max_rounds)
      return {};
    if (!is_up_to_the_caller(context.graph, coefficient)) return {};
    const Requirement requirement = stated(context, coefficient, bits);
    if (std::ranges::count(requirements, requirement) == 0) requirements.push_back(requirement);
    met.assume_zero(coefficient, bits);
    // Not every fact can be solved for a monomial, so its own terms are taken out here.
    residue = met.reduce(residue.plus(*coefficient.times(Polynomial({varying, 1})), -1), bits);
  }
  return requirements;
}

}  // namespace wideload::analysis
