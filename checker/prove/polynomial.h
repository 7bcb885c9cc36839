#pragma once

#include <array>
#include <compare>
#include <optional>
#include <span>
#include <vector>

#include "ir/operation.h"

namespace wideload::analysis {

/// A product of up to four values, the atoms, in ascending order. The empty product is 1.
class Monomial {
 public:
  static constexpr int max_degree = 4;

  Monomial() = default;
  explicit Monomial(Value atom) : degree_(1), atoms_{atom} {}

  std::span<const Value> atoms() const { return {atoms_.data(), static_cast<std::size_t>(degree_)}; }
  int degree() const { return degree_; }
  std::optional<Monomial> times(const Monomial& other) const;
  std::optional<Monomial> divided_by(const Monomial& other) const;
  auto operator<=>(const Monomial&) const = default;

 private:
  int degree_ = 0;
  std::array<Value, max_degree> atoms_{};
};

struct Term {
  Monomial monomial;
  u64 coefficient = 0;

  auto operator<=>(const Term&) const = default;
};

/// A sum of terms with coefficients modulo 2^64, in ascending order, so the constant comes first.
class Polynomial {
 public:
  static constexpr std::size_t max_terms = 48;

  Polynomial() = default;
  explicit Polynomial(const Term& term);
  static Polynomial constant(u64 value) { return Polynomial({{}, value}); }
  static Polynomial atom(Value value) { return Polynomial({Monomial(value), 1}); }

  const std::vector<Term>& terms() const { return terms_; }
  bool is_zero() const { return terms_.empty(); }
  bool is_constant() const { return terms_.empty() || terms_.back().monomial.degree() == 0; }
  u64 coefficient_of(const Monomial& monomial) const;
  u64 constant_term() const { return coefficient_of({}); }
  Polynomial without_constant() const { return plus(constant(constant_term()), -1); }

  /// Of all terms, each as often as it occurs.
  std::vector<Value> atoms() const;

  /// The exponent of the greatest power of two that divides every coefficient.
  int trailing_zeros() const;

  /// Whether the constant has a low bit that no other term can cancel.
  bool cannot_vanish() const { return trailing_zeros() < without_constant().trailing_zeros(); }

  Polynomial plus(const Polynomial& other, u64 factor = 1) const;
  Polynomial scaled(u64 factor) const { return Polynomial().plus(*this, factor); }
  Polynomial modulo_bits(int bits) const;
  Polynomial shifted_right(int bits) const;  ///< Each coefficient by itself, keeping its sign.

  /// Nothing past the bounds on degree and terms.
  std::optional<Polynomial> times(const Polynomial& other) const;

  auto operator<=>(const Polynomial&) const = default;

 private:
  std::vector<Term> terms_;
};

}  // namespace wideload::analysis
