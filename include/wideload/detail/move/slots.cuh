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

template <int Operands, int Capacity>
class slot_finder {
 public:
  slot_finder(const strided_layout<Operands>& layout, index_t slots_per_row, patch shape)
      : rows_(static_cast<u32>(layout.elements() / layout.row_length())), width_log2_(shape.width_log2) {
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

  index_t slots() const {
    return index_t{patches_across_.value()} * (((rows_ - 1) >> height_log2_) + 1)
           << (width_log2_ + height_log2_);
  }
  const void* end_of_use() const { return rows_of_.end_of_use(); }

  // For N slots, `block_threads` apart: the addresses of each one's row, and its column. That may lie past
  // the end of the row, and is negative past the last row.
  template <int N>
  WL_HOST_DEVICE void find(u32 first, offsets<Operands> (&at)[N], int (&column)[N]) const {
    u32 row[N];
    WL_UNROLL
    for (int i = 0; i < N; ++i) {
      const u32 number = first + i * block_threads;
      row[i] = number >> (width_log2_ + height_log2_);
      column[i] =
          static_cast<int>(patches_across_.split(row[i]) << width_log2_ | low_bits(number, width_log2_));
      row[i] = row[i] << height_log2_ | low_bits(number >> width_log2_, height_log2_);
      if (row[i] >= rows_) column[i] = -1;
      at[i] = origin_;
    }
    rows_of_.advance(row, at);
  }

 private:
  static WL_HOST_DEVICE u32 low_bits(u32 number, int bits) { return number & ((1U << bits) - 1); }

  u32 rows_;
  int width_log2_;
  int height_log2_ = 0;
  divisor patches_across_;
  offsets<Operands> origin_;
  indexer<Operands, Capacity> rows_of_;
};

// `lanes` elements make a slot.
template <int Operands>
patch patch_for(const strided_layout<Operands>& layout, int inputs, int lanes) {
  const auto if_filled = [&](int dimension, int width_log2) {
    const bool is_wide = layout.row_length() >= index_t{4} * lanes << width_log2;
    const bool is_tall = layout.elements() >= layout.row_length() * (block_threads >> width_log2);
    return is_wide && is_tall ? patch{dimension, width_log2} : patch{};
  };
  for (int input = 1; input <= inputs; ++input) {
    const auto distance = [&](int d) { return std::abs(layout.dimensions[d].stride[input]); };
    int densest = 0;
    for (int d = 1; d < layout.rank; ++d) {
      if (distance(d) != 0 && distance(d) < distance(densest)) densest = d;
    }
    if (densest != 0 && distance(0) >= sector_bytes) return if_filled(densest, lanes > 1 ? 2 : 3);
  }
  return {};
}

}  // namespace wl::detail
