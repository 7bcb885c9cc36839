#pragma once

#include "ir/operation.h"

namespace wideload::analysis {

/// Known bits and an unsigned range. `4 * threadIdx.x` has the bits 0…0??????????00 and lies in [0, 4092].
struct Bits {
  u64 zeros = 0;  ///< Includes every bit above the value's width.
  u64 ones = 0;
  u64 low = 0, high = ~u64{0};

  static Bits exactly(u64 value) { return {~value, value, value, value}; }
  static Bits any(int width) { return between(0, low_mask(width)); }
  static Bits between(u64 low, u64 high) { return {~low_mask(std::bit_width(high)), 0, low, high}; }

  /// Any value whose low `count` bits are those of `value`.
  static Bits ending_in(u64 value, int count, int width);

  bool is_constant() const { return low == high; }
  int known_low_bits() const { return std::countr_one(zeros | ones); }
  int trailing_zeros() const { return std::countr_one(zeros); }
  bool is_disjoint_from(const Bits& other) const { return (zeros | other.zeros) == ~u64{0}; }
  bool admits(u64 value) const {
    return (value & zeros) == 0 && (value & ones) == ones && low <= value && value <= high;
  }
  bool operator==(const Bits&) const = default;
};

Bits join(const Bits& a, const Bits& b);

/// The result of a binary operation on operands of `width` bits.
Bits combine(Op op, int width, const Bits& a, const Bits& b);

Bits resize(const Bits& a, int from, int to, bool is_signed);

}  // namespace wideload::analysis
