// Copies that lie side by side in their destination, as the pieces of a concatenation do.
//
//   destination   a a a b b c c c c
//                 a a a b b c c c c
//
// One at a time, two strips would each write a part of the sectors between them, which L2 must then fetch.
#pragma once

#include <optional>
#include <utility>

#include "copy.cuh"

namespace wl::detail {

// The part of a source's row that a strip takes: runs of bytes, `step` apart.
struct strip_source {
  u64 origin;
  index_t row_stride;
  index_t plane_stride;
  index_t step;
  int run;
};

// Rows that are contiguous in the destination, along one dimension or two.
struct strip {
  u64 dst;
  int bytes;
  int unit;
  strided_dimension<1> rows, planes;  // Of the destination.
  strip_source source;
  byte_range source_range;

  index_t all_rows() const { return rows.extent * planes.extent; }
  bool is_contiguous() const { return source.run == bytes; }

  // In the destination, of rows of that width with this strip's strides.
  index_t span_with(index_t row_bytes) const {
    return row_bytes + (rows.extent - 1) * rows.stride[0] + (planes.extent - 1) * planes.stride[0];
  }

  // Whether such rows follow each other with no gap.
  bool has_packed_rows_of(index_t row_bytes) const {
    return rows.stride[0] == row_bytes && (planes.extent == 1 || planes.stride[0] == rows.extent * row_bytes);
  }

  // The same rows in the planes of another strip, whose source has kept them from being merged.
  strip in_planes_of(const strip& other) const {
    strip split = *this;
    if (planes.extent != 1 || other.planes.extent == 1 ||
        rows.extent != other.rows.extent * other.planes.extent)
      return split;
    split.rows.extent = other.rows.extent;
    split.planes = {other.planes.extent, {other.rows.extent * rows.stride[0]}};
    split.source.plane_stride = other.rows.extent * source.row_stride;
    return split;
  }

  strip row_of_each_plane(index_t row) const {
    strip one = *this;
    one.dst += row * rows.stride[0];
    one.source.origin += row * source.row_stride;
    one.rows = std::exchange(one.planes, {1, {}});
    one.source.row_stride = std::exchange(one.source.plane_stride, 0);
    return one;
  }

  bool is_followed_by(const strip& next) const {
    const auto same = [](const auto& a, const auto& b) {
      return a.extent == b.extent && a.stride[0] == b.stride[0];
    };
    return dst + bytes == next.dst && same(rows, next.rows) && same(planes, next.planes);
  }
};

// For strips that follow each other.
inline index_t row_bytes_of(const strip* strips, size_t count) {
  return static_cast<index_t>(strips[count - 1].dst - strips->dst) + strips[count - 1].bytes;
}

// For a simplified layout of bytes.
inline std::optional<strip> as_strip(const strided_layout<2>& layout, const device_profile& profile) {
  dimension_reader<2> dimensions(layout);
  const auto run = dimensions.take_if([](const auto& d) { return d.stride[0] == 1 && d.stride[1] == 1; });
  const auto columns = dimensions.take_if([&](const auto& d) { return d.stride[0] == run.extent; });
  const auto rows = dimensions.take(), planes = dimensions.take();
  const index_t bytes = run.extent * columns.extent;
  const index_t widest = columns.extent == 1 ? profile.most_span_bytes : profile.widest_strip_bytes;
  const index_t longest_stride =
      std::max({std::abs(columns.stride[1]), std::abs(rows.stride[1]), std::abs(planes.stride[1])});
  if (!dimensions.are_taken() || rows.extent == 1 || bytes > widest ||
      longest_stride > profile.most_span_bytes ||
      rows.extent * planes.extent > profile.most_elements_per_launch)
    return std::nullopt;
  return strip{
      layout.origin[0],
      static_cast<int>(bytes),
      widest_unit(layout),
      {rows.extent, {rows.stride[0]}},
      {planes.extent, {planes.stride[0]}},
      {layout.origin[1], rows.stride[1], planes.stride[1], columns.stride[1], static_cast<int>(run.extent)},
      layout.range(1)};
}

}  // namespace wl::detail
