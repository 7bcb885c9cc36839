// Narrow copies that lie side by side in their destination, as the pieces of a concatenation do.
//
//   destination   a a a b b c c c c
//                 a a a b b c c c c
//
// One at a time, each strip would write a part of every sector.
#pragma once

#include <optional>

#include "copy.cuh"

namespace wl::detail {

// The part of a source's row that a strip takes: runs of bytes, `step` apart.
struct strip_source {
  u64 origin;
  index_t row_stride;
  index_t plane_stride;
  index_t step;
  int run;
  int first_byte;  // In a row of the destination.
};

// Rows that are contiguous in the destination, along one dimension or two.
struct strip {
  u64 dst;
  int bytes;
  int unit;
  strided_dimension<1> rows, planes;  // Of the destination.
  strip_source source;

  bool is_followed_by(const strip& next) const {
    const auto same = [](const auto& a, const auto& b) {
      return a.extent == b.extent && a.stride[0] == b.stride[0];
    };
    return dst + bytes == next.dst && same(rows, next.rows) && same(planes, next.planes);
  }
};

// For a simplified layout of bytes, in a batch of so many `copies`.
inline std::optional<strip> as_strip(const strided_layout<2>& layout, size_t copies,
                                     const device_profile& profile) {
  const strided_dimension<2>* next = layout.begin();
  const auto take_if = [&](bool is_wanted) {
    return next != layout.end() && is_wanted ? *next++ : strided_dimension<2>{1, {}};
  };
  const auto run = take_if(next->stride[0] == 1 && next->stride[1] == 1);
  const auto columns = take_if(next != layout.end() && next->stride[0] == run.extent);
  const auto rows = take_if(true);
  const auto planes = take_if(true);
  const index_t bytes = run.extent * columns.extent;
  const int unit = widest_unit(layout);
  const bool is_narrow =
      bytes <= profile.widest_strip_bytes ||
      (copies <= profile.few_strips && bytes <= profile.widest_of_few_strips * least(unit, 4));
  if (next != layout.end() || rows.extent == 1 || !is_narrow ||
      rows.extent * planes.extent > profile.most_elements_per_launch) {
    return std::nullopt;
  }
  return strip{layout.origin[0],
               static_cast<int>(bytes),
               unit,
               {rows.extent, {rows.stride[0]}},
               {planes.extent, {planes.stride[0]}},
               {layout.origin[1], rows.stride[1], planes.stride[1], columns.stride[1],
                static_cast<int>(run.extent), 0}};
}

}  // namespace wl::detail
