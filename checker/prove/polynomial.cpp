#include "prove/polynomial.h"

#include <algorithm>

namespace wideload::analysis {

std::optional<Monomial> Monomial::times(const Monomial& other) const {
  Monomial product;
  product.degree_ = degree_ + other.degree_;
  if (product.degree_ > max_degree) return std::nullopt;
  std::ranges::merge(atoms(), other.atoms(), product.atoms_.begin());
  return product;
}

std::optional<Monomial> Monomial::divided_by(const Monomial& other) const {
  if (!std::ranges::includes(atoms(), other.atoms())) return std::nullopt;
  Monomial quotient;
  quotient.degree_ = degree_ - other.degree_;
  std::ranges::set_difference(atoms(), other.atoms(), quotient.atoms_.begin());
  return quotient;
}

Polynomial::Polynomial(const Term& term) {
  if (term.coefficient != 0) terms_.push_back(term);
}

u64 Polynomial::coefficient_of(const Monomial& monomial) const {
  const auto found = std::ranges::lower_bound(terms_, monomial, {}, &Term::monomial);
  return found != terms_.end() && found->monomial == monomial ? found->coefficient : 0;
}

std::vector<Value> Polynomial::atoms() const {
  std::vector<Value> all;
  for (const Term& term : terms_)
    all.insert(all.end(), term.monomial.atoms().begin(), term.monomial.atoms().end());
  return all;
}

int Polynomial::trailing_zeros() const {
  u64 all = 0;
  for (const Term& term : terms_) all |= term.coefficient;
  return std::countr_zero(all);
}

Polynomial Polynomial::plus(const Polynomial& other, u64 factor) const {
  Polynomial sum;
  sum.terms_.reserve(terms_.size() + other.terms_.size());
  auto ours = terms_.begin();
  for (Term term : other.terms_) {
    for (; ours != terms_.end() && ours->monomial < term.monomial; ++ours) sum.terms_.push_back(*ours);
    term.coefficient *= factor;
    if (ours != terms_.end() && ours->monomial == term.monomial) term.coefficient += (ours++)->coefficient;
    if (term.coefficient != 0) sum.terms_.push_back(term);
  }
  sum.terms_.insert(sum.terms_.end(), ours, terms_.end());
  return sum;
}

Polynomial Polynomial::modulo_bits(int bits) const {
  Polynomial rest;
  rest.terms_.reserve(terms_.size());
  for (const Term& term : terms_) {
    if (const u64 low = term.coefficient & low_mask(bits); low != 0)
      rest.terms_.push_back({term.monomial, low});
  }
  return rest;
}

Polynomial Polynomial::shifted_right(int bits) const {
  Polynomial rest;
  for (const Term& term : terms_) {
    const auto high = static_cast<u64>(static_cast<i64>(term.coefficient) >> bits);
    if (high != 0) rest.terms_.push_back({term.monomial, high});
  }
  return rest;
}

std::optional<Polynomial> Polynomial::times(const Polynomial& other) const {
  if (other.is_constant()) return scaled(other.constant_term());
  if (terms_.size() * other.terms_.size() > 2 * max_terms) return std::nullopt;
  Polynomial product;
  for (const Term& ours : terms_) {
    for (const Term& theirs : other.terms_) {
      const auto monomial = ours.monomial.times(theirs.monomial);
      if (!monomial) return std::nullopt;
      product = product.plus(Polynomial({*monomial, ours.coefficient * theirs.coefficient}));
    }
  }
  return product;
}

}  // namespace wideload::analysis
