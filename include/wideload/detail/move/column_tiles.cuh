// For a destination whose columns each have a source of their own, as in a concatenation or a gather along a
// later axis. A thread finds the source of one column, and loads many rows of it into shared memory. The
// block then stores those rows in chunks.
#pragma once

#include "../chunk/unaligned.cuh"
#include "../launch/body.cuh"
#include "../layout/strided.cuh"

namespace wl::detail {

struct column_source {
  u64 origin;
  int row_stride;
  int plane_stride;
};

struct destination_rows {
  u64 origin;
  index_t bytes;  // Of a row, which has no gaps.
  strided_dimension<1> rows, planes;

  index_t all_rows() const { return rows.extent * planes.extent; }

  // A tile keeps to one plane, and a thread to one column.
  bool fill_tiles() const { return rows.extent >= 8 && rows.extent * bytes >= 1024; }
};

// `Sources::of_column` gives the column_source of a byte in a row.
template <int Unit, class Sources>
class column_tile_move {
  // Loads that a thread has in flight, from as many rows.
  static constexpr int batch = least(16, 32 / Unit);
  static constexpr int image_bytes = 32 << 10;

 public:
  static constexpr int threads = block_threads;
  static constexpr int resident_blocks = Sources::resident_blocks;

  // `source_bytes` says how much of a row usually comes from one array.
  column_tile_move(const destination_rows& dst, const Sources& sources, index_t source_bytes)
      : dst_(dst.origin),
        row_stride_(dst.rows.stride[0]),
        plane_stride_(dst.planes.stride[0]),
        rows_(static_cast<int>(dst.rows.extent)),
        row_bytes_(static_cast<int>(dst.bytes)),
        depth_log2_(depth_log2_for(source_bytes, rows_)),
        sources_(sources) {
    const int depth = 1 << depth_log2_, longest = image_bytes / (batch * depth);
    // Longer rows are cut at sectors, as a tile's lines are.
    constexpr int columns = 2 * threads;
    const bool is_whole = row_bytes_ <= least(longest, 2048);
    window_ = is_whole ? row_bytes_ : least(longest, columns * Unit) - sector_bytes;
    halo_ = is_whole ? 0 : sector_bytes;
    columns_ = divisor((window_ + halo_) / Unit);
    is_one_line_ = is_whole && row_stride_ == row_bytes_;
    // As far apart as in the destination, modulo a sector, so that chunks are aligned in both.
    const int least_pitch = window_ + halo_;
    pitch_ = least_pitch + static_cast<int>((row_stride_ - least_pitch) & (sector_bytes - 1));
    const index_t room = std::min({index_t{columns / columns_.value()},
                                   index_t{image_bytes / (batch * pitch_)}, divide_up(rows_, batch)});
    row_step_ = greatest(static_cast<int>(room) & -depth, depth);
    const int line_bytes = is_one_line_ ? row_bytes_ * row_step_ * batch : window_;
    chunks_ = divisor(divide_up(line_bytes + (is_whole ? sector_bytes - 1 : 0), sector_bytes) * 2);
    windows_ = divisor(divide_up(row_bytes_ + halo_, window_));
    row_tiles_ = divisor(divide_up(rows_, row_step_ * batch));
    blocks_ = static_cast<u32>(dst.planes.extent * row_tiles_.value() * windows_.value());
  }

  u32 blocks() const { return blocks_; }
  int shared_bytes() const { return (pitch_ * row_step_ * batch + 5 * sector_bytes) & -sector_bytes; }

  template <class Block>
  WL_HOST_DEVICE void operator()(const Block& block) const {
    tile t;
    t.plane = block.number;
    t.start = static_cast<int>(windows_.split(t.plane)) * window_;
    t.first_row = static_cast<int>(row_tiles_.split(t.plane)) * row_step_ * batch;
    t.rows = least(rows_ - t.first_row, row_step_ * batch);
    t.dst = dst_ + t.plane * plane_stride_ + t.first_row * row_stride_ + t.start;
    t.shared = block.shared() + sector_bytes + t.dst % sector_bytes;
    block.each_thread([&](u32 thread) { collect(t, thread); });
    block.sync();
    await_earlier_kernels();  // Some threads have collected nothing.
    block.each_thread([&](u32 thread) { store(t, thread); });
  }

 private:
  struct tile {
    u32 plane;
    int first_row;
    int rows;
    int start;  // Of its window, in a row.
    u64 dst;    // The addresses of that in its first row.
    address shared;
  };

  // L1 takes a pass for each array that a warp reads, so up to 8 lanes go down a column, until they fill a
  // sector.
  static int depth_log2_for(index_t source_bytes, int rows) {
    return log2_of(static_cast<int>(
        std::clamp<index_t>(std::min<index_t>(sector_bytes / source_bytes, rows / batch), 1, 8)));
  }

  WL_HOST_DEVICE void collect(const tile& t, u32 thread) const {
    WL_NO_UNROLL
    for (u32 index = thread; index < columns_.value() * row_step_; index += threads) {
      u32 group = index >> depth_log2_;
      const int offset = static_cast<int>(columns_.split(group)) * Unit - halo_;
      const auto row = static_cast<int>(group << depth_log2_ | (index & ((1U << depth_log2_) - 1)));
      if (t.start + offset < 0 || t.start + offset >= row_bytes_) continue;
      const column_source source = sources_.of_column(t.start + offset);
      address from = global_address(source.origin + index_t{static_cast<int>(t.plane)} * source.plane_stride +
                                    index_t{t.first_row + row} * source.row_stride);
      const index_t step = index_t{row_step_} * source.row_stride;
      const int rows_left = t.rows - row;

      await_earlier_kernels_alone();
      words<Unit> values[batch] = {};
      WL_UNROLL
      for (int i = 0; i < batch; ++i, from += step) {
        if (i * row_step_ < rows_left) values[i] = load_words<Unit, space::global>(from);
      }
      WL_UNROLL
      for (int i = 0; i < batch; ++i) {
        store_words<Unit, space::shared>(t.shared + ((row + i * row_step_) * pitch_ + offset), values[i]);
      }
    }
  }

  WL_HOST_DEVICE void store(const tile& t, u32 thread) const {
    const int length = is_one_line_ ? row_bytes_ * t.rows : least(window_, row_bytes_ - t.start);
    WL_NO_UNROLL
    for (u32 index = thread; index < chunks_.value() * (is_one_line_ ? 1 : t.rows); index += threads) {
      u32 line = index;
      const u32 chunk_number = chunks_.split(line);
      const u64 start = t.dst + line * row_stride_;
      const int offset = static_cast<int>(chunk_number * chunk_bytes - start % sector_bytes);
      const int begin = t.start == 0 ? greatest(-offset, 0) : 0;
      const int end = least(length - offset, chunk_bytes);
      if (begin >= end) continue;
      const address from = start_of_chunk(t.shared + (static_cast<int>(line) * pitch_ + offset));
      store_part<Unit>(global_chunk(start_of_chunk(start + offset)),
                       load_words<chunk_bytes, space::shared>(from), begin, end);
    }
  }

  u64 dst_;
  index_t row_stride_;
  index_t plane_stride_;
  int rows_;
  int row_bytes_;
  int window_;
  int halo_;
  int depth_log2_;  // Of the rows that neighbouring lanes take in one column.
  int row_step_;    // Between the rows of a thread's batch.
  int pitch_;
  bool is_one_line_;
  divisor columns_, chunks_, windows_, row_tiles_;
  u32 blocks_;
  Sources sources_;
};

}  // namespace wl::detail
