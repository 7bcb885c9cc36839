// From a flat index to an offset in each operand, on the GPU.
//
// With the extents {3, 5} and the strides {4, 100}, index 7 has the digits (1, 2), and the offset 204.
#pragma once

#include "divisor.cuh"

namespace wl::detail {

template <int Operands>
struct offsets {
  u64 of[Operands];

  WL_HOST_DEVICE void add(const index_t (&stride)[Operands], u32 steps) {
    WL_UNROLL
    for (int i = 0; i < Operands; ++i) of[i] += steps * static_cast<u64>(stride[i]);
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
    dimension& added = dimensions_[rank_++];
    added.extent = divisor(extent);
    for (int i = 0; i < Operands; ++i) added.stride[i] = stride[i];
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
  struct dimension {
    index_t stride[Operands];
    divisor extent;
  };

  int rank_ = 0;
  dimension dimensions_[Capacity];
};

}  // namespace wl::detail
