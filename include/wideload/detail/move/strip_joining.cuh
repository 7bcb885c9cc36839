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
  if (first.planes.extent == 1 || first.rows.stride[0] != row_bytes) return;
  const bool gains =
      rows * row_bytes <= profile.small_plane_bytes && first.all_rows() * row_bytes > profile.launch_bound();
  if (!gains || rows * count > most_strips) return;
  std::vector<strip> unfolded;
  for (index_t row = 0; row < rows; ++row) {
    for (const strip& each : strips) unfolded.push_back(each.row_of_each_plane(row));
  }
  strips = std::move(unfolded);
}

// Copies [begin, end) of a batch. One that is no strip stands alone, with none.
struct joined_copies {
  size_t begin;
  size_t end;
  std::vector<strip> strips;

  bool is_followed_by(const std::vector<strip>& next) const {
    return !strips.empty() && !next.empty() && strips.back().is_followed_by(next.front());
  }
};

// All copies, in sets that follow each other once small planes are unfolded.
inline std::vector<joined_copies> join_copies(const std::vector<strided_layout<2>>& copies,
                                              const device_profile& profile) {
  std::vector<joined_copies> sets;
  for (size_t first = 0; first < copies.size(); first = sets.back().end) {
    std::vector<strip> next = strips_from(copies, first, profile);
    const size_t end = first + std::max<size_t>(next.size(), 1);
    if (next.size() > 1) unfold_small_planes(next, profile);
    if (sets.empty() || !sets.back().is_followed_by(next)) {
      sets.push_back({first, end, std::move(next)});
    } else {
      sets.back().end = end;
      sets.back().strips.insert(sets.back().strips.end(), next.begin(), next.end());
    }
  }
  return sets;
}

}  // namespace wl::detail
