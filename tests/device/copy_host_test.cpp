// Runs the copy kernels' own code on the CPU, a thread at a time, under AddressSanitizer.
#include <gtest/gtest.h>
#include <string.h>
#include <sys/mman.h>

#include <numeric>

#include "copy_case.h"

namespace {

// AddressSanitizer cannot poison the bytes just before an unaligned start, so the accesses are watched as
// well.
struct forbidden_bytes {
  const unsigned char* begin = nullptr;
  const unsigned char* end = nullptr;
} before_source;
int reads_before_source = 0;

void watched_memcpy(void* to, const void* from, size_t size) {
  if (from >= before_source.begin && from < before_source.end) ++reads_before_source;
  memcpy(to, from, size);
}

}  // namespace

#define memcpy watched_memcpy
#include "wideload/detail/arch/memory.cuh"
#undef memcpy
#include "cpu_launcher.h"
#include "random_card.h"
#include "wideload/detail/move/copy.cuh"

namespace {

using namespace support;
using namespace wl::detail;

class CopyOnCpu : public testing::Test {
 protected:
  // `run` is given the case's layout, in bytes.
  template <class Run>
  testing::AssertionResult copies(const copy_case& c, const Run& run) {
    const bytes input = generator.noise(c.src.phase + c.span(c.src));
    bytes expected = generator.noise(c.dst.phase + c.span(c.dst));
    const auto src = exact_copy(input);
    const auto dst = exact_copy(expected);
    c.reference(expected.data() + c.dst.phase, input.data() + c.src.phase);

    const auto request =
        request_copy(c.view(c.dst, dst.get() + c.dst.phase), c.view(c.src, src.get() + c.src.phase));
    if (request.error != nullptr) return testing::AssertionFailure() << request.error << ": " << c.describe();
    before_source = {src.get(), src.get() + c.src.phase};
    reads_before_source = 0;
    run(request.layout);
    before_source = {};
    if (reads_before_source > 0) return testing::AssertionFailure() << "read too early: " << c.describe();
    if (memcmp(expected.data(), dst.get(), expected.size()) != 0) {
      return testing::AssertionFailure() << "wrong bytes: " << c.describe();
    }
    return testing::AssertionSuccess();
  }

  testing::AssertionResult copies(const copy_case& c) {
    return copies(c, [&](const auto& layout) { launch_copy(layout, launcher); });
  }

  case_generator generator{1};
  cpu_launcher launcher;
};

copy_case rows(index_t count, index_t length, copy_side dst, copy_side src) {
  copy_case c;
  c.extents[0] = count;
  c.extents[1] = length;
  c.dst = dst;
  c.src = src;
  return c;
}

TEST_F(CopyOnCpu, RealignsEveryPhaseAndLength) {
  for (index_t src_phase = 0; src_phase < 16; ++src_phase) {
    for (index_t dst_phase = 0; dst_phase < 32; ++dst_phase) {
      for (index_t length = 1; length <= 290; length += length == 66 ? 190 : 1) {
        const copy_case c = rows(1, length, {{0, 1}, dst_phase}, {{0, 1}, src_phase});
        ASSERT_TRUE(copies(c));
      }
    }
  }
}

// Every kernel must be right on whatever it accepts, whatever the card's costs are.
TEST_F(CopyOnCpu, DirectKernelsMatchTheReference) {
  for (int i = 0; i < 600; ++i) {
    launcher.card = card_without_tiles(generator);
    ASSERT_TRUE(copies(generator.next(6000)));
  }
  EXPECT_EQ(launcher.launches.size(), 10U) << "the cases no longer reach both kernels with every unit";
}

TEST_F(CopyOnCpu, TilesMatchTheReference) {
  constexpr int trials = 600;
  for (int i = 0; i < trials; ++i) {
    launcher.card = card_for_tiles(generator);
    ASSERT_TRUE(copies(generator.next(20000))) << "trial " << i;
  }
  EXPECT_GE(launcher.staged_launches, trials / 2);
}

TEST_F(CopyOnCpu, KeptPlansServeOtherAddressesAndPhases) {
  for (int i = 0; i < 30; ++i) {
    launcher.card = card_for_tiles(generator);
    copy_case c = generator.next(4000);
    while (c.span(c.dst) > 20000) c = generator.next(4000);
    for (int again = 0; again < 12; ++again) {
      if (again == 8) std::swap(c.src.phase, c.dst.phase);
      ASSERT_TRUE(copies(c)) << "trial " << i << ", repeat " << again;
    }
  }
}

TEST(KeptPlans, AreNotSharedBetweenABatchAndALoneCopy) {
  strided_layout<2> transpose({1 << 30, 1U << 31}, {4, 4});
  transpose.append({1001, {4, 4 * 999}});
  transpose.append({999, {4 * 1001, 4}});
  const auto blocks_for = [&](int multiprocessors) {
    device_profile card;
    card.multiprocessors = multiprocessors;
    card.stored_sector_cost = 1e9;
    return choose_kernel(transpose, {1, 4, 4, 4, 0}, tile_output_of<copy_job<4>>(), card).tiles.blocks;
  };
  EXPECT_LT(blocks_for(1), blocks_for(132));
}

TEST_F(CopyOnCpu, ChosenKernelsMatchTheReference) {
  for (int i = 0; i < 30; ++i) ASSERT_TRUE(copies(generator.next(600000)));
}

TEST_F(CopyOnCpu, CopiesInPartsPastTheLimitOfOneLaunch) {
  for (int i = 0; i < 200; ++i) {
    launcher.card.most_elements_per_launch = generator.between(500, 5000);
    ASSERT_TRUE(copies(generator.next(20000)));
  }
}

TEST_F(CopyOnCpu, CopiesInPartsPastTheReachOfAnOffset) {
  for (int i = 0; i < 200; ++i) {
    launcher.card = any_card(generator);
    launcher.card.most_span_bytes = generator.between(2000, 20000);
    ASSERT_TRUE(copies(generator.next(5000)));
  }
}

// Only the pages that hold elements are ever touched.
TEST_F(CopyOnCpu, ReachesRowsThatAreGibibytesApart) {
  constexpr index_t rows = 7, columns = 301, pitch = (index_t{3} << 29) + 2;
  const auto size = static_cast<size_t>(rows * pitch);
  void* memory =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(memory, MAP_FAILED);
  const auto far = wl::pitched(static_cast<u16*>(memory), rows, columns, pitch).flip<0>();
  std::vector<u16> given(rows * columns), back(given.size());
  std::iota(given.begin(), given.end(), 1);
  for (const device_profile& card : {device_profile{}, card_for_tiles(generator)}) {
    launcher.card = card;
    launch_copy(request_copy(far, wl::view(given.data(), {columns, rows}).transpose()).layout, launcher);
    EXPECT_EQ(far(rows - 1, 2), given[3 * rows - 1]);
    launch_copy(request_copy(wl::view(back.data(), {columns, rows}).transpose(), far).layout, launcher);
    EXPECT_EQ(back, given);
    std::reverse(given.begin(), given.end());
  }
  munmap(memory, size);
}

TEST(Divisor, DividesEveryNumberBelow2To31) {
  case_generator generator(2);
  for (int i = 0; i < 100000; ++i) {
    const auto by = static_cast<u32>(generator.between(1, (1LL << generator.between(1, 31)) - 1));
    const u32 most = (1U << 31) - 1;
    for (const u32 number :
         {0U, by - 1, by, most, most / by * by - 1, static_cast<u32>(generator.between(0, most))}) {
      u32 quotient = number;
      ASSERT_EQ(divisor(by).split(quotient), number % by);
      ASSERT_EQ(quotient, number / by);
    }
  }
}

tile_shape transposing(index_t rows, index_t columns, index_t window, index_t ranged) {
  tile_shape shape{{}, {}, {}, {}, window, 0, window, ranged};
  shape.along.append(0, rows);
  shape.across.append(1, columns);
  return shape;
}

TEST(TileOrder, FollowsTheDestinationWhileL2KeepsTheInput) {
  const auto first_step = [](index_t rows, index_t columns) {
    strided_layout<2> layout({0, 0}, {2, 2});
    layout.append({rows, {2, 2 * columns}});
    layout.append({columns, {2 * rows, 2}});
    return tile_order(layout, transposing(rows, columns, 128, 128), 32768, {}).begin()->dimension;
  };
  EXPECT_EQ(first_step(16001, 16003), next_window);
  EXPECT_EQ(first_step(130001, 4099), next_across);
}

TEST(TileOrder, CountsTheWindowsOfALineOfOneItem) {
  strided_layout<2> layout({0, 0}, {2, 2});
  layout.append({200, {2, 6}});
  tile_shape shape{{}, {}, {}, {}, 64, 0, 1, 1};
  shape.item.append(0, 200);
  const tile_order order(layout, shape, 1200, {});
  ASSERT_EQ(order.end() - order.begin(), 1);
  EXPECT_EQ(order.begin()->count, 4);
}

// With their halo, lines of 2670 bytes are just too long for 21 windows of 128.
TEST(TileSearch, FitsATileToATransposeOfAnyExtentsAndSizes) {
  case_generator random(4);
  for (int trial = 0; trial < 3000; ++trial) {
    const int to = trial == 0 ? 1 : 1 << random.between(0, 3),
              from = trial == 0 ? 4 : 1 << random.between(0, 3);
    const index_t rows = trial == 0 ? 2670 : random.between(16, 9000), columns = random.between(100, 9000);
    strided_layout<2> layout({1 << 30, 1U << 31}, {to, from});
    layout.append({rows, {to, from * columns}});
    layout.append({columns, {to * rows, from}});
    const device_profile card;
    ASSERT_LT(tile_search<1>(layout, {16 / to, false}, card).best().total, INFINITY)
        << rows << " x " << columns << " of " << from << " bytes, to " << to;
  }
}

TEST(Swizzle, TakesTheBitsInWhichLanesDiffer) {
  EXPECT_EQ(swizzle_for(512, 8 * 512).shift, 5U);
  EXPECT_EQ(swizzle_for(-512, -8 * 512).shift, 5U);
  EXPECT_EQ(swizzle_for(48, 8 * 48).mask, 0U);
  EXPECT_EQ(swizzle_for(34, 8 * 34).mask, 0U);
}

// Bytes whose line runs through 219 segments. With no swizzle, each load takes 15 passes.
TEST(TileBanks, KeepAWarpThatGathersAlongOneLineApart) {
  strided_layout<2> layout({1 << 30, 1U << 31}, {1, 1});
  layout.append({219, {1, 910275}});
  layout.append({910275, {219, 1}});
  const auto choice = choose_kernel(layout, {1, 16, 1, 4, 0}, tile_output_of<copy_job<1>>(), {});
  ASSERT_TRUE(choice.by_tiles);
  located_tile<1> first{choice.tiles};
  first.locate(0);
  EXPECT_LE(gather_sample(first).passes(choice.tiles.inputs[0].banks, choice.tiles.swaps_halves), 3.5F);
}

// A tile of one line whose across dimension is spread. That line still adds a phase to its segments.
TEST(TileShape, LeavesRoomForThePhaseOfASingleLine) {
  strided_layout<2> layout({0, 0}, {2, 2});
  layout.append({16, {2, 4096}});
  layout.append({9, {32, 2}});
  layout.append({5, {288, 70002}});
  tile_shape shape{{}, {}, {}, {}, 16, 0, 16, 1};
  shape.along.append(0, 16);
  shape.fixed.append(1, 9);
  shape.across.append(2, 5);
  EXPECT_GE(segments_of(layout, shape, 1, by_density(layout, 1)).pitch, 18 + 2 * 15);
}

}  // namespace
