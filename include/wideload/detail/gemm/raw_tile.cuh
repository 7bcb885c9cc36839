// A tile whose lines lie in shared memory as they do in global memory: each in aligned chunks, with its first
// element wherever it falls in the first of them. That takes one more chunk for each line, and no register.
//
//   memory   |. . . a|b c d e|f g h .|
//   tile     |? ? ? a|b c d e|f g h ?|     Whatever lies around the matrix is for the reader to ignore.
#pragma once

#include "../arch/async.cuh"
#include "../group/cells.cuh"
#include "tiled_product.cuh"

namespace wl::detail {

template <int Lines, int Length>
struct raw_tile {
  static constexpr int chunks = Length * half_bytes / chunk_bytes;
  static constexpr int pitch = (chunks + 1) * chunk_bytes;
  static constexpr int bytes = Lines * pitch;

  // For a corner inside the matrix. True if it wrote with plain stores too.
  template <class Group>
  WL_HOST_DEVICE static bool start_load(Group group, address tile, const line_matrix& x,
                                        const line_corner& from) {
    const int lines = least(from.lines, Lines);
    const int line_bytes = least(from.length, Length) * half_bytes;
    const int reach = line_bytes + (x.is_aligned ? 0 : chunk_bytes - half_bytes);
    const bool is_at_an_end = from.first < x.whole_chunks.begin ||
                              from.first + (lines - 1) * from.pitch + reach > x.whole_chunks.end;
    if (!is_at_an_end) {
      copy_chunks<false>(group, tile, x, from, lines, reach);
      return false;
    }
    copy_chunks<true>(group, tile, x, from, lines, reach);
    WL_NO_UNROLL
    for (u32 end = group.rank(); end < 2U * lines; end += group.size()) {
      const u32 line = end / 2;
      const int phase = static_cast<int>(from.phase_of(line));
      const int offset = end % 2 == 0 ? 0 : (phase + line_bytes - 1) & -chunk_bytes;
      const u64 source = (from.first + line * from.pitch + offset) & ~u64{chunk_bytes - 1};
      if (x.has_whole_chunk(source) || (end % 2 != 0 && offset == 0)) continue;
      store_words<chunk_bytes, space::shared>(
          tile + line * pitch + offset,
          load_part<half_bytes>(global_chunk(source), phase - offset, phase + line_bytes - offset));
    }
    return true;
  }

 private:
  template <bool Checks, class Group>
  WL_HOST_DEVICE static void copy_chunks(Group group, address tile, const line_matrix& x,
                                         const line_corner& from, int lines, int reach) {
    const auto copy = [&](u32 line, u32 l, u32 column, u32 c) {
      const u64 source =
          (from.first + (line * from.pitch + column * chunk_bytes) + l * from.pitch + c * chunk_bytes) &
          ~u64{chunk_bytes - 1};
      const bool is_wanted = static_cast<int>(l) < lines - static_cast<int>(line) &&
                             static_cast<int>((column + c) * chunk_bytes) < reach;
      if (is_wanted && (!Checks || x.has_whole_chunk(source))) {
        start_chunk_copy<prefetch::line>(
            tile + (line * pitch + column * chunk_bytes) + (l * pitch + c * chunk_bytes),
            global_address(source));
      }
    };
    for_each_cell<Lines, chunks, 8>(group, copy);
    for_each_cell<Lines, 1, 1>(group, [&](u32 line, u32 l, u32, u32) { copy(line, l, chunks, 0); });
  }
};

// One step of k for as many rows of an operand, whichever way it is stored.
using raw_square = raw_tile<step_depth, step_depth>;

// Loads `Squares` neighbouring raw_squares of an operand, step after step. A loading warp runs alone, and
// waits for each of its instructions, so all that stays the same along k is worked out once.
template <int Threads, int Squares>
class raw_loader {
  static constexpr int pitch = raw_square::pitch, chunks = raw_square::chunks;
  static constexpr int down = Threads / chunks;
  static_assert(down % longest_period == 0 && Threads >= step_depth, "a thread's lines must have one phase");

 public:
  WL_HOST_DEVICE raw_loader(const line_matrix& x, u32 batch, int row, int first_step, u32 thread)
      : x_(x), batch_(batch), row_(row), step_(first_step), thread_(thread) {
    const line_corner from = x.at_step(batch, row, first_step);
    rows_ = x.is_k_major ? from.lines : from.length;
    depth_ = x.is_k_major ? from.length : from.lines;
    own_ =
        (from.first + thread / chunks * from.pitch + thread % chunks * chunk_bytes) & ~u64{chunk_bytes - 1};
    spare_ = (from.first + thread * from.pitch + chunks * chunk_bytes) & ~u64{chunk_bytes - 1};
    const int rows = least(rows_, Squares * step_depth);
    const u64 end = from.first + ((x.is_k_major ? rows : depth_) - 1) * from.pitch +
                    index_t{x.is_k_major ? depth_ : rows} * half_bytes + chunk_bytes;
    is_first_at_an_end_ = from.first < x.whole_chunks.begin;
    is_last_at_an_end_ = end > x.whole_chunks.end;
  }

  // True if it wrote with plain stores too.
  WL_HOST_DEVICE bool start_next(address tiles) {
    const bool is_at_an_end =
        is_first_at_an_end_ || (is_last_at_an_end_ && depth_ < step_depth + longest_period);
    if (is_at_an_end) {
      WL_NO_UNROLL
      for (int s = 0; s < Squares && s * step_depth < rows_; ++s) {
        raw_square::start_load(some_threads<fixed_count<Threads>>{thread_}, tiles + s * raw_square::bytes, x_,
                               x_.at_step(batch_, row_ + s * step_depth, step_));
      }
    } else {
      WL_UNROLL
      for (int s = 0; s < Squares; ++s) copy_square(tiles + s * raw_square::bytes, s);
    }
    own_ += stride_of_squares(!x_.is_k_major);
    spare_ += stride_of_squares(!x_.is_k_major);
    depth_ -= step_depth;
    ++step_;
    is_first_at_an_end_ = false;
    return is_at_an_end;
  }

 private:
  WL_HOST_DEVICE index_t stride_of_squares(bool across_lines) const {
    return step_depth * (across_lines ? x_.whole.pitch : half_bytes);
  }

  WL_HOST_DEVICE void copy_square(address tile, int square) const {
    const int rows = rows_ - square * step_depth, thread = static_cast<int>(thread_);
    const int lines = rows <= 0 ? 0 : x_.is_k_major ? rows : depth_;
    const int reach = least(x_.is_k_major ? depth_ : rows, step_depth) * half_bytes +
                      (x_.is_aligned ? 0 : chunk_bytes - half_bytes);
    const index_t offset = square * stride_of_squares(x_.is_k_major);
    const int own_lines = thread % chunks * chunk_bytes < reach ? lines - thread / chunks : 0;
    address source = global_address(own_ + offset);
    WL_UNROLL
    for (int line = 0; line < step_depth; line += down, source += down * x_.whole.pitch) {
      if (line < own_lines)
        start_chunk_copy<prefetch::line>(
            tile + (thread / chunks * pitch + thread % chunks * chunk_bytes) + line * pitch, source);
    }
    if (thread < least(lines, step_depth) && reach > chunks * chunk_bytes)
      start_chunk_copy<prefetch::line>(tile + thread * pitch + chunks * chunk_bytes,
                                       global_address(spare_ + offset));
  }

  const line_matrix& x_;
  u32 batch_;
  int row_;
  int step_;
  u32 thread_;
  int rows_;  // What is left of the operand.
  int depth_;
  u64 own_;  // This thread's first chunk, and the spare one of the line with its number.
  u64 spare_;
  bool is_first_at_an_end_;
  bool is_last_at_an_end_;
};

}  // namespace wl::detail
