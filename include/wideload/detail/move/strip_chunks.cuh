// Strips straight to their destination. A thread owns an aligned chunk of it, and fills that from each strip
// in turn.
//
//   destination   |a a a a a a a a|a a a b b b b b|b b b b b b a a|
//
// The second thread reads the end of a row of a, and then the start of one of b. Where rows follow each other
// with no gap, the third goes on into the next row, so no sector is written in parts.
#pragma once

#include "../chunk/unaligned.cuh"
#include "strip_table.cuh"

namespace wl::detail {

// The first `count` bytes of `low`, then the rest of `high`.
WL_HOST_DEVICE chunk spliced(const chunk& low, const chunk& high, int count) {
  chunk result;
  WL_UNROLL
  for (int i = 0; i < 4; ++i) {
    const auto of_high = static_cast<u32>(~u64{0} << least(greatest(8 * count - 32 * i, 0), 32));
    result.word[i] = (low.word[i] & ~of_high) | (high.word[i] & of_high);
  }
  return result;
}

// A contiguous strip's source, in offsets of 32 bits.
struct strip_reader {
  strip_reader() = default;
  strip_reader(const strip& s, int first_column)
      : base(align_up(static_cast<index_t>(s.source_range.begin), chunk_bytes)),
        origin(static_cast<int>(s.source.origin - base - first_column)),
        wide_bytes(static_cast<int>(s.source_range.end - base) & -chunk_bytes),
        row_stride(static_cast<int>(s.source.row_stride)),
        plane_stride(static_cast<int>(s.source.plane_stride)),
        end_column(first_column + s.bytes) {}

  // Bytes [begin, end) of the chunk at that column of the destination. The others hold anything.
  WL_HOST_DEVICE chunk read(u32 row, u32 plane, int column, int begin, int end) const {
    const auto offset = static_cast<int>(origin + row * row_stride + plane * plane_stride + column);
    const address at = global_address(base + offset);
    if (offset + begin >= 0 && offset + end <= wide_bytes)
      return read_pieces_at<chunk_bytes, 1, space::global>(at, begin, end).bits();
    // At an end of the source, each byte is loaded alone. With load_part, a thread would need 40 registers.
    chunk value{};
    WL_NO_UNROLL
    for (int done = 0; done < chunk_bytes; done += 4) {
      u32 word = 0;
      WL_UNROLL
      for (int i = 0; i < 4; ++i) {
        if (done + i >= begin && done + i < end)
          word |= load_words<1, space::global>(at + done + i).word[0] << 8 * i;
      }
      value = {{value.word[1], value.word[2], value.word[3], word}};
    }
    return value;
  }

  u64 base;        // The source's first whole chunk.
  int origin;      // Where the destination's column 0 would be.
  int wide_bytes;  // From `base` on, so many may be read in chunks.
  int row_stride;
  int plane_stride;
  int end_column;
  int unused = 0;  // Fills the entry.
};

template <u32 Capacity>
class strip_chunk_move {
 public:
  // Each of `strips` is followed by the next. Neither they nor a source span more than `most_span_bytes`.
  strip_chunk_move(const strip* strips, u32 count)
      : dst_(strips->dst),
        row_stride_(static_cast<int>(strips->rows.stride[0])),
        plane_stride_(static_cast<int>(strips->planes.stride[0])),
        rows_(strips->rows.extent),
        row_bytes_(row_bytes_of(strips, count)),
        count_(count),
        readers_(strips, count) {
    const index_t rows = strips->all_rows();
    const bool is_one_line = strips->has_packed_rows_of(row_bytes_.value());
    line_bytes_ = static_cast<int>((is_one_line ? rows : 1) * row_bytes_.value());
    const int phase = greatest_phase(dst_, is_one_line ? 0 : row_stride_ | plane_stride_, sector_bytes);
    slots_per_line_ = divisor(round_up(phase + line_bytes_, sector_bytes) / chunk_bytes);
    slots_ = static_cast<u32>((is_one_line ? 1 : rows) * slots_per_line_.value());
  }

  u32 blocks() const { return static_cast<u32>(divide_up(slots_, block_threads)); }

  WL_HOST_DEVICE void operator()(u32 block, u32 thread) const {
    u32 row = block * block_threads + thread;
    if (row >= slots_) return;
    const u32 slot = slots_per_line_.split(row);
    u32 plane = row;
    const auto row_in_plane = static_cast<int>(rows_.split(plane));
    const u64 line = dst_ + (row_in_plane * row_stride_ + static_cast<int>(plane) * plane_stride_);
    const int offset = static_cast<int>(slot * chunk_bytes - line % sector_bytes);
    const int begin = greatest(-offset, 0), end = least(line_bytes_ - offset, chunk_bytes);
    if (begin >= end) return;

    u32 rows_passed = offset + begin;
    const auto column = static_cast<int>(row_bytes_.split(rows_passed));
    const u32 strip = readers_.find(column);
    await_earlier_kernels();
    const chunk value = collect(row + rows_passed, strip, column - begin, begin, end);
    store_part(global_chunk(start_of_chunk(line + offset)), value, begin, end);
  }

 private:
  // Bytes [begin, end) of the chunk at that column of a row, which is counted through all planes.
  WL_HOST_DEVICE chunk collect(u32 row, u32 strip, int column, int begin, int end) const {
    chunk value{};
    WL_NO_UNROLL
    while (true) {
      u32 plane = row;
      const u32 row_in_plane = rows_.split(plane);
      const strip_reader reader = readers_[strip];
      const int next = reader.end_column - column;
      value = spliced(value, reader.read(row_in_plane, plane, column, begin, least(next, end)), begin);
      if (next >= end) return value;
      begin = next;
      if (++strip == count_) {  // The chunk goes on into the next row.
        strip = 0;
        ++row;
        column = -next;
      }
    }
  }

  u64 dst_;
  int row_stride_;
  int plane_stride_;
  divisor rows_;  // Of a plane.
  divisor row_bytes_;
  int line_bytes_;  // A line is a row, or all of them.
  divisor slots_per_line_;
  u32 slots_;
  u32 count_;
  strip_table<strip_reader, Capacity> readers_;
};

}  // namespace wl::detail
