// Runs the copy kernels' own code on the CPU, a thread at a time, under AddressSanitizer.
#include <gtest/gtest.h>
#include <string.h>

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
#include "wideload/detail/copy/dispatch.cuh"
#include "wideload/detail/copy/request.cuh"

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
        ASSERT_TRUE(copies(c, [&](const auto& layout) { launch_rows(copy_layout(layout), launcher); }));
      }
    }
  }
}

// Every kernel must be right on whatever it accepts, wherever the thresholds between them lie.
TEST_F(CopyOnCpu, RowsMatchTheReference) {
  for (int i = 0; i < 600; ++i) {
    ASSERT_TRUE(copies(generator.next(6000),
                       [&](const auto& layout) { launch_rows(copy_layout(layout), launcher); }));
  }
}

TEST_F(CopyOnCpu, UnitsMatchTheReference) {
  for (int i = 0; i < 600; ++i) {
    ASSERT_TRUE(copies(generator.next(6000),
                       [&](const auto& layout) { launch_units(copy_layout(layout), launcher); }));
  }
}

TEST_F(CopyOnCpu, TilesMatchTheReference) {
  for (int i = 0; i < 1500; ++i) {
    const tile_sizes sizes{1024 << generator.between(0, 4), 32 << generator.between(0, 3),
                           static_cast<int>(generator.between(1, 500))};
    ASSERT_TRUE(copies(generator.next(40000), [&](const auto& given) {
      const copy_layout layout(given);
      const auto plan = plan_tiles(layout, sizes);
      plan ? launch_tiles(*plan, layout.grain(), launcher) : launch_units(layout, launcher);
    }));
  }
  EXPECT_GE(launcher.launches.size(), 15U) << "the cases no longer reach every grain of tile";
  for (const auto& [kernel, count] : launcher.launches) EXPECT_GE(count, 4) << kernel.name();
}

TEST_F(CopyOnCpu, SquaresMatchTheReference) {
  for (int i = 0; i < 6000; ++i) {
    const copy_case c = generator.next(60000);
    unsigned char* nowhere = reinterpret_cast<unsigned char*>(u64{1} << 40);
    const copy_layout planned(
        request_copy(c.view(c.dst, nowhere + c.dst.phase), c.view(c.src, nowhere + (1 << 30) + c.src.phase))
            .layout);
    const std::optional<int> lines = square_lines(planned);
    if (!lines || std::min(planned.dimensions[0].extent, planned.dimensions[*lines].extent) < 8) continue;
    ASSERT_TRUE(
        copies(c, [&](const auto& layout) { launch_squares(copy_layout(layout), *lines, launcher); }));
  }
  EXPECT_EQ(launcher.launches.size(), 3U) << "the cases no longer reach every size of element";
}

TEST_F(CopyOnCpu, ChosenKernelsMatchTheReference) {
  for (int i = 0; i < 100; ++i) ASSERT_TRUE(copies(generator.next(600000)));
}

TEST_F(CopyOnCpu, CopiesInPartsPastTheLimitOfOneLaunch) {
  for (int i = 0; i < 200; ++i) {
    ASSERT_TRUE(copies(generator.next(20000), [&](const auto& layout) {
      launch_copy(layout, launcher, generator.between(500, 5000));
    }));
  }
}

template <class T>
tile_plan plan_of_transpose(index_t rows, index_t columns) {
  const auto far_apart = [](u64 number) { return reinterpret_cast<T*>(number << 40); };
  const auto source = wl::view(far_apart(2), {rows, columns}).transpose();
  const copy_layout layout(request_copy(wl::view(far_apart(1), {columns, rows}), source).layout);
  return plan_tiles(layout, tile_sizes_for(layout)).value();
}

TEST(TilePlan, ABandFitsInL2AndTakesWholeLinesIfItCan) {
  EXPECT_EQ(plan_of_transpose<float>(16383, 16383).bands.value(), 1U);
  EXPECT_EQ(plan_of_transpose<short>(8193, 8191).bands.value(), 1U);
  EXPECT_GT(plan_of_transpose<float>(65489, 4099).bands.value(), 1U);
}

TEST(TilePlan, ARowOfAFewTilesLeavesNoneNearlyEmpty) {
  for (index_t columns = 193; columns <= 512; ++columns) {
    const tile_plan plan = plan_of_transpose<short>(1000001, columns);
    const index_t last = columns - index_t{plan.line_tiles.value() - 1} * plan.line.count;
    EXPECT_GE(2 * last, plan.line.count) << columns << " columns";
  }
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

}  // namespace
