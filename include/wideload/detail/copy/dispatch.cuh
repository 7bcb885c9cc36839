// Chooses the kernel for a layout, by thresholds from the benchmark's sweeps on an H100. A launcher runs it:
// on a stream for users, on the CPU for tests.
#pragma once

#include "rows.cuh"
#include "squares.cuh"
#include "tiles.cuh"
#include "units.cuh"

namespace wl::detail {

// Keeps every count within a kernel, padding included, below 2^31.
inline constexpr index_t most_bytes_per_launch = (index_t{1} << 31) - (1 << 24);
// Up to here the launch takes longer than the copy, so planning is wasted.
inline constexpr index_t launch_bound_bytes = index_t{256} << 10;
// Up to here both sides stay in L2, which merges partly written sectors for free.
inline constexpr index_t cached_bytes = index_t{20} << 20;

template <class Visit>
bool with_grain(int grain, const Visit& visit) {
  switch (grain) {
    case 1:
      return visit(width<1>{});
    case 2:
      return visit(width<2>{});
    case 4:
      return visit(width<4>{});
    case 8:
      return visit(width<8>{});
    default:
      return visit(width<16>{});
  }
}

template <class Launcher>
bool launch_rows(const copy_layout& layout, Launcher& launcher) {
  if (layout.grain() == 16) return launcher.launch(row_copy<16>(layout));
  if (layout.grain() >= 4) return launcher.launch(row_copy<4>(layout));
  return launcher.launch(row_copy<1>(layout));
}

template <class Launcher>
bool launch_units(const copy_layout& layout, Launcher& launcher) {
  return with_grain(layout.grain(),
                    [&](auto unit) { return launcher.launch(unit_copy<decltype(unit)::bytes>(layout)); });
}

template <class Launcher>
bool launch_squares(const copy_layout& layout, int line_dimension, Launcher& launcher) {
  if (layout.run == 4) return launcher.launch_staged(square_copy<4>(layout, line_dimension));
  if (layout.run == 8) return launcher.launch_staged(square_copy<8>(layout, line_dimension));
  return launcher.launch_staged(square_copy<16>(layout, line_dimension));
}

template <class Launcher>
bool launch_tiles(const tile_plan& plan, int grain, Launcher& launcher) {
  return with_grain(grain, [&](auto unit) {
    constexpr int bytes = decltype(unit)::bytes;
    if (plan.unit.count > 1) return launcher.launch_staged(tile_copy<bytes, true>(plan));
    return launcher.launch_staged(tile_copy<bytes, false>(plan));
  });
}

// A dimension along which the source is closer together than along the destination's first, or null.
inline const copy_dimension* transposed_dimension(const copy_layout& layout) {
  const copy_dimension* found = std::find_if(layout.begin(), layout.end(), [&](const copy_dimension& d) {
    return d.src_stride != 0 && std::abs(d.src_stride) < std::abs(layout.dimensions[0].src_stride);
  });
  return found == layout.end() ? nullptr : found;
}

inline bool squares_win(const copy_layout& layout, int line_dimension) {
  const int side = square_side(static_cast<int>(layout.run));
  const index_t items = layout.dimensions[0].extent;
  const index_t lines = layout.dimensions[line_dimension].extent;
  const index_t covered = round_up(items, side) * round_up(lines, side);
  if (layout.bytes() <= cached_bytes) return 2 * items * lines >= covered;
  index_t phases = static_cast<index_t>(layout.dst | layout.src) | layout.dimensions[0].src_stride;
  for (int d = 1; d < layout.rank; ++d) phases |= layout.dimensions[d].dst_stride;
  return phases % sector_bytes == 0 && 10 * items * lines >= 9 * covered;
}

// Small tiles keep the blocks in flight close together in DRAM. Larger ones are for narrow units, which take
// longer to gather while no load is in flight, and for tiles that are cut on all four sides.
inline tile_sizes tile_sizes_for(const copy_layout& layout) {
  const auto payload = [&](index_t most) {
    return static_cast<int>(std::clamp<index_t>(layout.bytes() / 1024, 4096, most));
  };
  const copy_dimension* across = transposed_dimension(layout);
  const index_t items = layout.dimensions[0].extent;
  if (across == nullptr || std::min(across->extent, items) <= 16) {
    const int grain = layout.grain();
    return {payload(grain == 1 ? 16384 : grain == 2 ? 12288 : 8192), 256, 1 << 20};
  }
  // DRAM is fastest when the blocks in flight write whole lines. But a band that is longer than this pushes
  // the cache lines that it cuts out of L2 before the next tiles use their other parts.
  constexpr int longest_band = 36 * 1024;
  // Failing that, short bands let the blocks in flight read whole rows of the source.
  const index_t source_row = across->extent * std::abs(across->src_stride);
  if (source_row <= (items > longest_band ? 12288 : 1024)) return {payload(16384), 384, 1024};
  return {payload(16384), 192, longest_band};
}

inline bool has_wide_rows(const copy_layout& layout) {
  if (layout.rank == 0) return true;
  if (layout.grain() < 4) return layout.run >= 128;
  return layout.run >= (layout.dimensions[0].dst_stride == layout.run ? 96 : 256);
}

template <class Launcher>
bool launch_part(const copy_layout& layout, Launcher& launcher) {
  const int grain = layout.grain();
  if (has_wide_rows(layout)) return launch_rows(layout, launcher);
  if (layout.bytes() <= launch_bound_bytes) return launch_units(layout, launcher);
  if (transposed_dimension(layout) == nullptr) {
    const bool sparse =
        std::abs(layout.dimensions[0].src_stride) >= layout.run + 64 && layout.run <= 16 * grain;
    if (grain >= 4 || sparse) return launch_units(layout, launcher);
  } else if (const std::optional<int> line = square_lines(layout); line && squares_win(layout, *line)) {
    return launch_squares(layout, *line, launcher);
  } else if (grain == chunk_bytes && layout.dimensions[0].extent <= 16 &&
             transposed_dimension(layout)->src_stride == layout.run) {
    return launch_units(layout, launcher);  // A warp takes whole sectors from so few rows without staging.
  }
  const std::optional<tile_plan> plan = plan_tiles(layout, tile_sizes_for(layout));
  return plan ? launch_tiles(*plan, grain, launcher) : launch_units(layout, launcher);
}

// For a simplified layout of bytes that is not empty. False once a launch has failed.
template <class Launcher>
bool launch_copy(const strided_layout<2>& bytes, Launcher& launcher, index_t limit = most_bytes_per_launch) {
  return for_each_part(bytes, limit,
                       [&](const auto& part) { return launch_part(copy_layout(part), launcher); });
}

}  // namespace wl::detail
