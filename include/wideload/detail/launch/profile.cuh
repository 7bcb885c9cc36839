// What plans know of the GPU.
//
// The first fields are read from the device. The rest are sizes that suit any card, and costs in bytes of
// DRAM traffic that take as long. move/cost.cuh says how they were measured.
#pragma once

#include "body.cuh"

namespace wl::detail {

struct device_profile {
  int device = -1;
  int multiprocessors = 132;
  int shared_bytes = 228 << 10;  // Of a multiprocessor.
  int block_shared_bytes = 227 << 10;
  index_t l2_bytes = index_t{50} << 20;
  bool overlaps_launches = true;  // Drivers before 12.3 cannot capture that in a graph.
  bool is_batched = false;        // The job shares its launch with others, which fill the GPU and L2.

  // With its padding, a launch of this many elements has fewer than 2^31 slots.
  index_t most_elements_per_launch = index_t{1} << 30;
  // Its offsets have 32 bits and a sign, with room to pass the ends by a tile.
  index_t most_span_bytes = index_t{2000} << 20;
  // Up to so many elements for each multiprocessor, the launch takes longer than any way to do the work.
  index_t launch_bound_elements = 512;
  // Up to this much for each, it takes longer than tiles could save.
  index_t launch_bound_bytes = 4096;
  // Up to so many seams between strips for each, it takes longer than joining them could save.
  index_t launch_bound_seams = 128;
  // In a batch, a smaller copy with a plan of its own gains less from a tile than that plan's room in the
  // parameters costs.
  index_t least_batched_tile_bytes = 256 << 10;
  // Rows this long reach the limit with no tile.
  index_t wide_row_bytes = 512;
  // A stencil's warp takes a row, so a shorter one leaves too many of its lanes idle.
  index_t stencil_row_bytes = 256;
  // Each piece of a vector's edge makes L2 fetch its sector, so shorter rows are scattered by elements. For
  // elements of 1 to 8 bytes, the two ways meet between 70 and 170.
  index_t short_scattered_row_bytes = 96;
  // A wider piece of a concatenation loses less by its shared sectors than by passing through a tile.
  index_t widest_strip_bytes = 1024;
  // The strips of a smaller plane would leave much of a tile empty.
  index_t small_plane_bytes = 16 << 10;
  // L1 keeps the source rows of all resident tiles of a gather, if they are no longer than this.
  index_t cached_row_bytes = 1536;
  // With fewer elements for each multiprocessor, a shuffle of rows does not earn back its tables.
  index_t least_shuffled_elements = 8192;

  // A tile's elements, before the search resizes it. With half as many, odd transposes lose 5%.
  index_t tile_bytes = 30720;
  // Small layouts get tiles down to this size, until each multiprocessor has so many.
  index_t least_tile_bytes = 6144;
  int tiles_per_multiprocessor = 4;
  // With what is fetched around it, a shorter segment takes about this much of L2.
  index_t least_fetched_bytes = 192;
  // A tile is sized as though each line, segment and entry of its table of places cost this much.
  float line_weight = 48;
  float segment_weight = 128;
  float place_weight = 2;

  float bytes_per_nanosecond = 22.7F;  // Of DRAM, for each multiprocessor.
  float read_request_cost = 43;        // For each line that a block asks L2 for.
  float write_request_cost = 25;
  float stored_sector_cost = 5.2F;    // For each that a warp stores straight from its loads.
  float shared_read_cost = 5.2F;      // For each load of a warp that takes only a part of its sectors.
  float odd_read_cost = 8;            // For a run that starts at an odd address.
  float second_read_cost = 11;        // For one whose neighbour has left L2.
  float shared_sector_cost = 160;     // L2 must fetch a sector to write a part of it.
  float shared_sector_hit_cost = 20;  // Where it has the sector already.
  float slowdown_per_tile_byte = 0.04F / 32768;
  float instruction_cost = 0.13F;  // For one thread's. At the peak rate it would be 0.1.
  float l1_pass_instructions = 50;
  float instruction_nanoseconds = 2.4F;  // Of a warp that runs alone.
  float crowding = 1.4F;                 // How many times as long it takes on a full multiprocessor.
  float staging_nanoseconds = 1400;      // What a block waits for its loads and barriers.
  float staged_start_nanoseconds = 1200;

  // Of a job that reads and writes so many bytes, and whose data was just used. L2 has two halves, and each
  // may keep its own copy of a line, so misses start early.
  float share_from_dram(float bytes) const {
    constexpr float all_hit = 0.13F;
    const float share = (bytes / static_cast<float>(l2_bytes) - all_hit) / (1 - all_hit);
    return is_batched ? 1 : greatest(least(share, 1.0F), 0.0F);
  }
  int blocks_with_room_for(index_t its_shared_bytes) const {
    constexpr int reserved_bytes = 1024;
    return greatest(shared_bytes / (static_cast<int>(its_shared_bytes) + reserved_bytes), 1);
  }
  // With more in flight than it needs, DRAM's accesses lie further apart. Where gathering is cheap, four
  // large tiles to a multiprocessor are up to 3% faster than seven, so they ask for more shared memory than
  // they use.
  int shared_bytes_to_claim(int used, index_t written, float job_bytes) const {
    constexpr int enough_blocks = 4;
    const bool is_large =
        greatest<index_t>(used, written) > tile_bytes * 2 / 3 && job_bytes > static_cast<float>(l2_bytes);
    return is_large && blocks_with_room_for(most_shared_bytes) >= enough_blocks ? most_shared_bytes : used;
  }
  // What may be read between two uses of a line that is to stay in L2. With half as much, square transposes
  // lose 3%.
  index_t reuse_bytes() const { return l2_bytes / 6; }
  // How far ahead a kernel asks L2 for its input. A twelfth to a twentieth of L2 gains 10%, and a quarter
  // loses 25%.
  index_t prefetch_bytes() const { return l2_bytes / 16; }
  // A warp's 512 bytes of narrower strips all have a seam, which costs chunks a tenth of their speed. Tiles
  // lose more than that only where they must load single bytes.
  static index_t narrowest_strip_for_chunks(int unit) {
    return unit == 1 ? sector_bytes : warp_threads * chunk_bytes;
  }
  // Longer runs are gathered as fast with no tile, and faster where a tile's rows would not stay in L2.
  index_t longest_run_for_columns(index_t row_bytes) const { return row_bytes <= l2_bytes / 16 ? 128 : 64; }
  index_t launch_bound() const { return launch_bound_bytes * multiprocessors; }
};

}  // namespace wl::detail
