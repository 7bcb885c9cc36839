// From an operand's tile in shared memory to the registers of arch/tensor_core.cuh. This is where an odd
// operand is realigned: a lane needs only pairs of elements, and reads each element where it lies.
//
// Lines 8 apart have the same phase, and all of a lane's lines are, so it works out two addresses once.
#pragma once

#include "../arch/tensor_core.cuh"
#include "raw_tile.cuh"

namespace wl::detail {

// 16 rows, as four squares along k.
struct row_fragments {
  chunk squares[step_depth / 16];

  // Past the end of k a tile holds anything, and NaN times 0 is NaN.
  WL_HOST_DEVICE void keep_first(int depth, u32 lane) {
    WL_UNROLL
    for (int i = 0; i < step_depth / 4; ++i) {
      const int left = depth - static_cast<int>(lane % 4 * 2) - i / 2 * 8;
      squares[i / 4].word[i % 4] &= left >= 2 ? ~0U : left == 1 ? 0xFFFF : 0;
    }
  }
};

// The line and the chunk that a lane names to move a square of 16 x 16 elements.
struct square_place {
  u32 line;
  u32 chunk;

  WL_HOST_DEVICE static square_place of(u32 lane, bool lines_are_rows) {
    return lines_are_rows ? square_place{lane % 16, lane / 16}
                          : square_place{lane % 8 + lane / 16 * 8, lane / 8 % 2};
  }
};

class operand_reader {
  static constexpr int pitch = raw_square::pitch;

 public:
  // For 16 rows from `top` on, of a raw_square that starts at `corner` in any step. An aligned operand needs
  // no realigning, and with `is_aligned` it is read in fewer instructions.
  WL_HOST_DEVICE operand_reader(bool is_k_major, bool is_aligned, const line_corner& corner, u32 top,
                                u32 lane)
      : is_k_major_(is_k_major), is_aligned_(is_aligned) {
    const u32 row = top + lane / 4, depth = lane % 4 * 2;
    if (is_aligned_) {
      const square_place own = square_place::of(lane, is_k_major_);
      first_ = own.line * pitch + own.chunk * chunk_bytes + top * (is_k_major_ ? pitch : half_bytes);
    } else if (is_k_major_) {
      const u32 byte = corner.phase_of(row) + depth * half_bytes;
      first_ = row * pitch + byte % chunk_bytes;
      second_ = row * pitch + (byte + half_bytes) % chunk_bytes;
      from_next_ = (byte >= chunk_bytes ? 0xFFFF : 0) | (byte + half_bytes >= chunk_bytes ? 0xFFFF0000 : 0);
    } else {
      first_ = depth * pitch + corner.phase_of(depth) + row * half_bytes;
      second_ = (depth + 1) * pitch + corner.phase_of(depth + 1) + row * half_bytes;
    }
  }

  // It can read `down` rows further on too, a multiple of 16.
  WL_HOST_DEVICE row_fragments read(address tile, int down = 0) const {
    tile += down * (is_k_major_ ? pitch : half_bytes);
#ifdef __CUDA_ARCH__
    if (is_aligned_) return is_k_major_ ? read_aligned<true>(tile) : read_aligned<false>(tile);
#endif
    return is_k_major_ ? read_along_lines(tile) : read_across_lines(tile);
  }

 private:
#ifdef __CUDACC__
  template <bool IsKMajor>
  WL_DEVICE row_fragments read_aligned(address tile) const {
    row_fragments rows;
    WL_UNROLL
    for (int s = 0; s < step_depth / 16; ++s)
      rows.squares[s] = load_matrices<!IsKMajor>(tile + first_ + s * 16 * (IsKMajor ? half_bytes : pitch));
    return rows;
  }
#endif

  WL_HOST_DEVICE u32 pair_at(address tile, int offset) const {
    return load_words<half_bytes, space::shared>(tile + first_ + offset).word[0] |
           load_words<half_bytes, space::shared>(tile + second_ + offset).word[0] << 16;
  }

  // Were each lane to follow its elements into the next chunk, rows of different phases would meet in a bank.
  // So all read the same chunk at once, and a lane then takes each element from one read or the next.
  WL_HOST_DEVICE row_fragments read_along_lines(address tile) const {
    row_fragments rows;
    WL_UNROLL
    for (int lower = 0; lower < 2; ++lower) {
      u32 pair = pair_at(tile, lower * 8 * pitch);
      WL_UNROLL
      for (int j = 0; j < step_depth / 8; ++j) {
        const u32 next = pair_at(tile, lower * 8 * pitch + (j + 1) * chunk_bytes);
        rows.squares[j / 2].word[j % 2 * 2 + lower] = (pair & ~from_next_) | (next & from_next_);
        pair = next;
      }
    }
    return rows;
  }

  WL_HOST_DEVICE row_fragments read_across_lines(address tile) const {
    row_fragments rows;
    WL_UNROLL
    for (int i = 0; i < step_depth / 4; ++i)
      rows.squares[i / 4].word[i % 4] = pair_at(tile, i / 2 * 8 * pitch + i % 2 * 8 * half_bytes);
    return rows;
  }

  bool is_k_major_;
  bool is_aligned_;
  u32 first_ = 0;
  u32 second_ = 0;
  u32 from_next_ = 0;
};

}  // namespace wl::detail
