// Chooses how to move strips that follow each other, and launches them.
#pragma once

#include "strip_chunks.cuh"
#include "strip_columns.cuh"

namespace wl::detail {

enum class strip_way { apart, by_chunks, by_tiles };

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

inline strip_way choose_way(const std::vector<strip>& strips, bool are_whole_batch,
                            const device_profile& profile) {
  const auto count = static_cast<index_t>(strips.size());
  if (count < 2) return strip_way::apart;
  const index_t rows = strips.front().all_rows(), row_bytes = row_bytes_of(strips.data(), strips.size());
  // Joined strips take launches of their own, where apart they would share those of the rest of the batch.
  const index_t seams_per_launch = rows * count / divide_up(count, most_strips);
  const bool earns_launches =
      are_whole_batch || seams_per_launch > profile.launch_bound_seams * profile.multiprocessors;
  if (!earns_launches || row_bytes > profile.most_span_bytes) return strip_way::apart;

  const index_t width = row_bytes / count;
  const bool is_small = rows * row_bytes <= profile.launch_bound();  // Chunks start sooner than tiles.
  const index_t narrowest =
      is_small ? chunk_bytes : device_profile::narrowest_strip_for_chunks(common_unit(strips));
  const bool suits_tiles = width <= profile.widest_strip_bytes &&
                           (is_small || destination_of(strips.data(), strips.size()).fill_tiles());
  if ((width >= narrowest || !suits_tiles) && can_go_by_chunks(strips, profile)) return strip_way::by_chunks;
  return suits_tiles ? strip_way::by_tiles : strip_way::apart;
}

template <u32 Capacity, class Launcher>
bool launch_strips(const strip* strips, u32 count, strip_way way, int unit, Launcher& launcher) {
  if (way == strip_way::by_chunks) return launcher.launch(strip_chunk_move<Capacity>(strips, count));
  const destination_rows dst = destination_of(strips, count);
  const strip_columns<Capacity> sources(strips, count);
  return with_unit(unit, [&](auto value) {
    return launcher.launch_staged(
        column_tile_move<sizeof(value), strip_columns<Capacity>>(dst, sources, dst.bytes / count));
  });
}

// For a way that is not `apart`. False once a launch has failed.
template <class Launcher>
bool launch_strips(const std::vector<strip>& strips, strip_way way, Launcher& launcher) {
  const int unit = common_unit(strips);
  const auto count = static_cast<index_t>(strips.size());
  if (count <= few_strips)
    return launch_strips<few_strips>(strips.data(), static_cast<u32>(count), way, unit, launcher);
  const index_t share = divide_up(count, divide_up(count, most_strips));
  for (index_t first = 0; first < count; first += share) {
    const auto some = static_cast<u32>(std::min(share, count - first));
    if (!launch_strips<most_strips>(&strips[first], some, way, unit, launcher)) return false;
  }
  return true;
}

}  // namespace wl::detail
