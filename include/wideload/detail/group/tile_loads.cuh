// The ways in which a group moves the corner of a matrix into a tile in shared memory.
#pragma once

#include "../../matrix.cuh"
#include "../arch/async.cuh"
#include "../chunk/reader.cuh"
#include "../traits.cuh"
#include "cells.cuh"

namespace wl::detail {

// The first `size` of `Bytes` aligned bytes, then zeros. cp.async could do that at once, but
// compute-sanitizer takes it for a read of all the bytes.
template <int Bytes, int Element>
WL_HOST_DEVICE void start_padded_load(address shared, address global, int size) {
  if (Bytes == Element || size <= 0 || size >= Bytes) {
    start_load_or_zero<Bytes>(shared, global, size > 0);
  } else if constexpr (Bytes > Element) {
    WL_NO_UNROLL
    for (int at = 0; at < Bytes; at += Element)
      start_load_or_zero<Element>(shared + at, global + at, at < size);
  }
}

// `Rows` by `Columns` elements of the source go to a tile whose rows are `Pitch` bytes apart.
template <class T, int Rows, int Columns, int Pitch, bool Transposes>
class tile_load {
  static constexpr int element = sizeof(T);
  static constexpr int row_bytes = Columns * element;

 public:
  WL_HOST_DEVICE tile_load(address tile, const matrix<const T>& from)
      : tile_(tile),
        source_(address_in<space::global>(from.data)),
        stride_(from.ld * element),
        rows_(from.rows),
        columns_(from.columns) {}

  template <class Group>
  WL_HOST_DEVICE void start(Group group) const {
    constexpr int word = element < 4 ? 4 : element;
    if constexpr (Transposes) {
      // A warp takes 8 elements of 4 rows. They go to 8 rows of the tile, which its padding puts in other
      // banks.
      start_pieces<element, 8>(group);
    } else if (is_aligned_to(chunk_bytes)) {
      start_pieces<chunk_bytes, 32>(group);
    } else if (element == word || is_aligned_to(word)) {
      start_pieces<word, 32>(group);
    } else if constexpr (element < word) {
      realign_chunks(group);
    }
  }

 private:
  WL_HOST_DEVICE bool is_aligned_to(u32 bytes) const {
    return static_cast<u32>(source_ | stride_) % bytes == 0;
  }

  // A cell is given as the thread's own part plus a constant, which can then fold into the instruction.
  WL_HOST_DEVICE address in_source(u32 row, u32 r, u32 byte, u32 b) const {
    return source_ + (row * stride_ + byte) + r * stride_ + b;
  }

  WL_HOST_DEVICE address in_tile(u32 row, u32 r, u32 byte, u32 b) const {
    if constexpr (Transposes) {
      return tile_ + (byte / element * Pitch + row * element) + (b / element * Pitch + r * element);
    } else {
      return tile_ + (row * Pitch + byte) + (r * Pitch + b);
    }
  }

  template <int Bytes, int Across, class Group>
  WL_HOST_DEVICE void start_pieces(Group group) const {
    constexpr int pieces = (row_bytes + Bytes - 1) / Bytes;
    if (Bytes >= 4 && row_bytes % Bytes == 0 && rows_ >= Rows && columns_ >= Columns) {
      for_each_cell<Rows, pieces, Across>(group, [&](u32 row, u32 r, u32 piece, u32 p) {
        if constexpr (Bytes >= 4) {
          start_piece_load<Bytes>(in_tile(row, r, piece * Bytes, p * Bytes),
                                  in_source(row, r, piece * Bytes, p * Bytes));
        }
      });
      return;
    }
    const u32 rows = clamped(rows_, Rows);
    const int bytes = clamped(columns_, Columns) * element;
    for_each_cell<Rows, pieces, Across>(group, [&](u32 row, u32 r, u32 piece, u32 p) {
      const int size = row + r < rows ? bytes - static_cast<int>(piece + p) * Bytes : 0;
      start_padded_load<Bytes, element>(in_tile(row, r, piece * Bytes, p * Bytes),
                                        in_source(row, r, piece * Bytes, p * Bytes), size);
    });
  }

  // No asynchronous copy is narrower than a word, so these go through registers.
  template <class Group>
  WL_HOST_DEVICE void realign_chunks(Group group) const {
    const u32 rows = clamped(rows_, Rows);
    const int bytes = clamped(columns_, Columns) * element;
    constexpr int chunks = (row_bytes + chunk_bytes - 1) / chunk_bytes;
    for_each_cell<Rows, chunks, 32>(group, [&](u32 row, u32 r, u32 piece, u32 p) {
      const address at = in_source(row, r, piece * chunk_bytes, p * chunk_bytes);
      const int before = static_cast<int>(piece + p) * chunk_bytes;
      const int size = (row + r < rows ? bytes : 0) - before;
      store_words<chunk_bytes, space::shared>(
          in_tile(row, r, piece * chunk_bytes, p * chunk_bytes),
          read_exactly<element, chunk_at<space::global>>(at, size, before));
    });
  }

  address tile_;
  address source_;
  u64 stride_;
  index_t rows_;
  index_t columns_;
};

}  // namespace wl::detail
