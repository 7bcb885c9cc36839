// One thread's access to the first `size` of `Bytes` bytes, at an address that is a multiple of `Align`.
//
// All the bytes are the common case. It branches on the address, and in each arm the pieces are known at
// compile time: a float4 that starts 4 bytes into a chunk is three instructions, of 4, 8 and 4 bytes. Fewer
// bytes are the edge of an array, and go through realign.cuh.
//
// `Memory`, made from an address, and `Grain` are those of realign.cuh. `Widest` is the memory's widest
// access.
#pragma once

#include "../arch/memory.cuh"
#include "../arch/warp.cuh"
#include "../traits.cuh"
#include "reader.cuh"

namespace wl::detail {

template <int Bytes>
inline constexpr int chunks_in = (Bytes + chunk_bytes - 1) / chunk_bytes;

// The widest piece, up to `limit`, that is aligned at `offset` and fits in `bytes`.
WL_HOST_DEVICE constexpr int widest_piece(int offset, int bytes, int limit) {
  int piece = common_alignment(offset, limit);
  while (piece > bytes) piece /= 2;
  return piece;
}

// Moves bytes [Done, Bytes) of a value whose address is `Phase` past a multiple of `Limit`.
template <bool IsStore, class Memory, int Limit, int Phase, int Done = 0, int Bytes>
WL_HOST_DEVICE void move_at_phase(address at, words<Bytes>& value) {
  if constexpr (Done < Bytes) {
    constexpr int bytes = widest_piece(Phase + Done, Bytes - Done, Limit);
    constexpr int shift = Done % 4 * 8;
    const Memory memory{at + Done};
    words<bytes> piece{};
    if constexpr (!IsStore) piece = memory.template load<bytes>(0);
    WL_UNROLL
    for (int i = 0; i < (bytes + 3) / 4; ++i) {
      const int low = Done / 4 + i;
      const bool straddles = shift != 0 && low + 1 < (Bytes + 3) / 4;
      if constexpr (IsStore) {
        piece.word[i] =
            straddles ? funnel_shift(value.word[low], value.word[low + 1], shift) : value.word[low] >> shift;
      } else {
        value.word[low] |= piece.word[i] << shift;
        if (straddles) value.word[low + 1] = piece.word[i] >> (32 - shift) % 32;
      }
    }
    if constexpr (IsStore) memory.template store<bytes>(0, piece);
    move_at_phase<IsStore, Memory, Limit, Phase, Done + bytes>(at, value);
  }
}

// Finds the phase by testing the address from `Bit` up.
template <bool IsStore, class Memory, int Limit, int Bit, int Phase = 0, int Bytes>
WL_HOST_DEVICE void move_by_phase(address at, words<Bytes>& value) {
  if constexpr (Bit >= Limit) {
    move_at_phase<IsStore, Memory, Limit, Phase>(at, value);
  } else if ((at & Bit) == 0) {
    move_by_phase<IsStore, Memory, Limit, Bit * 2, Phase>(at, value);
  } else {
    move_by_phase<IsStore, Memory, Limit, Bit * 2, Phase + Bit>(at, value);
  }
}

// Pieces of 32 bytes are used only where they are promised, since they would double the arms.
template <bool IsStore, class Memory, int Widest, int Align, int Bytes>
WL_HOST_DEVICE void move_all(address at, words<Bytes>& value) {
  constexpr int limit = widest_piece(0, Bytes, Align >= Widest ? Widest : chunk_bytes);
  move_by_phase<IsStore, Memory, limit, Align>(at, value);
}

// How far an address is past the start of a chunk. The mask shows the compiler the bits that are zero.
template <int Align>
WL_HOST_DEVICE int phase_of(address at) {
  return static_cast<int>(at) & (chunk_bytes - 1) & -Align;
}

WL_HOST_DEVICE address start_of_chunk(address at) { return at & (0 - address{chunk_bytes}); }

// The bytes past `size` are zero.
template <class Memory, int Widest, int Align, int Grain, int Bytes>
WL_HOST_DEVICE words<Bytes> load_unaligned(address at, int size) {
  words<Bytes> result{};
  if (size >= Bytes) {
    move_all<false, Memory, Widest, Align>(at, result);
  } else if (size > 0) {
    const address start = at & (0 - address{Align});  // The mask shows the compiler the bits that are zero.
    WL_UNROLL
    for (int done = 0; done < Bytes - Grain; done += chunk_bytes) {
      const chunk part = read_exactly<Grain, Memory>(start + done, size - done, done);
      WL_UNROLL
      for (int i = done / 4; i < done / 4 + 4 && i < (Bytes + 3) / 4; ++i) result.word[i] = part.word[i % 4];
    }
  }
  return result;
}

template <class Memory, int Widest, int Align, int Grain, int Bytes>
WL_HOST_DEVICE void store_unaligned(address at, words<Bytes> value, int size) {
  if (size >= Bytes) {
    move_all<true, Memory, Widest, Align>(at, value);
  } else if (size > 0) {
    // Chunk 0 takes the bytes before the first boundary, and is empty if the address is on one. That keeps
    // the shift below 16.
    const int head = phase_of<Align>(0 - at);
    const address boundary = Align < chunk_bytes ? start_of_chunk(at + chunk_bytes - 1) : at;
    chunk parts[chunks_in<Bytes> + 2] = {};
    WL_UNROLL
    for (int i = 0; i < (Bytes + 3) / 4; ++i) parts[i / 4 + 1].word[i % 4] = value.word[i];
    WL_UNROLL
    for (int i = Align < chunk_bytes ? 0 : 1; i <= chunks_in<Bytes - Grain>; ++i) {
      const int begin = chunk_bytes - head - i * chunk_bytes;
      const Memory memory{boundary + i * chunk_bytes - chunk_bytes};
      store_part<Grain>(memory, realign<Grain>(parts[i], parts[i + 1], head), begin, begin + size);
    }
  }
}

#ifdef __CUDACC__

// For an address that is no multiple of `Piece`. L2 takes each part of a sector as long as a whole one, so
// where the next lane's bytes follow, this lane stores the aligned piece that the two share.
//
//   lanes    0 0 0 0 1 1 1 1 2 2 2 2
//   stores     0|0 0 0 0|1 1 1 1|2 2 2
template <class Memory, int Grain, int Piece, int Bytes>
WL_DEVICE void store_with_neighbours(address at, const words<Bytes>& value) {
  const u32 present = __activemask(), lane = own_lane();
  const auto next = shuffled<shuffle_by::down>(piece_of<Piece>(value, 0), 1, present);
  const bool joins_next =
      shuffled<shuffle_by::down>(at, 1, present) == at + Bytes && (present >> lane & 2) != 0;
  const bool is_joined = (__ballot_sync(present, joins_next) << 1 >> lane & 1) != 0;
  const int head = static_cast<int>(0 - at) & (Piece - 1) & -Grain;
  const address boundary = (at + head) & (0 - address{Piece});
  const auto shifted = [&](const words<Piece>& low, const words<Piece>& high) {
    return piece_pair<Piece, Grain>{low, high, head}.bits();
  };

  __syncwarp(present);  // With the one below, it keeps each lane's bytes in order with its other accesses.
  words<Piece> last{};
  WL_UNROLL
  for (int done = 0; done < Bytes; done += Piece) {
    const bool is_last = done + Piece == Bytes;
    last = shifted(piece_of<Piece>(value, done),
                   is_last ? next : piece_of<Piece>(value, (done + Piece) % Bytes));
    if (!is_last || joins_next) Memory{boundary + done}.template store<Piece>(0, last);
  }
  // A lane with no neighbour stores that end in parts. The first lane and the last do so together.
  WL_NO_UNROLL
  for (int ends = (is_joined ? 0 : 1) | (joins_next ? 0 : 2); ends != 0; ends &= ends - 1) {
    const bool is_head = (ends & 1) != 0;
    const auto bits = copy_bits<chunk>(is_head ? shifted({}, piece_of<Piece>(value, 0)) : last);
    const Memory memory{is_head ? boundary - Piece : boundary + Bytes - Piece};
    const piece_storer<Memory> store_piece{memory, bits};
    int begin = is_head ? Piece - head : 0;
    for_each_piece<Grain, Piece>(begin, is_head ? Piece : Piece - head, store_piece);
  }
  __syncwarp(present);
}

#endif

// As store_unaligned, for threads whose values are likely to follow each other in global memory.
template <class Memory, int Widest, int Align, int Grain, int Bytes>
WL_HOST_DEVICE void store_in_turn(address at, words<Bytes> value, int size) {
#ifdef __CUDA_ARCH__
  constexpr int piece = least(Bytes, chunk_bytes);
  if constexpr (Align < piece && piece >= 4 && is_power_of_two(piece) && Bytes % piece == 0) {
    if (size >= Bytes && at % piece != 0) return store_with_neighbours<Memory, Grain, piece>(at, value);
    if (size >= Bytes) return move_all<true, Memory, Widest, piece>(at & (0 - address{piece}), value);
  }
#endif
  store_unaligned<Memory, Widest, Align, Grain>(at, value, size);
}

}  // namespace wl::detail
