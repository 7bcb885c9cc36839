// A group's loops over arrays of any alignment and length, in 16-byte accesses. Every thread of the group
// makes the same call. None of these has a barrier, and none touches a byte outside its arrays.
#pragma once

#include "../detail/group/async_copy.cuh"
#include "../detail/group/operations.cuh"

namespace wl {

// Shows each element once, to one thread, as `visit(index, xs, ys...)`: a wl::vec from each array of the zip,
// and the index of its first lane. At the edges a vec has one lane, so write `auto xs`.
template <class Group, class... From, class Visit, detail::hint... Hints>
WL_HOST_DEVICE void for_each_vector(Group group, detail::zipped<From...> from, index_t count, Visit&& visit,
                                    option<Hints>...) {
  from.apply([&](From... arrays) {
    detail::show_elements(group, count, visit, detail::source_at<Hints...>(arrays)...);
  });
}

template <class Group, class From, class Visit, detail::hint... Hints>
WL_HOST_DEVICE void for_each_vector(Group group, From from, index_t count, Visit&& visit, option<Hints>...) {
  detail::show_elements(group, count, visit, detail::source_at<Hints...>(from));
}

// to[i] = function(x[i], y[i]...), for the arrays of the zip. One of them may be the destination itself; none
// may overlap it otherwise. With a zip of destinations, the function returns a zip of their values.
template <class Group, class To, class... From, class Function, detail::hint... Hints>
WL_HOST_DEVICE void transform_range(Group group, To to, detail::zipped<From...> from, index_t count,
                                    Function&& function, option<Hints>...) {
  const auto destination = detail::destination_at<Hints...>(to);
  from.apply([&](From... arrays) {
    detail::map_elements(group, count, function, destination, detail::source_at<Hints...>(arrays)...);
  });
}

template <class Group, class To, class From, class Function, detail::hint... Hints>
WL_HOST_DEVICE void transform_range(Group group, To to, From from, index_t count, Function&& function,
                                    option<Hints>...) {
  detail::map_elements(group, count, function, detail::destination_at<Hints...>(to),
                       detail::source_at<Hints...>(from));
}

// Copies between two arrays that do not overlap, in any spaces.
template <class Group, class To, class From, detail::hint... Hints>
WL_HOST_DEVICE void copy_range(Group group, To to, From from, index_t count, option<Hints>...) {
  const auto units = detail::cut_into_units<Group>(detail::destination_at<Hints...>(to),
                                                   detail::source_at<Hints...>(from), count);
  detail::copy_elements(group, units.to, units.from, units.count);
}

// Starts a copy from global to shared memory (a load) or back (a store). Leave both arrays alone until every
// thread has waited for it and the group has passed a barrier.
template <class Group, class To, class From>
WL_HOST_DEVICE void copy_range_async(Group group, To to, From from, index_t count) {
  const auto units =
      detail::cut_into_units<Group>(detail::destination_at(to), detail::source_at(from), count);
  if constexpr (decltype(units.to)::is_shared && decltype(units.from)::is_global) {
    detail::start_range_load(group, units.to, units.from, units.count);
    detail::commit_batch<space::shared>();
  } else if constexpr (decltype(units.to)::is_global && decltype(units.from)::is_shared) {
    detail::start_range_store(group, units.to, units.from, units.count);
    detail::commit_batch<space::global>();
  } else {
    static_assert(detail::never<To>,
                  "asynchronous copies go between global and shared memory: use wl::copy_range");
  }
}

// Waits for this thread's part of its asynchronous loads, except for the `Newest` calls.
template <int Newest = 0>
WL_HOST_DEVICE void wait_for_loads() {
  detail::await_batches<space::shared, Newest>();
}

// The same for stores. A block must wait for them before it ends, since they read its shared memory.
template <int Newest = 0>
WL_HOST_DEVICE void wait_for_stores() {
  detail::await_batches<space::global, Newest>();
}

}  // namespace wl
