#include "model/requirement.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

namespace wideload::analysis {
namespace {

using Term = Expression::Term;
using std::int64_t;
__extension__ using Wide = __int128;

int64_t modulo(Wide value, int64_t modulus) {
  return static_cast<int64_t>((value % modulus + modulus) % modulus);
}

// The number nearest to zero with the same remainder; the positive one of two.
int64_t balanced(Wide value, int64_t modulus) {
  const int64_t rest = modulo(value, modulus);
  return rest > modulus / 2 ? rest - modulus : rest;
}

// Euclid's algorithm, for a value that shares no factor with the modulus.
int64_t inverse(int64_t value, int64_t modulus) {
  Wide factor = 1, next_factor = 0;
  for (int64_t a = modulo(value, modulus), b = modulus; b != 0; a = std::exchange(b, a % b))
    factor = std::exchange(next_factor, factor - a / b * next_factor);
  return modulo(factor, modulus);
}

int64_t take_constant(std::vector<Term>& terms) {
  if (terms.empty() || !terms.back().atoms.empty()) return 0;
  const int64_t constant = terms.back().coefficient;
  terms.pop_back();
  return constant;
}

// With `a + b == 4 * k + 1` known, the term `3 * a * c` becomes `3 * (4 * k + 1 - b) * c`.
Expression rewritten(const Expression& quantity, const Requirement& fact, const Expression& multiple) {
  const std::vector<Term> fact_terms = fact.quantity.terms();
  const auto pivot = std::ranges::find(fact_terms, 1, &Term::coefficient);
  if (pivot == fact_terms.end()) return quantity;
  const Expression replacement = Expression::constant(fact.modulus) * multiple +
                                 Expression::constant(fact.remainder) - fact.quantity +
                                 Expression::of({*pivot});
  Expression sum;
  for (Term& term : quantity.terms()) {
    Expression power = Expression::constant(1);
    while (std::ranges::includes(term.atoms, pivot->atoms)) {
      std::vector<Expression> rest;
      std::ranges::set_difference(term.atoms, pivot->atoms, std::back_inserter(rest));
      term.atoms = std::move(rest);
      power = power * replacement;
    }
    sum = sum + Expression::of({term}) * power;
  }
  return sum;
}

bool shares_a_symbol(const Expression& a, const Expression& b) {
  if (a.kind() == Expression::Kind::symbol || a.operands().empty()) {
    return a.kind() != Expression::Kind::constant &&
           (a == b || std::ranges::any_of(b.operands(),
                                          [&](const Expression& part) { return shares_a_symbol(a, part); }));
  }
  return std::ranges::any_of(a.operands(), [&](const Expression& part) { return shares_a_symbol(part, b); });
}

bool always_holds(const Requirement& requirement) {
  return requirement.quantity == Expression() &&
         (requirement.kind == Requirement::Kind::bound ? requirement.limit >= 0 : requirement.remainder == 0);
}

bool follows_directly(const Requirement& fact, const Requirement& wanted) {
  if (fact.kind != wanted.kind || fact.quantity != wanted.quantity) return false;
  if (wanted.kind == Requirement::Kind::bound) return fact.limit <= wanted.limit;
  return fact.modulus % wanted.modulus == 0 && fact.remainder % wanted.modulus == wanted.remainder;
}

}  // namespace

Requirement Requirement::congruence(const Expression& quantity, int64_t modulus, int64_t remainder) {
  std::vector<Term> terms = quantity.terms();
  remainder = modulo(Wide{remainder} - take_constant(terms), modulus);
  int64_t common = std::gcd(modulus, remainder);
  for (const Term& term : terms) common = std::gcd(common, modulo(term.coefficient, modulus));
  modulus /= common;

  // The first coefficient that can be made 1 is.
  const auto unit = std::ranges::find_if(terms, [&](const Term& term) {
    return std::gcd(modulo(term.coefficient / common, modulus), modulus) == 1;
  });
  const Wide scale = unit == terms.end() ? 1 : inverse(unit->coefficient / common, modulus);
  for (Term& term : terms) term.coefficient = balanced(term.coefficient / common * scale, modulus);
  return {Kind::congruence, Expression::of(std::move(terms)), modulus,
          modulo(remainder / common * scale, modulus)};
}

Requirement Requirement::bound(const Expression& quantity, int64_t limit) {
  using Limits = std::numeric_limits<int64_t>;
  std::vector<Term> terms = quantity.terms();
  const Wide room = Wide{limit} - take_constant(terms);
  int64_t common = 0;
  for (const Term& term : terms)
    common = term.coefficient == Limits::min() ? 1 : std::gcd(common, term.coefficient);
  common = std::max<int64_t>(common, 1);
  for (Term& term : terms) term.coefficient /= common;
  const Wide most =
      std::clamp<Wide>((room - modulo(room, common)) / common, Limits::min() + 1, Limits::max());
  return {
      .kind = Kind::bound, .quantity = Expression::of(std::move(terms)), .limit = static_cast<int64_t>(most)};
}

Requirement Requirement::substituted(const std::function<Expression(const std::string&)>& replacement) const {
  const Expression replaced = quantity.substituted(replacement);
  Requirement made = kind == Kind::bound ? bound(replaced, limit) : congruence(replaced, modulus, remainder);
  made.weaker_type = weaker_type;
  made.follows_from_type = follows_from_type;
  return made;
}

std::optional<bool> Requirement::is_met_by(const Expression::Values& values) const {
  const auto value = quantity.evaluate(values);
  if (!value) return std::nullopt;
  return kind == Kind::bound ? *value <= limit : modulo(*value, modulus) == remainder;
}

std::string Requirement::text() const {
  if (kind == Kind::congruence)
    return fmt::format("{} % {} == {}", quantity.operand_text(), modulus, remainder);
  const bool is_from_below =
      std::ranges::all_of(quantity.terms(), [](const Term& term) { return term.coefficient < 0; });
  if (is_from_below) return fmt::format("{} >= {}", (Expression() - quantity).text(), -limit);
  return fmt::format("{} <= {}", quantity.text(), limit);
}

bool implies(std::span<const Requirement> known, const Requirement& wanted) {
  if (always_holds(wanted) ||
      std::ranges::any_of(known, [&](const Requirement& fact) { return follows_directly(fact, wanted); }))
    return true;
  if (wanted.kind == Requirement::Kind::bound) return false;

  // Each fact is solved for its first term, so in ascending order no later one brings that term back.
  std::vector<const Requirement*> facts;
  for (const Requirement& fact : known) {
    if (fact.kind == Requirement::Kind::congruence) facts.push_back(&fact);
  }
  std::ranges::sort(facts, [](const Requirement* a, const Requirement* b) {
    const bool a_is_sum = a->quantity.kind() == Expression::Kind::sum,
               b_is_sum = b->quantity.kind() == Expression::Kind::sum;
    return a_is_sum != b_is_sum ? a_is_sum : a_is_sum ? a->quantity < b->quantity : b->quantity < a->quantity;
  });
  Expression quantity = wanted.quantity;
  for (std::size_t index = 0; index < facts.size(); ++index) {
    if (!shares_a_symbol(facts[index]->quantity, quantity)) continue;
    // No name of the source has a '#'.
    quantity = rewritten(quantity, *facts[index], Expression::symbol(fmt::format("#{}", index)));
    if (always_holds(Requirement::congruence(quantity, wanted.modulus, wanted.remainder))) return true;
  }
  return false;
}

void require(std::vector<Requirement>& all, const Requirement& added) {
  if (implies(all, added)) return;
  std::erase_if(all, [&](const Requirement& old) { return implies({&added, 1}, old); });
  all.push_back(added);
}

}  // namespace wideload::analysis
