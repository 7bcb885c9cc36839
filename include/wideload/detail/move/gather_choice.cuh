// Chooses how to take a gather along a later axis.
#pragma once

#include "shuffled_rows.cuh"

namespace wl::detail {

enum class gather_way { directly, by_columns, by_rows };

inline gather_way choose_way(const gathered_columns& columns, int unit, const device_profile& profile) {
  const index_t run = columns.run.value(), source_row = columns.source_row_bytes();
  const destination_rows& dst = columns.dst;
  if (source_row > profile.cached_row_bytes) {
    // A shuffle reads whole rows, so they must be packed, and a fair part of each wanted.
    const bool takes_enough = columns.table.rows.stride[1] == run && 4 * dst.bytes >= source_row;
    const bool is_large =
        dst.bytes / unit * dst.all_rows() > profile.least_shuffled_elements * profile.multiprocessors;
    if (run < chunk_bytes && takes_enough && is_large && shuffle_space(columns, unit).fits())
      return gather_way::by_rows;
    if (run == unit) return gather_way::directly;  // Every load would miss L1 either way.
  }
  return run <= profile.longest_run_for_columns(source_row) ? gather_way::by_columns : gather_way::directly;
}

}  // namespace wl::detail
