// The tile functions on the GPU.
#include <cstdint>

#include "support/gpu.cuh"
#include "tile_case.h"
#include "wideload/group/group.cuh"

namespace {

using support::device_array;

constexpr int rows = 12, columns = 40;

template <class T, class Matrix>
__global__ void show_tile(T* out, Matrix from) {
  __shared__ wl::shared_tile<T, rows, columns> tile;
  wl::load_tile(wl::block{}, tile, from);
  __syncthreads();
  for (int e = wl::block::rank(); e < rows * columns; e += wl::block::size())
    out[e] = tile(e / columns, e % columns);
}

template <class T>
__global__ void invert(wl::matrix<T> m) {
  support::invert_corner<3, 8>(m);
}

template <class T>
__global__ void store_inverted(wl::matrix<T> to, wl::matrix<T> from, bool overlaps) {
  using tile_type = wl::shared_tile<T, rows, 96 / sizeof(T)>;
  __shared__ tile_type tile;
  for (int column = 0; column < to.columns;
       column += overlaps ? tile_type::overlapping_step : 96 / sizeof(T)) {
    wl::load_tile(wl::block{}, tile, from.from(0, column));
    __syncthreads();
    for (int e = wl::block::rank(); e < rows * tile.pitch; e += wl::block::size())
      tile.elements[e] = ~tile.elements[e];
    __syncthreads();
    support::store_some_tile(wl::block{}, to, tile, column, overlaps);
    __syncthreads();
  }
}

template <class T>
class TilesOnGpu : public support::gpu_test {
 protected:
  std::mt19937 random{9};
};

using element_types = testing::Types<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>;
TYPED_TEST_SUITE(TilesOnGpu, element_types);

TYPED_TEST(TilesOnGpu, SharedTilesAreZeroPastTheEdges) {
  for (int i = 0; i < 200; ++i) {
    const bool transposed = i % 3 == 0;
    const support::tile_case<TypeParam> c(this->random, transposed ? columns : rows,
                                          transposed ? rows : columns);
    const device_array<TypeParam> in(c.storage), out(rows * columns);
    const dim3 threads(1 + this->random() % 64, 1 + i % 2);
    if (transposed) {
      show_tile<<<1, threads>>>(out.data(), wl::transposed(c.over(in.data())));
    } else {
      show_tile<<<1, threads>>>(out.data(), c.over(in.data()));
    }
    ASSERT_EQ(out.to_host(), c.tile(rows, columns, transposed)) << "case " << i;
  }
}

TYPED_TEST(TilesOnGpu, RegisterTilesStopAtTheEdges) {
  for (int i = 0; i < 200; ++i) {
    const support::tile_case<TypeParam> c(this->random, 3, 8);
    const device_array<TypeParam> memory(c.storage);
    invert<<<1, 1>>>(c.over(memory.data()));
    ASSERT_EQ(memory.to_host(), c.inverted(3, 8)) << "case " << i;
  }
}

TYPED_TEST(TilesOnGpu, SharedTilesStopAtTheEdges) {
  for (int i = 0; i < 100; ++i) {
    const support::tile_case<TypeParam> c(this->random, rows, 200);
    const device_array<TypeParam> to(c.storage), from(c.storage);
    store_inverted<<<1, 1 + this->random() % 200>>>(c.over(to.data()), c.over(from.data()), i % 2 == 0);
    ASSERT_EQ(to.to_host(), c.inverted(rows, c.columns)) << "case " << i;
  }
}

}  // namespace
