// Elements and vectors on their way from memory. A load and the first use of its result are kept apart, so
// that a thread can start several loads before it waits for one.
#pragma once

#include "../../vec.cuh"
#include "../chunk/reader.cuh"

namespace wl::detail {

// Whether arrays of these types can be cut into vectors of one length, each a single access.
template <class... T>
inline constexpr bool have_vectors = ((is_power_of_two(sizeof(T)) && sizeof(T) <= chunk_bytes) && ...);

// That length. The largest type fills a chunk: were it the smallest, a thread would move several chunks of
// the largest, and a warp's accesses would no longer be contiguous.
template <class... T>
WL_HOST_DEVICE constexpr int common_lanes() {
  size_t largest = 1;
  ((largest = sizeof(T) > largest ? sizeof(T) : largest), ...);
  return have_vectors<T...> ? chunk_bytes / largest : 1;
}

// `Bytes` bytes at a multiple of `Grain`, in pieces of that size.
template <int Bytes, int Grain, space Space, u32 Hints = no_hints>
WL_HOST_DEVICE words<Bytes> load_in_pieces(address at) {
  words<Bytes> bits{};
  WL_UNROLL
  for (int offset = 0; offset < Bytes; offset += Grain) {
    merge_piece(bits, offset, load_words<Grain, Space, Hints>(at + offset));
  }
  return bits;
}

template <int Grain, space Space, u32 Hints = no_hints, int Bytes>
WL_HOST_DEVICE void store_in_pieces(address at, const words<Bytes>& bits) {
  WL_UNROLL
  for (int offset = 0; offset < Bytes; offset += Grain) {
    store_words<Grain, Space, Hints>(at + offset, piece_of<Grain>(bits, offset));
  }
}

template <class T>
struct loaded_element {
  words<sizeof(T)> whole;

  WL_HOST_DEVICE words<sizeof(T)> bits() const { return whole; }
  WL_HOST_DEVICE vec<T, 1> value() const { return copy_bits<vec<T, 1>>(whole); }
};

template <class T, int Lanes, int Grain>
struct loaded_vector {
  piece_pair<sizeof(T) * Lanes, Grain> pieces;

  WL_HOST_DEVICE words<sizeof(T) * Lanes> bits() const { return pieces.bits(); }
  WL_HOST_DEVICE vec<T, Lanes> value() const { return copy_bits<vec<T, Lanes>>(bits()); }
};

// The bits of function(inputs[i]...) as an Out, for each lane i in [begin, end). The function sees no other.
template <class Out, int Lanes, class Function, class... Vectors>
WL_HOST_DEVICE words<sizeof(Out) * Lanes> map_lanes(Function& function, int begin, int end,
                                                    Vectors... inputs) {
  using bits = words<sizeof(Out) * Lanes>;
  auto result = copy_bits<vec<Out, Lanes>>(bits{});
  WL_UNROLL
  for (int i = 0; i < Lanes; ++i) {
    if (i >= begin && i < end) result[i] = convert_lane<Out>(function(inputs[i]...));
  }
  return copy_bits<bits>(result);
}

}  // namespace wl::detail
