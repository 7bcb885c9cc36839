// Applies an operation of lane.cuh to vectors, and to scalars that stand for every lane.
#pragma once

#include "../../bit_cast.cuh"
#include "lane.cuh"
#include "shape.cuh"

namespace wl::detail {

// The operand that gives the result its type: the first wl::vec, or else the first built-in vector.
template <class First, class... Rest>
struct leading {
  using type = First;
};
template <class First, class Second, class... Rest>
struct leading<First, Second, Rest...>
    : leading<conditional<is_vec<First> || (is_vector<First> && !is_vec<Second>), First, Second>, Rest...> {};
template <class... Operands>
using leader = typename leading<Operands...>::type;

template <class... Operands>
inline constexpr bool are_operands =
    (is_vector<Operands> || ...) && ((is_vector<Operands> || is_number<Operands>) && ...);
template <class... Operands>
inline constexpr bool are_vec_operands = are_operands<Operands...> && (is_vec<Operands> || ...);

// Whether an operand goes with the vector V: a vector of its shape, or a scalar that keeps its fraction.
template <class V, class Operand>
inline constexpr bool goes_with = is_vector<Operand> ? has_shape<Operand, lane_of<V>, lanes_of<V>>
                                                     : is_float<lane_of<V>> || !is_float<Operand>;

template <class T>
struct named {
  using type = T;
};

// The type in which lanes meet an operand. Where the lane's own type would spoil a scalar, as bfloat16 does
// 0.1f or a byte does 256, it is a wider one, and only the result is rounded.
template <class Lane, class Operand>
WL_HOST_DEVICE constexpr auto meet() {
  if constexpr (is_vector<Operand> || is_same<Lane, Operand> || !is_number<Lane> || is_same<Lane, bool>) {
    return named<Lane>{};
  } else if constexpr (is_float<Lane>) {
    return choose<is_same<Operand, double>, double, widened<Lane>>{};
  } else if constexpr (is_float<Operand> ||
                       (sizeof(Lane) >= sizeof(int) && sizeof(Lane) >= sizeof(Operand))) {
    return named<Lane>{};
  } else if constexpr (sizeof(Operand) < sizeof(int) || is_same<Operand, int>) {
    return named<int>{};
  } else {
    return choose<is_signed_integer<Lane> || is_signed_integer<Operand>, long long, u64>{};
  }
}

template <class Lane, class... Operands>
struct meeting {
  using type = Lane;
};
template <class Lane, class First, class... Rest>
struct meeting<Lane, First, Rest...> : meeting<typename decltype(meet<Lane, First>())::type, Rest...> {};

template <class To, class From, int N>
WL_HOST_DEVICE vec<To, N> convert_lanes(const vec<From, N>& from) {
  vec<To, N> result{};
  WL_UNROLL
  for (int i = 0; i < N; ++i) result[i] = convert_lane<To>(from[i]);
  return result;
}

// An operand of V, as a vector of `Lane`.
template <class V, class Lane = lane_of<V>, class Operand>
WL_HOST_DEVICE vec<Lane, lanes_of<V>> spread(const Operand& operand) {
  if constexpr (is_vector<Operand>) {
    static_assert(lanes_of<Operand> == lanes_of<V>,
                  "these vectors differ in length: build one of the other's length from its lanes");
    static_assert(is_alike<lane_of<Operand>, lane_of<V>>,
                  "these vectors differ in lane type: convert one with wl::convert<T>");
    return convert_lanes<Lane>(copy_bits<vec_of<V>>(operand));
  } else {
    static_assert(
        goes_with<V, Operand>,
        "an integer vector would drop this scalar's fraction: use wl::convert<float> on the vector");
    return vec<Lane, lanes_of<V>>(operand);
  }
}

// Lanes i and i + 1 as a __half2 or __nv_bfloat162. The last lane of an odd length is doubled.
template <class T, int N>
WL_HOST_DEVICE auto pair_at(const vec<T, N>& v, int i) {
  return conditional<is_same<T, __half>, __half2, __nv_bfloat162>(v[i], v[i + 1 < N ? i + 1 : i]);
}

template <class Op, class T, int N, class... Rest>
WL_HOST_DEVICE auto compute_lanes(const vec<T, N>& first, const Rest&... rest) {
  static_assert(!is_float8<T>, "fp8 lanes have no arithmetic: use wl::convert<float> first");
  static_assert(is_number<T> || is_float8<T>,
                "these lanes are not numbers: compute on their members one by one");
  static_assert(!is_number<T> || Op::template accepts<T>,
                "%, shifts and bitwise operators need integer lanes: use wl::convert or wl::bit_cast first");
  vec<typename Op::template result<T>, N> result{};
  if constexpr (Op::template has_pairs<T>) {
    WL_UNROLL
    for (int i = 0; i < N; i += 2) {
      const auto pair = Op::pair(pair_at(first, i), pair_at(rest, i)...);
      result[i] = pair.x;
      if (i + 1 < N) result[i + 1] = pair.y;
    }
  } else if constexpr (Op::template accepts<T>) {
    WL_UNROLL
    for (int i = 0; i < N; ++i) result[i] = compute_lane<Op>(first[i], rest[i]...);
  }
  return result;
}

// Both 16-bit floats hold every integer up to 256. For a literal, the test folds away.
template <class Operand>
WL_HOST_DEVICE bool is_exact_in_float16([[maybe_unused]] const Operand& operand) {
  if constexpr (is_integer<Operand>) {
    const auto value = static_cast<float>(operand);
    return value >= -256 && value <= 256;
  } else {
    return is_vector<Operand>;
  }
}

// The result as a wl::vec.
template <class Op, class... Operands>
WL_HOST_DEVICE auto lanewise(const Operands&... operands) {
  using V = leader<Operands...>;
  using common = typename meeting<lane_of<V>, Operands...>::type;
  using result = typename Op::template result<lane_of<V>>;
  if constexpr (is_float16<lane_of<V>> && (is_integer<Operands> || ...)) {
    if ((is_exact_in_float16(operands) && ...))
      return compute_lanes<Op>(spread<V>(operands)...);  // In pairs.
  }
  return convert_lanes<result>(compute_lanes<Op>(spread<V, common>(operands)...));
}

}  // namespace wl::detail

// The arithmetic operators, for the operands that `accepted` is true of. wl::vec has them in its namespace,
// and the built-in vectors in theirs. NOLINTBEGIN(bugprone-macro-parentheses)
#define WL_BINARY_OPERATOR(symbol, operation, accepted)                                            \
  template <class A, class B, wl::detail::require<accepted<A, B>> = 0>                             \
  WL_HOST_DEVICE wl::detail::leader<A, B> operator symbol(const A & a, const B & b) {              \
    return wl::detail::lanewise<wl::detail::lane_op::operation>(a, b);                             \
  }                                                                                                \
  template <class A, class B, wl::detail::require<accepted<A, B> && wl::detail::is_vector<A>> = 0> \
  WL_HOST_DEVICE A& operator symbol##=(A & a, const B & b) {                                       \
    return a = wl::detail::lanewise<wl::detail::lane_op::operation>(a, b);                         \
  }

#define WL_ARITHMETIC_OPERATORS(accepted)                                 \
  WL_BINARY_OPERATOR(+, add, accepted)                                    \
  WL_BINARY_OPERATOR(-, subtract, accepted)                               \
  WL_BINARY_OPERATOR(*, multiply, accepted)                               \
  WL_BINARY_OPERATOR(/, divide, accepted)                                 \
  WL_BINARY_OPERATOR(%, remainder, accepted)                              \
  WL_BINARY_OPERATOR(&, bitwise_and, accepted)                            \
  WL_BINARY_OPERATOR(|, bitwise_or, accepted)                             \
  WL_BINARY_OPERATOR(^, bitwise_xor, accepted)                            \
  WL_BINARY_OPERATOR(<<, shift_left, accepted)                            \
  WL_BINARY_OPERATOR(>>, shift_right, accepted)                           \
  template <class V, wl::detail::require<accepted<V>> = 0>                \
  WL_HOST_DEVICE V operator+(const V& v) {                                \
    return v;                                                             \
  }                                                                       \
  template <class V, wl::detail::require<accepted<V>> = 0>                \
  WL_HOST_DEVICE V operator-(const V& v) {                                \
    return wl::detail::lanewise<wl::detail::lane_op::negate>(v);          \
  }                                                                       \
  template <class V, wl::detail::require<accepted<V>> = 0>                \
  WL_HOST_DEVICE V operator~(const V& v) {                                \
    return wl::detail::lanewise<wl::detail::lane_op::bitwise_xor>(v, -1); \
  }
// NOLINTEND(bugprone-macro-parentheses)
