// wl::vec<T, N>: N values in registers, with arithmetic on every lane.
#pragma once

#include "bit_cast.cuh"
#include "detail/vec/lanewise.cuh"

namespace wl {

// The size is that of N lanes, and the alignment the greatest power of two in it, up to 16. Any plain type
// can be a lane; arithmetic needs numbers. Like a float4, a vec is uninitialised unless it is written with
// {}.
template <class T, int N>
class vec {
  static_assert(N > 0, "a wl::vec cannot be empty: give it at least one lane");

 public:
  using value_type = T;

  vec() = default;

  // One value for each lane. Were they all one pack, clang would take this for a default constructor.
  template <class First, class... Rest,
            detail::require<sizeof...(Rest) == N - 1 && (N > 1) &&
                            (detail::fills_lane<First, T> && ... && detail::fills_lane<Rest, T>)> = 0>
  WL_HOST_DEVICE constexpr vec(First first, Rest... rest)
      : lanes_{detail::convert_lane<T>(first), detail::convert_lane<T>(rest)...} {}

  // One value for all lanes.
  template <class U, detail::require<detail::fills_lane<U, T>> = 0>
  WL_HOST_DEVICE constexpr explicit vec(U value) : lanes_{} {
    WL_UNROLL
    for (int i = 0; i < N; ++i) lanes_[i] = detail::convert_lane<T>(value);
  }

  // From and to the built-in vector of the same shape, such as float4 or __half2.
  template <class V, detail::require<detail::has_shape<V, T, N>> = 0>
  WL_HOST_DEVICE vec(const V& other) : vec(detail::copy_bits<vec>(other)) {}
  template <class V, detail::require<detail::has_shape<V, T, N> && !detail::is_vec<V>> = 0>
  WL_HOST_DEVICE operator V() const {
    return bit_cast<V>(*this);
  }

  static WL_HOST_DEVICE constexpr int size() { return N; }

  // An index that is known only at run time moves the vec to local memory.
  WL_HOST_DEVICE constexpr T& operator[](int lane) { return lanes_[lane]; }
  WL_HOST_DEVICE constexpr const T& operator[](int lane) const { return lanes_[lane]; }

 private:
  alignas(detail::common_alignment(sizeof(T) * N, alignof(T) > 16 ? alignof(T) : 16)) T lanes_[N];
};

// + - * / % & | ^ << >> ~ and their assignments. One operand may be a scalar or a built-in vector.
WL_ARITHMETIC_OPERATORS(detail::are_vec_operands)

// Comparisons give a vec<bool, N>, for all, any and select.
#define WL_COMPARISON(symbol, operation)                                           \
  template <class A, class B, detail::require<detail::are_vec_operands<A, B>> = 0> \
  WL_HOST_DEVICE auto operator symbol(const A& a, const B& b) {                    \
    return detail::lanewise<detail::lane_op::operation>(a, b);                     \
  }
WL_COMPARISON(==, equal)
WL_COMPARISON(!=, not_equal)
WL_COMPARISON(<, less)
WL_COMPARISON(<=, less_equal)
WL_COMPARISON(>, greater)
WL_COMPARISON(>=, greater_equal)
#undef WL_COMPARISON

template <int N>
WL_HOST_DEVICE vec<bool, N> operator!(const vec<bool, N>& mask) {
  return ~mask;
}

// Both sides are always evaluated.
template <int N>
WL_HOST_DEVICE vec<bool, N> operator&&(const vec<bool, N>& a, const vec<bool, N>& b) {
  return a & b;
}

template <int N>
WL_HOST_DEVICE vec<bool, N> operator||(const vec<bool, N>& a, const vec<bool, N>& b) {
  return a | b;
}

template <int N>
WL_HOST_DEVICE bool any(const vec<bool, N>& mask) {
  bool found = false;
  WL_UNROLL
  for (int i = 0; i < N; ++i) found |= mask[i];
  return found;
}

template <int N>
WL_HOST_DEVICE bool all(const vec<bool, N>& mask) {
  return !any(!mask);
}

// The functions below take built-in vectors too, and a scalar in place of all vectors but one.

// mask ? a : b in each lane.
template <int N, class A, class B, detail::require<detail::are_operands<A, B>> = 0>
WL_HOST_DEVICE detail::leader<A, B> select(const vec<bool, N>& mask, const A& a, const B& b) {
  using V = detail::leader<A, B>;
  static_assert(detail::lanes_of<V> == N,
                "the mask differs in length from the vectors: compare vectors of their length");
  const auto chosen = detail::spread<V>(a);
  auto result = detail::spread<V>(b);
  WL_UNROLL
  for (int i = 0; i < N; ++i) {
    if (mask[i]) result[i] = chosen[i];
  }
  return result;
}

// As with fminf and fmaxf, a NaN gives way to a number.
template <class A, class B, detail::require<detail::are_operands<A, B>> = 0>
WL_HOST_DEVICE detail::leader<A, B> min(const A& a, const B& b) {
  return detail::lanewise<detail::lane_op::minimum>(a, b);
}

template <class A, class B, detail::require<detail::are_operands<A, B>> = 0>
WL_HOST_DEVICE detail::leader<A, B> max(const A& a, const B& b) {
  return detail::lanewise<detail::lane_op::maximum>(a, b);
}

// a * b + c, fused.
template <class A, class B, class C, detail::require<detail::are_operands<A, B, C>> = 0>
WL_HOST_DEVICE detail::leader<A, B, C> fma(const A& a, const B& b, const C& c) {
  return detail::lanewise<detail::lane_op::multiply_add>(a, b, c);
}

// static_cast on each lane, with half and bfloat16 among the types.
template <class To, class V, detail::require<detail::is_vector<V>> = 0>
WL_HOST_DEVICE vec<To, detail::lanes_of<V>> convert(const V& v) {
  return detail::convert_lanes<To>(detail::vec_of<V>(v));
}

// Summed from lane 0 up, in at least 32 bits: float for half and bfloat16, int or unsigned for short
// integers.
template <class A, class B, detail::require<detail::are_operands<A, B>> = 0>
WL_HOST_DEVICE auto dot(const A& a, const B& b) {
  using V = detail::leader<A, B>;
  using sum_type = detail::widened<detail::lane_of<V>>;
  using common = typename detail::meeting<sum_type, A, B>::type;
  const auto left = detail::spread<V, common>(a);
  const auto right = detail::spread<V, common>(b);
  auto sum = detail::compute_lane<detail::lane_op::multiply>(left[0], right[0]);
  WL_UNROLL
  for (int i = 1; i < detail::lanes_of<V>; ++i) {
    sum = detail::compute_lane<detail::lane_op::multiply_add>(left[i], right[i], sum);
  }
  return detail::convert_lane<sum_type>(sum);
}

}  // namespace wl
