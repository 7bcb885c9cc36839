// Seeded layouts for wl::transform, against a loop over every index. The CPU and the GPU run the same ones.
#pragma once

#include <gtest/gtest.h>
#include <vector_types.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <random>
#include <vector>
#include <wideload/view.cuh>

namespace transform_cases {

using byte = unsigned char;
using bytes = std::vector<byte>;
using shape = std::array<wl::index_t, 3>;

// An array and the bytes that hold it. They end with its last element, unless guard bytes were asked for.
struct array {
  bytes memory;
  wl::index_t first_byte;
  wl::index_t origin;
  shape extents;
  shape byte_strides;

  template <class T>
  wl::view<T, 3> view_at(byte* start) const {
    return wl::view<T, 3>::with_byte_strides(reinterpret_cast<T*>(start + origin),
                                             {extents[0], extents[1], extents[2]},
                                             {byte_strides[0], byte_strides[1], byte_strides[2]});
  }
};

inline shape random_extents(std::mt19937& random) {
  const auto up_to = [&](int most) { return 1 + static_cast<wl::index_t>(random() % most); };
  switch (random() % 4) {
    case 0:
      return {1, 1, up_to(3000)};
    case 1:
      return {1, up_to(5), up_to(500)};
    case 2:
      return {up_to(2), 30 + up_to(50), 25 + up_to(20)};  // Large enough for tiles.
    default:
      return {up_to(5), up_to(5), up_to(20)};
  }
}

// Mostly rows, with padding; sometimes permuted, stepped, flipped or, for an input, broadcast.
inline array random_array(std::mt19937& random, const shape& extents, int size, int alignment,
                          bool is_input) {
  const auto one_in = [&](unsigned n) { return random() % n == 0; };
  std::array<int, 3> inner_first = {2, 1, 0};
  if (one_in(4)) std::swap(inner_first[0], inner_first[1 + random() % 2]);
  const wl::index_t first_byte = random() % 32 / alignment * alignment;
  array result{{}, first_byte, first_byte, extents, {}};
  wl::index_t stride = one_in(8) ? 2 * size : size;
  wl::index_t end = first_byte + size;
  for (const int d : inner_first) {
    if (is_input && one_in(8)) continue;
    const wl::index_t reach = (extents[d] - 1) * stride;
    const bool flipped = one_in(8);
    result.byte_strides[d] = flipped ? -stride : stride;
    result.origin += flipped ? reach : 0;
    end += reach;
    stride = stride * extents[d] + (one_in(2) ? random() % 20 * alignment : 0);
  }
  result.memory.resize(is_input || one_in(2) ? end : end + 32);
  for (byte& b : result.memory) b = static_cast<byte>(random());
  return result;
}

// `run(to, a, b, in_place)` transforms the arrays and returns the destination's memory. In place, `to` is
// also the first input.
template <class Dst, class B, class Function, class Run>
void check_layouts(int trials, const Function& function, const Run& run) {
  std::mt19937 random(sizeof(Dst) * 100 + sizeof(B));
  for (int trial = 0; trial < trials; ++trial) {
    const shape extents = random_extents(random);
    const bool in_place = random() % 4 == 0;
    const array to = random_array(random, extents, sizeof(Dst), alignof(Dst), false);
    array a = in_place ? to : random_array(random, extents, sizeof(Dst), alignof(Dst), true);
    array b = random_array(random, extents, sizeof(B), alignof(B), true);

    bytes expected = to.memory;
    const auto results = to.view_at<Dst>(expected.data());
    const auto as = a.view_at<Dst>(a.memory.data());
    const auto bs = b.view_at<B>(b.memory.data());
    for (int i = 0; i < extents[0]; ++i) {
      for (int j = 0; j < extents[1]; ++j) {
        for (int k = 0; k < extents[2]; ++k) results(i, j, k) = function(as(i, j, k), bs(i, j, k));
      }
    }
    ASSERT_TRUE(run(to, a, b, in_place) == expected)
        << "trial " << trial << " of sizes " << sizeof(Dst) << " and " << sizeof(B);
  }
}

struct pair {  // Less aligned than it is large.
  unsigned first, second;
};

struct record {  // As large as no vector, and aligned to 2.
  unsigned short part[17];
};

struct block {
  unsigned short part[32];
};

// Every byte of both arguments shows in the result.
struct mix {
  WL_HOST_DEVICE byte operator()(byte a, byte b) const { return a * 3 + b; }
  WL_HOST_DEVICE unsigned short operator()(unsigned short a, pair b) const {
    return (a + b.first * 3 + b.second) % 65521;
  }
  WL_HOST_DEVICE pair operator()(pair a, unsigned short b) const { return {a.second + b, a.first}; }
  WL_HOST_DEVICE uchar3 operator()(uchar3 a, unsigned b) const {
    return {static_cast<byte>(a.z + b % 251), a.x, a.y};
  }
  WL_HOST_DEVICE unsigned operator()(unsigned a, uchar3 b) const {
    return a * 5 + b.x + (b.y << 9) + (b.z << 18);
  }
  WL_HOST_DEVICE block operator()(block a, record b) const {
    for (int i = 0; i < 32; ++i) a.part[i] += b.part[i % 17] * (i + 1);
    return a;
  }
};

// `check(dst, b)` is given a value of each type.
template <class Check>
void for_each_pair_of_types(const Check& check) {
  check(byte{}, byte{});
  check(static_cast<unsigned short>(0), pair{});
  check(pair{}, static_cast<unsigned short>(0));
  check(uchar3{}, 0U);
  check(0U, uchar3{});
  check(block{}, record{});
}

}  // namespace transform_cases
