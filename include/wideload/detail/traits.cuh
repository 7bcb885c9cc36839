// The few type traits that the kernel-side headers need. <cuda/std/type_traits> would cost every user more
// compile time than the whole library, and NVRTC an include path.
#pragma once

#include "config.cuh"

// Declared and not included, for the same reason. Whoever uses one has included its header.
// NOLINTBEGIN(bugprone-reserved-identifier)
struct __half;
struct __half2;
struct __nv_bfloat16;
struct __nv_bfloat162;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;
// NOLINTEND(bugprone-reserved-identifier)

namespace wl::detail {

template <class...>
inline constexpr bool never = false;

template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

template <class T, class... Candidates>
inline constexpr bool is_one_of = (is_same<T, Candidates> || ...);

template <bool Condition, class Then, class Else>
struct choose {
  using type = Then;
};
template <class Then, class Else>
struct choose<false, Then, Else> {
  using type = Else;
};
template <bool Condition, class Then, class Else>
using conditional = typename choose<Condition, Then, Else>::type;

// `template <class T, require<...> = 0>` leaves an overload out unless the condition holds.
template <bool Condition>
struct requirement {};
template <>
struct requirement<true> {
  using type = int;
};
template <bool Condition>
using require = typename requirement<Condition>::type;

// For decltype alone.
template <class T>
#ifdef __CUDACC__
__host__ __device__
#endif
T&& some();

template <class Void, class Function, class... Arguments>
inline constexpr bool is_callable_if_void = false;
template <class Function, class... Arguments>
inline constexpr bool
    is_callable_if_void<decltype(void(some<Function&>()(some<Arguments>()...))), Function, Arguments...> =
        true;
template <class Function, class... Arguments>
inline constexpr bool is_callable = is_callable_if_void<void, Function, Arguments...>;

template <class T>
struct without_const {
  using type = T;
};
template <class T>
struct without_const<const T> {
  using type = T;
};
template <class T>
using remove_const = typename without_const<T>::type;

template <class T>
inline constexpr bool is_const = is_same<T, const T>;

template <class T>
inline constexpr bool is_signed_integer =
    is_one_of<T, signed char, short, int, long, long long> || (is_same<T, char> && static_cast<char>(-1) < 0);
template <class T>
inline constexpr bool is_integer =
    is_signed_integer<T> || is_one_of<T, char, u8, u16, u32, unsigned long, u64>;
template <class T>
inline constexpr bool is_float16 = is_one_of<T, __half, __nv_bfloat16>;
template <class T>
inline constexpr bool is_float8 =
    is_one_of<T, __nv_fp8_e4m3, __nv_fp8_e5m2>;  // For storage, with no arithmetic.
template <class T>
inline constexpr bool is_float = is_one_of<T, float, double> || is_float16<T>;
template <class T>
inline constexpr bool is_number = is_integer<T> || is_float<T> || is_same<T, bool>;

// Zero for any other type, which may have no size at all.
template <class T>
inline constexpr int integer_bytes = is_integer<T> ? sizeof(conditional<is_integer<T>, T, char>) : 0;
template <class A, class B>
inline constexpr bool are_integers_of_one_size = is_integer<A> && integer_bytes<A> == integer_bytes<B>;

// One type under two names, such as long and long long on Linux.
template <class A, class B>
inline constexpr bool is_alike =
    is_same<A, B> || (are_integers_of_one_size<A, B> && is_signed_integer<A> == is_signed_integer<B>);

// An argument for a function of Float16's header, which may be included after this one. Naming Float16 in the
// argument's type defers the look-up, and sends it to the global namespace.
template <class Float16, class T>
struct deferred {
  T value;
  WL_HOST_DEVICE operator T() const { return value; }
};

// Signed integers are added and multiplied as unsigned ones, so that they wrap.
template <class T>
using wrapping = conditional<is_signed_integer<T>, conditional<sizeof(T) == 8, u64, u32>, T>;

// The type that a lane is computed in. A float is wide enough that rounding twice does no harm to a 16-bit
// sum, product or quotient.
template <class T>
using widened = conditional<is_float16<T> || is_float8<T>, float,
                            conditional<(sizeof(T) >= 4), T, conditional<is_signed_integer<T>, int, u32>>>;

template <class T>
WL_HOST_DEVICE constexpr T least(T a, T b) {
  return a < b ? a : b;
}
template <class T>
WL_HOST_DEVICE constexpr T greatest(T a, T b) {
  return a < b ? b : a;
}

// A count, kept between 0 and `most`.
WL_HOST_DEVICE constexpr int clamped(index_t count, int most) {
  return count < 0 ? 0 : count > most ? most : static_cast<int>(count);
}

WL_HOST_DEVICE constexpr bool is_power_of_two(size_t n) { return n != 0 && (n & (n - 1)) == 0; }

WL_HOST_DEVICE constexpr int log2_of(size_t power_of_two) {
  int bits = 0;
  for (; power_of_two > 1; power_of_two /= 2) ++bits;
  return bits;
}

// The greatest power of two that divides both.
WL_HOST_DEVICE constexpr int common_alignment(u64 a, u64 b) {
  return static_cast<int>((a | b) & (0 - (a | b)));
}

}  // namespace wl::detail
