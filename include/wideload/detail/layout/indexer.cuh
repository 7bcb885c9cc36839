// From a flat index to an offset in each operand, on the GPU.
//
// With the extents {3, 5} and the strides {4, 100}, index 7 has the digits (1, 2), and the offset 204.
#pragma once

#include "divisor.cuh"

namespace wl::detail {

// In bytes from each operand's origin. No launch reaches 2 GiB from it, and an offset that wraps is negative.
template <int Operands>
struct offsets {
  u32 of[Operands];

  static offsets from(const index_t (&wide)[Operands]) {
    offsets narrow;
    for (int i = 0; i < Operands; ++i) narrow.of[i] = static_cast<u32>(wide[i]);
    return narrow;
  }

  WL_HOST_DEVICE void add(const offsets& stride, u32 steps) {
    WL_UNROLL
    for (int i = 0; i < Operands; ++i) of[i] += steps * stride.of[i];
  }
};

template <int Operands>
struct addresses {
  u64 of[Operands];

  WL_HOST_DEVICE addresses operator+(addresses shift) const {
    WL_UNROLL
    for (int i = 0; i < Operands; ++i) shift.of[i] += of[i];
    return shift;
  }

  WL_HOST_DEVICE addresses operator+(const offsets<Operands>& at) const {
    addresses sum;
    WL_UNROLL
    for (int i = 0; i < Operands; ++i) sum.of[i] = of[i] + static_cast<int>(at.of[i]);
    return sum;
  }
};

// Some neighbouring dimensions of an indexer.
struct dimension_range {
  int begin;
  int end;
};

// Most of its room is never read, so it goes last in a body. There it costs no misses in the constant cache,
// and a batch can leave it out.
template <int Operands, int Capacity>
class indexer {
 public:
  void append(index_t extent, const index_t (&stride)[Operands]) {
    dimensions_[rank_++] = {offsets<Operands>::from(stride), divisor(extent)};
  }

  WL_HOST_DEVICE int rank() const { return rank_; }
  const void* end_of_use() const { return dimensions_ + rank_; }

  // Takes a digit from `index` for each dimension of the range that has its bit in `chosen`, and adds its
  // steps to `at`. The quotient stays in `index`.
  WL_HOST_DEVICE void advance(dimension_range range, u32& index, offsets<Operands>& at,
                              u32 chosen = ~0U) const {
    WL_NO_UNROLL
    for (int d = range.begin; d < range.end; ++d) {
      if (chosen == ~0U || (chosen >> d & 1) != 0)
        at.add(dimensions_[d].stride, dimensions_[d].extent.split(index));
    }
  }

  // The same through all dimensions, for several indices at once, so that each dimension is fetched once.
  template <int N>
  WL_HOST_DEVICE void advance(u32 (&index)[N], offsets<Operands> (&at)[N]) const {
    WL_NO_UNROLL
    for (int d = 0; d < rank_; ++d) {
      WL_UNROLL
      for (int i = 0; i < N; ++i) at[i].add(dimensions_[d].stride, dimensions_[d].extent.split(index[i]));
    }
  }

 private:
  struct alignas(u64) dimension {  // Constant memory is read 8 bytes at a time.
    offsets<Operands> stride;
    divisor extent;
  };

  int rank_ = 0;
  dimension dimensions_[Capacity];
};

}  // namespace wl::detail
