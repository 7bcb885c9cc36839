// Finds the copies of a batch that lie side by side.
#pragma once

#include <vector>

#include "strip_table.cuh"

namespace wl::detail {

// The strips from `copies[first]` on that follow each other.
inline std::vector<strip> strips_from(const std::vector<strided_layout<2>>& copies, size_t first,
                                      const device_profile& profile) {
  std::vector<strip> strips;
  for (size_t i = first; i < copies.size(); ++i) {
    std::optional<strip> next = as_strip(copies[i], profile);
    if (!next) break;
    if (!strips.empty()) {
      next = next->in_planes_of(strips.back());
      if (!strips.back().in_planes_of(*next).is_followed_by(*next)) break;
    }
    strips.push_back(*next);
  }
  for (strip& each : strips) each = each.in_planes_of(strips.back());
  return strips;
}

// Makes each row of a small plane into strips of its own, and so the planes into rows. Those fill a tile, and
// what lies between the planes, as the top and bottom of a padded image do, can join them.
//
//   t t t t
//   a b b c   to   t t t t a b b c a b b c
//   a b b c
inline void unfold_small_planes(std::vector<strip>& strips, const device_profile& profile) {
  const strip first = strips.front();
  const auto count = static_cast<index_t>(strips.size());
  const index_t row_bytes = row_bytes_of(strips.data(), strips.size()), rows = first.rows.extent;
  if (count == 1 || first.planes.extent == 1 || first.rows.stride[0] != row_bytes) return;
  const bool gains =
      rows * row_bytes <= profile.small_plane_bytes && first.all_rows() * row_bytes > profile.launch_bound();
  if (!gains || rows * count > most_strips) return;
  std::vector<strip> unfolded;
  for (index_t row = 0; row < rows; ++row) {
    for (const strip& each : strips) unfolded.push_back(each.row_of_each_plane(row));
  }
  strips = std::move(unfolded);
}

struct joined_copies {
  std::vector<strip> strips;
  size_t end;  // The first copy that is not among them.
};

// Those from `copies[first]` on that follow each other, once small planes are unfolded.
inline joined_copies join_from(const std::vector<strided_layout<2>>& copies, size_t first,
                               const device_profile& profile) {
  joined_copies joined{{}, first};
  for (;;) {
    std::vector<strip> next = strips_from(copies, joined.end, profile);
    const size_t count = next.size();
    if (count == 0) return joined;
    unfold_small_planes(next, profile);
    if (!joined.strips.empty() && !joined.strips.back().is_followed_by(next.front())) return joined;
    joined.strips.insert(joined.strips.end(), next.begin(), next.end());
    joined.end += count;
  }
}

}  // namespace wl::detail
