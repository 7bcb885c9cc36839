// A gather along a later axis, such as dst[row, i] = src[row, indices[i]], as the sources of
// column_tiles.cuh. An index is then read once for many rows.
#pragma once

#include <optional>

#include "../launch/profile.cuh"
#include "column_tiles.cuh"
#include "indices.cuh"

namespace wl::detail {

struct gathered_columns {
  // Left to itself, ptxas takes up to 60 registers. sm_75 holds only four blocks.
  static constexpr int resident_blocks = architecture == 75 ? 4 : 6;

  WL_HOST_DEVICE index_t source_row_bytes() const {
    return table.rows.extent * greatest(table.rows.stride[1], -table.rows.stride[1]);
  }

  // Of some columns' bytes, in a row of the source. All their indices are on their way at once.
  template <int N>
  WL_HOST_DEVICE void find_offsets(const int (&columns)[N], u64 (&offsets)[N]) const {
    words<8> bits[N];
    WL_UNROLL
    for (int i = 0; i < N; ++i) {
      u32 number = columns[i];
      offsets[i] = run.split(number);
      bits[i] = table.load(first_index + number * index_stride);
    }
    bool are_in_range = true;
    WL_UNROLL
    for (int i = 0; i < N; ++i) {
      const u64 row = table.row_of(bits[i]);
      are_in_range &= table.has(row);
      offsets[i] += row * table.rows.stride[1];
    }
    require_indices(are_in_range);
  }

  WL_HOST_DEVICE column_source of_column(int column) const {
    u64 offset[1];
    await_earlier_kernels_alone();
    find_offsets({column}, offset);
    return {source.origin + offset[0], source.row_stride, source.plane_stride};
  }

  destination_rows dst;
  lookup table;
  column_source source;  // Of index 0.
  u64 first_index;
  index_t index_stride;
  divisor run;  // The bytes that an index picks from a row.
};

// For a simplified layout of bytes. Nothing unless it is such a gather, and large enough for tiles.
inline std::optional<gathered_columns> as_gathered_columns(const strided_layout<3>& layout,
                                                           const lookup& table,
                                                           const device_profile& profile) {
  dimension_reader<3> dimensions(layout);
  const auto run = dimensions.take_if(
      [](const auto& d) { return d.stride[0] == 1 && d.stride[1] == 1 && d.stride[2] == 0; });
  const auto indexed = dimensions.take(), rows = dimensions.take(), planes = dimensions.take();
  const bool is_gather = table.rows.stride[0] == 0 && indexed.stride[2] != 0;
  if (!is_gather || indexed.stride[0] != run.extent || !dimensions.are_taken()) return std::nullopt;

  const destination_rows dst{layout.origin[0],
                             run.extent * indexed.extent,
                             {rows.extent, {rows.stride[0]}},
                             {planes.extent, {planes.stride[0]}}};
  const bool fits = std::max({dst.bytes, std::abs(rows.stride[1]), std::abs(planes.stride[1])}) <=
                        profile.most_span_bytes &&
                    dst.all_rows() <= profile.most_elements_per_launch;
  if (!fits || !dst.fill_tiles() || layout.elements() <= profile.launch_bound()) return std::nullopt;
  return gathered_columns{
      dst,
      table,
      {layout.origin[1], static_cast<int>(rows.stride[1]), static_cast<int>(planes.stride[1])},
      layout.origin[2],
      indexed.stride[2],
      divisor(run.extent)};
}

}  // namespace wl::detail
