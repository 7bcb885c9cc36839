// The end of a matrix product: 256 threads with 8 x 8 sums each write C = sums + beta * C, at any leading
// dimension.
#pragma once

#include <wideload/wideload.cuh>

namespace example {

using result_tile = wl::shared_tile<float, 128, 128>;
using thread_sums = wl::vec<float, 4>[8][2];

// Thread t has rows t / 16 + 16 * i, and the four columns from t % 16 * 4 + 64 * j on. `where` is nothing, or
// for tiles that overlap, a wl::overlapping. Those would read each other's results, so they need a beta of 0.
template <class... Where>
__device__ void write_sums(const wl::matrix<float>& corner, const thread_sums& sums, float beta,
                           Where... where) {
  result_tile& tile = *wl::dynamic_shared().take<result_tile>(1);
  if (beta != 0) wl::load_tile(wl::block_of<256>{}, tile, corner);
  __syncthreads();
  for (int i = 0; i < 16; ++i) {
    const auto place =
        tile.row(threadIdx.x / 16 + i / 2 * 16) + (threadIdx.x % 16 + i % 2 * 16) * wl::step<4>;
    wl::store(place, beta == 0 ? sums[i / 2][i % 2]
                               : sums[i / 2][i % 2] + beta * wl::load<wl::vec<float, 4>>(place));
  }
  __syncthreads();
  wl::store_tile(wl::block_of<256>{}, corner, tile, where...);
}

}  // namespace example
