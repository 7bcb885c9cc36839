// From a thread's number to its place in the views. Each row is cut into slots of one vector or one element.
#pragma once

#include "../launch/body.cuh"
#include "../layout/strided.cuh"

namespace wl::detail {

template <int Operands>
struct slot {
  u64 row[Operands];  // The address of the row's first element, in each operand.
  int column;
  bool exists;
};

// Slots are numbered along the rows. But where an input is transposed, a row takes one element from each of
// its sectors, so a block gets a tile instead, of a few slots in many rows, and L1 serves each sector to them
// all.
template <int Operands>
class slot_finder {
 public:
  slot_finder(strided_layout<Operands> layout, index_t slots_per_row, int tile_width_log2)
      : rows_(static_cast<u32>(layout.elements() / layout.row_length())),
        inner_rank_(std::max(layout.rank - 2, 0)) {
    const int across = transposed_dimension(layout);
    if (across != 0 && layout.row_length() >= 32 && rows_ >= u32{block_threads} >> tile_width_log2) {
      std::swap(layout.dimensions[1], layout.dimensions[across]);
      width_log2_ = tile_width_log2;
      while (1 << (width_log2_ + height_log2_) < block_threads) ++height_log2_;
    }
    const index_t tiles_across = ((slots_per_row - 1) >> width_log2_) + 1;
    tiles_across_ = divisor(tiles_across);
    slots_ =
        static_cast<u32>(tiles_across * (((rows_ - 1) >> height_log2_) + 1) << (width_log2_ + height_log2_));

    std::copy_n(layout.origin, Operands, origin_);
    if (layout.rank > 1) std::copy_n(layout.dimensions[layout.rank - 1].stride, Operands, outermost_);
    for (int d = 0; d < inner_rank_; ++d) {
      inner_[d].extent = divisor(layout.dimensions[d + 1].extent);
      std::copy_n(layout.dimensions[d + 1].stride, Operands, inner_[d].stride);
    }
  }

  u32 blocks(int slots_per_thread) const { return (slots_ - 1) / (block_threads * slots_per_thread) + 1; }

  // The column may lie past the end of the row.
  WL_HOST_DEVICE slot<Operands> find(u32 number) const {
    u32 row = number >> (width_log2_ + height_log2_);
    const u32 column = tiles_across_.split(row) << width_log2_ | low_bits(number, width_log2_);
    row = row << height_log2_ | low_bits(number >> width_log2_, height_log2_);

    slot<Operands> found{{}, static_cast<int>(column), row < rows_};
    WL_UNROLL
    for (int i = 0; i < Operands; ++i) found.row[i] = origin_[i];
    WL_NO_UNROLL
    for (int d = 0; d < inner_rank_; ++d) advance(found, inner_[d].stride, inner_[d].extent.split(row));
    advance(found, outermost_, row);
    return found;
  }

 private:
  // The dimension in which an input is densest, if that is not along the rows; or else 0.
  static int transposed_dimension(const strided_layout<Operands>& layout) {
    for (int input = 1; input < Operands; ++input) {
      const auto distance = [&](int d) { return std::abs(layout.dimensions[d].stride[input]); };
      int densest = 0;
      for (int d = 1; d < layout.rank; ++d) {
        if (layout.dimensions[d].extent > 1 && distance(d) != 0 && distance(d) < distance(densest))
          densest = d;
      }
      if (densest != 0 && distance(0) >= 32) return densest;
    }
    return 0;
  }

  static WL_HOST_DEVICE u32 low_bits(u32 number, int bits) { return number & ((1U << bits) - 1); }

  static WL_HOST_DEVICE void advance(slot<Operands>& at, const index_t (&stride)[Operands], u32 steps) {
    WL_UNROLL
    for (int i = 0; i < Operands; ++i) at.row[i] += steps * static_cast<u64>(stride[i]);
  }

  struct inner_dimension {
    divisor extent;
    index_t stride[Operands];
  };

  u32 rows_;
  int inner_rank_;
  u32 slots_ = 0;
  int width_log2_ = 0;
  int height_log2_ = 0;
  divisor tiles_across_;
  u64 origin_[Operands] = {};
  index_t outermost_[Operands] = {};
  inner_dimension inner_[max_view_rank - 2] = {};  // Rarely read, so last, out of the constant cache's way.
};

}  // namespace wl::detail
