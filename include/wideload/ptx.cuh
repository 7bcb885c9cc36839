// wl::ptx: the arithmetic and conversion instructions that are often written as inline PTX. An asm statement
// takes an int where a float belongs, and computes on its bits; these functions do not compile unless the
// types match. The rounding modes are rn, rz, rm and rp, as in PTX.
#pragma once

#include "bit_cast.cuh"
#include "detail/arch/arithmetic.cuh"
#include "detail/vec/lane.cuh"

namespace wl {
namespace detail {

// `OnIntegers` is the operation of lane.cuh that stands in for an integer instruction, or void.
template <opcode Op, ptx::rounding Mode, class OnIntegers, class T, class... Rest>
WL_DEVICE T exact_instruction(T first, Rest... rest) {
  if constexpr (!(is_alike<T, Rest> && ...)) {
    static_assert(
        never<T>,
        "the operands differ in type: convert a value with wl::ptx::cvt, or reinterpret its bits with "
        "wl::bit_cast");
    return first;
  } else if constexpr (is_one_of<T, float, double>) {
    return rounded<Op, Mode>(first, rest...);
  } else if constexpr (is_integer<T> && !is_same<OnIntegers, void>) {
    static_assert(Mode == ptx::rn, "integer arithmetic does not round: leave the rounding mode out");
    return compute_lane<OnIntegers>(first, rest...);
  } else {
    static_assert(never<T>, "this instruction takes float or double: convert the operands with wl::ptx::cvt");
    return first;
  }
}

template <opcode Op, class T>
WL_DEVICE float approximate_instruction(T a) {
  static_assert(is_same<T, float>, "an approximate instruction takes a float: use wl::ptx::cvt<float>");
  return approximate<Op>(convert_lane<float>(a));
}

}  // namespace detail

namespace ptx {

using wl::bit_cast;

// Floats round as the mode says, and are never fused with a neighbouring operation. Integers wrap.
template <rounding Mode = rn, class A, class B>
WL_DEVICE A add(A a, B b) {
  return detail::exact_instruction<detail::opcode::add, Mode, detail::lane_op::add>(a, b);
}

template <rounding Mode = rn, class A, class B>
WL_DEVICE A sub(A a, B b) {
  return detail::exact_instruction<detail::opcode::sub, Mode, detail::lane_op::subtract>(a, b);
}

template <rounding Mode = rn, class A, class B>
WL_DEVICE A mul(A a, B b) {
  return detail::exact_instruction<detail::opcode::mul, Mode, detail::lane_op::multiply>(a, b);
}

template <rounding Mode = rn, class A, class B, class C>
WL_DEVICE A fma(A a, B b, C c) {
  return detail::exact_instruction<detail::opcode::fma, Mode, detail::lane_op::multiply_add>(a, b, c);
}

template <rounding Mode = rn, class A, class B>
WL_DEVICE A div(A a, B b) {
  return detail::exact_instruction<detail::opcode::div, Mode, void>(a, b);
}

template <rounding Mode = rn, class A>
WL_DEVICE A sqrt(A a) {
  return detail::exact_instruction<detail::opcode::sqrt, Mode, void>(a);
}

// One instruction of the special function unit each. All but tanh flush subnormal numbers to zero.
// clang-format off
template <class T> WL_DEVICE float ex2_approx(T a) { return detail::approximate_instruction<detail::opcode::ex2>(a); }
template <class T> WL_DEVICE float lg2_approx(T a) { return detail::approximate_instruction<detail::opcode::lg2>(a); }
template <class T> WL_DEVICE float rcp_approx(T a) { return detail::approximate_instruction<detail::opcode::rcp>(a); }
template <class T> WL_DEVICE float rsqrt_approx(T a) { return detail::approximate_instruction<detail::opcode::rsqrt>(a); }
template <class T> WL_DEVICE float tanh_approx(T a) { return detail::approximate_instruction<detail::opcode::tanh>(a); }
// clang-format on

// The value as a To. Without a mode it rounds as a cast does: to nearest for a float, toward zero for an
// integer. An integer result saturates.
template <class To, rounding Mode = detail::is_integer<To> ? rz : rn, class From>
WL_DEVICE To cvt(From value) {
  using wide = detail::widened<From>;  // Holds the value exactly.
  if constexpr (detail::is_alike<To, From>) {
    return value;
  } else if constexpr (detail::is_integer<To> && detail::is_float<From>) {
    return detail::round_to_integer<To, Mode>(detail::convert_lane<wide>(value));
  } else if constexpr (!detail::is_float<To> || !detail::is_number<From>) {
    static_assert(detail::never<To>,
                  "wl::ptx::cvt converts one number to or from floating point: use static_cast between "
                  "integers, and wl::convert for vectors");
    return To{};
  } else if constexpr (detail::is_float16<To>) {
    static_assert(detail::is_same<wide, float> || sizeof(From) <= 2,
                  "half and bfloat16 are rounded from a float: use wl::ptx::cvt<float> first");
    return detail::round_to_float16<To, Mode>(detail::convert_lane<float>(value));
  } else if constexpr (detail::is_same<wide, float>) {
    return detail::convert_lane<To>(value);
  } else {
    return detail::round_to_float<To, Mode>(detail::convert_lane<wide>(value));
  }
}

}  // namespace ptx
}  // namespace wl
