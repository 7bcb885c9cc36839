// Seeded random copies and their reference results, for the tests on the CPU and on the GPU.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "wideload/view.cuh"

namespace support {

using bytes = std::vector<unsigned char>;
using wl::index_t;

inline constexpr int case_rank = 14;  // The last dimension is the bytes of an element.

struct copy_side {
  index_t strides[case_rank] = {};
  index_t phase = 0;  // Of its lowest byte, past a multiple of 32.
};

struct copy_case {
  index_t extents[case_rank];
  copy_side dst, src;

  copy_case() { std::fill_n(extents, case_rank, 1); }

  // From a side's lowest byte to index 0, and to just past its highest byte.
  index_t origin(const copy_side& side) const {
    index_t below = 0;
    for (int d = 0; d < case_rank; ++d) below -= std::min<index_t>(0, (extents[d] - 1) * side.strides[d]);
    return below;
  }
  index_t span(const copy_side& side) const {
    index_t reach = 1;
    for (int d = 0; d < case_rank; ++d) reach += (extents[d] - 1) * std::abs(side.strides[d]);
    return reach;
  }

  template <class Byte>
  wl::view<Byte, case_rank> view(const copy_side& side, Byte* lowest) const {
    return {lowest + origin(side), extents, side.strides};
  }

  // Calls `visit(dst_offset, src_offset)` for every byte, counted from each side's lowest.
  template <class Visit>
  void for_each_byte(const Visit& visit) const {
    walk(0, origin(dst), origin(src), visit);
  }

  void reference(unsigned char* dst_lowest, const unsigned char* src_lowest) const {
    for_each_byte([&](index_t to, index_t from) { dst_lowest[to] = src_lowest[from]; });
  }

  std::string describe() const {
    std::ostringstream text;
    text << "phases " << dst.phase << " from " << src.phase;
    for (int d = 0; d < case_rank; ++d) {
      if (extents[d] != 1)
        text << "; " << extents[d] << " at " << dst.strides[d] << " from " << src.strides[d];
    }
    return text.str();
  }

 private:
  template <class Visit>
  void walk(int d, index_t to, index_t from, const Visit& visit) const {
    while (d + 1 < case_rank && extents[d] == 1) ++d;
    for (index_t i = 0; i < extents[d]; ++i, to += dst.strides[d], from += src.strides[d]) {
      if (d + 1 == case_rank) {
        visit(to, from);
      } else {
        walk(d + 1, to, from, visit);
      }
    }
  }
};

class case_generator {
 public:
  explicit case_generator(unsigned seed) : engine_(seed) {}

  index_t between(index_t least, index_t most) {
    return least + static_cast<index_t>(engine_() % (most - least + 1));
  }
  bool one_in(int n) { return between(1, n) == 1; }

  bytes noise(index_t size) {
    bytes values(size + 7);
    for (index_t i = 0; i < size; i += 8) {
      const auto word = engine_();
      std::memcpy(&values[i], &word, 8);
    }
    values.resize(size);
    return values;
  }

  // Slices, steps, permutations, flips and broadcasts of two padded arrays, moving up to about `most_bytes`.
  copy_case next(index_t most_bytes) {
    static constexpr index_t element_sizes[] = {1, 1, 1, 2, 2, 4, 4, 8, 16, 3, 6, 12, 20, 33, 48, 100};
    const index_t element = element_sizes[between(0, 15)];
    const int rank = static_cast<int>(one_in(4) ? between(1, case_rank - 1) : between(2, 4));
    copy_case c;
    c.extents[case_rank - 1] = element;
    index_t room = std::max<index_t>(1, (one_in(4) ? between(1, most_bytes) : most_bytes) / element);
    for (int d = 0; d < rank; ++d) {
      const auto fair = static_cast<index_t>(std::pow(room, 1.0 / (rank - d)));
      index_t extent = d + 1 == rank ? between((room + 1) / 2, room) : between(1, one_in(3) ? 9 : 2 * fair);
      if (one_in(4) && extent > 16) extent &= -16;
      c.extents[d] = extent;
      room = std::max<index_t>(1, room / extent);
    }
    std::shuffle(c.extents, c.extents + rank, engine_);
    const index_t unit = one_in(5) ? 1 : element & -element;
    c.dst = side(c, rank, unit, false);
    c.src = side(c, rank, unit, true);
    return c;
  }

 private:
  copy_side side(const copy_case& c, int rank, index_t unit, bool is_source) {
    copy_side result;
    result.phase = one_in(3) ? 0 : between(0, 31) * unit % 32;
    result.strides[case_rank - 1] = 1;
    std::vector<int> order(rank);
    std::iota(order.begin(), order.end(), 0);
    if (one_in(2)) std::shuffle(order.begin(), order.end(), engine_);
    const bool is_packed = one_in(3);

    index_t stride = c.extents[case_rank - 1];
    index_t packed = stride;
    for (const int d : order) {
      if (!is_packed && is_source && one_in(12)) continue;  // Broadcast.
      if (!is_packed && one_in(is_source ? 3 : 5) && stride < 8 * packed) {
        stride += one_in(3) ? stride : between(1, std::min<index_t>(40, 1 + 4 * packed / unit)) * unit;
      }
      result.strides[d] = !is_packed && one_in(8) ? -stride : stride;
      if (!is_packed && is_source && one_in(16))
        continue;  // Windows that overlap, as in an unfolded convolution.
      stride *= c.extents[d];
      packed *= c.extents[d];
    }
    return result;
  }

  std::mt19937_64 engine_;
};

}  // namespace support
