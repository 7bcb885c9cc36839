// How a layout is cut into tiles that pass through shared memory.
//
// A tile has three axes. A `line` is contiguous in the destination; it is a row of `items`, and an item is a
// few `units` of the layout's grain:
//
//                        unit             item        line
//   transpose            the element      source row  source column
//   xyz of xyzw          x, y, z          point       (one)
//   [n, 3] to [3, n]     the element      pixel       plane
//   [3, n] to [n, 3]     plane            pixel       (one)
//
// In shared memory the tile is the source as it lies, but for the axis with the longest stride: that one is
// cut into `segments`, moved together by multiples of 16 bytes. So every chunk is loaded whole and aligned.
#pragma once

#include <optional>

#include "indexing.cuh"

namespace wl::detail {

// Neighbouring lanes store this many neighbouring chunks of one line.
inline constexpr int lanes_per_line = 8;
inline constexpr int least_window = lanes_per_line * chunk_bytes;
inline constexpr int short_line_bytes = 256;
inline constexpr int most_tile_bytes = 47 * 1024;  // More shared memory would have to be asked for.
inline constexpr int most_units_per_item = 512;
inline constexpr int unit_fraction_bits = 20;  // Enough to divide by the above exactly.

struct tile_axis {
  index_t stride = 0;  // In the source.
  int pitch = 0;       // In shared memory.
  int count = 1;       // The most in one tile.
  bool segmented = false;
};

struct tile_plan {
  source_chunks source;
  tile_axis unit, item, line;

  int lines = 1;
  int line_bytes;
  index_t line_dst_stride = 0;
  divisor item_bytes;
  u32 unit_fraction;  // 1 / unit.count

  // A tile takes one window of each of its lines. Windows start at the 32-byte sectors of their line, so that
  // no two blocks write one sector, and the tile holds `halo` bytes of the window before as well.
  int window;
  int halo;
  divisor tile_lines;
  divisor band;  // Tiles are numbered along the windows of a band, then across the lines.
  divisor line_tiles;
  divisor bands;
  u32 blocks;

  index_t segment_stride = 0;
  int segment_pitch = 0;
  divisor segment_chunks;
  int shared_bytes;
  bool prefetch;  // Whether other tiles will want the rest of the cache lines that this one cuts.

  int swizzle_shift = 0;
  u32 swizzle_mask = 0;

  run_finder batches;  // The dimensions that no axis covers.
};

struct tile_sizes {
  int payload;  // Bytes that a tile should move.
  int width;    // Of a transposed tile, in bytes of the source.
  int band;     // Items.
};

// Lays the axes out in shared memory for the counts that they have.
inline void place_axes(tile_plan& plan, int grain) {
  tile_axis* axes[] = {&plan.unit, &plan.item, &plan.line};
  const auto reach = [](const tile_axis* axis) { return axis->count > 1 ? std::abs(axis->stride) : 0; };
  tile_axis* longest =
      *std::max_element(axes, axes + 3, [&](auto* a, auto* b) { return reach(a) < reach(b); });
  index_t span = grain;
  for (tile_axis* axis : axes) {
    if (axis != longest) span += (axis->count - 1) * reach(axis);
    axis->pitch = axis->count > 1 ? static_cast<int>(axis->stride) : 0;
    axis->segmented = false;
  }

  // Far enough apart that two segments share no chunk.
  const index_t stride = reach(longest);
  const index_t pitch = span + 15 + ((stride - span - 15) & 15);
  longest->segmented = pitch + chunk_bytes < stride;
  const index_t footprint = span + (longest->count - 1) * (longest->segmented ? pitch : stride);
  plan.shared_bytes = static_cast<int>(std::min<index_t>(round_up(footprint + 15, 128), 1 << 30));
  if (plan.shared_bytes == 1 << 30) return;
  if (longest->segmented) longest->pitch = static_cast<int>(longest->stride < 0 ? -pitch : pitch);
  plan.segment_stride = stride;
  plan.segment_pitch = std::abs(longest->pitch);
  plan.segment_chunks = divisor(divide_up((longest->segmented ? span : footprint) + 15, chunk_bytes));
}

// Lanes on one line read 16 / grain units apart. Where that distance is a multiple of 32 bytes they would
// meet in a few banks, so the first bits in which their addresses differ permute the chunks of each 128
// bytes.
inline void choose_swizzle(tile_plan& plan, int grain) {
  const int units = chunk_bytes / grain;
  int distance = units * plan.unit.pitch;
  if (plan.unit.count <= units)
    distance = units % plan.unit.count == 0 ? units / plan.unit.count * plan.item.pitch : 0;
  if (distance == 0 || distance % 32 != 0) return;
  int lowest_bit = 7;
  while (distance % (2 << lowest_bit) == 0) ++lowest_bit;
  plan.swizzle_shift = lowest_bit - 4;
  plan.swizzle_mask = 0x70;
}

// `rest` has lost the dimensions of `unit` and `item`.
inline std::optional<tile_plan> plan_tiles(const copy_layout& layout, copy_layout rest,
                                           const copy_dimension& unit, const copy_dimension& item,
                                           const tile_sizes& sizes) {
  const int grain = layout.grain();
  if (unit.extent > most_units_per_item) return std::nullopt;
  // A broadcast dimension is the last choice: its lines would add nothing to a segment.
  const auto nearest = std::min_element(rest.begin(), rest.end(), [](const auto& a, const auto& b) {
    return static_cast<u64>(std::abs(a.src_stride) - 1) < static_cast<u64>(std::abs(b.src_stride) - 1);
  });
  const copy_dimension line =
      rest.rank > 0 ? rest.remove(static_cast<int>(nearest - rest.begin())) : copy_dimension{};

  tile_plan plan{};
  plan.unit = {unit.src_stride, 0, static_cast<int>(unit.extent)};
  plan.item.stride = item.src_stride;
  plan.line.stride = line.src_stride;
  const index_t item_bytes = unit.extent * grain;
  plan.line_bytes = static_cast<int>(item.extent * item_bytes);
  plan.halo = layout.greatest_dst_phase(sector_bytes);
  const index_t padded_line = plan.line_bytes + plan.halo;

  const bool transposes = line.src_stride != 0 && std::abs(line.src_stride) < std::abs(item.src_stride);
  index_t lines = transposes ? sizes.width / std::abs(line.src_stride) : sizes.payload / padded_line;
  lines = std::clamp<index_t>(lines, 1, line.extent);
  index_t window = std::max<index_t>(sizes.payload / lines / least_window, 1) * least_window;
  for (;;) {
    // Among a few tiles, a nearly empty last one costs more than cuts that are less well aligned.
    const index_t cuts = divide_up(line.extent, lines);
    plan.line.count = static_cast<int>(cuts <= 3 ? divide_up(line.extent, cuts) : lines);
    window = round_up(divide_up(padded_line, divide_up(padded_line, window)), least_window);
    plan.item.count =
        static_cast<int>(std::min(item.extent, divide_up(window + plan.halo - 1, item_bytes) + 1));
    place_axes(plan, grain);
    if (plan.shared_bytes <= most_tile_bytes) break;
    if (lines > 1 && (!transposes || window == least_window)) {
      lines = lines * 3 / 4;
    } else if (window > least_window) {
      window = std::max<index_t>(window * 3 / 4 / least_window, 1) * least_window;
    } else {
      return std::nullopt;
    }
  }
  choose_swizzle(plan, grain);
  plan.prefetch = transposes || !plan.item.segmented;

  const index_t line_tiles = divide_up(line.extent, plan.line.count);
  plan.batches = run_finder(rest);
  plan.source = {layout.src_range};
  plan.lines = static_cast<int>(line.extent);
  plan.line_dst_stride = line.dst_stride;
  plan.item_bytes = divisor(item_bytes);
  plan.unit_fraction = static_cast<u32>(divide_up(1 << unit_fraction_bits, unit.extent));
  plan.window = static_cast<int>(window);
  plan.tile_lines = divisor(plan.line.count);
  const index_t windows = divide_up(padded_line, window);
  plan.bands = divisor(divide_up(windows, divide_up(sizes.band * item_bytes, window)));
  plan.band = divisor(divide_up(windows, plan.bands.value()));
  plan.line_tiles = divisor(line_tiles);
  plan.blocks =
      static_cast<u32>(rest.bytes() / rest.run * plan.band.value() * line_tiles * plan.bands.value());
  return plan;
}

// Nothing where the destination has no lines, or where tiles would be mostly gaps or mostly empty.
inline std::optional<tile_plan> plan_tiles(const copy_layout& layout, const tile_sizes& sizes) {
  if (layout.rank == 0 || layout.dimensions[0].dst_stride != layout.run) return std::nullopt;
  const int grain = layout.grain();
  const auto filled = [&](const std::optional<tile_plan>& plan) {
    return plan && layout.bytes() / plan->blocks >= sizes.payload / 8 && plan->line_bytes >= 32;
  };
  copy_layout rest = layout;
  const copy_dimension first = rest.remove(0);

  // Short lines that follow each other are better taken as the items of one long line.
  const index_t first_bytes = first.extent * layout.run;
  if (layout.run == grain && first_bytes < short_line_bytes && rest.rank > 0 &&
      rest.dimensions[0].dst_stride == first_bytes) {
    copy_layout outer = rest;
    const copy_dimension second = outer.remove(0);
    if (const auto plan = plan_tiles(layout, outer, first, second, sizes); filled(plan)) return plan;
  }
  const auto plan = plan_tiles(layout, rest, {layout.run / grain, grain, grain}, first, sizes);
  return filled(plan) ? plan : std::nullopt;
}

}  // namespace wl::detail
