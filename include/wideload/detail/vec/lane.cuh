// Conversions and arithmetic on one lane. Half and bfloat16 go through the toolkit's named functions, since
// builds such as PyTorch's switch their operators and conversions off.
#pragma once

#include "../traits.cuh"

#ifndef __CUDACC_RTC__  // NVRTC has these built in.
#include <math.h>
#endif

namespace wl::detail {

// An integer as a float that rounds to the same bfloat16: bits that a float cannot hold are folded into the
// lowest one kept. CUDA 12.1 has no such conversion below sm_80.
template <class Integer>
WL_HOST_DEVICE float float_for_rounding(Integer value) {
  using bits = wrapping<Integer>;
  const bool negative = is_signed_integer<Integer> && (value >> (sizeof(value) * 8 - 1)) != 0;
  bits magnitude = negative ? 0 - static_cast<bits>(value) : static_cast<bits>(value);
  WL_UNROLL
  for (u32 top = 24; top < sizeof(bits) * 8; top += 12) {
    const bits low = (bits{1} << (top - 12)) - 1;
    if (magnitude >> top != 0) magnitude = (magnitude | ((magnitude & low) + low)) & ~low;
  }
  return negative ? -static_cast<float>(magnitude) : static_cast<float>(magnitude);
}

// static_cast, for every pair of numbers. It rounds once.
template <class To, class From>
WL_HOST_DEVICE constexpr To convert_lane(From from) {
  if constexpr (is_same<To, From>) {
    return from;
  } else if constexpr (is_same<From, __half>) {
    return convert_lane<To>(__half2float(from));
  } else if constexpr (is_same<From, __nv_bfloat16>) {
    return convert_lane<To>(__bfloat162float(from));
  } else if constexpr (is_float8<From>) {
    return convert_lane<To>(static_cast<float>(from));
  } else if constexpr (!is_float16<To>) {
    return static_cast<To>(from);
  } else if constexpr (is_same<To, __half> && is_same<From, double>) {
    return __double2half(deferred<To, double>{from});
  } else if constexpr (is_same<To, __half>) {  // An integer too long for a float is infinite as a half.
    return __float2half_rn(deferred<To, float>{static_cast<float>(from)});
  } else if constexpr (is_same<From, double>) {
    return __double2bfloat16(deferred<To, double>{from});
  } else if constexpr (is_same<From, float> || sizeof(From) <= 2) {
    return __float2bfloat16_rn(deferred<To, float>{static_cast<float>(from)});
  } else {
    return __float2bfloat16_rn(deferred<To, float>{float_for_rounding(from)});
  }
}

// An operation computes `lane` on widened operands. Where `has_pairs`, it computes two 16-bit floats at once.
namespace lane_op {

struct on_numbers {
  template <class T>
  static constexpr bool accepts = is_number<T>;
  template <class T>
  static constexpr bool has_pairs = false;
  template <class T>
  using result = T;
};

struct on_integers : on_numbers {
  template <class T>
  static constexpr bool accepts = is_integer<T> || is_same<T, bool>;
};

template <int FirstArchitectureForHalf>
struct paired : on_numbers {
  template <class T>
  static constexpr bool has_pairs =
      is_float16<T> && architecture >= (is_same<T, __half> ? FirstArchitectureForHalf : 80);
};

struct comparison : on_numbers {
  template <class T>
  using result = bool;
};

// clang-format off
#define WL_LANE template <class T> static WL_HOST_DEVICE auto lane
#define WL_PAIR template <class T> static WL_HOST_DEVICE T pair

struct add : paired<53> {
  WL_LANE(T a, T b) { return static_cast<wrapping<T>>(a) + static_cast<wrapping<T>>(b); }
  WL_PAIR(T a, T b) { return __hadd2(a, b); }
};
struct subtract : paired<53> {
  WL_LANE(T a, T b) { return static_cast<wrapping<T>>(a) - static_cast<wrapping<T>>(b); }
  WL_PAIR(T a, T b) { return __hsub2(a, b); }
};
struct multiply : paired<53> {
  WL_LANE(T a, T b) { return static_cast<wrapping<T>>(a) * static_cast<wrapping<T>>(b); }
  WL_PAIR(T a, T b) { return __hmul2(a, b); }
};
struct negate : paired<53> {
  WL_LANE(T a) { if constexpr (is_float<T>) return -a; else return 0 - static_cast<wrapping<T>>(a); }
  WL_PAIR(T a) { return __hneg2(a); }
};
struct absolute : paired<53> {
  WL_LANE(T a) {
    if constexpr (is_same<T, float>) return ::fabsf(a);
    else if constexpr (is_same<T, double>) return ::fabs(a);
    else if constexpr (is_signed_integer<T>) return a < 0 ? negate::lane(a) : static_cast<wrapping<T>>(a);
    else return a;
  }
  WL_PAIR(T a) { return __habs2(a); }
};
struct minimum : paired<80> {
  WL_LANE(T a, T b) {
    if constexpr (is_same<T, float>) return ::fminf(a, b);
    else if constexpr (is_same<T, double>) return ::fmin(a, b);
    else return b < a ? b : a;
  }
  WL_PAIR(T a, T b) { return __hmin2(a, b); }
};
struct maximum : paired<80> {
  WL_LANE(T a, T b) {
    if constexpr (is_same<T, float>) return ::fmaxf(a, b);
    else if constexpr (is_same<T, double>) return ::fmax(a, b);
    else return a < b ? b : a;
  }
  WL_PAIR(T a, T b) { return __hmax2(a, b); }
};
struct multiply_add : paired<53> {
  WL_LANE(T a, T b, T c) {
    if constexpr (is_same<T, float>) return ::fmaf(a, b, c);
    else if constexpr (is_same<T, double>) return ::fma(a, b, c);
    else return multiply::lane(a, b) + static_cast<wrapping<T>>(c);
  }
  WL_PAIR(T a, T b, T c) { return __hfma2(a, b, c); }
};

struct divide        : on_numbers  { WL_LANE(T a, T b) { return a / b; } };
struct remainder     : on_integers { WL_LANE(T a, T b) { return a % b; } };
struct bitwise_and   : on_integers { WL_LANE(T a, T b) { return a & b; } };
struct bitwise_or    : on_integers { WL_LANE(T a, T b) { return a | b; } };
struct bitwise_xor   : on_integers { WL_LANE(T a, T b) { return a ^ b; } };
struct shift_left    : on_integers { WL_LANE(T a, T b) { return static_cast<wrapping<T>>(a) << b; } };
struct shift_right   : on_integers { WL_LANE(T a, T b) { return a >> b; } };
struct equal         : comparison  { WL_LANE(T a, T b) { return a == b; } };
struct not_equal     : comparison  { WL_LANE(T a, T b) { return a != b; } };
struct less          : comparison  { WL_LANE(T a, T b) { return a < b; } };
struct less_equal    : comparison  { WL_LANE(T a, T b) { return a <= b; } };
struct greater       : comparison  { WL_LANE(T a, T b) { return a > b; } };
struct greater_equal : comparison  { WL_LANE(T a, T b) { return a >= b; } };

#undef WL_LANE
#undef WL_PAIR
// clang-format on

}  // namespace lane_op

// a * b + c for 16-bit floats, close enough that rounding it gives the fused result. The product is exact,
// and may be a tie that even the smallest c must break, so a c that the sum would lose is made larger.
WL_HOST_DEVICE double multiply_add_for_float16(double a, double b, double c) {
  const double product = a * b;
  const double least = ::fabs(product) * 0x1p-40;
  const bool would_be_lost = c != 0 && ::fabs(c) < least && least < 0x1p1023;  // Not for infinity.
  return product + (would_be_lost ? ::copysign(least, c) : c);
}

template <class Op, class T, class... Rest>
WL_HOST_DEVICE auto compute_lane(T first, Rest... rest) {
  using result = typename Op::template result<T>;
  if constexpr (is_same<Op, lane_op::multiply_add> && is_float16<T>) {
    return convert_lane<T>(
        multiply_add_for_float16(convert_lane<double>(first), convert_lane<double>(rest)...));
  } else {
    return convert_lane<result>(Op::lane(convert_lane<widened<T>>(first), convert_lane<widened<T>>(rest)...));
  }
}

}  // namespace wl::detail
