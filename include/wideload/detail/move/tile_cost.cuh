// What it would cost to move a layout in tiles of some shape.
#pragma once

#include "cost.cuh"
#include "tile_plan.cuh"

namespace wl::detail {

template <int Inputs>
cost tile_cost(const strided_layout<1 + Inputs>& layout, const tile_shape& shape,
               const segment_shape (&segments)[Inputs], index_t shared_bytes, const device_profile& profile) {
  namespace per = instructions_for;
  const auto number = [](index_t n) { return static_cast<float>(n); };
  const int size = layout.element_bytes[0];
  const float elements = number(layout.elements());
  const index_t windows = shape.windows();
  const float whole_lines = elements / number(shape.line_length());
  const u64 line_bits = layout.origin[0] | line_start_bits(layout, shape);
  const byte_runs lines{whole_lines * number(windows),
                        number(least(shape.window, shape.line_length()) * size),
                        line_bits | (windows > 1 ? shape.window * size : 0)};
  const bool cuts_share_sectors = shape.halo == 0 && lines.share_sectors();
  const float shared_sectors = cuts_share_sectors              ? lines.count
                               : line_bits % sector_bytes != 0 ? whole_lines
                                                               : 0;

  cost c;
  c.is_staged = true;
  c.resident_blocks =
      least(size == 1 ? resident_byte_tiles : c.resident_blocks, profile.blocks_with_room_for(shared_bytes));
  c.blocks = lines.count / number(shape.fixed.extent * shape.across.extent) *
             number(divide_up(shape.across.extent, shape.ranged));
  c.dram = elements * number(size) + shared_sectors * profile.shared_sector_cost;
  c.l2 = lines.touched(cache_line_bytes) * profile.write_request_cost;

  const auto entries = [](float count, float each, int rank) {
    return count * (each + per::table_digit * static_cast<float>(rank));
  };
  const index_t groups =
      divide_up(shape.window * size + (cuts_share_sectors ? sector_bytes - 1 : 0), group_bytes);
  c.instructions = c.blocks * block_threads * per::tile +
                   entries(lines.count, per::table_entry, shape.fixed.rank + shape.across.rank) +
                   (lines.count * number(groups * group_bytes) * Inputs * per::gathered_piece +
                    shared_sectors * sector_bytes * per::edge_element) /
                       number(size);

  const float fill = elements / (c.blocks * number(shape.elements()));
  const float without_halo = number(shape.window) / number(shape.items * shape.item.extent);
  for (const segment_shape& s : segments) {
    const byte_runs read{c.blocks * number(s.count), fill * number(s.bytes), s.start_bits};
    read.add_as_reads(c, profile);
    c.dram += read.count * read.bytes * without_halo;
    const int line_rank = shape.item.rank + (s.along_is_within ? 0 : shape.along.rank);
    c.instructions += entries(read.count, per::table_entry,
                              line_rank + shape.fixed.rank + (s.across_is_within ? 0 : shape.across.rank)) +
                      entries(c.blocks * number(s.period(shape)), per::place, line_rank) +
                      read.count * number(s.chunks()) * per::staged_chunk;
  }
  // Larger tiles spread the accesses of a moment over more of DRAM.
  c.dram *= 1 + profile.slowdown_per_tile_byte * number(greatest(shared_bytes, shape.elements() * size));
  return c;
}

}  // namespace wl::detail
