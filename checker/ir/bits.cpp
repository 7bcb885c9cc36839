#include "ir/bits.h"

namespace wideload::analysis {
namespace {

// Both descriptions hold, so each may sharpen the other.
Bits meet(const Bits& a, const Bits& b) {
  Bits both{a.zeros | b.zeros, a.ones | b.ones, std::max(a.low, b.low), std::min(a.high, b.high)};
  both.low = std::max(both.low, both.ones);
  both.high = std::min(both.high, ~both.zeros);
  both.zeros |= ~low_mask(std::bit_width(both.high));
  return both.is_constant() ? Bits::exactly(both.low) : both;
}

Bits with_bits(u64 zeros, u64 ones, int width) {
  return meet({zeros, ones & low_mask(width)}, Bits::any(width));
}

bool is_non_negative(const Bits& a, int width) { return a.high <= low_mask(width - 1); }

Bits arithmetic(Op op, int width, const Bits& a, const Bits& b) {
  int known = std::min(a.known_low_bits(), b.known_low_bits());
  if (op == Op::mul) {
    known = std::min(a.known_low_bits() + b.trailing_zeros(), b.known_low_bits() + a.trailing_zeros());
  }
  const Bits ending = Bits::ending_in(*apply(op, width, a.ones, b.ones), known, width);
  if (op == Op::sub)
    return a.low < b.high ? ending : meet(ending, Bits::between(a.low - b.high, a.high - b.low));
  u64 high = 0;
  const bool overflows = op == Op::add ? __builtin_add_overflow(a.high, b.high, &high)
                                       : __builtin_mul_overflow(a.high, b.high, &high);
  if (overflows || high > low_mask(width)) return ending;
  Bits result = meet(ending, Bits::between(*apply(op, width, a.low, b.low), high));
  if (op == Op::add && a.is_disjoint_from(b)) return meet(result, {a.zeros & b.zeros, a.ones | b.ones});
  if (op == Op::mul && b.is_constant() && std::has_single_bit(b.low)) {
    return meet(result, {a.zeros * b.low, a.ones * b.low});
  }
  return result;
}

Bits shift_right(Op op, int width, const Bits& a, const Bits& b) {
  const bool logical = op == Op::shr_u || is_non_negative(a, width);
  if (!b.is_constant()) return logical ? Bits::between(0, a.high) : Bits::any(width);
  const auto shifted = [&](u64 value) { return *apply(op, width, value & low_mask(width), b.low); };
  if (!logical) return with_bits(shifted(a.zeros), shifted(a.ones), width);
  return meet({~shifted(~a.zeros), shifted(a.ones)}, Bits::between(shifted(a.low), shifted(a.high)));
}

Bits divide(Op op, int width, const Bits& a, const Bits& b) {
  const bool is_signed = op == Op::div_s || op == Op::rem_s;
  if (b.low == 0 || (is_signed && !(is_non_negative(a, width) && is_non_negative(b, width)))) {
    return Bits::any(width);
  }
  if (op == Op::div_u || op == Op::div_s) return Bits::between(a.low / b.high, a.high / b.low);
  return meet(Bits::between(0, std::min(a.high, b.high - 1)),
              Bits::ending_in(a.ones, std::min(a.known_low_bits(), b.trailing_zeros()), width));
}

Bits compare(Op op, int width, const Bits& a, const Bits& b) {
  if (op == Op::equal) {
    const bool differ = ((a.ones & b.zeros) | (a.zeros & b.ones)) != 0 || a.high < b.low || b.high < a.low;
    return differ ? Bits::exactly(0) : Bits::any(1);
  }
  if (op == Op::less_s && !(is_non_negative(a, width) && is_non_negative(b, width))) {
    if (is_non_negative(a, width) && b.low > low_mask(width - 1)) return Bits::exactly(0);
    if (is_non_negative(b, width) && a.low > low_mask(width - 1)) return Bits::exactly(1);
    return Bits::any(1);
  }
  return a.high < b.low ? Bits::exactly(1) : a.low >= b.high ? Bits::exactly(0) : Bits::any(1);
}

}  // namespace

Bits Bits::ending_in(u64 value, int count, int width) {
  return with_bits(~value & low_mask(count), value & low_mask(count), width);
}

Bits join(const Bits& a, const Bits& b) {
  return {a.zeros & b.zeros, a.ones & b.ones, std::min(a.low, b.low), std::max(a.high, b.high)};
}

Bits combine(Op op, int width, const Bits& a, const Bits& b) {
  if (a.is_constant() && b.is_constant()) {
    const auto result = apply(op, width, a.low, b.low);
    return result ? Bits::exactly(*result) : Bits::any(width);
  }
  switch (op) {
    case Op::add:
    case Op::sub:
    case Op::mul:
      return arithmetic(op, width, a, b);
    case Op::mul_high_u:
      return Bits::between(0, *apply(op, width, a.high, b.high));
    case Op::div_u:
    case Op::div_s:
    case Op::rem_u:
    case Op::rem_s:
      return divide(op, width, a, b);
    case Op::shl:
      return Bits::ending_in(0, a.trailing_zeros() + static_cast<int>(std::min<u64>(b.low, 64)), width);
    case Op::shr_u:
    case Op::shr_s:
      return shift_right(op, width, a, b);
    case Op::bit_and:
      return meet({a.zeros | b.zeros, a.ones & b.ones}, Bits::between(0, std::min(a.high, b.high)));
    case Op::bit_or:
      return with_bits(a.zeros & b.zeros, a.ones | b.ones, width);
    case Op::bit_xor:
      return with_bits((a.zeros & b.zeros) | (a.ones & b.ones), (a.zeros & b.ones) | (a.ones & b.zeros),
                       width);
    default:
      return is_comparison(op) ? compare(op, width, a, b) : Bits::any(width);
  }
}

Bits resize(const Bits& a, int from, int to, bool is_signed) {
  if (to < from) return a.high <= low_mask(to) ? a : with_bits(a.zeros, a.ones, to);
  if (!is_signed || is_non_negative(a, from)) return a;
  return with_bits(as_signed(a.zeros, from), as_signed(a.ones, from), to);
}

}  // namespace wideload::analysis
