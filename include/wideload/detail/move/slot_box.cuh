// The memory that some neighbouring threads of a direct kernel touch.
#pragma once

#include "cost.cuh"
#include "slots.cuh"

namespace wl::detail {

// How a direct kernel cuts a layout.
struct slot_shape {
  int lanes;
  index_t per_row;
  patch block;
};

// The part of a layout that some neighbouring slots cover. Those of a warp, in a patch 4 slots wide, cover 4
// slots of each of 8 rows.
template <int Operands>
class slot_box {
 public:
  slot_box(const strided_layout<Operands>& layout, const slot_shape& shape, int slots) : layout_(layout) {
    const int down = shape.block.dimension;
    const index_t wide = least<index_t>(down != 0 ? 1 << shape.block.width_log2 : shape.per_row, slots);
    sides_[rank_++] = {0, static_cast<float>(least(wide * shape.lanes, layout.row_length()))};
    float rows = static_cast<float>(slots) / static_cast<float>(wide);
    for (int turn = down != 0 ? 0 : 1; turn < layout.rank && rows > 1; ++turn) {
      if (turn != 0 && turn == down) continue;
      const int d = turn == 0 ? down : turn;
      sides_[rank_] = {d, least(rows, static_cast<float>(layout.dimensions[d].extent))};
      rows /= sides_[rank_++].count;
    }
  }

  float elements() const {
    float product = 1;
    for (int i = 0; i < rank_; ++i) product *= sides_[i].count;
    return product;
  }

  // In an operand, of every `step`-th element of the rows. A gap of less than `gap` bytes is part of a run.
  byte_runs runs(int operand, int gap, int step = 1) const {
    side_in_bytes sorted[most_sides];  // The densest first.
    byte_runs found{1, static_cast<float>(layout_.element_bytes[operand]), layout_.origin[operand]};
    dimension_set spanned = 0;
    for (int i = 0; i < rank_; ++i) {
      const auto [d, count] = sides_[i];
      const index_t stride = std::abs(layout_.dimensions[d].stride[operand]);
      const bool is_cut = count < static_cast<float>(layout_.dimensions[d].extent);
      found.start_bits |= is_cut ? stride * static_cast<index_t>(count) : 0;
      spanned |= 1U << d;
      const auto steps = static_cast<float>(d == 0 ? step : 1);
      const side_in_bytes next{static_cast<float>(stride) * steps, greatest(count / steps, 1.0F),
                               static_cast<u64>(stride)};
      int at = i;
      for (; at > 0 && sorted[at - 1].stride > next.stride; --at) sorted[at] = sorted[at - 1];
      sorted[at] = next;
    }
    for (int d = 0; d < layout_.rank; ++d)
      found.start_bits |= contains(spanned, d) ? 0 : layout_.dimensions[d].stride[operand];
    for (int i = 0; i < rank_; ++i) {
      const side_in_bytes& next = sorted[i];
      if (next.stride < found.bytes + static_cast<float>(gap)) {
        found.bytes += (next.count - 1) * next.stride;
      } else {
        found.count *= next.count;
        found.start_bits |= next.bits;
      }
    }
    return found;
  }

 private:
  // Each side but the first and the last at least halves the slots that are left.
  static constexpr int most_sides = 2 + log2_of(block_threads);

  struct side {
    int dimension;
    float count;
  };
  struct side_in_bytes {
    float stride;
    float count;
    u64 bits;
  };

  const strided_layout<Operands>& layout_;
  int rank_ = 0;
  side sides_[most_sides];
};

}  // namespace wl::detail
