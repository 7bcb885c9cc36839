// The one realignment routine. Memory is a row of aligned 16-byte chunks; 16 bytes at any address are the end
// of one chunk and the start of the next, shifted together in registers. Only the chunks at the two ends of a
// range are touched in pieces.
//
// `Grain` is a power of two known to divide every phase and bound; a larger one compiles to less code.
// `Memory` is one chunk of some address space:
//   template <int Bytes> words<Bytes> load(int offset) const;
//   template <int Bytes> void store(int offset, words<Bytes> value) const;
// where Bytes is 1, 2, 4, 8 or 16 and divides offset.
#pragma once

#include "../arch/memory.cuh"

namespace wl::detail {

// The word that starts `bits` (below 32) into the pair.
WL_HOST_DEVICE u32 funnel_shift(u32 low, u32 high, u32 bits) {
#ifdef __CUDA_ARCH__
  return __funnelshift_r(low, high, bits);
#else
  return static_cast<u32>((u64{high} << 32 | low) >> bits);
#endif
}

// The 16 bytes that start `phase` (below 16) into the pair. Selects, since a run-time index would move the
// words to local memory.
template <int Grain = 1>
WL_HOST_DEVICE chunk realign(const chunk& low, const chunk& high, int phase) {
  const u32 pair[8] = {low.word[0],  low.word[1],  low.word[2],  low.word[3],
                       high.word[0], high.word[1], high.word[2], high.word[3]};
  const bool skip_two = Grain <= 8 && (phase & 8) != 0;
  const bool skip_one = Grain <= 4 && (phase & 4) != 0;
  u32 six[6];
  WL_UNROLL
  for (int i = 0; i < 6; ++i) six[i] = skip_two ? pair[i + 2] : pair[i];
  u32 five[5];
  WL_UNROLL
  for (int i = 0; i < 5; ++i) five[i] = skip_one ? six[i + 1] : six[i];
  chunk result;
  WL_UNROLL
  for (int i = 0; i < 4; ++i) {
    result.word[i] = Grain < 4 ? funnel_shift(five[i], five[i + 1], (phase & 3) * 8) : five[i];
  }
  return result;
}

// The aligned piece of `Bytes` bytes at `offset` in a chunk.
template <int Bytes>
WL_HOST_DEVICE words<Bytes> extract_piece(const chunk& from, int offset) {
  const u32 low = (offset & 8) != 0 ? from.word[2] : from.word[0];
  const u32 high = (offset & 8) != 0 ? from.word[3] : from.word[1];
  if constexpr (Bytes == 8) {
    return {{low, high}};
  } else {
    return {{((offset & 4) != 0 ? high : low) >> (Bytes < 4 ? (offset & 3) * 8 : 0)}};
  }
}

// Puts a piece at `offset` in a chunk that is still zero there.
template <int Bytes>
WL_HOST_DEVICE void insert_piece(chunk& into, int offset, const words<Bytes>& piece) {
  WL_UNROLL
  for (int i = 0; i < 4; ++i) {
    // Bit tests and selects: from `if (i == offset / 4)` the compiler builds a jump table.
    const bool in_half = ((offset & 8) != 0) == (i >= 2);
    if constexpr (Bytes == 8) {
      into.word[i] = in_half ? piece.word[i % 2] : into.word[i];
    } else {
      const u32 bits = piece.word[0] << (Bytes < 4 ? (offset & 3) * 8 : 0);
      const u32 in_word = ((offset & 4) != 0) == (i % 2 == 1) ? bits : 0;
      into.word[i] |= in_half ? in_word : 0;
    }
  }
}

template <int Bytes>
struct width {
  static constexpr int bytes = Bytes;
};

// Covers bytes [begin, end) of a chunk, short of a `Whole`, with the fewest aligned pieces: they grow up to a
// boundary, then shrink. Calls `visit(width<Bytes>{}, offset)` for each. Masking the offset changes nothing,
// but lets a checker prove its alignment.
template <int Bytes, int Whole = chunk_bytes, class Visit>
WL_HOST_DEVICE void for_each_piece(int& begin, int end, Visit& visit) {
  if constexpr (Bytes < Whole / 2) {
    if ((begin & Bytes) != 0 && begin + Bytes <= end) {
      visit(width<Bytes>{}, begin & -Bytes);
      begin += Bytes;
    }
    for_each_piece<Bytes * 2, Whole>(begin, end, visit);
  }
  if constexpr (Bytes < Whole) {
    if (begin + Bytes <= end) {
      visit(width<Bytes>{}, begin & -Bytes);
      begin += Bytes;
    }
  }
}

template <class Memory>
struct piece_loader {
  const Memory& memory;
  chunk& into;

  template <int Bytes>
  WL_HOST_DEVICE void operator()(width<Bytes>, int offset) const {
    insert_piece<Bytes>(into, offset, memory.template load<Bytes>(offset));
  }
};

template <class Memory>
struct piece_storer {
  const Memory& memory;
  const chunk& from;

  template <int Bytes>
  WL_HOST_DEVICE void operator()(width<Bytes>, int offset) const {
    memory.template store<Bytes>(offset, extract_piece<Bytes>(from, offset));
  }
};

// Bytes [begin, end) of a chunk, in place, and zero elsewhere. Reads nothing else. The bounds may lie outside
// the chunk.
template <int Grain = 1, class Memory>
WL_HOST_DEVICE chunk load_part(const Memory& memory, int begin, int end) {
  if (begin <= 0 && end >= chunk_bytes) return memory.template load<chunk_bytes>(0);
  chunk result{};
  const piece_loader<Memory> load_piece{memory, result};
  begin = begin < 0 ? 0 : begin;
  for_each_piece<Grain>(begin, end > chunk_bytes ? chunk_bytes : end, load_piece);
  return result;
}

// Writes bytes [begin, end) of a chunk and nothing else. The bounds may lie outside the chunk.
template <int Grain = 1, class Memory>
WL_HOST_DEVICE void store_part(const Memory& memory, const chunk& value, int begin, int end) {
  if (begin <= 0 && end >= chunk_bytes) {
    memory.template store<chunk_bytes>(0, value);
    return;
  }
  const piece_storer<Memory> store_piece{memory, value};
  begin = begin < 0 ? 0 : begin;
  for_each_piece<Grain>(begin, end > chunk_bytes ? chunk_bytes : end, store_piece);
}

}  // namespace wl::detail
