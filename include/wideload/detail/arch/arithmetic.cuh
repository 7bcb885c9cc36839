// The arithmetic and conversion instructions behind wl::ptx, which has checked the types.
#pragma once

#include "../traits.cuh"

namespace wl {
namespace ptx {

// To nearest (ties to even), toward zero, toward minus infinity, toward plus infinity.
enum rounding { rn, rz, rm, rp };

}  // namespace ptx

namespace detail {

enum class opcode { add, sub, mul, div, fma, sqrt, ex2, lg2, rcp, rsqrt, tanh };

// An asm string must be a literal, so only macros can join an opcode to each rounding mode and type.
// clang-format off
#define WL_ROUNDED(before, after, ...)                                  \
  if constexpr (Mode == ptx::rn) asm(before ".rn" after : __VA_ARGS__); \
  if constexpr (Mode == ptx::rz) asm(before ".rz" after : __VA_ARGS__); \
  if constexpr (Mode == ptx::rm) asm(before ".rm" after : __VA_ARGS__); \
  if constexpr (Mode == ptx::rp) asm(before ".rp" after : __VA_ARGS__)

#define WL_FLOAT_INSTRUCTIONS(type, reg)                                                                            \
  if constexpr (Op == opcode::add) { WL_ROUNDED("add", type " %0, %1, %2;", "=" reg(d) : reg(a), reg(b)); }         \
  if constexpr (Op == opcode::sub) { WL_ROUNDED("sub", type " %0, %1, %2;", "=" reg(d) : reg(a), reg(b)); }         \
  if constexpr (Op == opcode::mul) { WL_ROUNDED("mul", type " %0, %1, %2;", "=" reg(d) : reg(a), reg(b)); }         \
  if constexpr (Op == opcode::div) { WL_ROUNDED("div", type " %0, %1, %2;", "=" reg(d) : reg(a), reg(b)); }         \
  if constexpr (Op == opcode::sqrt) { WL_ROUNDED("sqrt", type " %0, %1;", "=" reg(d) : reg(a)); }                   \
  if constexpr (Op == opcode::fma) { WL_ROUNDED("fma", type " %0, %1, %2, %3;", "=" reg(d) : reg(a), reg(b), reg(c)); }

template <opcode Op, ptx::rounding Mode, class T>
WL_DEVICE T rounded(T a, [[maybe_unused]] T b = 0, [[maybe_unused]] T c = 0) {
  T d;
  if constexpr (is_same<T, float>) { WL_FLOAT_INSTRUCTIONS(".f32", "f") }
  if constexpr (is_same<T, double>) { WL_FLOAT_INSTRUCTIONS(".f64", "d") }
  return d;
}

template <opcode Op>
WL_DEVICE float approximate(float a) {
  float d;
  if constexpr (Op == opcode::ex2) asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(d) : "f"(a));
  if constexpr (Op == opcode::lg2) asm("lg2.approx.ftz.f32 %0, %1;" : "=f"(d) : "f"(a));
  if constexpr (Op == opcode::rcp) asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(d) : "f"(a));
  if constexpr (Op == opcode::rsqrt) asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(d) : "f"(a));
  if constexpr (Op == opcode::tanh) asm("tanh.approx.f32 %0, %1;" : "=f"(d) : "f"(a));
  return d;
}

template <class T, int Bytes, bool Signed>
inline constexpr bool is_integer_of = integer_bytes<T> == Bytes && is_signed_integer<T> == Signed;

#define WL_CVT_TO_FLOAT(type, reg)                                                                          \
  if constexpr (is_integer_of<From, 4, true>) { WL_ROUNDED("cvt", type ".s32 %0, %1;", reg(d) : "r"(a)); }  \
  if constexpr (is_integer_of<From, 4, false>) { WL_ROUNDED("cvt", type ".u32 %0, %1;", reg(d) : "r"(a)); } \
  if constexpr (is_integer_of<From, 8, true>) { WL_ROUNDED("cvt", type ".s64 %0, %1;", reg(d) : "l"(a)); }  \
  if constexpr (is_integer_of<From, 8, false>) { WL_ROUNDED("cvt", type ".u64 %0, %1;", reg(d) : "l"(a)); }

// From a double or an integer of 32 or 64 bits.
template <class To, ptx::rounding Mode, class From>
WL_DEVICE To round_to_float(From a) {
  To d;
  if constexpr (is_same<From, double>) { WL_ROUNDED("cvt", ".f32.f64 %0, %1;", "=f"(d) : "d"(a)); }
  if constexpr (is_same<To, float>) { WL_CVT_TO_FLOAT(".f32", "=f") }
  if constexpr (is_same<To, double>) { WL_CVT_TO_FLOAT(".f64", "=d") }
  return d;
}

#define WL_CVT_TO_INTEGER(type, reg)                                                                    \
  if constexpr (is_same<From, float>) { WL_ROUNDED("cvt", "i" type ".f32 %0, %1;", reg(d) : "f"(a)); }  \
  if constexpr (is_same<From, double>) { WL_ROUNDED("cvt", "i" type ".f64 %0, %1;", reg(d) : "d"(a)); }

// From a float or a double. The instruction saturates.
template <class To, ptx::rounding Mode, class From>
WL_DEVICE To round_to_integer(From a) {
  widened<To> d;
  if constexpr (is_integer_of<To, 1, true>) { WL_CVT_TO_INTEGER(".s8", "=r") }
  if constexpr (is_integer_of<To, 1, false>) { WL_CVT_TO_INTEGER(".u8", "=r") }
  if constexpr (is_integer_of<To, 2, true>) { WL_CVT_TO_INTEGER(".s16", "=r") }
  if constexpr (is_integer_of<To, 2, false>) { WL_CVT_TO_INTEGER(".u16", "=r") }
  if constexpr (is_integer_of<To, 4, true>) { WL_CVT_TO_INTEGER(".s32", "=r") }
  if constexpr (is_integer_of<To, 4, false>) { WL_CVT_TO_INTEGER(".u32", "=r") }
  if constexpr (is_integer_of<To, 8, true>) { WL_CVT_TO_INTEGER(".s64", "=l") }
  if constexpr (is_integer_of<To, 8, false>) { WL_CVT_TO_INTEGER(".u64", "=l") }
  return static_cast<To>(d);
}
// clang-format on

#undef WL_ROUNDED
#undef WL_FLOAT_INSTRUCTIONS
#undef WL_CVT_TO_FLOAT
#undef WL_CVT_TO_INTEGER

// Through the toolkit, which makes up for the modes that a target lacks for bfloat16.
template <class To, ptx::rounding Mode>
WL_DEVICE To round_to_float16(float value) {
  const deferred<To, float> a{value};
  if constexpr (is_same<To, __half>) {
    if constexpr (Mode == ptx::rn) return __float2half_rn(a);
    if constexpr (Mode == ptx::rz) return __float2half_rz(a);
    if constexpr (Mode == ptx::rm) return __float2half_rd(a);
    if constexpr (Mode == ptx::rp) return __float2half_ru(a);
  } else {
    if constexpr (Mode == ptx::rn) return __float2bfloat16_rn(a);
    if constexpr (Mode == ptx::rz) return __float2bfloat16_rz(a);
    if constexpr (Mode == ptx::rm) return __float2bfloat16_rd(a);
    if constexpr (Mode == ptx::rp) return __float2bfloat16_ru(a);
  }
}

}  // namespace detail
}  // namespace wl
