// Exact arithmetic on low bits, which no overflow disturbs.
//
// A mask becomes a difference of quotients: `x & 15` is `x - 16 * (x >> 4)`, with the shift as an atom. A
// fact is solved for one of its monomials, so `(p + 4 * i) % 16 == 0` becomes the rule `p := 16 * k - 4 * i`.
#pragma once

#include <memory>
#include <unordered_map>

#include "ir/induction.h"
#include "prove/guard.h"
#include "prove/polynomial.h"

namespace wideload::analysis {

class Congruences {
 public:
  static constexpr int max_bits = 16;

  Congruences(Graph& graph, Induction& induction) : graph_(&graph), induction_(&induction) {}

  /// The same facts, ready to take more.
  Congruences branch() const { return *this; }

  /// A polynomial that equals `value` modulo 2^bits wherever the facts hold. `bits` is at most its width.
  Polynomial residue(Value value, int bits);
  Polynomial reduce(Polynomial polynomial, int bits) const;

  void assume_zero(const Polynomial& polynomial, int bits);
  void assume_ending(Value value, u64 ending, int bits);
  void assume(Literal literal);

  bool is_contradictory() const { return contradictory_; }
  Induction& induction() const { return *induction_; }

 private:
  struct Rule {
    Monomial pattern;
    Polynomial replacement;
  };
  std::optional<Polynomial> expand(Value value, int bits);
  Polynomial opaque(Value value, int bits);
  Polynomial quotient(Value value, int shift, int bits);
  Polynomial masked(Value value, u64 mask, int bits);
  std::optional<Polynomial> product(Value a, Value b, int bits);
  std::optional<Polynomial> disjoint_sum(Value a, Value b, int bits);
  void assume_clear(Value value, u64 mask, int& budget);

  Graph* graph_;
  Induction* induction_;
  std::vector<Rule> rules_;
  using Residues = std::unordered_map<u64, Polynomial>;
  std::shared_ptr<Residues> known_ = std::make_shared<Residues>();  // With the branches that add no rule.
  bool contradictory_ = false;
};

/// The inverse of an odd number, modulo any power of two.
u64 inverse_of(u64 odd);

}  // namespace wideload::analysis
