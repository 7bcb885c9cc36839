// Values that pass between threads: shuffles within a warp, and reductions over a group.
#pragma once

#include "../detail/group/reduction.cuh"
#include "../math.cuh"

namespace wl {

// Operations for wl::reduce, on numbers and on vectors. In the last two, a NaN gives way to a number.
struct plus : detail::reduction<detail::lane_op::add> {};
struct minimum : detail::reduction<detail::lane_op::minimum> {};
struct maximum : detail::reduction<detail::lane_op::maximum> {};

#ifdef __CUDACC__

// __shfl_sync and its kin, for a value of any plain type.
template <class T>
WL_DEVICE T shuffle(const T& value, int from_lane, unsigned mask = ~0U) {
  return detail::shuffled<detail::shuffle_by::index>(value, from_lane, mask);
}
template <class T>
WL_DEVICE T shuffle_up(const T& value, int distance, unsigned mask = ~0U) {
  return detail::shuffled<detail::shuffle_by::up>(value, distance, mask);
}
template <class T>
WL_DEVICE T shuffle_down(const T& value, int distance, unsigned mask = ~0U) {
  return detail::shuffled<detail::shuffle_by::down>(value, distance, mask);
}
template <class T>
WL_DEVICE T shuffle_xor(const T& value, int bits, unsigned mask = ~0U) {
  return detail::shuffled<detail::shuffle_by::exclusive_or>(value, bits, mask);
}

// Synchronises the group, and gives each thread the same result: all their values, joined in the order of
// their ranks by an associative `operation`.
template <class Group, class T, class Operation>
WL_DEVICE T reduce(const Group& group, const T& value, const Operation& operation) {
  static_assert(detail::is_callable<const Operation, T, T>,
                "the operation must join two values into one: give it two parameters, or use wl::plus, "
                "wl::minimum or wl::maximum");
  if constexpr (detail::is_callable<const Operation, T, T>)
    return detail::reduce_over(group, value, operation);
  return value;
}

#endif

}  // namespace wl
