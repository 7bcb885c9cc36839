// Fragments, ranges with several outputs and reductions, over each kind of group.
#include <cooperative_groups.h>

#include <random>

#include "fragment_case.h"
#include "support/gpu.cuh"

namespace {

namespace cg = cooperative_groups;
using namespace support;
using FragmentsOnGpu = gpu_test;
using ReductionsOnGpu = gpu_test;

template <class T, class U>
__global__ void weigh_row(int way, T* first, U* second, const T* xs, const U* ys, int count) {
  if (way == 0) weigh_by_fragments<16>(wl::block{}, first, second, xs, ys, count);
  if (way == 1) weigh_by_fragments<16>(wl::lanes<8>{}, first, second, xs, ys, count);
  if (way == 2) weigh_by_range(cg::this_thread_block(), first, second, xs, ys, count);
}

template <class T, class U>
void check_rows() {
  std::mt19937 random(sizeof(T));
  for (int trial = 0; trial < 450; ++trial) {
    const int way = trial % 3, threads = way == 1 ? 8 : 16 + static_cast<int>(random() % 70);
    const int count = static_cast<int>(random() % (16 * threads + 1)), x_at = trial / 3 % 16,
              y_at = static_cast<int>(random() % 16), guard = 16;
    const int a_at = trial % 2 == 0 ? x_at : y_at, b_at = static_cast<int>(random() % 16);
    std::vector<T> x(x_at + count), a(a_at + count + guard, 1);
    std::vector<U> y(y_at + count), b(b_at + count + guard, 1);
    for (T& value : x) value = static_cast<T>(random());
    for (U& value : y) value = static_cast<U>(random());
    const device_array<T> xs(x), first(a);
    const device_array<U> ys(y), second(b);
    weigh_row<<<1, threads>>>(way, first.data() + a_at, second.data() + b_at, xs.data() + x_at,
                              ys.data() + y_at, count);
    for (int i = 0; i < count; ++i) {
      a[a_at + i] = static_cast<T>(weigh{}(x[x_at + i], y[y_at + i], i));
      b[b_at + i] = static_cast<U>(~weigh{}(x[x_at + i], y[y_at + i], i));
    }
    ASSERT_EQ(first.to_host(), a) << "trial " << trial;
    ASSERT_EQ(second.to_host(), b) << "trial " << trial;
  }
}

TEST_F(FragmentsOnGpu, HalvesBesideWords) { check_rows<std::uint16_t, std::uint32_t>(); }
TEST_F(FragmentsOnGpu, WordsBesideBytes) { check_rows<std::uint32_t, std::uint8_t>(); }

// The function x -> x * scale + offset. Composing them does not commute.
struct affine {
  unsigned scale, offset;
};

struct compose {
  __host__ __device__ affine operator()(affine a, affine b) const {
    return {a.scale * b.scale, a.offset * b.scale + b.offset};
  }
};

__host__ __device__ affine of_thread(unsigned thread) { return {2 * thread + 3, thread * thread + 1}; }

struct reduced {
  int size;
  int rank;
  affine all;
  float sum;
};

template <class Group>
__device__ reduced reduce_twice(const Group& group) {
  const unsigned thread = blockIdx.x * wl::block::size() + wl::block::rank();
  return {static_cast<int>(group.size()), static_cast<int>(wl::detail::rank_in(group)),
          wl::reduce(group, of_thread(thread), compose{}),
          wl::reduce(group, 1.0F / static_cast<float>(thread + 1), wl::plus{})};
}

enum kind { block, warp, cooperative_block, coalesced, cluster, lanes, cooperative_tile, cooperative_warps };

__global__ void __launch_bounds__(1024) reduce_over(kind group, reduced* out) {
  __shared__ cg::block_tile_memory<1024> memory;
  const cg::thread_block own = cg::this_thread_block(memory);
  out += blockIdx.x * wl::block::size() + wl::block::rank();
  if (group == block) *out = reduce_twice(wl::block{});
  if (group == warp) *out = reduce_twice(wl::warp{});
  if (group == cooperative_block) *out = reduce_twice(own);
  if (group == coalesced) *out = reduce_twice(cg::coalesced_threads());
  if (group == cluster) *out = reduce_twice(wl::cluster{});
  if (group == lanes) *out = reduce_twice(wl::lanes<4>{});
  if (group == cooperative_tile) *out = reduce_twice(cg::tiled_partition<16>(own));
  if (group == cooperative_warps) *out = reduce_twice(cg::tiled_partition<64>(own));
}

void expect_one_result_in_the_order_of_ranks(kind first_group, kind last_group) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, reduce_over));
  for (const dim3 threads :
       {dim3(1), dim3(7, 3), dim3(33), dim3(64), dim3(97, 2), dim3(8, 8, 3), dim3(995), dim3(1024)}) {
    const unsigned size = threads.x * threads.y * threads.z;
    for (int group = first_group; group <= (size % 64 == 0 ? last_group : cluster); ++group) {
      const device_array<reduced> out(4 * size);
      cudaLaunchAttribute together{};
      together.id = cudaLaunchAttributeClusterDimension;
      together.val.clusterDim = {4, 1, 1};
      const bool has_cluster = group == cluster && attributes.ptxVersion >= 90;
      const cudaLaunchConfig_t config{4, threads, 0, nullptr, &together, has_cluster ? 1U : 0U};
      check(cudaLaunchKernelEx(&config, reduce_over, static_cast<kind>(group), out.data()));
      const std::vector<reduced> results = out.to_host();
      for (unsigned first = 0; first < 4 * size; first += results[first].size) {
        affine expected{1, 0};
        double sum = 0;
        for (int i = 0; i < results[first].size; ++i)
          expected = compose{}(expected, of_thread(first + i)), sum += 1.0 / (first + i + 1);
        for (int i = 0; i < results[first].size; ++i) {
          const reduced& r = results[first + i];
          ASSERT_TRUE(r.rank == i && r.all.scale == expected.scale && r.all.offset == expected.offset &&
                      r.sum == results[first].sum)
              << "group " << group << " of " << size << " threads, rank " << i;
        }
        ASSERT_NEAR(results[first].sum, sum, 1e-5);
      }
    }
  }
}

TEST_F(ReductionsOnGpu, GiveEveryThreadTheSameResultInTheOrderOfRanks) {
  expect_one_result_in_the_order_of_ranks(block, cooperative_tile);
}

// Racecheck leaves this out. It does not know that tile's sync() as a barrier, and reports any use of one.
TEST_F(ReductionsOnGpu, DoSoInACooperativeTileLargerThanAWarp) {
  expect_one_result_in_the_order_of_ranks(cooperative_warps, cooperative_warps);
}

__global__ void reduce_row(int* out, const short* row, int count) {
  const auto x = wl::load_fragment<8>(wl::warp{}, wl::global(row), count);
  const int product = wl::reduce(wl::warp{}, x, [](int a, int b) { return a * b % 101; }, 1);
  const wl::vec<int, 4> all(wl::reduce(wl::warp{}, x, wl::plus{}), wl::reduce(wl::warp{}, x, wl::minimum{}),
                            wl::reduce(wl::warp{}, x, wl::maximum{}), product);
  wl::store_n(wl::global(out), wl::shuffle_xor(wl::shuffle(all, 3), 1), threadIdx.x == 0 ? 4 : 0);
}

TEST_F(ReductionsOnGpu, LeaveOutAFragmentsEmptyPlaces) {
  for (const int count : {1, 9, 100, 256}) {
    const device_array<short> row(std::vector<short>(1 + count, -1));
    const device_array<int> out(4);
    reduce_row<<<1, 32>>>(out.data(), row.data() + 1, count);
    EXPECT_EQ(out.to_host(), (std::vector<int>{-count, -1, -1, count % 2 == 0 ? 1 : -1}));
  }
}

}  // namespace
