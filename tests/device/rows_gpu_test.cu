// wl::for_each_row in each of its forms.
#include <numeric>
#include <random>

#include "support/late_fill.cuh"
#include "wideload/device/rows.cuh"

namespace {

using namespace support;
using RowsOnGpu = gpu_test;

// Each result is the row's sum, plus its own element times that of a second matrix, of another type.
struct mix_rows {
  unsigned short* out;
  const unsigned short* in;
  const unsigned* factors;
  wl::index_t pitch;

  template <class Row>
  __device__ void operator()(const Row& row) const {
    const auto x = row.load(in, pitch);
    unsigned sum = 0;
    // Several in a row, since a cluster's take their places in turns.
    for (unsigned bit = 1; bit < 8; bit *= 2)
      sum += wl::reduce(row.group, wl::map(x, [&](unsigned v) { return v & bit; }), wl::plus{});
    sum += wl::reduce(row.group, wl::map(x, [](unsigned v) { return v & ~7U; }), wl::plus{});
    const auto both = wl::zip(x, row.load_like(x, factors));
    row.store(out, wl::map(both, [&](unsigned v, unsigned factor) { return sum + v * factor; }), pitch);
  }
};

TEST_F(RowsOnGpu, EveryWidthAndPhase) {
  std::mt19937 random(14);
  const bool has_clusters = wl::detail::has_clusters<unsigned short, mix_rows>();
  for (int width = 0; width <= (has_clusters ? 262144 : 32768);
       width += 1 + static_cast<int>(random() % (1 + width / 6))) {
    const int rows = 1 + static_cast<int>(random() % (width < 600 ? 150 : 5)),
              pitch = width + (random() % 3 == 0 ? 5 : 0);
    const int from = static_cast<int>(random() % 8), to = random() % 2 == 0 ? from : 3;
    std::vector<unsigned short> in(from + (rows - 1) * pitch + width), out(to + rows * pitch + 8, 9);
    std::vector<unsigned> factors(1 + rows * width);
    for (unsigned short& value : in) value = static_cast<unsigned short>(random());
    for (unsigned& value : factors) value = random();
    const device_array<unsigned short> in_there(in), out_there(out);
    const device_array<unsigned> factors_there(factors);
    check(wl::for_each_row<unsigned short>(
        rows, width,
        mix_rows{out_there.data() + to, in_there.data() + from, factors_there.data() + 1, pitch}));
    for (int r = 0; r < rows; ++r) {
      unsigned sum = 0;
      for (int i = 0; i < width; ++i) sum += in[from + r * pitch + i];
      for (int i = 0; i < width; ++i)
        out[to + r * pitch + i] =
            static_cast<unsigned short>(sum + in[from + r * pitch + i] * factors[1 + r * width + i]);
    }
    ASSERT_TRUE(out_there.to_host() == out) << rows << " rows of " << width;
  }
}

// Of every four rows, one is left out, one is read and not written, and two are read from different matrices.
struct treat_rows_differently {
  unsigned short* out;
  const unsigned short* in[2];

  template <class Row>
  __device__ void operator()(const Row& row) const {
    const wl::index_t kind = row.index < 100 ? row.index % 4 : row.index % 2;
    if (kind == 3) return;
    const auto x = row.load(in[kind % 2]);
    if (kind == 2) return;
    const unsigned sum = wl::reduce(row.group, x, wl::plus{});
    row.store(out, wl::map(x, [&](unsigned v) { return sum + v; }));
  }
};

TEST_F(RowsOnGpu, EachRowMayGoItsOwnWay) {
  constexpr int rows = 200;
  for (const int width : {3, 4, 17, 33, 64, 71, 99, 1001}) {
    std::vector<unsigned short> in(2 * rows * width), out(rows * width, 9);
    std::iota(in.begin(), in.end(), 0);
    const device_array<unsigned short> in_there(in), out_there(out);
    check(wl::for_each_row<unsigned short>(
        rows, width,
        treat_rows_differently{out_there.data(), {in_there.data(), in_there.data() + rows * width}}));
    for (int r = 0; r < rows; ++r) {
      if (r < 100 && r % 4 >= 2) continue;
      const unsigned short* own = &in[(r % 2 * rows + r) * width];
      const unsigned sum = std::accumulate(own, own + width, 0U);
      for (int i = 0; i < width; ++i) out[r * width + i] = static_cast<unsigned short>(sum + own[i]);
    }
    ASSERT_TRUE(out_there.to_host() == out) << width;
  }
}

TEST_F(RowsOnGpu, RefusesWhatNoRegistersHoldAndWaitsForEarlierKernels) {
  EXPECT_EQ(wl::for_each_row<unsigned short>(1, 262152, mix_rows{}), cudaErrorInvalidValue);
  EXPECT_EQ(wl::for_each_row<unsigned short>(-1, 8, mix_rows{}), cudaErrorInvalidValue);
  EXPECT_EQ(wl::for_each_row<unsigned short>(0, 8, mix_rows{}), cudaSuccess);
  const device_array<unsigned> zeros(std::vector<unsigned>(999));
  EXPECT_TRUE(waits_for_earlier_kernels<unsigned short>(
      999, 999,
      [&](auto* from, auto* to) {
        return wl::for_each_row<unsigned short>(3, 333, mix_rows{to, from, zeros.data(), 333});
      },
      333));
}

}  // namespace
