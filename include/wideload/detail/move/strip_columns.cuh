// Strips as the sources of column_tiles.cuh.
#pragma once

#include "column_tiles.cuh"
#include "strip_table.cuh"

namespace wl::detail {

template <u32 Capacity>
class strip_columns {
 public:
  static constexpr int resident_blocks = 0;

  strip_columns(const strip* strips, u32 count) : table_(strips, count) {}

  WL_HOST_DEVICE column_source of_column(int column) const {
    const entry e = table_[table_.find(column)];
    const int byte = column - e.first_column;
    const index_t in_row = byte < e.run ? byte : byte / e.run * index_t{e.step} + byte % e.run;
    return {e.origin + in_row, e.row_stride, e.plane_stride};
  }

 private:
  struct entry {
    entry() = default;
    entry(const strip& s, int its_first_column)
        : origin(s.source.origin),
          row_stride(static_cast<int>(s.source.row_stride)),
          plane_stride(static_cast<int>(s.source.plane_stride)),
          step(static_cast<int>(s.source.step)),
          run(s.source.run),
          first_column(its_first_column),
          end_column(its_first_column + s.bytes) {}

    u64 origin;
    int row_stride, plane_stride, step, run;
    int first_column, end_column;
  };

  strip_table<entry, Capacity> table_;
};

inline destination_rows destination_of(const strip* strips, size_t count) {
  return {strips->dst, row_bytes_of(strips, count), strips->rows, strips->planes};
}

}  // namespace wl::detail
