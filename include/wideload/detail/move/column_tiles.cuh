// Strips through shared memory. A block collects some whole rows, and then stores them in chunks. A thread
// keeps to one column, and so to one source.
#pragma once

#include "strip_table.cuh"

namespace wl::detail {

// A strip's source, and its place in a row of the destination.
struct placed_source {
  placed_source() = default;
  placed_source(const strip& s, int its_first_column)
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

template <int Unit, u32 Capacity>
class strip_tile_move {
  // Loads that a thread has in flight, from as many rows.
  static constexpr int batch = least(16, 32 / Unit);
  static constexpr int image_bytes = 32 << 10;

 public:
  static constexpr int threads = block_threads;
  static constexpr int resident_blocks = 0;

  // Each of `strips` is followed by the next.
  strip_tile_move(const strip* strips, u32 count)
      : dst_(strips->dst),
        row_stride_(strips->rows.stride[0]),
        plane_stride_(strips->planes.stride[0]),
        rows_(static_cast<int>(strips->rows.extent)),
        row_bytes_(static_cast<int>(row_bytes_of(strips, count))),
        sources_(strips, count) {
    // Longer rows are cut at sectors, as a tile's lines are.
    constexpr int columns = 2 * threads;
    const bool is_whole = row_bytes_ <= 2048;
    window_ = is_whole ? row_bytes_ : columns * Unit - sector_bytes;
    halo_ = is_whole ? 0 : sector_bytes;
    columns_ = divisor((window_ + halo_) / Unit);
    is_one_line_ = is_whole && row_stride_ == row_bytes_;
    // As far apart as in the destination, modulo a sector, so that chunks are aligned in both.
    const int least_pitch = window_ + halo_;
    pitch_ = least_pitch + static_cast<int>((row_stride_ - least_pitch) & (sector_bytes - 1));
    const int room = least<int>(columns / columns_.value(), image_bytes / (batch * pitch_));
    row_step_ = static_cast<int>(std::clamp<index_t>(room, 1, divide_up(rows_, batch)));
    const int line_bytes = is_one_line_ ? row_bytes_ * row_step_ * batch : window_;
    chunks_ = divisor(divide_up(line_bytes + (is_whole ? sector_bytes - 1 : 0), sector_bytes) * 2);
    windows_ = divisor(divide_up(row_bytes_ + halo_, window_));
    row_tiles_ = divisor(divide_up(rows_, row_step_ * batch));
    blocks_ = static_cast<u32>(strips->planes.extent * row_tiles_.value() * windows_.value());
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

  WL_HOST_DEVICE void collect(const tile& t, u32 thread) const {
    WL_NO_UNROLL
    for (u32 index = thread; index < columns_.value() * row_step_; index += threads) {
      u32 row = index;
      const int offset = static_cast<int>(columns_.split(row)) * Unit - halo_;
      if (t.start + offset < 0 || t.start + offset >= row_bytes_) continue;
      const placed_source source = sources_[sources_.find(t.start + offset)];
      const int byte = t.start + offset - source.first_column;
      const index_t in_row =
          byte < source.run ? byte : byte / source.run * index_t{source.step} + byte % source.run;
      address from =
          global_address(source.origin + index_t{static_cast<int>(t.plane)} * source.plane_stride +
                         index_t{t.first_row + static_cast<int>(row)} * source.row_stride + in_row);
      const index_t step = index_t{row_step_} * source.row_stride;
      const int rows_left = t.rows - static_cast<int>(row);

      await_earlier_kernels_alone();
      words<Unit> values[batch] = {};
      WL_UNROLL
      for (int i = 0; i < batch; ++i, from += step) {
        if (i * row_step_ < rows_left) values[i] = load_words<Unit, space::global>(from);
      }
      WL_UNROLL
      for (int i = 0; i < batch; ++i) {
        store_words<Unit, space::shared>(t.shared + (static_cast<int>(row + i * row_step_) * pitch_ + offset),
                                         values[i]);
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
      const address from = (t.shared + (static_cast<int>(line) * pitch_ + offset)) & ~address{15};
      store_part<Unit>(global_chunk((start + offset) & ~u64{15}),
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
  int row_step_;  // Between the rows of a thread's batch.
  int pitch_;
  bool is_one_line_;
  divisor columns_, chunks_, windows_, row_tiles_;
  u32 blocks_;
  strip_table<placed_source, Capacity> sources_;
};

}  // namespace wl::detail
