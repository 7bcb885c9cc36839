// What plans know of the GPU.
//
// The first fields are read from the device. The rest are sizes that suit any card, and costs in bytes of
// DRAM traffic that take as long. They were tuned together on an H100, over 350 layouts from 64 KiB to 512
// MiB, each timed with every value that was tried. `bench/permute.cu` has such layouts.
#pragma once

#include "../config.cuh"

namespace wl::detail {

struct device_profile {
  int device = -1;
  int multiprocessors = 132;
  int shared_bytes = 228 << 10;  // Of a multiprocessor.
  int block_shared_bytes = 227 << 10;
  index_t l2_bytes = index_t{50} << 20;
  bool overlaps_launches = true;  // Drivers before 12.3 cannot capture that in a graph.

  // With its padding, a launch of this many elements has fewer than 2^31 slots.
  index_t most_elements_per_launch = index_t{1} << 30;
  // Up to this much for each multiprocessor, the launch takes longer than any way to do the work.
  index_t launch_bound_bytes = 4096;
  // In a batch, a smaller copy gains less from a tile than its plan's share of the parameters costs.
  index_t least_batched_tile_bytes = 256 << 10;
  // Rows this long reach the limit with no tile.
  index_t wide_row_bytes = 256;
  // A wider piece of a concatenation loses less by its shared sectors than by being joined to its neighbours.
  index_t widest_strip_bytes = 1024;

  // A tile's elements, before the search resizes it. With half as many, odd transposes lose 5%.
  index_t tile_bytes = 30720;
  // Small layouts get tiles down to this size, until each multiprocessor has so many.
  index_t least_tile_bytes = 8192;
  int tiles_per_multiprocessor = 16;
  // A tile's segments and lines are sized as though each segment cost this much.
  float segment_weight = 128;
  // Tiles follow a line, unless it is this many times the length of what they would follow across.
  float long_line_ratio = 12;

  float line_cost = 2;
  float odd_line_cost = 8;  // Besides that, if it starts inside a sector.
  float segment_cost = 24;
  float odd_segment_cost = 6;
  float shared_sector_cost = 150;  // L2 must fetch a sector to write a part of it.
  float instruction_cost = 0.13F;  // For one thread's. At the peak rate it would be 0.1.
  float scattered_read_instructions = 4;

  // How far ahead a kernel asks L2 for its input. A twelfth to a twentieth of L2 gains 10%, and a quarter
  // loses 25%.
  index_t prefetch_bytes() const { return l2_bytes / 16; }
  index_t launch_bound() const { return launch_bound_bytes * multiprocessors; }
};

}  // namespace wl::detail
