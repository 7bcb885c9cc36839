// wl::copy on the GPU against a reference on the host.
#include "copy_case.h"
#include "random_card.h"
#include "support/late_fill.cuh"
#include "wideload/device/copy.cuh"

#if __has_include(<cuda/std/mdspan>)  // CUDA 12.1 has none.
#include "wideload/mdspan.cuh"
#endif

namespace {

using namespace support;

class CopyOnGpu : public gpu_test {
 protected:
  // The source ends with its allocation. Noise surrounds the destination and fills its gaps.
  template <class Copy>
  testing::AssertionResult copies(const copy_case& c, const Copy& copy) {
    constexpr index_t guard = 64;
    const bytes input = generator.noise(c.src.phase + c.span(c.src));
    bytes expected = generator.noise(guard + c.dst.phase + c.span(c.dst) + guard);
    const device_array<unsigned char> src(input);
    const device_array<unsigned char> dst(expected);
    c.reference(expected.data() + guard + c.dst.phase, input.data() + c.src.phase);
    check(copy(c.view(c.dst, dst.data() + guard + c.dst.phase), c.view(c.src, src.data() + c.src.phase)));
    return dst.to_host() == expected ? testing::AssertionSuccess()
                                     : testing::AssertionFailure() << c.describe();
  }

  testing::AssertionResult copies(const copy_case& c) {
    return copies(c, [](const auto& to, const auto& from) { return wl::copy(to, from); });
  }

  static std::vector<int> counting(int count) {
    std::vector<int> values(count);
    std::iota(values.begin(), values.end(), 0);
    return values;
  }

  case_generator generator{4};
};

TEST_F(CopyOnGpu, SmallRandomLayouts) {
  for (int i = 0; i < trials(2500); ++i) ASSERT_TRUE(copies(generator.next(index_t{16} << i % 12)));
}

TEST_F(CopyOnGpu, TilesAndPatchesOfEveryShape) {
  for (int i = 0; i < trials(2000); ++i) {
    launcher_for<wl::detail::stream_launcher> launcher{{nullptr}, any_card(generator)};
    ASSERT_TRUE(copies(generator.next(30000), [&](const auto& to, const auto& from) {
      wl::detail::launch_copy(wl::detail::request_copy(to, from).layout, launcher);
      return launcher.status;
    }));
  }
}

TEST_F(CopyOnGpu, LargeRandomLayouts) {
  for (int i = 0; i < 200; ++i) ASSERT_TRUE(copies(generator.next(i % 50 == 0 ? 24 << 20 : 1 << 20)));
}

TEST_F(CopyOnGpu, RangesOfElementsAndOfBytes) {
  const device_array<int> src(counting(6));
  const device_array<int> dst(std::vector<int>(6, -1));
  check(wl::copy(dst.data() + 1, src.data() + 3, 2));
  check(wl::copy(static_cast<void*>(dst.data() + 4), static_cast<const void*>(src.data() + 5), sizeof(int)));
  check(wl::copy<int, int>(nullptr, nullptr, 0));
  EXPECT_EQ(dst.to_host(), (std::vector{-1, 3, 4, -1, 5, -1}));
}

TEST_F(CopyOnGpu, ColumnBlocksOfOneMatrixAndRefusals) {
  const device_array<int> numbers(counting(8));
  const wl::view m(numbers.data(), {2, 4});
  EXPECT_EQ(wl::copy(m.slice<1>(0, 3), m.slice<1>(1, 4)), cudaErrorInvalidValue);
  EXPECT_EQ(wl::copy(m.slice<1>(0, 1), m.slice<1>(2, 4)), cudaErrorInvalidValue);
  EXPECT_NE(wl::why_not_copy(m, m), nullptr);
  EXPECT_EQ(numbers.to_host(), counting(8));
  EXPECT_EQ(wl::copy(m.slice<1>(0, 2), m.slice<1>(2, 4)), cudaSuccess);
  EXPECT_EQ(numbers.to_host(), (std::vector{2, 3, 2, 3, 6, 7, 6, 7}));
}

#if __has_include(<cuda/std/mdspan>)
TEST_F(CopyOnGpu, TakesMdspans) {
  using extents = cuda::std::extents<int, 2, cuda::std::dynamic_extent>;
  const device_array<int> src(counting(6));
  const device_array<int> dst(6);
  check(wl::copy(cuda::std::mdspan<int, extents, cuda::std::layout_left>(dst.data(), 3),
                 cuda::std::mdspan<const int, extents>(src.data(), 3)));
  EXPECT_EQ(dst.to_host(), (std::vector{0, 3, 1, 4, 2, 5}));
}

TEST(Mdspan, ComesFromAView) {
  int numbers[] = {0, 1, 2, 3, 4, 5};
  const wl::view m(numbers, {2, 3});
  const auto span = wl::to_mdspan(m.slice<1>(1).transpose());
  EXPECT_EQ(span.extent(0), 2);
  EXPECT_EQ(span(0, 1), 4);
  EXPECT_EQ(wl::view(span)(1, 0), 2);
  EXPECT_FALSE(wl::fits_mdspan(m.flip<0>()));
  EXPECT_FALSE(wl::fits_mdspan(wl::pitched(numbers, 2, 1, 6)));
  EXPECT_TRUE(wl::fits_mdspan(m.broadcast<0>(1)));
  EXPECT_DEATH(wl::to_mdspan(m.flip<0>()), "strides are positive");
}
#endif

TEST_F(CopyOnGpu, IsCapturedInAGraph) {
  constexpr int rows = 500, columns = 701;
  const device_array<int> src(counting(rows * columns));
  const device_array<int> dst(std::vector<int>(rows * columns, -1));
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  check(cudaStreamCreate(&stream));
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  check(wl::copy(wl::view(dst.data(), {columns, rows}), wl::view(src.data(), {rows, columns}).transpose(),
                 stream));
  check(cudaStreamEndCapture(stream, &graph));
  EXPECT_EQ(dst.to_host()[1], -1);
  check(cudaGraphInstantiate(&runnable, graph));
  check(cudaGraphLaunch(runnable, stream));
  const std::vector<int> result = dst.to_host();
  for (int i = 0; i < rows * columns; ++i) ASSERT_EQ(result[i], i % rows * columns + i / rows);
  cudaGraphExecDestroy(runnable);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
}

using byte_matrix = wl::view<unsigned char, 2>;

__device__ index_t first_index() { return index_t{blockIdx.x} * blockDim.x + threadIdx.x; }

__global__ void scramble(unsigned char* data, index_t size) {
  for (index_t i = first_index(); i < size; i += index_t{gridDim.x} * blockDim.x) {
    data[i] = static_cast<unsigned char>(i * 0x9E3779B97F4A7C15ULL >> 56);
  }
}

__global__ void compare(byte_matrix a, byte_matrix b, int* differs) {
  for (index_t i = first_index(); i < a.size(); i += index_t{gridDim.x} * blockDim.x) {
    if (a(i / a.extent(1), i % a.extent(1)) != b(i / a.extent(1), i % a.extent(1))) *differs = 1;
  }
}

using CopyHuge = gpu_test;

TEST_F(CopyHuge, PassesFourBillionElements) {
  constexpr index_t side = 65541, size = side * side;
  std::size_t free = 0, total = 0;
  check(cudaMemGetInfo(&free, &total));
  if (free < 2 * size + (1 << 28)) GTEST_SKIP() << "needs 9 GB of GPU memory";
  const device_array<unsigned char> src(size + 1);
  const device_array<unsigned char> dst(size);
  const device_array<int> differs(std::vector{0});
  scramble<<<4096, 256>>>(src.data(), size + 1);
  const byte_matrix to(dst.data(), {side, side});
  const byte_matrix whole(src.data() + 1, {side, side});
  for (const byte_matrix& from : {whole, whole.flip<0>(), whole.transpose()}) {
    check(wl::copy(to, from));
    compare<<<4096, 256>>>(to, from, differs.data());
    EXPECT_EQ(differs.to_host()[0], 0);
  }
}

TEST_F(CopyOnGpu, EveryKernelWaitsForEarlierOnes) {
  for (const int rows : {1, 3, 1001, 4001}) {
    const int columns = rows == 3 ? 3 : 999;
    EXPECT_TRUE(
        waits_for_earlier_kernels<short>(rows * columns + 1, rows * columns, [&](short* from, short* to) {
          return wl::copy(wl::view(to, {columns, rows}), wl::view(from + 1, {rows, columns}).transpose());
        }));
  }
}

}  // namespace
