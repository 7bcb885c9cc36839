// The real logic of the accesses, on host memory under AddressSanitizer.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>
#include <wideload/access.cuh>

#include "exact_buffer.h"

namespace {

using byte = unsigned char;
using support::exact_buffer;
using wl::detail::address;
using wl::detail::words;

constexpr int period = exact_buffer::period;

template <class T, int N, int Align>
void check_values() {
  for (int phase = 0; phase < period; phase += Align) {
    for (int count = -1; count <= N + 1; ++count) {
      SCOPED_TRACE(testing::Message()
                   << N << " of size " << sizeof(T) << ", phase " << phase << ", count " << count);
      const int size = std::clamp(count, 0, N) * static_cast<int>(sizeof(T));
      const exact_buffer buffer(phase, size);
      const auto p = wl::aligned<Align>(wl::global(buffer.data())).template as<T>();

      wl::vec<T, N> value = wl::load_n<N>(p, count);
      byte expected[sizeof(value)] = {};
      std::memcpy(expected, buffer.data(), size);
      ASSERT_EQ(std::memcmp(static_cast<void*>(&value), expected, sizeof(value)), 0);

      std::iota(std::begin(expected), std::end(expected), 128);
      std::memcpy(static_cast<void*>(&value), expected, sizeof(value));
      wl::store_n(p, value, count);
      ASSERT_EQ(std::memcmp(buffer.data(), expected, size), 0);
      ASSERT_TRUE(buffer.is_intact_before_data());
    }
  }
}

// AddressSanitizer cannot see a read before an unaligned start, nor the widths, so the pieces are recorded
// too.
struct recorder {
  using pieces = std::vector<std::pair<address, int>>;
  static inline pieces seen;
  address base;

  static void forget_repeats() {
    std::sort(seen.begin(), seen.end());
    seen.erase(std::unique(seen.begin(), seen.end()), seen.end());
  }

  template <int Bytes>
  words<Bytes> load(int offset) const {
    seen.emplace_back(base + offset, Bytes);
    return {};
  }
  template <int Bytes>
  void store(int offset, words<Bytes>) const {
    seen.emplace_back(base + offset, Bytes);
  }
};

recorder::pieces widest_pieces(address at, int size, int widest) {
  recorder::pieces pieces;
  for (const address end = at + size; at < end; at += pieces.back().second) {
    int bytes = widest;
    while (at % bytes != 0 || at + bytes > end) bytes /= 2;
    pieces.emplace_back(at, bytes);
  }
  return pieces;
}

template <class T, int N, int Align>
void check_pieces() {
  constexpr int bytes = sizeof(T) * N;
  constexpr int grain = wl::detail::grain_of<T, Align>;
  for (address at = 1024; at < 1024 + period; at += Align) {
    for (int size = 0; size <= bytes; size += sizeof(T)) {
      const auto expected = widest_pieces(at, size, Align >= 32 && size == bytes ? 32 : 16);
      wl::detail::load_unaligned<recorder, 32, Align, grain, bytes>(at, size);
      // A part of a value is read 16 bytes at a time, and two of those may take the same pieces.
      if (size < bytes) recorder::forget_repeats();
      ASSERT_EQ(std::exchange(recorder::seen, {}), expected) << "load of " << size << " in " << bytes;
      wl::detail::store_unaligned<recorder, 32, Align, grain>(at, words<bytes>{}, size);
      ASSERT_EQ(std::exchange(recorder::seen, {}), expected) << "store of " << size << " in " << bytes;
    }
  }
}

template <class T, int N, int Align = alignof(T)>
void check_every_phase_and_count() {
  check_values<T, N, Align>();
  check_pieces<T, N, Align>();
}

TEST(LoadNStoreN, Bytes) {
  check_every_phase_and_count<byte, 1>();
  check_every_phase_and_count<byte, 7>();
  check_every_phase_and_count<byte, 16>();
  check_every_phase_and_count<byte, 35>();
}

TEST(LoadNStoreN, WiderElements) {
  check_every_phase_and_count<short, 9>();
  check_every_phase_and_count<float, 3>();
  check_every_phase_and_count<float, 4>();
  check_every_phase_and_count<double, 5>();
  check_every_phase_and_count<int4, 2>();
}

TEST(LoadNStoreN, ElementsOfOddSize) {
  check_every_phase_and_count<uchar3, 2>();
  check_every_phase_and_count<float3, 3>();
}

TEST(LoadNStoreN, MoreOrLessAlignedThanTheElements) {
  check_every_phase_and_count<byte, 19, 4>();
  check_every_phase_and_count<float, 4, 8>();
  check_every_phase_and_count<short, 15, 16>();
  check_every_phase_and_count<float, 13, 32>();
  check_every_phase_and_count<double, 1, 2>();
}

TEST(LoadNStoreN, CopyFromEveryPhaseToEveryPhase) {
  for (int from_phase = 0; from_phase < 16; ++from_phase) {
    for (int to_phase = 0; to_phase < 16; ++to_phase) {
      for (int count = 0; count <= 35; ++count) {
        const exact_buffer from(from_phase, count), to(to_phase, count, 100);
        wl::store_n(wl::global(to.data()), wl::load_n<35>(wl::global(from.data()), count), count);
        ASSERT_TRUE(std::equal(to.data(), to.data() + count, from.data()) && to.is_intact_before_data())
            << count << " bytes from " << from_phase << " to " << to_phase;
      }
    }
  }
}

TEST(LoadNStoreN, ClampCountsOfAnyWidth) {
  float data[4] = {1, 2, 3, 4};
  EXPECT_EQ(wl::load_n<4>(wl::global(data), std::size_t{1} << 32)[3], 4);
  EXPECT_EQ(wl::load_n<4>(wl::global(data), std::size_t{3} - std::size_t{4})[0], 0);
  wl::store_n(wl::global(data) + 1, float3{5, 6, 7});
  EXPECT_EQ(data[3], 7);
}

TEST(LoadStore, MoveRecordsAndVectors) {
  struct alignas(8) record {
    record(int number, float value) : id(number), weight(value) {}
    int id;
    float weight;
  };
  record records[2] = {{1, 2}, {3, 4}};
  wl::store(wl::global(records), wl::load(wl::global(records) + 1));
  EXPECT_EQ(records[0].id, 3);
  EXPECT_EQ(records[0].weight, 4);

  alignas(16) float data[8] = {0, 1, 2, 3};
  const auto p = wl::aligned<16>(wl::global(data));
  wl::store(p + wl::step<4>, wl::load<float4>(p));
  EXPECT_EQ(data[7], 3);
}

}  // namespace
