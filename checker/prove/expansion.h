#pragma once

#include <unordered_map>

#include "ir/induction.h"
#include "prove/guard.h"
#include "prove/polynomial.h"

namespace wideload::analysis {

/// The divisor of `x / k` or `x >> s`, or zero.
i64 divisor_of(const Graph& graph, const Node& node);

/// All that goes into a product.
int ingredients_of(const Graph& graph, const Monomial& monomial);

/// A polynomial as a value of 64 bits. A predicate among its atoms is 0 or 1.
enum class Atoms { as_unsigned, as_signed };
Value value_of(Graph& graph, const Polynomial& polynomial, Atoms atoms);

/// Values as the programmer means them: polynomials over integers that never overflow. That tells which
/// accesses are neighbours and which bound belongs to which index. No proof rests on it.
class Expansion {
 public:
  Expansion(const Graph& graph, Induction& induction) : graph_(graph), induction_(induction) {}

  const Polynomial& of(Value value);

  /// A comparison by order as a polynomial that is not negative: `n - i - 1` for `i < n`.
  Polynomial slack_of(Literal test);

 private:
  std::optional<Polynomial> expand(Value value);
  std::optional<Polynomial> exact_quotient(const Node& division);
  std::optional<Polynomial> common_part_first(const Node& select);

  const Graph& graph_;
  Induction& induction_;
  std::unordered_map<Value, Polynomial> known_;
};

}  // namespace wideload::analysis
