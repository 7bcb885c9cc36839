// wl::sgemm against float64.
#include "product_case.h"
#include "support/gpu.cuh"
#include "wideload/device/sgemm.cuh"

namespace {

using namespace support;
using wl::op;

// Reads one number for each row and for each column, so that compute-sanitizer sees a call outside C.
struct biased_relu {
  const float* row_bias;
  const float* column_bias;

  __device__ float operator()(float value, index_t row, index_t column) const {
    return row_bias == nullptr ? value : fmaxf(value + row_bias[row] - column_bias[column], 0);
  }
};

class SgemmOnGpu : public gpu_test {
 protected:
  static std::vector<float> result(const product_case<float>& p, biased_relu epilogue = {}) {
    const device_array<float> a(p.a.storage), b(p.b.storage), c(p.c.storage);
    check(wl::sgemm(p.a.operation, p.b.operation, p.shape.m, p.shape.n, p.shape.k, p.alpha,
                    a.data() + p.a.offset, p.a.ld, b.data() + p.b.offset, p.b.ld, p.beta,
                    c.data() + p.c.offset, p.c.ld, nullptr, epilogue));
    return c.to_host();
  }

  index_t extent(index_t most) { return random_extent(random, most); }

  std::mt19937 random{6};
};

TEST_F(SgemmOnGpu, SmallRandomProducts) {
  for (int i = 0; i < trials(400); ++i) {
    const auto p =
        product_case<float>::any(random, {extent(100), extent(100), i % 20 == 0 ? 0 : extent(150)});
    ASSERT_TRUE(p.check(result(p)));
  }
}

// Enough of C that the larger blocks are chosen.
TEST_F(SgemmOnGpu, LargeRandomProducts) {
  for (int i = 0; i < 32; ++i) {
    const index_t side = i % 2 == 0 ? 896 : 1920;
    const auto p = product_case<float>::any(random, {side + extent(128), side + extent(128), extent(130)});
    ASSERT_TRUE(p.check(result(p)));
  }
}

TEST_F(SgemmOnGpu, SplitsALongKTheSameWayOnEveryRun) {
  for (int i = 0; i < trials(12); ++i) {
    const auto p =
        product_case<float>::any(random, {extent(i % 3 == 0 ? 900 : 130), extent(130), 3000 + extent(9000)});
    ASSERT_GT(wl::detail::cheapest_sgemm({0, 0, p.shape.m, p.shape.n}, p.shape.k, true, 132).splits, 1);
    const std::vector<float> first = result(p);
    ASSERT_TRUE(p.check(first));
    ASSERT_EQ(std::memcmp(first.data(), result(p).data(), first.size() * sizeof(float)), 0);
  }
}

TEST_F(SgemmOnGpu, AMatrixTimesAFewVectors) {
  for (int i = 0; i < trials(48); ++i) {
    const index_t few = 1 + i % 4, many = extent(3000), k = 256 + extent(4000);
    const auto p = product_case<float>::any(random, {i % 8 < 4 ? few : many, i % 8 < 4 ? many : few, k});
    ASSERT_TRUE(p.check(result(p)));
  }
}

TEST_F(SgemmOnGpu, AppliesTheEpilogueInsideCAlone) {
  // The second splits k. The last two leave remainders, of which the first splits it too.
  for (const auto& [side, k] :
       {std::pair<index_t, index_t>{1, 19}, {37, 5000}, {1001, 19}, {2021, 19}, {1535, 700}, {2049, 301}}) {
    const auto p = product_case<float>::any(random, {side, side + 1, k});
    const auto bias = [](index_t i) { return static_cast<float>(i % 7) / 8; };
    std::vector<float> rows(side), columns(side + 1);
    for (index_t i = 0; i < side; ++i) rows[i] = columns[i + 1] = bias(i);
    const device_array<float> row_bias(rows), column_bias(columns);
    EXPECT_TRUE(p.check(
        result(p, {row_bias.data(), column_bias.data()}), 0,
        [&](double value, index_t i, index_t j) { return std::max(value + rows[i] - columns[j], 0.0); }));
  }
}

TEST_F(SgemmOnGpu, LeavesTheCallersErrorAlone) {
  constexpr index_t side = 2048;
  const device_array<float> a(std::vector<float>(side * side, 1)), c(side * side);
  for (const index_t n : {side, index_t{40}, index_t{1}}) {
    ASSERT_EQ(cudaSetDevice(-1), cudaErrorInvalidDevice);
    check(wl::sgemm(op::none, op::none, side, n, side, 1, a.data(), side, a.data(), side, 0, c.data(), side,
                    nullptr, biased_relu{}));
    EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidDevice);
    EXPECT_EQ(c.to_host()[side * n - 1], side);
  }
}

TEST_F(SgemmOnGpu, ReadsNoOperandsWhenAlphaIsZeroAndWritesNothingWhenRefused) {
  const device_array<float> c(std::vector<float>{1, 2, 3, 4});
  const auto scale = [&](index_t ldc) {
    return wl::sgemm(op::none, op::none, 2, 2, 9, 0, nullptr, 2, nullptr, 9, 3, c.data(), ldc, nullptr,
                     biased_relu{});
  };
  EXPECT_EQ(scale(1), cudaErrorInvalidValue);
  EXPECT_EQ(scale(2), cudaSuccess);
  EXPECT_EQ(c.to_host(), (std::vector<float>{3, 6, 9, 12}));
}

}  // namespace
