#include <cuda_bf16.h>

#include <wideload/device/transform.cuh>

#include "random_card.h"
#include "stencil_case.h"
#include "support/gpu.cuh"
#include "transform_cases.h"

namespace {

using namespace transform_cases;
using support::check;
using support::device_array;
using TransformOnGpu = support::gpu_test;
using TransformHuge = support::gpu_test;

// Most trials plan for a card on which small layouts get the kernels of large ones.
TEST_F(TransformOnGpu, RandomLayouts) {
  support::case_generator random(3);
  for_each_pair_of_types([&](auto dst_value, auto b_value) {
    using Dst = decltype(dst_value);
    using B = decltype(b_value);
    check_layouts<Dst, B>(
        support::trials(300), mix{}, [&](const array& to, const array& a, const array& b, bool in_place) {
          const device_array<byte> result(to.memory), first(a.memory), second(b.memory);
          const auto as = a.view_at<const Dst>((in_place ? result : first).data());
          const auto results = to.view_at<Dst>(result.data());
          const auto bs = b.view_at<const B>(second.data());
          if (random.one_in(5)) {
            check(wl::transform(results, wl::zip(as, wl::dynamic_view(bs).as<const B>()), mix{}));
          } else {
            support::launcher_for<wl::detail::stream_launcher> launcher{{nullptr}, support::any_card(random)};
            wl::detail::launch_transform<decltype(results), decltype(as), decltype(bs)>(
                wl::detail::request_transform(results, as, bs).layout, mix{}, launcher);
            check(launcher.status);
          }
          return result.to_host();
        });
  });
}

struct scale {
  float factor;
  __device__ float operator()(float x) const { return x * factor; }
};

TEST_F(TransformOnGpu, TakesPointersConvertsTheResultAndCanBeCaptured) {
  const device_array<float> from({1, 2, 3, 4, 5, 6, 7, 8, 9});
  const device_array<__nv_bfloat16> to(8);
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t launchable = nullptr;
  check(cudaStreamCreate(&stream));
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  check(wl::transform(to.data(), from.data() + 1, 8, scale{0.5f}, stream));
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&launchable, graph));
  check(cudaGraphLaunch(launchable, stream));
  const std::vector<__nv_bfloat16> halves = to.to_host();
  for (int i = 0; i < 8; ++i) EXPECT_EQ(__bfloat162float(halves[i]), (i + 2) * 0.5f);
  check(cudaGraphExecDestroy(launchable));
  check(cudaGraphDestroy(graph));
  check(cudaStreamDestroy(stream));
}

struct seven {
  __device__ int operator()() const { return 7; }
};

TEST_F(TransformOnGpu, FillsFromNoInput) {
  const device_array<int> to(std::vector<int>(8));
  check(wl::transform(wl::view(to.data(), {2, 4}).slice<1>(1), wl::zip(), seven{}));
  EXPECT_EQ(to.to_host(), (std::vector<int>{0, 7, 7, 7, 0, 7, 7, 7}));
}

TEST_F(TransformOnGpu, RefusesAndWritesNothing) {
  const bytes before = {1, 2, 3, 4};
  const device_array<byte> data(before);
  const auto matrix = wl::view(data.data(), {2, 2});
  EXPECT_EQ(wl::transform(matrix, wl::zip(matrix, matrix.transpose()), mix{}), cudaErrorInvalidValue);
  EXPECT_NE(wl::why_not_transform(matrix, wl::zip(matrix, matrix.transpose())), nullptr);
  EXPECT_EQ(wl::why_not_transform(matrix, matrix), nullptr);
  EXPECT_EQ(wl::transform(data.data(), wl::zip(data.data(), data.data() + 1), 0, mix{}), cudaSuccess);
  EXPECT_EQ(data.to_host(), before);
}

__global__ void count_wrong(unsigned* wrong, const byte* data, wl::index_t count, int columns) {
  for (wl::index_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    if (data[i] != static_cast<byte>(3 + i % columns)) atomicOr(wrong, 1);
  }
}

TEST_F(TransformHuge, PassesFourBillionElements) {
  constexpr int columns = 4099, rows = 1'050'000;
  constexpr wl::index_t count = wl::index_t{rows} * columns;
  static_assert(count > 1LL << 32);
  std::size_t free = 0, total = 0;
  check(cudaMemGetInfo(&free, &total));
  if (free < count + count / 8) GTEST_SKIP() << "too little GPU memory";
  bytes numbers(columns);
  for (int i = 0; i < columns; ++i) numbers[i] = static_cast<byte>(i);
  const device_array<byte> data(count), row(numbers);
  const device_array<unsigned> wrong(std::vector<unsigned>{0});
  check(cudaMemset(data.data(), 1, count));
  const auto matrix = wl::view(data.data(), {rows, columns});
  check(wl::transform(matrix, wl::zip(matrix, wl::view(row.data(), {columns}).broadcast<0>(rows)), mix{}));
  count_wrong<<<4096, 256>>>(wrong.data(), data.data(), count, columns);
  EXPECT_EQ(wrong.to_host()[0], 0u);
}

TEST_F(TransformOnGpu, Stencils) {
  check_stencils<unsigned>([&](const auto& result, const auto& grid, const auto& call) {
    const device_array<unsigned> to(result), from(grid);
    call(to.data(), from.data(),
         [](auto dst, auto... views) { check(wl::transform(dst, wl::zip(views...), five_points{})); });
    return to.to_host();
  });
}

}  // namespace
