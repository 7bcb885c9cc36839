// Functions of a vector's lanes: any function over them, the usual ones of <math.h>, and their sum and
// extremes.
#pragma once

#include "detail/zip.cuh"
#include "vec.cuh"

namespace wl {
namespace detail {

template <class Function, class... Arguments>
WL_HOST_DEVICE constexpr bool takes_elements() {
  static_assert(
      is_callable<Function, Arguments...>,
      "the function must take one element of each input, in their order: give it a number or `auto` for "
      "each, not a vector");
  return is_callable<Function, Arguments...>;
}

template <class T>
WL_HOST_DEVICE T as_value(T value) {
  return value;
}

template <class Function, class... Arguments>
using result_of = decltype(as_value(some<Function&>()(some<Arguments>()...)));

template <class Function>
struct lane_mapper {
  Function& function;

  template <class First, class... Rest>
  WL_HOST_DEVICE auto operator()(const First& first, const Rest&... rest) const {
    static_assert(((lanes_of<Rest> == lanes_of<First>) && ...),
                  "these vectors differ in length: zip vectors of one length");
    if constexpr (takes_elements<Function, lane_of<First>, lane_of<Rest>...>()) {
      using result = result_of<Function, lane_of<First>, lane_of<Rest>...>;
      auto results = copy_bits<vec<result, lanes_of<First>>>(u8{});
      fill(results, vec_of<First>(first), vec_of<Rest>(rest)...);
      return results;
    } else {
      return first;
    }
  }

  // Apart, because nvcc's host pass compiles a function that returns `auto` even where only a kernel calls
  // it, and would refuse the kernel's lambda.
  template <class Results, class... Inputs>
  WL_HOST_DEVICE void fill(Results& results, const Inputs&... inputs) const {
    WL_UNROLL
    for (int i = 0; i < lanes_of<Results>; ++i) results[i] = function(inputs[i]...);
  }
};

template <class Op, class V>
WL_HOST_DEVICE auto fold_lanes(const V& lanes) {
  auto result = lanes[0];
  WL_UNROLL
  for (int i = 1; i < lanes_of<V>; ++i) result = compute_lane<Op>(result, lanes[i]);
  return result;
}

}  // namespace detail

// function(v[i]) in each lane i.
template <class V, class Function, detail::require<detail::is_vector<V>> = 0>
WL_HOST_DEVICE auto map(const V& v, Function&& function) {
  return detail::lane_mapper<Function>{function}(v);
}

// The same with a lane of each vector of a wl::zip.
template <class V, class... Rest, class Function, detail::require<detail::is_vector<V>> = 0>
WL_HOST_DEVICE auto map(const detail::zipped<V, Rest...>& vectors, Function&& function) {
  return vectors.apply(detail::lane_mapper<Function>{function});
}

// Each is computed in float, or for doubles in double, and rounded to the lane's type.
#define WL_FUNCTION(name, of_float, of_double)                                                              \
  template <class V, detail::require<detail::is_vector<V>> = 0>                                             \
  WL_HOST_DEVICE V name(const V& v) {                                                                       \
    using lane = detail::lane_of<V>;                                                                        \
    static_assert(detail::is_float<lane>,                                                                   \
                  "wl::" #name " needs floating-point lanes: use wl::convert<float> first");                \
    detail::vec_of<V> lanes(v);                                                                             \
    WL_UNROLL                                                                                               \
    for (int i = 0; i < detail::lanes_of<V>; ++i) {                                                         \
      const auto x = detail::convert_lane<detail::conditional<sizeof(lane) == 8, double, float>>(lanes[i]); \
      if constexpr (sizeof(lane) == 8) {                                                                    \
        lanes[i] = detail::convert_lane<lane>(of_double);                                                   \
      } else {                                                                                              \
        lanes[i] = detail::convert_lane<lane>(of_float);                                                    \
      }                                                                                                     \
    }                                                                                                       \
    return lanes;                                                                                           \
  }
#define WL_STANDARD_FUNCTION(name) WL_FUNCTION(name, ::name##f(x), ::name(x))
WL_STANDARD_FUNCTION(exp)
WL_STANDARD_FUNCTION(exp2)
WL_STANDARD_FUNCTION(expm1)
WL_STANDARD_FUNCTION(log)
WL_STANDARD_FUNCTION(log2)
WL_STANDARD_FUNCTION(log1p)
WL_STANDARD_FUNCTION(sqrt)
WL_STANDARD_FUNCTION(sin)
WL_STANDARD_FUNCTION(cos)
WL_STANDARD_FUNCTION(tanh)
WL_STANDARD_FUNCTION(erf)
WL_STANDARD_FUNCTION(floor)
WL_STANDARD_FUNCTION(ceil)
WL_STANDARD_FUNCTION(trunc)
WL_STANDARD_FUNCTION(rint)
#ifdef __CUDA_ARCH__
WL_STANDARD_FUNCTION(rsqrt)
#else
WL_FUNCTION(rsqrt, 1 / ::sqrtf(x), 1 / ::sqrt(x))
#endif
#undef WL_STANDARD_FUNCTION
#undef WL_FUNCTION

// The least signed integer stays as it is.
template <class V, detail::require<detail::is_vector<V>> = 0>
WL_HOST_DEVICE V abs(const V& v) {
  return detail::lanewise<detail::lane_op::absolute>(v);
}

// From lane 0 up, in at least 32 bits.
template <class V, detail::require<detail::is_vector<V>> = 0>
WL_HOST_DEVICE auto sum(const V& v) {
  return detail::fold_lanes<detail::lane_op::add>(convert<detail::widened<detail::lane_of<V>>>(v));
}

// The least lane, and the greatest. A NaN gives way to a number.
template <class V, detail::require<detail::is_vector<V>> = 0>
WL_HOST_DEVICE detail::lane_of<V> min(const V& v) {
  return detail::fold_lanes<detail::lane_op::minimum>(detail::vec_of<V>(v));
}

template <class V, detail::require<detail::is_vector<V>> = 0>
WL_HOST_DEVICE detail::lane_of<V> max(const V& v) {
  return detail::fold_lanes<detail::lane_op::maximum>(detail::vec_of<V>(v));
}

}  // namespace wl
