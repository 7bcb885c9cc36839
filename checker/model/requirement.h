// What a kernel needs of its callers.
//
// Requirements are canonical too: `(12 * ld + 4) % 16 == 0` is made as `ld % 4 == 1`, and `4 * n + 3 <= 100`
// as `n <= 24`. One follows from others by arithmetic, never by its text.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/expression.h"

namespace wideload::analysis {

struct Requirement {
  enum class Kind {
    congruence,  ///< `quantity % modulus == remainder`
    bound,       ///< `quantity <= limit`
  };

  /// `modulus` is positive.
  static Requirement congruence(const Expression& quantity, std::int64_t modulus, std::int64_t remainder = 0);
  static Requirement bound(const Expression& quantity, std::int64_t limit);

  /// That an array has no more elements than its 32-bit index counts: `length(array) <= limit`.
  bool is_index_limit() const { return quantity.kind() == Expression::Kind::length; }

  /// The same requirement, in canonical form again, on other symbols.
  Requirement substituted(const std::function<Expression(const std::string&)>& replacement) const;

  /// Nothing where the quantity cannot be evaluated.
  std::optional<bool> is_met_by(const Expression::Values& values) const;
  std::string text() const;
  bool operator==(const Requirement&) const = default;

  Kind kind = Kind::congruence;
  Expression quantity{};
  std::int64_t modulus = 1, remainder = 0;
  std::int64_t limit = 0;

  std::string weaker_type{};       ///< For a pointer whose declared type promises less.
  bool follows_from_type = false;  ///< As that a `float4*` is a multiple of 16.
};

/// Whether all values that meet `known` meet `wanted`: `a % 2 == 0` and `b % 2 == 0` give `a * b % 4 == 0`.
/// Parts that are unknown count as the same wherever they are spelled the same.
bool implies(std::span<const Requirement> known, const Requirement& wanted);

/// Adds a requirement unless it follows from `all`, and drops those that follow from it.
void require(std::vector<Requirement>& all, const Requirement& added);

}  // namespace wideload::analysis
