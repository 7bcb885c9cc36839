// A copy as the kernels see it: runs of bytes that are contiguous on both sides, repeated along dimensions.
#pragma once

#include "../layout/strided.cuh"

namespace wl::detail {

// A copy may cut and join elements as it likes, so it takes their bytes as one more dimension.
inline strided_layout<2> as_bytes(strided_layout<2> layout) {
  layout.append({layout.element_bytes[0], {1, 1}});
  layout.element_bytes[0] = layout.element_bytes[1] = 1;
  return layout;
}

struct copy_dimension {
  index_t extent = 1;
  index_t dst_stride = 0;  // Bytes.
  index_t src_stride = 0;
};

struct copy_layout {
  u64 dst;  // Addresses of index 0.
  u64 src;
  byte_range src_range;
  index_t run = 1;
  int rank = 0;
  copy_dimension dimensions[max_rank];

  // From a simplified layout of bytes.
  explicit copy_layout(const strided_layout<2>& bytes)
      : dst(bytes.origin[0]), src(bytes.origin[1]), src_range(bytes.range(1)) {
    for (const auto& d : bytes) {
      if (d.stride[0] == 1 && d.stride[1] == 1) {
        run = d.extent;
      } else if (d.extent > 1) {
        dimensions[rank++] = {d.extent, d.stride[0], d.stride[1]};
      }
    }
  }

  const copy_dimension* begin() const { return dimensions; }
  const copy_dimension* end() const { return dimensions + rank; }

  copy_dimension remove(int position) {
    const copy_dimension removed = dimensions[position];
    for (--rank; position < rank; ++position) dimensions[position] = dimensions[position + 1];
    return removed;
  }

  index_t bytes() const {
    index_t total = run;
    for (const copy_dimension& dimension : *this) total *= dimension.extent;
    return total;
  }

  // The widest access, up to 16 bytes, that is aligned everywhere on both sides.
  int grain() const {
    u64 bits = dst | src | static_cast<u64>(run) | 16;
    for (const copy_dimension& dimension : *this) {
      bits |= static_cast<u64>(dimension.dst_stride | dimension.src_stride);
    }
    return static_cast<int>(bits & (~bits + 1));
  }

  // The furthest that a run of the destination starts past a multiple of `alignment`.
  int greatest_dst_phase(int alignment) const {
    index_t strides = 0;
    for (const copy_dimension& dimension : *this) strides |= dimension.dst_stride;
    return greatest_phase(dst, strides, alignment);
  }
};

}  // namespace wl::detail
