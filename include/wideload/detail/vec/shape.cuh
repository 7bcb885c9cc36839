// What is a vector: wl::vec and CUDA's built-in types, each with a lane type and a number of lanes.
#pragma once

#include "../traits.cuh"

#ifndef __CUDACC_RTC__  // NVRTC has these built in.
#include <vector_types.h>
#endif

namespace wl {

template <class T, int N>
class vec;

namespace detail {

template <class Lane, int Lanes>
struct shaped {
  using lane = Lane;
  static constexpr int lanes = Lanes;
};

// Anything else has no lanes, and is its own lane type. The built-in vectors are listed by name, since a test
// for members x and y would also capture dim3 and the user's structs.
template <class V>
struct shape : shaped<V, 0> {};
template <class T, int N>
struct shape<vec<T, N>> : shaped<T, N> {};

#define WL_SHAPE(type, lane, lanes) \
  template <>                       \
  struct shape<type> : shaped<lane, lanes> {}
#define WL_SHAPES(stem, lane) \
  WL_SHAPE(stem##1, lane, 1); \
  WL_SHAPE(stem##2, lane, 2); \
  WL_SHAPE(stem##3, lane, 3); \
  WL_SHAPE(stem##4, lane, 4)

WL_SHAPE(__half2, __half, 2);
WL_SHAPE(__nv_bfloat162, __nv_bfloat16, 2);
WL_SHAPES(char, signed char);
WL_SHAPES(uchar, u8);
WL_SHAPES(short, short);
WL_SHAPES(ushort, u16);
WL_SHAPES(int, int);
WL_SHAPES(uint, u32);
WL_SHAPES(float, float);

// CUDA 13, which defines this macro, deprecates double4 and its kin for forms that name their alignment.
#ifdef __NV_SILENCE_DEPRECATION_BEGIN
#define WL_WIDE_SHAPES(stem, lane) \
  WL_SHAPES(stem, lane);           \
  WL_SHAPE(stem##4_16a, lane, 4);  \
  WL_SHAPE(stem##4_32a, lane, 4)
__NV_SILENCE_DEPRECATION_BEGIN
#else
#define WL_WIDE_SHAPES WL_SHAPES
#endif
WL_WIDE_SHAPES(long, long);
WL_WIDE_SHAPES(ulong, unsigned long);
WL_WIDE_SHAPES(longlong, long long);
WL_WIDE_SHAPES(ulonglong, u64);
WL_WIDE_SHAPES(double, double);
#ifdef __NV_SILENCE_DEPRECATION_END
__NV_SILENCE_DEPRECATION_END
#endif

#undef WL_SHAPE
#undef WL_SHAPES
#undef WL_WIDE_SHAPES

template <class V>
using lane_of = typename shape<V>::lane;
template <class V>
inline constexpr int lanes_of = shape<V>::lanes;
template <class V>
using vec_of = vec<lane_of<V>, lanes_of<V>>;

template <class V>
inline constexpr bool is_vector = lanes_of<V> != 0;
template <class V>
inline constexpr bool is_vec = false;
template <class T, int N>
inline constexpr bool is_vec<vec<T, N>> = true;

template <class V, class Lane, int Lanes>
inline constexpr bool has_shape = lanes_of<V> == Lanes && is_alike<lane_of<V>, Lane>;

template <class Value, class Lane>
inline constexpr bool fills_lane =
    is_same<Value, Lane> || (is_number<Value> && (is_number<Lane> || is_float8<Lane>));

}  // namespace detail
}  // namespace wl
