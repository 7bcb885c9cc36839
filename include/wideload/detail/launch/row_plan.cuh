// Which threads take a row of some width.
#pragma once

#include <algorithm>

#include "../group/row.cuh"
#include "../layout/divisor.cuh"

namespace wl::detail {

struct launch_bounds {
  int threads;
  int blocks;
};

// They leave a thread 64, 80 and 96 registers, which is what a layer norm takes in each form.
WL_HOST_DEVICE constexpr launch_bounds bounds_of(row_form form) {
  return form == row_form::large_blocks ? launch_bounds{1024, 1}
         : form == row_form::blocks     ? launch_bounds{384, 2}
                                        : launch_bounds{row_block_threads, 5};
}

struct row_plan {
  row_form form = row_form::lanes;
  int threads_log2 = 0;
  u32 block_threads = row_block_threads;
  u32 cluster = 1;
  bool fits = true;

  // `lanes` elements make a chunk.
  row_plan(index_t width, int lanes, bool has_clusters) {
    const index_t vectors = width / lanes, threads = divide_up(vectors, row_vectors);
    const bool is_odd = width % lanes != 0;
    // In a longer row, the edges are a small enough share of the vectors.
    constexpr int most_staged_chunks = 9;
    if (is_odd && width >= run_elements &&
        width <= std::min(most_staged_chunks * lanes, 4 * staged_elements)) {
      form = row_form::staged;
      while (staged_elements << threads_log2 < width) ++threads_log2;
    } else if (vectors <= 3 * warp_threads) {  // Blocks of one such row could not be started fast enough.
      // Two neighbours write a whole sector.
      const index_t fewest = is_odd ? fewest_odd_lanes : 2;
      while (1 << threads_log2 < greatest(threads, fewest)) ++threads_log2;
      if (3 << threads_log2 >= vectors) form = row_form::lanes_of_three;
    } else {
      // Several blocks on a multiprocessor load, compute and store in turns.
      constexpr index_t most_alone = bounds_of(row_form::blocks).threads, most_together = 256;
      while (has_clusters && cluster < most_row_blocks &&
             threads > greatest(most_alone, cluster * most_together))
        cluster *= 2;
      form = threads <= cluster * most_alone ? row_form::blocks : row_form::large_blocks;
      fits = threads <= cluster * bounds_of(form).threads;
      block_threads = static_cast<u32>(round_up(divide_up(threads, cluster), warp_threads));
    }
  }

  index_t blocks_for(index_t rows) const {
    return form >= row_form::blocks ? rows * cluster : divide_up(rows << threads_log2, row_block_threads);
  }
};

}  // namespace wl::detail
