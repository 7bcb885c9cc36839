// The tile functions' own code on the CPU.
#include <gtest/gtest.h>

#include <cstdint>
#include <cstring>
#include <set>

#include "range_cpu_group.h"
#include "tile_case.h"

namespace {

template <class T>
class TilesOnCpu : public testing::Test {
 protected:
  template <int Rows, int Columns>
  void loads() {
    for (int i = 0; i < 300; ++i) {
      const bool transposed = i % 3 == 0;
      support::tile_case<T> c(random, transposed ? Columns : Rows, transposed ? Rows : Columns);
      wl::shared_tile<T, Rows, Columns> tile;
      std::memset(&tile, 0xEE, sizeof tile);
      support::run_group(1 + static_cast<int>(random() % 100), [&](auto own) {
        const support::group_counting_in<std::make_unsigned_t<T>> group{own};
        const wl::matrix<T> m = c.over(c.storage.data());
        transposed ? wl::load_tile(group, tile, wl::transposed(m)) : wl::load_tile(group, tile, m);
      });
      std::vector<T> loaded(Rows * Columns);
      for (int e = 0; e < Rows * Columns; ++e) loaded[e] = tile(e / Columns, e % Columns);
      ASSERT_EQ(loaded, c.tile(Rows, Columns, transposed)) << "case " << i;
    }
  }

  std::mt19937 random{8};
};

using element_types = testing::Types<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>;
TYPED_TEST_SUITE(TilesOnCpu, element_types);

TYPED_TEST(TilesOnCpu, SharedTilesAreZeroPastTheEdges) {
  this->template loads<8, 32>();
  this->template loads<5, 19>();
}

TYPED_TEST(TilesOnCpu, RegisterTilesStopAtTheEdges) {
  for (int i = 0; i < 500; ++i) {
    const support::tile_case<TypeParam> c(this->random, 3, 8);
    std::vector<TypeParam> memory = c.storage;
    support::invert_corner<3, 8>(c.over(memory.data()));
    ASSERT_EQ(memory, c.inverted(3, 8)) << "case " << i;
  }
}

TYPED_TEST(TilesOnCpu, SharedTilesStopAtTheEdgesAndOverlappingOnesPartAtSectors) {
  constexpr int rows = 37, columns = 96 / sizeof(TypeParam);
  using tile_type = wl::shared_tile<TypeParam, rows, columns>;
  for (int i = 0; i < 100; ++i) {
    const support::tile_case<TypeParam> c(this->random, rows, 3 * columns);
    const bool overlaps = i % 2 == 0;
    std::vector<TypeParam> memory = c.storage;
    for (int column = 0; column < c.columns; column += overlaps ? tile_type::overlapping_step : columns) {
      tile_type tile;
      for (int e = 0; e < rows * columns; ++e)
        tile(e / columns, e % columns) = ~c.at(e / columns, column + e % columns);
      const std::vector<TypeParam> before = memory;
      support::run_group(1 + static_cast<int>(this->random() % 300), [&](auto group) {
        support::store_some_tile(group, c.over(memory.data()), tile, column, overlaps);
      });
      for (int r = 0; r < std::min(rows, c.rows) && overlaps && column > 0; ++r) {
        const auto* row = &memory[c.offset + r * c.ld];
        const auto* first = std::mismatch(row, row + c.columns, &before[c.offset + r * c.ld]).first;
        ASSERT_TRUE(first == row + c.columns || reinterpret_cast<std::uintptr_t>(first) % 32 == 0)
            << "case " << i;
      }
    }
    ASSERT_EQ(memory, c.inverted(rows, c.columns)) << "case " << i;
  }
}

TEST(SharedTile, PutsAWarpsTransposedWritesInDifferentBanks) {
  wl::shared_tile<float, 8, 128> tile{};
  std::set<std::ptrdiff_t> banks;
  for (int lane = 0; lane < 32; ++lane) banks.insert((&tile(lane % 8, lane / 8) - tile.elements) % 32);
  EXPECT_EQ(banks.size(), 32U);
}

}  // namespace
