// The range of a value wherever a guard holds. Sound in machine arithmetic: a sum counts as a sum of whole
// numbers only once its range shows that it does not wrap.
//
// Take `held[length - 1 - i]` in `for (i = threadIdx.x; i < length; i += 256)`, with length <= 768.
//   - Values become polynomials: the index is `length - 1 - threadIdx.x - 256 * counter`.
//   - Tests become facts, each a polynomial that is not negative. The loop's own test, with the test
//     on entry, gives `length - 1 - threadIdx.x - 256 * counter >= 0`, and limits the counter to 3.
//   - Intervals of the atoms give the index at most 767. Less the fact it is 0, so it is at least 0.
// The address of a variable counts as zero, so that the range of an address is that of its offset.
#pragma once

#include <map>
#include <unordered_map>

#include "ir/induction.h"
#include "prove/guard.h"
#include "prove/polynomial.h"

namespace wideload::analysis {

/// Of a value read as a signed number.
struct Range {
  Wide low = 0, high = 0;

  bool is_within(const Range& other) const { return low >= other.low && high <= other.high; }
  bool operator==(const Range&) const = default;
};

struct Premises {
  std::map<Value, Range> ranges{};                   ///< Of parameters, loads and special registers.
  std::vector<std::pair<Value, Value>> ascending{};  ///< Each first is less than its second.
  /// Tests and clamps that put a constant above a value with one of these ingredients are passed over.
  int ignored_caps = 0;
};

class Inequalities {
 public:
  Inequalities(const Graph& graph, Induction& induction, Value guard, const Premises& premises);

  Range range_of(Value value);

 private:
  // Values as polynomials.
  const Polynomial& congruent(Value value);  // Equal to it modulo 2^width.
  std::optional<Polynomial> expand(Value value);
  Polynomial exact(Value value);  // Equal to its signed reading.

  // Polynomials as ranges.
  Range range_of_atom(Value atom);
  Range range_by_operation(Value atom);
  Range range_of_select(Value atom);
  Range interval(const Polynomial& polynomial);
  Wide highest(const Polynomial& polynomial, int facts_to_use);
  Range range_by_facts(const Polynomial& polynomial);

  // Tests as facts.
  void assume(Literal literal);
  void assume_ordered(Value lesser, Value greater, int gap, Op comparison);
  void assume_apart(Value a, Value b);
  void narrow(Value value, Range range);
  void add_fact(const Polynomial& not_negative);
  void bound_counter(int loop, Literal goes_on);

  const Graph& graph_;
  Induction& induction_;
  int ignored_caps_;
  int work_left_ = 0;
  std::unordered_map<Value, Polynomial> polynomials_;
  std::unordered_map<Value, Range> ranges_;
  std::vector<Polynomial> facts_;
};

}  // namespace wideload::analysis
