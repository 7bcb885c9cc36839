// From a thread's number to its place in the views. Each row is cut into slots of one vector or one element.
//
// Slots are numbered along the rows, unless neighbouring rows read the same sectors, as those of a stencil or
// of a transposed input do. Then a block gets a patch, of a few slots in many rows, and L1 serves them all.
#pragma once

#include "job.cuh"

namespace wl::detail {

struct patch {
  int dimension = 0;  // Along which its rows follow each other, or 0 for no patch.
  int width_log2 = 0;
};

// With those that patches have past the ends.
inline index_t slots_in(index_t rows, index_t per_row, patch shape) {
  const index_t height = shape.dimension == 0 ? 1 : block_threads >> shape.width_log2;
  return align_up(per_row, 1 << shape.width_log2) * align_up(rows, height);
}

template <int Operands, int Capacity>
class slot_finder {
 public:
  slot_finder(const strided_layout<Operands>& layout, index_t slots_per_row, patch shape)
      : rows_(static_cast<u32>(layout.elements() / layout.row_length())),
        slots_(static_cast<u32>(slots_in(rows_, slots_per_row, shape))),
        width_log2_(shape.width_log2) {
    while (shape.dimension != 0 && 1 << (width_log2_ + height_log2_) < block_threads) ++height_log2_;
    patches_across_ = divisor(((slots_per_row - 1) >> width_log2_) + 1);
    std::copy_n(layout.origin, Operands, origin_.of);
    const auto append = [&](int d) {
      rows_of_.append(layout.dimensions[d].extent, layout.dimensions[d].stride);
    };
    if (shape.dimension != 0) append(shape.dimension);
    for (int d = 1; d < layout.rank; ++d) {
      if (d != shape.dimension) append(d);
    }
  }

  index_t slots() const { return slots_; }
  WL_HOST_DEVICE const addresses<Operands>& origin() const { return origin_; }
  const void* end_of_use() const { return rows_of_.end_of_use(); }

  // For N slots, `block_threads` apart: the offsets of each one's row, and its column. That may lie past
  // the end of the row, and is negative past the last row.
  template <int N>
  WL_HOST_DEVICE void find(u32 first, offsets<Operands> (&at)[N], int (&column)[N]) const {
    const int size_log2 = width_log2_ + height_log2_;  // Of a whole block, or of one slot.
    const u32 column_in_patch = low_bits(first, width_log2_);
    const u32 row_in_patch = low_bits(first >> width_log2_, height_log2_);
    u32 row[N];
    WL_UNROLL
    for (int i = 0; i < N; ++i) {
      u32 down = (first >> size_log2) + i * (block_threads >> size_log2);
      column[i] = static_cast<int>(patches_across_.split(down) << width_log2_ | column_in_patch);
      row[i] = down << height_log2_ | row_in_patch;
      if (row[i] >= rows_) column[i] = -1;
      at[i] = {};
    }
    rows_of_.advance(row, at);
  }

 private:
  static WL_HOST_DEVICE u32 low_bits(u32 number, int bits) { return number & ((1U << bits) - 1); }

  u32 rows_;
  u32 slots_;
  int width_log2_;
  int height_log2_ = 0;
  divisor patches_across_;
  addresses<Operands> origin_;
  indexer<Operands, Capacity> rows_of_;
};

// The patch that suits slots of `lanes` elements, or none if no input is denser down the rows than along
// them.
template <int Operands>
patch patch_for(const strided_layout<Operands>& layout, int inputs, int lanes, index_t slots_per_row) {
  patch found;
  for (int input = 1; input <= inputs && found.dimension == 0; ++input) {
    const auto distance = [&](int d) { return std::abs(layout.dimensions[d].stride[input]); };
    for (int d = 1; d < layout.rank; ++d) {
      if (distance(d) != 0 && distance(d) < distance(found.dimension)) found.dimension = d;
    }
  }
  if (found.dimension == 0) return found;
  // 16 elements or 4 vectors wide, unless over a quarter of its slots would lie past the rows' ends.
  int& width_log2 = found.width_log2;
  const auto overshoots = [](index_t extent, index_t step) {
    return align_up(extent, step) * 3 > extent * 4;
  };
  width_log2 = lanes == 1 ? 4 : 2;
  while (width_log2 > 1 && overshoots(slots_per_row, 1 << width_log2)) --width_log2;
  const index_t rows = layout.elements() / layout.row_length();
  while (1 << width_log2 < least<index_t>(slots_per_row, block_threads) &&
         overshoots(rows, block_threads >> width_log2))
    ++width_log2;
  return found;
}

}  // namespace wl::detail
