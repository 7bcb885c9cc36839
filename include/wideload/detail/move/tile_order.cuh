// The order in which blocks take the tiles of a layout.
//
// DRAM is fastest when the tiles of a moment follow each other in the destination. But a segment shares its
// first and last line with its neighbours, so the tile that reads on must come while L2 still has them. A
// transpose of 16,000 x 16,000 goes down its lines, and one of 130,000 x 4,000 across them.
#pragma once

#include "../launch/profile.cuh"
#include "tile_shape.cuh"

namespace wl::detail {

inline constexpr int next_window = -1, next_across = -2;

// From a tile to another.
struct tile_step {
  int dimension;  // A batch dimension of the layout, or one of the two above.
  index_t count;
  index_t in_destination;  // Its length in bytes.
  index_t in_input;        // The shortest that is not 0.
};

// The steps, the fastest first.
class tile_order {
 public:
  template <int Operands>
  tile_order(const strided_layout<Operands>& layout, const tile_shape& shape, index_t tile_bytes,
             const device_profile& profile) {
    const auto add = [&](int dimension, index_t count, int along, index_t indices) {
      const index_t* stride = layout.dimensions[along].stride;
      tile_step step{dimension, count, stride[0] * indices, profile.most_span_bytes};
      for (int i = 1; i < Operands; ++i) {
        if (stride[i] != 0) step.in_input = least(step.in_input, std::abs(stride[i]) * indices);
      }
      if (count > 1) insert(step);
    };
    if (shape.along.rank > 0) {
      add(next_window, shape.windows(), *shape.along.begin(), divide_up(shape.window, shape.item.extent));
    } else {
      add(next_window, shape.windows(), 0, shape.window);  // A line of one item may be cut too.
    }
    if (shape.across.rank > 0)
      add(next_across, divide_up(shape.across.extent, shape.ranged), *shape.across.begin(), shape.ranged);
    for (int d = 0; d < layout.rank; ++d) {
      if (!contains(shape.whole() | shape.along.set | shape.across.set, d))
        add(d, layout.dimensions[d].extent, d, 1);
    }
    read_on_within(profile.reuse_bytes() / tile_bytes);
  }

  const tile_step* begin() const { return steps_; }
  const tile_step* end() const { return steps_ + count_; }

 private:
  // Runs this long lose nothing by their ends.
  static constexpr index_t long_run = 4096;
  // Once the tiles have written this many times what they have read in a row, reading on gains more.
  static constexpr index_t destination_preference = 1024;

  void insert(const tile_step& step) {
    const auto length = [](const tile_step& s) {
      return least(s.in_destination, s.in_input * destination_preference);
    };
    int at = count_++;
    for (; at > 0 && length(steps_[at - 1]) > length(step); --at) steps_[at] = steps_[at - 1];
    steps_[at] = step;
  }

  // Moves the shortest step in an input forward, until no more than `tiles` come before it is taken.
  void read_on_within(index_t tiles) {
    if (count_ == 0) return;
    int shortest = 0;
    for (int i = 1; i < count_; ++i) shortest = steps_[i].in_input < steps_[shortest].in_input ? i : shortest;
    if (steps_[shortest].in_input >= long_run) return;
    int place = 0;
    for (index_t before = steps_[0].count; place < shortest && before <= tiles;)
      before *= steps_[++place].count;
    for (; shortest > place; --shortest) std::swap(steps_[shortest - 1], steps_[shortest]);
  }

  int count_ = 0;
  tile_step steps_[max_view_rank];
};

}  // namespace wl::detail
