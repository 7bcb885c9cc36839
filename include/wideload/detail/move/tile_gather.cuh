// Takes elements out of a tile in shared memory, in the order of its lines.
#pragma once

#include "job.cuh"
#include "tile_tables.cuh"

namespace wl::detail {

// The places of N neighbours in a line: each is `base` and a half of a word.
template <int N>
struct element_places {
  u32 base;
  words<sizeof(place_entry) * N> pairs;
};

// Those from element `first` of the window on. The table has rows for `Lanes`, and N is that or 1.
template <int N, int Lanes, int Inputs>
WL_HOST_DEVICE element_places<N> places_from(const staged_tile<Inputs>& t, const staged_input& input,
                                             int first) {
  u32 periods = t.lead + first;
  const u32 entry = input.period.split(periods);
  const u32 row = input.place_table + entry / Lanes * place_row_bytes(Lanes);
  element_places<N> found{periods * input.along_stride, {}};
  if constexpr (N == 1) {
    found.pairs = load_words<2, space::shared>(t.at(row + entry % Lanes * 2));
  } else {
    // A word more, since the first may be in the middle of one.
    const auto read = load_in_pieces<2 * N + 4, 4, space::shared>(t.at(row + entry % Lanes / 2 * 4));
    WL_UNROLL
    for (int i = 0; i < N / 2; ++i)
      found.pairs.word[i] = funnel_shift(read.word[i], read.word[i + 1], entry % 2 * 16);
  }
  return found;
}

template <int Bytes, int Piece, int N>
WL_HOST_DEVICE words<Bytes * N> gather_in_pieces(address shared, swizzle banks, u32 line,
                                                 const element_places<N>& from) {
  words<Bytes * N> bits{};
  WL_UNROLL
  for (int lane = 0; lane < N; ++lane) {
    WL_UNROLL
    for (int offset = 0; offset < Bytes; offset += Piece) {
      constexpr u32 to_each_half = N == 1 ? 1 : 0x10001;
      const u32 both = banks(from.pairs.word[lane / 2] + (line + from.base + offset) * to_each_half);
      const u32 at = N == 1 ? both : lane % 2 == 0 ? both & 0xFFFF : both >> 16;
      merge_piece(bits, lane * Bytes + offset, load_words<Piece, space::shared>(shared + at));
    }
  }
  return bits;
}

// Elements of input I, which are of type T.
template <class T, size_t I, int N, int Inputs>
WL_HOST_DEVICE words<sizeof(T) * N> gather_elements(const staged_tile<Inputs>& t,
                                                    const line_entry<Inputs>& line,
                                                    const element_places<N>& from) {
  const staged_input& input = t.plan.inputs[I];
  constexpr int widest = common_alignment(sizeof(T), chunk_bytes);
  if constexpr (widest > piece_bytes<T>) {
    if (!input.is_wide)
      return gather_in_pieces<sizeof(T), piece_bytes<T>>(t.shared, input.banks, line.place[I], from);
  }
  return gather_in_pieces<sizeof(T), widest>(t.shared, input.banks, line.place[I], from);
}

// A job's result for one element of a line's window.
template <int Lanes, class Job, int Inputs, size_t... I>
WL_HOST_DEVICE auto result_for(const Job& job, const staged_tile<Inputs>& t, const line_entry<Inputs>& line,
                               int element, std::index_sequence<I...>) {
  return job.template apply<1>(0, 1,
                               gather_elements<typename Job::template input<I>, I>(
                                   t, line, places_from<1, Lanes>(t, t.plan.inputs[I], element))...);
}

}  // namespace wl::detail
