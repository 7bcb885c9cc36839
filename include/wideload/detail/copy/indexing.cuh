// From a flat index to byte offsets, and the memory at those offsets.
#pragma once

#include "../launch/body.cuh"
#include "layout.cuh"

namespace wl::detail {

struct address_pair {
  u64 dst;
  u64 src;
};

// Numbers the runs of a layout in the destination's order. Most of it is rarely read, so it goes last among a
// kernel's parameters, where it costs no misses in the constant cache.
class run_finder {
 public:
  run_finder() = default;
  explicit run_finder(const copy_layout& layout)
      : origin_{layout.dst, layout.src}, inner_rank_(std::max(layout.rank - 1, 0)) {
    for (int d = 0; d < inner_rank_; ++d) {
      const copy_dimension& dimension = layout.dimensions[d];
      inner_[d] = {divisor(dimension.extent), {dimension.dst_stride, dimension.src_stride}};
    }
    if (layout.rank > 0) {
      outermost_ = {layout.dimensions[inner_rank_].dst_stride, layout.dimensions[inner_rank_].src_stride};
    }
  }

  // The addresses `offset` bytes into each run. Several at once, so that a dimension's numbers are fetched
  // once. Uses up `run`.
  template <int N>
  WL_HOST_DEVICE void find(u32 (&run)[N], const u32 (&offset)[N], address_pair (&found)[N]) const {
    WL_UNROLL
    for (int i = 0; i < N; ++i) found[i] = {origin_.dst + offset[i], origin_.src + offset[i]};
    WL_NO_UNROLL
    for (int d = 0; d < inner_rank_; ++d) {
      WL_UNROLL
      for (int i = 0; i < N; ++i) inner_[d].strides.advance(found[i], inner_[d].extent.split(run[i]));
    }
    WL_UNROLL
    for (int i = 0; i < N; ++i) outermost_.advance(found[i], run[i]);
  }

  WL_HOST_DEVICE address_pair find(u32 run) const {
    u32 runs[] = {run};
    address_pair found[1];
    find(runs, {0}, found);
    return found[0];
  }

 private:
  struct stride_pair {
    index_t dst;
    index_t src;

    WL_HOST_DEVICE void advance(address_pair& at, u32 steps) const {
      at.dst += steps * static_cast<u64>(dst);
      at.src += steps * static_cast<u64>(src);
    }
  };

  struct inner_dimension {
    divisor extent;
    stride_pair strides;
  };

  address_pair origin_{};
  stride_pair outermost_{};
  int inner_rank_ = 0;
  inner_dimension inner_[max_rank - 1] = {};
};

// The source, read a chunk at a time. Gaps are read with it, but nothing outside `range`.
struct source_chunks {
  byte_range range;

  WL_HOST_DEVICE bool holds(u64 at, int bytes) const { return at >= range.begin && at + bytes <= range.end; }

  // A chunk that has at least one byte in the range.
  template <int Grain>
  WL_HOST_DEVICE chunk load(u64 at) const {
    const int begin = at < range.begin ? static_cast<int>(range.begin - at) : 0;
    const int end = at + chunk_bytes > range.end ? static_cast<int>(range.end - at) : chunk_bytes;
    return load_part<Grain>(global_chunk(at), begin, end);
  }
};

}  // namespace wl::detail
