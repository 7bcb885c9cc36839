// Fragments, and ranges with several outputs, at every phase and length, under AddressSanitizer.
#include <gtest/gtest.h>

#include <random>

#include "core/exact_buffer.h"
#include "fragment_case.h"
#include "range_cpu_group.h"
#include "wideload/detail/group/runs.cuh"

namespace {

using namespace support;

template <int Threads>
struct known_group : cpu_group {
  static constexpr int size() { return Threads; }
};

// `work(first, second, xs, ys, count)` runs all of a group's threads.
template <class T, class U, class Work>
void check_every_phase_and_length(int longest, const Work& work) {
  std::mt19937 random(longest);
  for (std::size_t phase = 0; phase < 16; phase += sizeof(T)) {
    for (int count = 0; count <= longest; ++count) {
      const auto any_phase = [&](std::size_t size) { return random() % 16 / size * size; };
      const exact_buffer xs(phase, count * sizeof(T)),
          first(random() % 2 == 0 ? phase : any_phase(sizeof(T)), count * sizeof(T));
      const exact_buffer ys(any_phase(sizeof(U)), count * sizeof(U)),
          second(any_phase(sizeof(U)), count * sizeof(U));
      auto *x = reinterpret_cast<T*>(xs.data()), *a = reinterpret_cast<T*>(first.data());
      auto *y = reinterpret_cast<U*>(ys.data()), *b = reinterpret_cast<U*>(second.data());
      for (int i = 0; i < count; ++i) x[i] = static_cast<T>(random()), y[i] = static_cast<U>(random());
      work(a, b, x, y, count);
      for (int i = 0; i < count; ++i) {
        ASSERT_EQ(a[i], static_cast<T>(weigh{}(x[i], y[i], i))) << phase << " " << count;
        ASSERT_EQ(b[i], static_cast<U>(~weigh{}(x[i], y[i], i))) << phase << " " << count;
      }
      ASSERT_TRUE(first.is_intact_before_data() && second.is_intact_before_data());
    }
  }
}

template <class T, class U>
void check_types() {
  check_every_phase_and_length<T, U>(17 * 9, [](auto... arrays) {
    run_group(17, [&](cpu_group g) { weigh_by_fragments<9>(g, arrays...); });
  });
  check_every_phase_and_length<T, U>(4 * 16, [](auto... arrays) {
    run_group(4, [&](cpu_group g) { weigh_by_fragments<16>(known_group<4>{g}, arrays...); });
  });
  check_every_phase_and_length<T, U>(
      5, [](auto... arrays) { weigh_by_fragments<5>(known_group<1>{{0, 1}}, arrays...); });
  check_every_phase_and_length<T, U>(
      70, [](auto... arrays) { run_group(3, [&](cpu_group g) { weigh_by_range(g, arrays...); }); });
}

TEST(FragmentsOnCpu, HalvesBesideHalves) { check_types<std::uint16_t, std::uint16_t>(); }
TEST(FragmentsOnCpu, BytesBesideWords) { check_types<std::uint8_t, std::uint32_t>(); }
TEST(FragmentsOnCpu, WordsBesideBytes) { check_types<std::uint32_t, std::uint8_t>(); }

TEST(FragmentsOnCpu, RunsHoldEveryElementAndCountItOnce) {
  for (const int threads : {1, 2, 4}) {
    for (int count = threads == 1 ? 4 : 12 * threads + 1; count <= 24 * threads; ++count) {
      std::vector<int> counted(count);
      run_group(threads, [&](cpu_group group) {
        const wl::detail::deal_of_runs<24> deal(group, nullptr, count);
        deal.for_each_edge(
            [&](int place, wl::index_t index) { counted.at(index) += deal.has_edge(place) ? 1 : 0; });
      });
      ASSERT_EQ(counted, std::vector<int>(count, 1)) << threads;
    }
  }
}

TEST(FragmentsOnCpu, StopTheProgramWhereTheyWouldLoseElements) {
  alignas(16) const short row[64] = {};
  const auto load = [&](int offset, int count) {
    return wl::load_fragment<2>(cpu_group{0, 16}, wl::global(row) + offset, count);
  };
  EXPECT_DEATH(load(0, 33), "longer than the fragment");
  EXPECT_DEATH(wl::map(wl::zip(load(0, 32), load(1, 32)), wl::plus{}), "dealt differently");
}

}  // namespace
