// The kernels of gathers, scatters and batches, run on the CPU under AddressSanitizer, and the checks before
// them.
#include <gmock/gmock.h>

#include "batch_cases.h"
#include "cpu_launcher.h"
#include "wideload/detail/move/batch.cuh"
#include "wideload/detail/move/lookup.cuh"

namespace {

using namespace support;
using namespace wl::detail;
using testing::HasSubstr;
using wl::negative_indices;
using wl::view;

template <class Index>
void check_lookups(int trials, cpu_launcher& launcher) {
  case_generator random(sizeof(Index));
  for (int trial = 0; trial < trials; ++trial) {
    const lookup_case<Index> c(random, 3000);
    launcher.card.most_elements_per_launch = trial % 5 == 0 ? 400 : 1 << 30;
    launcher.card.most_span_bytes = trial % 7 == 0 ? 1000 : 1 << 30;
    launcher.card.launch_bound_elements = launcher.card.launch_bound_bytes =
        launcher.card.least_shuffled_elements = 0;
    launcher.card.cached_row_bytes = trial % 2 == 0 ? 0 : 1536;
    launcher.card.multiprocessors = 1 + trial % 3 * 4;
    const auto src = exact_copy(c.source), dst = exact_copy(c.before);
    const auto request = request_lookup(c.is_scatter ? destination_side : source_side, c.dst(dst.get()),
                                        c.src(src.get()), c.indices.data(), negative_indices::from_end);
    ASSERT_STREQ(request.copy.error, nullptr);
    launch_lookup(request, launcher);
    ASSERT_EQ(memcmp(dst.get(), c.expected().data(), c.before.size()), 0)
        << "trial " << trial << ": " << c.sides.describe();
  }
}

TEST(LookupOnCpu, RandomLayouts) {
  cpu_launcher launcher;
  check_lookups<std::int32_t>(300, launcher);
  check_lookups<std::uint32_t>(50, launcher);
  check_lookups<std::int64_t>(300, launcher);
  const std::type_index kernels[] = {typeid(row_shuffle<1>),
                                     typeid(row_shuffle<2>),
                                     typeid(row_shuffle<4>),
                                     typeid(row_shuffle<8>),
                                     typeid(column_tile_move<1, gathered_columns>),
                                     typeid(column_tile_move<8, gathered_columns>)};
  for (const std::type_index kernel : kernels) EXPECT_GT(launcher.launches[kernel], 0) << kernel.name();
}

TEST(LookupOnCpu, AnIndexOutOfRangeStopsTheProgram) {
  float to[4], from[6] = {};
  const auto gather = [&](auto index, negative_indices negatives) {
    const decltype(index) indices[] = {0, index};
    cpu_launcher launcher;
    launch_lookup(request_lookup(source_side, view(to, {2, 2}), view(from, {3, 2}), &indices[0], negatives),
                  launcher);
  };
  EXPECT_DEATH(gather(3, negative_indices::refused), "out of range");
  EXPECT_DEATH(gather(-1, negative_indices::refused), "out of range");
  EXPECT_DEATH(gather(-4, negative_indices::from_end), "out of range");
  EXPECT_DEATH(gather(1LL << 32, negative_indices::from_end), "out of range");
  EXPECT_DEATH(gather(~0ULL, negative_indices::from_end), "out of range");
}

TEST(LookupOnCpu, SoDoesOneAlongALaterAxis) {
  std::vector<float> to(2000), from(3000);
  const int indices[] = {0, 3};
  const auto request =
      request_lookup(source_side, view(to.data(), {1000, 2}).transpose(),
                     view(from.data(), {1000, 3}).transpose(), &indices[0], negative_indices::refused);
  cpu_launcher launcher;
  launcher.card.launch_bound_bytes = 0;
  ASSERT_TRUE(as_gathered_columns(request.copy.layout, request.table, launcher.card));
  EXPECT_DEATH(launch_lookup(request, launcher), "out of range");
  launcher.card.cached_row_bytes = launcher.card.least_shuffled_elements = 0;
  EXPECT_DEATH(launch_lookup(request, launcher), "out of range");
}

TEST(LookupRequest, NamesWhatIsWrong) {
  int x[64], y[64], list[8];
  const auto error = [](view<int, 2> to, view<int, 2> from, view<int, 1> indices,
                        indexed_side side = source_side) {
    return request_lookup(side, to, from, indices, negative_indices::refused).copy.error;
  };
  const view to(x, {4, 8}), from(y, {8, 8});
  const view four(list, {4});
  EXPECT_STREQ(error(to, from, four), nullptr);
  EXPECT_STREQ(error(from, to, four, destination_side), nullptr);
  EXPECT_STREQ(error(to.slice<0>(4), from.slice<0>(8), four.slice<0>(4)), nullptr);
  EXPECT_THAT(error(to, from, four, destination_side), HasSubstr("number of indices"));
  EXPECT_THAT(error(to, from.slice<1>(1), four), HasSubstr("different extents"));
  EXPECT_THAT(error(to, from.slice<0>(8), four), HasSubstr("no rows"));
  EXPECT_THAT(error(from.slice<0>(4), from, four), HasSubstr("share bytes"));
  EXPECT_THAT(error(to, from, view(x, {4})), HasSubstr("share bytes"));
  EXPECT_THAT(error(to, from, {nullptr, {4}}), HasSubstr("null pointer"));
  EXPECT_THAT(error(view(x, {8, 8}, {1, 1}), to, four, destination_side), HasSubstr("overlaps itself"));
}

std::vector<strided_layout<2>> copies_of(const batch_case& c, unsigned char* dst, const unsigned char* src) {
  std::vector<strided_layout<2>> copies;
  for (const auto& [to, from] : c.pairs(dst, src)) copies.push_back(request_copy(to, from).layout);
  return copies;
}

// Returns the number of launches.
int check_batch(const batch_case& c, index_t launch_bound_bytes) {
  const auto src = exact_copy(c.source), dst = exact_copy(c.before);
  cpu_launcher launcher;
  launcher.card.launch_bound_bytes = launch_bound_bytes;
  if (launch_bound_bytes == 0) launcher.card.launch_bound_seams = 0;
  launch_copies(copies_of(c, dst.get(), src.get()), launcher);
  EXPECT_EQ(memcmp(dst.get(), c.expected().data(), c.before.size()), 0);
  int launches = 0;
  for (const auto& [kernel, count] : launcher.launches) launches += count;
  return launches;
}

TEST(StripsOnCpu, BothKernelsTakeAnyWidths) {
  case_generator random(8);
  std::map<strip_way, int> runs;
  for (int trial = 0; trial < 200; ++trial) {
    const batch_case c = batch_case::of_strips(random,
                                               trial % 40 == 0  ? 2000
                                               : trial % 5 == 0 ? 100
                                                                : 5,
                                               300);
    const auto src = exact_copy(c.source);
    for (const strip_way way : {strip_way::by_chunks, strip_way::by_columns}) {
      const auto dst = exact_copy(c.before);
      const auto copies = copies_of(c, dst.get(), src.get());
      cpu_launcher launcher;
      const std::vector<strip> strips = strips_from(copies, 0, launcher.card);
      if (strips.size() < copies.size() ||
          (way == strip_way::by_chunks && !can_go_by_chunks(strips, launcher.card)))
        continue;
      launch_strips(strips, {way, common_unit(strips), 1 << trial % 6}, launcher);
      ASSERT_EQ(memcmp(dst.get(), c.expected().data(), c.before.size()), 0) << "trial " << trial;
      ++runs[way];
    }
  }
  EXPECT_GT(runs[strip_way::by_chunks], 80);
  EXPECT_GT(runs[strip_way::by_columns], 120);
}

TEST(StripsOnCpu, NarrowRowsFarApartFitSharedMemory) {
  constexpr int rows = 5000, pitch = 33;
  std::vector<u8> source(2 * rows), table(rows * pitch);
  std::iota(source.begin(), source.end(), 0);
  const view from(source.data(), {2, rows});
  const auto to = view(table.data(), {rows, pitch}).transpose();
  cpu_launcher launcher;
  launch_copies({request_copy(to.slice<0>(0, 1), from.slice<0>(0, 1)).layout,
                 request_copy(to.slice<0>(1, 2), from.slice<0>(1)).layout},
                launcher);
  EXPECT_EQ(launcher.staged_launches, 1);
  for (int i = 0; i < rows * pitch; ++i)
    ASSERT_EQ(table[i], i % pitch < 2 ? from(i % pitch, i / pitch) : 0) << i;
}

// A cache of keys, [batch, heads, tokens, size], and one more token from a projection with other strides.
TEST(StripsOnCpu, PiecesAreJoinedThoughOnlySomeHaveMergedRows) {
  std::vector<short> cache(2 * 3 * 5 * 9), projection(2 * 3 * 3 * 9), joined(2 * 3 * 6 * 9);
  std::iota(cache.begin(), cache.end(), 0);
  std::iota(projection.begin(), projection.end(), 1000);
  const view all(joined.data(), {2, 3, 6, 9}), old(cache.data(), {2, 3, 5, 9});
  const auto next = view(projection.data(), {2, 3, 3, 9}).slice<1>(1, 2).permute<0, 2, 1, 3>();
  cpu_launcher launcher;
  launch_copies({request_copy(all.slice<2>(0, 5), old).layout, request_copy(all.slice<2>(5), next).layout},
                launcher);
  EXPECT_THAT(launcher.launches,
              testing::ElementsAre(testing::Pair(std::type_index(typeid(strip_chunk_move<few_strips>)), 1)));
  for (int i = 0; i < all.size(); ++i) {
    const int batch = i / 162, head = i / 54 % 3, token = i / 9 % 6, at = i % 9;
    ASSERT_EQ(joined[i], token < 5 ? old(batch, head, token, at) : next(batch, head, 0, at)) << i;
  }
}

TEST(BatchOnCpu, RandomLayoutsAndStrips) {
  case_generator random(5);
  for (int trial = 0; trial < 120 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    check_batch(batch_case(random, trial % 10 == 0 ? 150 : 6, 3000), 0);
  }
}

TEST(BatchOnCpu, SmallPaddedImagesTakeOneLaunch) {
  case_generator random(9);
  for (int trial = 0; trial < 20 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    EXPECT_EQ(check_batch(batch_case::of_padding(random, 30000), 0), 1);
  }
}

TEST(BatchOnCpu, ThousandsOfCopiesTakeAFewLaunches) {
  case_generator random(6);
  EXPECT_LE(check_batch(batch_case(random, 2000, 60), wl::detail::device_profile{}.launch_bound_bytes), 24);
}

TEST(BatchOnCpu, CopiesOfOneShapeShareTheirBodies) {
  case_generator random(7);
  for (int trial = 0; trial < 24 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    check_batch(batch_case(random, 280, 1500, 4 << trial % 4), 0);
  }
  // Each with a body of its own, they would take more than 20 launches.
  EXPECT_LE(check_batch(batch_case(random, 6000, 40, 0), 4096), 6);
}

TEST(DynamicView, IsRefusedWhereAStaticOneWouldNotCompile) {
  float x[4], y[4];
  const auto row = [](auto* data, size_t size) { return wl::dynamic_view(data, size).append(2, 8); };
  const float* constant = x;
  EXPECT_STREQ(request_copy(row(x, 4), row(y, 4)).error, nullptr);
  EXPECT_THAT(request_copy(row(constant, 4), row(y, 4)).error, HasSubstr("const"));
  EXPECT_THAT(request_copy(row(x, 4), row(y, 2)).error, HasSubstr("differ in size"));
  EXPECT_THAT(request_copy(row(x, 0), row(y, 0)).error, HasSubstr("size is 0"));
  EXPECT_THAT(request_copy(row(x, 4), row(y, 4).append(1, 0)).error, HasSubstr("different ranks"));
  wl::dynamic_view to(x, 4), from(y, 4);
  for (int rank = 0; rank <= 32; ++rank) {
    EXPECT_STREQ(request_copy(to, from).error, nullptr);
    to.append(1, 0), from.append(1, 0);
  }
  EXPECT_THAT(request_copy(to, from).error, HasSubstr("more than 32"));
}

}  // namespace
