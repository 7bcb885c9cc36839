// What only a GPU does with a vector: stores that lanes share, and atomic sums.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <random>

#include "support/gpu.cuh"
#include "wideload/access.cuh"
#include "wideload/math.cuh"

namespace {

using namespace support;
using NeighboursOnGpu = gpu_test;

// A negative start sits out. Each thread then reads its own bytes back.
template <class T, int N>
__global__ void store_at(T* to, const int* starts, int* stale) {
  const int start = starts[threadIdx.x];
  if (start < 0) return;
  wl::vec<T, N> values;
  for (int i = 0; i < N; ++i) values[i] = static_cast<T>(start + i + 1);
  wl::store_n(wl::global(to) + start, values);
  if (wl::any(wl::load_n<N>(wl::global(to) + start) != values)) *stale = 1;
}

template <class T, int N>
void check_stores() {
  std::mt19937 random(N);
  for (int trial = 0; trial < 48; ++trial) {
    std::vector<int> starts(70);
    std::vector<T> expected(16 + starts.size() * (N + 2));
    int next = trial % 16;
    for (int& start : starts) {
      start = trial >= 16 && random() % 6 == 0 ? -1 : next;
      for (int i = 0; i < N && start >= 0; ++i) expected[start + i] = static_cast<T>(start + i + 1);
      next += N + (trial >= 32 ? static_cast<int>(random() % 8 / 6) : 0);
    }
    const device_array<T> to(std::vector<T>(expected.size()));
    const device_array<int> places(starts), stale(std::vector<int>{0});
    store_at<T, N><<<1, starts.size()>>>(to.data(), places.data(), stale.data());
    ASSERT_EQ(to.to_host(), expected) << "trial " << trial;
    ASSERT_EQ(stale.to_host()[0], 0);
  }
}

TEST_F(NeighboursOnGpu, ShareOnlyTheChunksThatBothStore) {
  check_stores<unsigned char, 4>();
  check_stores<unsigned char, 16>();
  check_stores<unsigned short, 4>();
  check_stores<unsigned, 8>();
}

template <class T>
__global__ void add_lanes(T* to, int offset, int count) {
  __shared__ wl::vec<T, 16> staged;
  const auto own = wl::convert<T>(wl::vec<int, 8>(1, 2, 3, 0, 1, 2, 3, 1));
  if (threadIdx.x == 0) staged = {};
  __syncthreads();
  wl::atomic_add(wl::shared(&staged[0]) + offset, own, count);
  wl::atomic_add(wl::global(to) + offset, own, count);
  __syncthreads();
  if (threadIdx.x == 0) wl::atomic_add(wl::global(to), staged);
}

template <class T>
void check_atomics() {
  for (int trial = 0; trial < 8 * 9; ++trial) {
    const int offset = trial % 8, count = trial / 8, lanes[] = {1, 2, 3, 0, 1, 2, 3, 1};
    const device_array<T> to(std::vector<T>(16, wl::detail::convert_lane<T>(0)));
    add_lanes<<<1, 40>>>(to.data(), offset, count);
    const std::vector<T> sums = to.to_host();
    for (int i = 0; i < 16; ++i)
      ASSERT_EQ(wl::detail::convert_lane<int>(sums[i]),
                i >= offset && i < offset + count ? 80 * lanes[i - offset] : 0)
          << trial;
  }
}

TEST_F(NeighboursOnGpu, AddAtomicallyAtAnyAlignment) {
  check_atomics<float>();
  check_atomics<__half>();
  check_atomics<__nv_bfloat16>();
  check_atomics<long>();
}

__global__ void through_fp8(__nv_fp8_e4m3* to, const float* from) {
  wl::store_n(wl::global(to) + 1,
              wl::convert<__nv_fp8_e4m3>(wl::sqrt(wl::abs(wl::load_n<4>(wl::global(from), 3, 1e9F)))));
}

TEST_F(NeighboursOnGpu, StoresFp8) {
  const device_array<float> from({4, -9, 0.25F});
  const device_array<__nv_fp8_e4m3> to(5);
  through_fp8<<<1, 1>>>(to.data(), from.data());
  const auto bytes = to.to_host();
  const float expected[] = {2, 3, 0.5F, 448};
  for (int i = 0; i < 4; ++i) EXPECT_EQ(static_cast<float>(bytes[i + 1]), expected[i]);
}

}  // namespace
