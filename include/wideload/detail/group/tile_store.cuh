// How a group writes a tile in shared memory to rows at any address.
//
//   tile      |a b c d|e f g h|i j k l|
//   memory  |. . . a|b c d e|f g h i|j k l .|
//
// Neighbouring threads shift whole chunks together, so a sector inside a row is written at once. The two ends
// of each row come afterwards, since a warp that met one would wait while a single thread stored its pieces.
#pragma once

#include "../chunk/reader.cuh"
#include "../traits.cuh"

namespace wl::detail {

// The tile has rows of `RowBytes`, `Pitch` apart. `Grain` divides every address and size.
template <int RowBytes, int Pitch, int Grain>
struct tile_store {
  u64 first;  // Of the destination, in global memory.
  index_t stride;
  int rows;  // How much of the tile is written.
  int bytes;
  bool overlaps = false;  // The next tile, by a sector. The two then part at the start of one.
  bool follows_another = false;

  // L2 must fetch a sector before it can take a part of it, and this lets it do so early. On an H100 that
  // makes odd rows of 256 bytes a third faster, and those of 512 no faster.
  WL_HOST_DEVICE void prefetch_ends(u32 rank, u32 size) const {
    WL_NO_UNROLL
    for (u32 end = rank; end < 2U * rows && RowBytes < 512 && !overlaps; end += size) {
      const address at = first + end / 2 * stride + end % 2 * bytes;
      if (at % sector_bytes != 0) prefetch_to_l2(at - end % 2);
    }
  }

  WL_HOST_DEVICE void write(address tile, u32 rank, u32 size) const {
    write_chunks(tile, rank, size);
    if ((first | stride | bytes) % chunk_bytes != 0) write_ends(tile, rank, size);
  }

  // The bytes of a row before its first whole chunk.
  WL_HOST_DEVICE int head_of(u32 row) const {
    return static_cast<int>(0 - static_cast<u32>(first + row * stride)) & (chunk_bytes - 1) & -Grain;
  }

  // The part of a row that is this tile's to write.
  WL_HOST_DEVICE int to_sector(u32 row) const {
    return static_cast<int>(0 - static_cast<u32>(first + row * stride)) & (sector_bytes - 1);
  }
  WL_HOST_DEVICE int begin_of(u32 row) const { return overlaps && follows_another ? to_sector(row) : 0; }
  WL_HOST_DEVICE int end_of(u32 row) const {
    return overlaps ? least(bytes, RowBytes - sector_bytes + to_sector(row)) : bytes;
  }

  // Rows a period apart have one head. A thread keeps to such rows, and so does its warp, which can then
  // branch on the head where it would otherwise select each word.
  WL_HOST_DEVICE void write_chunks(address tile, u32 rank, u32 size) const {
    constexpr u32 chunks = (RowBytes + chunk_bytes - 1) / chunk_bytes;
    const u32 period = (overlaps ? sector_bytes : chunk_bytes) / Grain;
    u32 together_log2 = 0;  // Of the rows of one head that are written at once.
    while (chunks * 2 << together_log2 <= 32 || period * chunks * 2 << together_log2 <= size) ++together_log2;
    WL_NO_UNROLL
    for (u32 cell = rank; cell < period * chunks << together_log2; cell += size) {
      const u32 row =
          (cell / chunks >> together_log2) + (cell / chunks & ((1U << together_log2) - 1)) * period;
      const int head = head_of(row), offset = head + static_cast<int>(cell % chunks) * chunk_bytes;
      if (offset < begin_of(row) || offset + chunk_bytes > end_of(row)) continue;
      const column own{first + row * stride + offset, tile + row * Pitch + (offset - head),
                       rows - static_cast<int>(row), static_cast<int>(period << together_log2), head};
      if (head < 8) {
        head < 4 ? write_column<0>(own) : write_column<4>(own);
      } else {
        head < 12 ? write_column<8>(own) : write_column<12>(own);
      }
    }
  }

  struct column {
    address to;
    address from;
    int rows;
    int step;
    int head;
  };

  template <int WholeWords>
  WL_HOST_DEVICE void write_column(column c) const {
    constexpr int batch = 4;
    WL_NO_UNROLL
    for (; c.rows > 0; c.rows -= batch * c.step) {
      piece_pair<chunk_bytes, Grain> pairs[batch];
      WL_UNROLL
      for (int i = 0; i < batch; ++i, c.from += c.step * Pitch) {
        if (c.rows > i * c.step)
          pairs[i] = read_pieces<chunk_bytes, Grain, space::shared>(c.from & ~address{15},
                                                                    WholeWords | (c.head & 3));
      }
      WL_UNROLL
      for (int i = 0; i < batch; ++i, c.to += c.step * stride) {
        pairs[i].phase = WholeWords | (c.head & 3);
        if (c.rows > i * c.step)
          store_words<chunk_bytes, space::global>(c.to & ~address{15}, pairs[i].bits());
      }
    }
  }

  WL_HOST_DEVICE void write_ends(address tile, u32 rank, u32 size) const {
    WL_NO_UNROLL
    for (u32 index = rank; index < 2U * rows; index += size) {
      const u32 row = index / 2;
      const int head = head_of(row);
      const int from = index % 2 == 0 ? -chunk_bytes : greatest(end_of(row) - head, 0) & -chunk_bytes;
      const int begin = greatest(begin_of(row) - from - head, 0),
                end = least(end_of(row) - from - head, chunk_bytes);
      if (begin >= end) continue;
      const auto pair =
          read_pieces<chunk_bytes, Grain, space::shared>(tile + row * Pitch + from, head, begin, end);
      store_part<Grain>(chunk_at<space::global>((first + row * stride + from + head) & ~address{15}),
                        pair.bits(), begin, end);
    }
  }
};

}  // namespace wl::detail
