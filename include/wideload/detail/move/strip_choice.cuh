// Chooses how to move strips that follow each other, and launches them.
#pragma once

#include "strip_chunks.cuh"
#include "strip_columns.cuh"

namespace wl::detail {

enum class strip_way { apart, by_chunks, by_columns };

struct strip_plan {
  strip_way way = strip_way::apart;
  int unit = 1;
  index_t source_bytes = 1;  // Of a row, that come from one array on average.
};

inline int common_unit(const std::vector<strip>& strips) {
  int unit = chunk_bytes;
  for (const strip& each : strips) unit = std::min(unit, each.unit);
  return unit;
}

inline bool can_go_by_chunks(const std::vector<strip>& strips, const device_profile& profile) {
  return strips.front().span_with(row_bytes_of(strips.data(), strips.size())) <= profile.most_span_bytes &&
         std::all_of(strips.begin(), strips.end(), [&](const strip& each) {
           return each.is_contiguous() && each.source_range.size() <= profile.most_span_bytes;
         });
}

// For the strips of so many `copies`.
inline strip_plan plan_strips(const std::vector<strip>& strips, size_t copies, bool are_whole_batch,
                              const device_profile& profile) {
  if (copies < 2) return {};
  const auto count = static_cast<index_t>(strips.size());
  const destination_rows dst = destination_of(strips.data(), strips.size());
  const index_t rows = strips.front().all_rows();
  // Joined strips take launches of their own, where apart they would share those of the rest of the batch.
  const index_t seams_per_launch = rows * count / divide_up(count, most_strips);
  const bool earns_launches =
      are_whole_batch || seams_per_launch > profile.launch_bound_seams * profile.multiprocessors;
  if (!earns_launches || dst.bytes > profile.most_span_bytes) return {};

  strip_plan plan{strip_way::apart, common_unit(strips), dst.bytes / static_cast<index_t>(copies)};
  const index_t width = dst.bytes / count;
  const bool is_small = rows * dst.bytes <= profile.launch_bound();  // Chunks start sooner than tiles.
  const index_t narrowest = is_small ? chunk_bytes : device_profile::narrowest_strip_for_chunks(plan.unit);
  // Such as the value of a border, which chunks would read byte by byte in every row.
  const bool has_tiny_source = std::any_of(strips.begin(), strips.end(), [](const strip& each) {
    return each.source_range.size() < sector_bytes;
  });
  const bool suits_chunks = width >= narrowest && !has_tiny_source;
  const bool suits_tiles = width <= profile.widest_strip_bytes && (is_small || dst.fill_tiles());
  if (suits_tiles) plan.way = strip_way::by_columns;
  if ((suits_chunks || !suits_tiles) && can_go_by_chunks(strips, profile)) plan.way = strip_way::by_chunks;
  return plan;
}

template <u32 Capacity, class Launcher>
bool launch_strips(const strip* strips, u32 count, const strip_plan& plan, Launcher& launcher) {
  if (plan.way == strip_way::by_chunks) return launcher.launch(strip_chunk_move<Capacity>(strips, count));
  const destination_rows dst = destination_of(strips, count);
  const strip_columns<Capacity> sources(strips, count);
  return with_unit(plan.unit, [&](auto value) {
    return launcher.launch_staged(
        column_tile_move<sizeof(value), strip_columns<Capacity>>(dst, sources, plan.source_bytes));
  });
}

// For a way that is not `apart`. False once a launch has failed.
template <class Launcher>
bool launch_strips(const std::vector<strip>& strips, const strip_plan& plan, Launcher& launcher) {
  const auto count = static_cast<index_t>(strips.size());
  if (count <= few_strips)
    return launch_strips<few_strips>(strips.data(), static_cast<u32>(count), plan, launcher);
  const index_t share = divide_up(count, divide_up(count, most_strips));
  for (index_t first = 0; first < count; first += share) {
    const auto some = static_cast<u32>(std::min(share, count - first));
    if (!launch_strips<most_strips>(&strips[first], some, plan, launcher)) return false;
  }
  return true;
}

}  // namespace wl::detail
