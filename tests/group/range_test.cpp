// The real logic of the ranges, on host memory under AddressSanitizer.
#include <gtest/gtest.h>

#include <cstring>
#include <random>
#include <vector>
#include <wideload/group/range.cuh>

#include "core/exact_buffer.h"
#include "range_cpu_group.h"

namespace {

using byte = unsigned char;
using support::cpu_group;
using support::exact_buffer;
using support::run_group;

// `copy(group, to, from, count)` takes raw pointers.
template <class T, class Copy>
void check_every_phase_and_length(int longest, const Copy& copy) {
  for (int from_phase = 0; from_phase < 16; from_phase += alignof(T)) {
    for (int to_phase = 0; to_phase < 32; to_phase += alignof(T)) {
      for (int count = 0; count <= longest; ++count) {
        const int bytes = count * sizeof(T);
        const exact_buffer from(from_phase, bytes), to(to_phase, bytes, 100);
        run_group(1 + count % 3,
                  [&](cpu_group group) { copy(group, to.as<T>(), from.as<const T>(), count); });
        ASSERT_TRUE(std::memcmp(to.data(), from.data(), bytes) == 0 && to.is_intact_before_data())
            << bytes << " bytes from " << from_phase << " to " << to_phase;
      }
    }
  }
}

TEST(CopyRange, EveryPhaseAndLength) {
  const auto copy = [](cpu_group group, auto* to, auto* from, int count) {
    wl::copy_range(group, wl::global(to), wl::shared(from), count, wl::streaming);
  };
  check_every_phase_and_length<byte>(100, copy);
  check_every_phase_and_length<float3>(40, copy);
}

TEST(CopyRange, AsynchronousLoadsAtEveryPhaseAndLength) {
  const auto copy = [](cpu_group group, auto* to, auto* from, int count) {
    wl::copy_range_async(group, wl::shared(to), wl::global(from), count);
  };
  check_every_phase_and_length<byte>(50, copy);
  check_every_phase_and_length<float3>(10, copy);
}

TEST(CopyRange, AsynchronousStoresAtEveryPhaseAndLength) {
  check_every_phase_and_length<byte>(50, [](cpu_group group, byte* to, const byte* from, int count) {
    wl::copy_range_async(group, wl::global(to), wl::shared(from), count);
  });
}

template <class Integer>
void check_group_counting_in() {
  using group = support::group_counting_in<Integer>;
  check_every_phase_and_length<float>(24, [](cpu_group own, float* to, const float* from, int count) {
    wl::copy_range(group{own}, wl::global(to), wl::global(from), count);
  });
  check_every_phase_and_length<float>(24, [](cpu_group own, float* to, const float* from, int count) {
    wl::copy_range_async(group{own}, wl::shared(to), wl::global(from), count);
  });
}

TEST(CopyRange, AGroupCountsInAnyIntegerType) {
  check_group_counting_in<unsigned>();
  check_group_counting_in<unsigned char>();
  check_group_counting_in<unsigned long long>();
}

TEST(CopyRange, ANegativeCountCopiesNothing) {
  const exact_buffer from(0, 1, 1), to(0, 1, 2);
  wl::copy_range(cpu_group{0, 1}, wl::global(to.data()), wl::shared(from.data()), 1 - (1LL << 32));
  EXPECT_EQ(*to.data(), 2);
}

// The sanitizer cannot see a read just before an unaligned start, so this checks the bounds themselves.
TEST(SplitRange, TheBodyIsAsLongAsItsPiecesAllow) {
  using operand = wl::detail::operand<byte, wl::space::global, 1>;
  for (unsigned lead = 64; lead < 96; ++lead) {
    for (unsigned other = 128; other < 144; ++other) {
      for (int count = 0; count < 100; ++count) {
        std::vector<int> expected, actual;
        for (int i = -lead & 15; i + 16 <= count; i += 16) {
          if (((other + i) & -16) >= other && ((other + i + 31) & -16) <= other + count)
            expected.push_back(i);
        }
        const auto split = wl::detail::split_range<16>(count, operand{lead}, operand{other});
        actual.reserve(split.vectors);
        for (int v = 0; v < split.vectors; ++v) actual.push_back(split.vector_start(v));
        ASSERT_EQ(actual, expected) << count << " bytes at " << lead << " and " << other;
        ASSERT_EQ((lead + split.head - 16 * split.skew) % 128, 0u);
      }
    }
  }
}

template <class T>
exact_buffer at_random_phase(std::mt19937& random, int count) {
  return {static_cast<int>(random() % 32 & -alignof(T)), count * sizeof(T), static_cast<int>(random() % 256)};
}

template <class T>
bool have_same_bytes(const T& a, const T& b) {
  return std::memcmp(static_cast<const void*>(&a), static_cast<const void*>(&b), sizeof(T)) == 0;
}

// The most elements that any call left to the edges.
template <class A, class B>
int check_visits() {
  std::mt19937 random(sizeof(A));
  int most_edges = 0;
  for (int trial = 0; trial < 500; ++trial) {
    const int count = random() % 200;
    const exact_buffer a = at_random_phase<A>(random, count), b = at_random_phase<B>(random, count);
    std::vector<int> right_visits(count);
    int edges = 0;
    const auto visit = [&](wl::index_t first, auto as, auto bs) {
      edges += as.size() == 1;
      for (int i = 0; i < as.size(); ++i) {
        const bool is_right =
            have_same_bytes(as[i], a.as<A>()[first + i]) && have_same_bytes(bs[i], b.as<B>()[first + i]);
        right_visits.at(first + i) += is_right ? 1 : 2;
      }
    };
    run_group(1 + random() % 40, [&](cpu_group group) {
      wl::for_each_vector(group, wl::zip(wl::global(a.as<A>()), wl::shared(b.as<B>())), count, visit);
    });
    EXPECT_EQ(right_visits, std::vector<int>(count, 1)) << "trial " << trial;
    most_edges = std::max(most_edges, edges);
  }
  return most_edges;
}

struct pair {
  int first, second;
};

TEST(ForEachVector, ShowsEachElementOnceAndNearlyAllInVectors) {
  EXPECT_LT((check_visits<short, byte>()), 4 * 8);
  EXPECT_LT((check_visits<byte, double>()), 4 * 2);
  EXPECT_LT((check_visits<float, short>()), 4 * 4);
}

TEST(ForEachVector, TakesStructsOfAnySizeAndAlignment) {
  check_visits<pair, pair>();
  check_visits<uchar3, float>();
}

template <class To, class From, class Function>
void check_transform(const Function& function) {
  std::mt19937 random(sizeof(To));
  for (int trial = 0; trial < 500; ++trial) {
    const int count = random() % 200;
    const exact_buffer from = at_random_phase<From>(random, count), to = at_random_phase<To>(random, count);
    std::vector<To> expected(count);
    for (int i = 0; i < count; ++i) expected[i] = function(to.as<To>()[i], from.as<From>()[i]);
    int calls = 0;
    run_group(1 + random() % 40, [&](cpu_group group) {
      const auto in_place = wl::global(to.as<To>());
      wl::transform_range(group, in_place, wl::zip(in_place, wl::global(from.as<From>())), count,
                          [&](To a, From b) {
                            ++calls;
                            return function(a, b);
                          });
    });
    ASSERT_EQ(calls, count);
    ASSERT_TRUE(std::equal(expected.begin(), expected.end(), to.as<To>(), have_same_bytes<To>))
        << "trial " << trial;
    ASSERT_TRUE(to.is_intact_before_data());
  }
}

TEST(TransformRange, MixesTypesAndWorksInPlace) {
  check_transform<byte, int>([](byte a, int b) { return a ^ b >> 7; });
  check_transform<long long, pair>([](long long a, pair b) { return a ^ b.first ^ b.second >> 1; });
  check_transform<short3, byte>([](short3 a, byte b) { return short3{a.z, b, a.x}; });
}

TEST(TransformRange, FillsFromNoSource) {
  const exact_buffer to(6, 50 * sizeof(short));
  run_group(4, [&](cpu_group group) {
    wl::transform_range(group, wl::shared(to.as<short>()), wl::zip(), 50, [] { return 7; });
  });
  EXPECT_EQ(std::count(to.as<short>(), to.as<short>() + 50, 7), 50);
}

}  // namespace
