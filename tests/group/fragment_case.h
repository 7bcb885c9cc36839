// What the tests of fragments and of ranges with several outputs compute, on the CPU and on the GPU.
#pragma once

#include <cstdint>

#include "wideload/wideload.cuh"

namespace support {

// Every argument shows in the result.
struct weigh {
  template <class T, class U>
  WL_HOST_DEVICE unsigned operator()(T x, U y, wl::index_t i) const {
    return static_cast<unsigned>(x) * 3 + static_cast<unsigned>(y) * 5 + static_cast<unsigned>(i);
  }
};

struct weigh_twice {
  template <class T, class U>
  WL_HOST_DEVICE auto operator()(T x, U y, wl::index_t i) const {
    return wl::zip(weigh{}(x, y, i), ~weigh{}(x, y, i));
  }
};

// Both leave weigh's values in `first`, and their complements in `second`.
template <int Capacity, class Group, class T, class U>
WL_HOST_DEVICE void weigh_by_fragments(Group group, T* first, U* second, const T* xs, const U* ys,
                                       int count) {
  const auto x = wl::load_fragment<Capacity>(group, wl::global(xs), count);
  const auto all = wl::zip(x, wl::load_like(x, wl::global(ys)), wl::load_like(x, wl::element_index));
  const auto weights = wl::map(all, weigh{});
  wl::store_fragment(wl::global(first), weights);
  wl::store_fragment(wl::global(second), wl::map(weights, [](unsigned w) { return ~w; }));
}

template <class Group, class T, class U>
WL_HOST_DEVICE void weigh_by_range(Group group, T* first, U* second, const T* xs, const U* ys, int count) {
  wl::transform_range(group, wl::zip(wl::global(first), wl::global(second)),
                      wl::zip(wl::global(xs), wl::global(ys), wl::element_index), count, weigh_twice{});
}

}  // namespace support
