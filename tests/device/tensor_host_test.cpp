// What the tensor-core kernels load, read and cover, run on the CPU under AddressSanitizer.
#include <set>
#include <tuple>

#include "core/exact_buffer.h"
#include "cpu_launcher.h"
#include "product_case.h"
#include "wideload/detail/gemm/operand_reader.cuh"
#include "wideload/vec.cuh"

namespace {

using namespace support;
using namespace wl::detail;

// Each register of each lane holds the operand's elements, and zeros past k. The sanitizer guards both ends
// of A.
TEST(TensorOperands, AreRealignedOnTheirWayToRegisters) {
  std::mt19937 random(13);
  for (int trial = 0; trial < 150; ++trial) {
    const auto c = product_case<__half>::any(
        random, {random_extent(random, 140), 1, random_extent(random, 140), 1 + trial % 2});
    const exact_buffer memory(c.a.offset * 2, (c.a.storage.size() - c.a.offset) * 2);
    std::memcpy(memory.data(), &c.a.storage[c.a.offset], (c.a.storage.size() - c.a.offset) * 2);
    const product p = c.over(reinterpret_cast<__half*>(memory.data()) - c.a.offset, c.b.storage.data(),
                             const_cast<__half*>(c.c.storage.data()));
    const line_matrix a(p, p.a, p.a.transposed);
    const u32 batch = trial % 2;
    const int top = p.m() > 128 && trial % 4 < 2 ? 128 : 0;

    std::vector<raw_loader<64, 2>> loaders;
    loaders.reserve(64);
    for (u32 thread = 0; thread < 64; ++thread) loaders.emplace_back(a, batch, top, 0, thread);
    for (int first = 0; first < p.k(); first += step_depth) {
      const auto stage = exact_copy(std::vector<unsigned char>(2 * raw_square::bytes, 0xFF));
      const auto tiles = reinterpret_cast<address>(stage.get());
      for (auto& loader : loaders) loader.start_next(tiles);
      for (int thread = 0; thread < 256; ++thread) {
        const int down = thread / 32 * 16, lane = thread % 32;
        const operand_reader reader(a.is_k_major, false, a.at_step(batch, top, 0), down % 64, lane);
        row_fragments rows = reader.read(tiles + down / 64 * raw_square::bytes);
        rows.keep_first(static_cast<int>(p.k()) - first, lane);
        const auto halves = copy_bits<wl::vec<__half, 32>>(rows);
        for (int i = 0; i < 32; ++i) {
          const int row = top + down + lane / 4 + i / 2 % 2 * 8,
                    depth = first + i / 4 * 8 + lane % 4 * 2 + i % 2;
          if (row >= p.m()) continue;
          ASSERT_EQ(__half2float(halves[i]), depth < p.k() ? c.a.at(batch, row, depth) : 0)
              << "trial " << trial;
        }
      }
    }
  }
}

TEST(TensorTiles, CoverEachSumAndEachStepOnce) {
  std::mt19937 random(14);
  for (int trial = 0; trial < 60; ++trial) {
    const bool peels = trial % 3 == 0;
    const index_t m = random_extent(random, 500), n = 8 + random_extent(random, 5000),
                  k = random_extent(random, 400) | (peels ? 1 : 0);
    const product p{stored(nullptr, wl::op::none, m, k, m),
                    stored(nullptr, wl::op::none, k, n, k),
                    stored(nullptr, wl::op::none, m, n, m),
                    1,
                    0,
                    2,
                    peels ? 1 : 1 + trial % 2};
    const int steps = static_cast<int>(divide_up(k + (peels ? 7 : 0), step_depth));
    const tiling cut{
        128, 64, 1 + trial / 2 % 2, peels ? 1 : 1 + trial % steps, !peels && trial % 5 < 2, peels ? 8 : 1};
    const tiled_product tiles(p, cut, 0, 0, 2);
    std::set<std::tuple<u32, int, int, int>> seen;
    for (u32 number = 0; number < tiles.count() * cut.cluster; ++number) {
      const product_tile t = tiles.tile(number / cut.cluster, number % cut.cluster);
      for (int i = t.row; i < t.row + cut.rows && i * cut.period + t.residue < tiles.rows; i += 17) {
        for (int step = t.first_step; step < t.first_step + t.steps; ++step)
          ASSERT_TRUE(seen.insert({t.batch, i * cut.period + t.residue, t.column, step}).second);
      }
    }
    index_t sampled_rows = 0;
    for (int row = 0; row < tiles.rows; ++row) sampled_rows += row / cut.period % cut.rows % 17 == 0 ? 1 : 0;
    ASSERT_EQ(static_cast<index_t>(seen.size()),
              p.batches * sampled_rows * divide_up(tiles.columns, cut.columns) * steps)
        << "trial " << trial;
  }
}

}  // namespace
