// wl::gather, wl::scatter and wl::copy_batch on the GPU against a reference on the host.
#include <deque>

#include "batch_cases.h"
#include "core/trap_test.cuh"
#include "wideload/device/copy_batch.cuh"
#include "wideload/device/gather.cuh"

namespace {

using namespace support;
using LookupOnGpu = gpu_test;
using LookupTrap = trap_test;
using BatchOnGpu = gpu_test;
using device_bytes = device_array<unsigned char>;

template <class Index>
void check_lookups() {
  case_generator random(sizeof(Index));
  for (int trial = 0; trial < 300; ++trial) {
    const lookup_case<Index> c(random, index_t{64} << trial % 16);
    const device_bytes src(c.source), dst(c.before);
    const device_array<Index> indices(c.indices);
    const auto to = c.dst(dst.data());
    const auto from = c.src(src.data());
    check(c.is_scatter ? wl::scatter(to, from, indices.data(), nullptr, wl::negative_indices::from_end)
                       : wl::gather(to, from, wl::view(indices.data(), {c.indices.size()}), nullptr,
                                    wl::negative_indices::from_end));
    ASSERT_TRUE(dst.to_host() == c.expected()) << "trial " << trial << ": " << c.sides.describe();
  }
}

TEST_F(LookupOnGpu, RandomLayouts) {
  check_lookups<std::int32_t>();
  check_lookups<std::int64_t>();
}

template <class T>
void check_last_axis(case_generator& random) {
  for (const index_t about : {100, 1200, 2500, 5000}) {
    const index_t width = random.between(about * 3 / 4, about), count = random.between(width / 2, width + 9);
    const index_t rows = 1'200'000 / count;
    std::vector<int> order(count);
    for (int& index : order) index = static_cast<int>(random.between(0, width - 1));
    std::vector<T> source(rows * width), expected(rows * count);
    std::iota(source.begin(), source.end(), T{});
    for (index_t i = 0; i < rows * count; ++i) expected[i] = source[i / count * width + order[i % count]];
    const device_array<T> src(source), dst(std::vector<T>(expected.size()));
    const device_array<int> indices(order);
    check(wl::gather(wl::view(dst.data(), {rows, count}).transpose(),
                     wl::view(src.data(), {rows, width}).transpose(), indices.data()));
    ASSERT_TRUE(dst.to_host() == expected) << count << " of " << width << " with " << sizeof(T) << " bytes";
  }
}

TEST_F(LookupOnGpu, AlongTheLastAxis) {
  case_generator random(3);
  check_last_axis<std::uint8_t>(random);
  check_last_axis<std::uint16_t>(random);
  check_last_axis<std::uint32_t>(random);
  check_last_axis<std::uint64_t>(random);
}

TEST_F(LookupTrap, AnIndexOutOfRangeIsAnAssertion) {
  expect_failure(
      [](int* memory) {
        cudaMemset(memory, 0xFF, 16);
        wl::scatter(wl::view(memory + 512, {4, 64}), wl::view(memory + 4, {4, 64}), memory);
      },
      "out of range");
}

bytes copied(const batch_case& c) {
  const device_bytes src(c.source), dst(c.before);
  check(wl::copy_batch(c.pairs(dst.data(), src.data())));
  return dst.to_host();
}

TEST_F(BatchOnGpu, RandomLayoutsAndStrips) {
  case_generator random(5);
  for (int trial = 0; trial < 100; ++trial) {
    const bool is_many = trial % 25 == 0;
    const batch_case c(random, is_many ? 1500 : 2 + trial % 7, is_many ? 2000 : index_t{1000} << trial % 9);
    ASSERT_TRUE(copied(c) == c.expected()) << "trial " << trial;
  }
}

// Each call follows the last with no wait, and so with the tables of another launch still in the caches.
TEST_F(BatchOnGpu, Concatenations) {
  case_generator random(8);
  for (int trial = 0; trial < trials(60); ++trial) {
    std::deque<batch_case> cases;
    std::deque<device_bytes> sources, destinations;
    for (const int most : {trial % 10 == 0 ? 2000 : 100, 3, 5, 40}) {
      cases.push_back(batch_case::of_strips(random, most, (index_t{4000} << trial % 10) / most));
      sources.emplace_back(cases.back().source);
      destinations.emplace_back(cases.back().before);
    }
    for (size_t i = 0; i < cases.size(); ++i)
      check(wl::copy_batch(cases[i].pairs(destinations[i].data(), sources[i].data())));
    for (size_t i = 0; i < cases.size(); ++i)
      ASSERT_TRUE(destinations[i].to_host() == cases[i].expected()) << "trial " << trial << ", case " << i;
  }
}

TEST_F(BatchOnGpu, PaddedImages) {
  case_generator random(9);
  for (int trial = 0; trial < trials(40); ++trial) {
    const batch_case c = batch_case::of_padding(random, 3'000'000);
    ASSERT_TRUE(copied(c) == c.expected()) << "trial " << trial;
  }
}

TEST_F(BatchOnGpu, CopiesOfOneShape) {
  case_generator random(7);
  for (int trial = 0; trial < trials(40); ++trial) {
    const batch_case c(random, trial % 10 == 0 ? 3000 : 300, 12000, 1 << trial % 6);
    ASSERT_TRUE(copied(c) == c.expected()) << "trial " << trial;
  }
}

TEST_F(BatchOnGpu, AGraphKeepsThePairsAndCanBeCloned) {
  const device_array<int> src(std::vector{1, 2, 3, 4}), dst(std::vector<int>(7));
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr, clone = nullptr;
  cudaGraphExec_t runnable = nullptr;
  check(cudaStreamCreate(&stream));
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  check(wl::copy_batch({{wl::view(dst.data(), {2, 2}), wl::view(src.data(), {2, 2}).transpose()},
                        {wl::view(dst.data() + 4, {3}), wl::view(src.data(), {3}).flip<0>()}},
                       stream));
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphClone(&clone, graph));
  check(cudaGraphDestroy(graph));
  check(cudaGraphInstantiate(&runnable, clone));
  check(cudaGraphLaunch(runnable, stream));
  EXPECT_EQ(dst.to_host(), (std::vector{1, 3, 2, 4, 3, 2, 1}));
  cudaGraphExecDestroy(runnable);
  cudaGraphDestroy(clone);
  cudaStreamDestroy(stream);
}

TEST_F(BatchOnGpu, OneRefusedPairStopsAll) {
  const device_array<int> data(std::vector{1, 2, 3, 4});
  const wl::view all(data.data(), {4});
  const std::vector<wl::copy_pair> pairs = {{all.slice<0>(0, 1), all.slice<0>(3)},
                                            {all.slice<0>(1, 3), all.slice<0>(2)}};
  EXPECT_EQ(wl::copy_batch(pairs), cudaErrorInvalidValue);
  EXPECT_EQ(wl::why_not_copy_batch(pairs).pair, 1U);
  EXPECT_EQ(data.to_host(), (std::vector{1, 2, 3, 4}));
}

}  // namespace
