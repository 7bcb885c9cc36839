// The one way to read up to 16 bytes at any address.
//
//   memory    |. . . . . a b c|d e f g h . . .|     8 bytes at a phase of 5
//   read_pieces loads both aligned pieces whole, and the caller knows that it may.
//   read_exactly loads a, b c, d e f g and h, and nothing else.
#pragma once

#include "realign.cuh"

namespace wl::detail {

struct byte_range {
  u64 begin;
  u64 end;

  WL_HOST_DEVICE index_t size() const { return static_cast<index_t>(end - begin); }
};

// Adds a piece to bits that are still zero at `offset`, which is known once loops are unrolled.
template <int Bytes, int Piece>
WL_HOST_DEVICE void merge_piece(words<Bytes>& bits, int offset, const words<Piece>& piece) {
  WL_UNROLL
  for (int i = 0; i < (Piece + 3) / 4; ++i) bits.word[offset / 4 + i] |= piece.word[i] << offset % 4 * 8;
}

// The reverse. Above a piece of one or two bytes, the rest of its word remains.
template <int Piece, int Bytes>
WL_HOST_DEVICE words<Piece> piece_of(const words<Bytes>& bits, int offset) {
  words<Piece> piece{};
  WL_UNROLL
  for (int i = 0; i < (Piece + 3) / 4; ++i) piece.word[i] = bits.word[offset / 4 + i] >> offset % 4 * 8;
  return piece;
}

// The bytes that start `phase` into the first of two aligned pieces of their own size. They are shifted
// together only when they are used, so that a thread can start several loads before it waits for one.
template <int Bytes, int Grain>
struct piece_pair {
  words<Bytes> low;
  words<Bytes> high;
  int phase;

  WL_HOST_DEVICE words<Bytes> bits() const {
    if constexpr (Grain >= Bytes) {
      return low;
    } else if constexpr (Bytes == chunk_bytes) {
      return realign<Grain>(low, high, phase);
    } else {
      chunk both{};
      merge_piece(both, 0, low);
      merge_piece(both, Bytes, high);
      return piece_of<Bytes>(realign<Grain>(both, chunk{}, phase & (Bytes - 1)), 0);
    }
  }
};

// The bytes `phase` past the aligned address `low`. A piece that has none of [begin, end) is not loaded.
template <int Bytes, int Grain, space Space, u32 Hints = no_hints>
WL_HOST_DEVICE piece_pair<Bytes, Grain> read_pieces(address low, int phase, int begin = 0, int end = Bytes) {
  piece_pair<Bytes, Grain> pair{{}, {}, phase};
  if (Grain >= Bytes || begin == 0 || phase + begin < Bytes) pair.low = load_words<Bytes, Space, Hints>(low);
  if (Grain < Bytes && phase + end > Bytes) pair.high = load_words<Bytes, Space, Hints>(low + Bytes);
  return pair;
}

// The same for the bytes at any address.
template <int Bytes, int Grain, space Space>
WL_HOST_DEVICE piece_pair<Bytes, Grain> read_pieces_at(address at, int begin = 0, int end = Bytes) {
  return read_pieces<Bytes, Grain, Space>(at & (0 - address{Bytes}), static_cast<int>(at & (Bytes - 1)),
                                          begin, end);
}

// The first `size` of the 16 bytes at any multiple of `Grain`, then zeros. `slack` bytes before them may be
// read too, and so may all up to `size`, which can be past 16; where that covers a chunk, it is one load.
template <int Grain, class Memory>
WL_HOST_DEVICE chunk read_exactly(address at, int size, int slack = 0) {
  const address low = at & (0 - address{chunk_bytes});
  const int phase = static_cast<int>(at) & (chunk_bytes - 1) & -Grain;
  const int end = phase + size;
  const chunk first = load_part<Grain>(Memory{low}, phase - slack, end);
  const chunk second = load_part<Grain>(Memory{low + chunk_bytes}, 0, phase == 0 ? 0 : end - chunk_bytes);
  return realign<Grain>(first, second, phase);
}

}  // namespace wl::detail
