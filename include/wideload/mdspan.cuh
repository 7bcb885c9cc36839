// From a view to an mdspan. The other way needs no header: write wl::view(span).
#pragma once

#include <cuda/std/array>
#include <cuda/std/mdspan>

#include "detail/promise.cuh"
#include "view.cuh"

namespace wl {

// An mdspan's strides are positive and count whole elements, so flips and broadcasts have none.
template <class T, int Rank>
WL_HOST_DEVICE constexpr bool fits_mdspan(const view<T, Rank>& from) {
  for (int d = 0; d < Rank; ++d) {
    const bool whole = from.byte_stride(d) > 0 && from.byte_stride(d) % static_cast<index_t>(sizeof(T)) == 0;
    if (from.extent(d) < 0 || (from.extent(d) > 1 && from.size() != 0 && !whole)) return false;
  }
  return true;
}

// Stops the program unless the view fits.
template <class T, int Rank>
WL_HOST_DEVICE auto to_mdspan(const view<T, Rank>& from) {
  WL_EXPECT(fits_mdspan(from), "an mdspan's strides are positive and count whole elements: keep the view");
  using extents = cuda::std::dextents<index_t, Rank>;
  cuda::std::array<index_t, Rank> sizes{};
  cuda::std::array<index_t, Rank> strides{};
  for (int d = 0; d < Rank; ++d) {
    sizes[d] = from.extent(d);
    const index_t stride = from.byte_stride(d) / static_cast<index_t>(sizeof(T));
    strides[d] = stride == 0 || (stride < 0 && sizes[d] <= 1) ? 1 : stride;
  }
  return cuda::std::mdspan<T, extents, cuda::std::layout_stride>(
      from.data(), cuda::std::layout_stride::mapping<extents>(extents(sizes), strides));
}

}  // namespace wl
