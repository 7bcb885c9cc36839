// One of the arrays that a group walks over.
#pragma once

#include "../../access.cuh"
#include "../vec/element.cuh"

namespace wl::detail {

// With `PadEvery`, the array skips a chunk after each run of that many bytes, counted from its first chunk.
template <class T, space Space, int Align, u32 Hints = no_hints, int PadEvery = 0>
struct operand {
  using element = T;
  static constexpr int element_bytes = sizeof(T);
  static constexpr int grain = grain_of<T, Align>;
  static constexpr u32 hints = Hints;
  static constexpr bool is_shared = Space == space::shared;
  static constexpr bool is_global = Space == space::global;

  address start;

  template <class Index>
  WL_HOST_DEVICE address byte_at(Index offset) const {
    if constexpr (PadEvery != 0)
      offset += static_cast<u32>(offset + phase<chunk_bytes>(0)) / PadEvery * chunk_bytes;
    return start + offset;
  }

  // How far element `index` is past a multiple of `Bytes`. The mask shows the compiler the bits that are
  // zero.
  template <int Bytes>
  WL_HOST_DEVICE int phase(int index) const {
    return ((static_cast<u32>(start) & ~u32{Align - 1}) + index * element_bytes) & (Bytes - 1);
  }

  template <class Index>
  WL_HOST_DEVICE loaded_element<T> load_element(Index index) const {
    return {load_in_pieces<element_bytes, grain, Space, Hints>(byte_at(index * element_bytes))};
  }

  template <class Index>
  WL_HOST_DEVICE void store_element(Index index, const words<element_bytes>& bits) const {
    store_in_pieces<grain, Space, Hints>(byte_at(index * element_bytes), bits);
  }

  // Reads the aligned piece in which the vector starts and, unless `shift` is 0, the next. A padded array is
  // never shifted.
  template <int Lanes, class Index>
  WL_HOST_DEVICE loaded_vector<T, Lanes, grain> load_vector(Index index, int shift) const {
    constexpr int bytes = Lanes * element_bytes;
    const address low = piece_at<bytes>(index * element_bytes);
    loaded_vector<T, Lanes, grain> result{load_words<bytes, Space, Hints>(low), {}, shift};
    if (shift != 0) result.high = load_words<bytes, Space, Hints>(low + bytes);
    return result;
  }

  // For a vector that is aligned.
  template <class Index, int Bytes>
  WL_HOST_DEVICE void store_vector(Index index, const words<Bytes>& bits) const {
    store_words<Bytes, Space, Hints>(piece_at<Bytes>(index * element_bytes), bits);
  }

  template <int Bytes, class Index>
  WL_HOST_DEVICE address piece_at(Index offset) const {
    return byte_at(offset) & (0 - address{Bytes});
  }
};

// A call's options reach those of its arrays that are in global memory.
template <hint... Hints, class T, space Space, int Align>
WL_HOST_DEVICE auto source_at(ptr<T, Space, Align> from) {
  static_assert(((Hints != whole_hint) && ...), "wl::whole is for one thread's loads: leave it out");
  constexpr u32 hints = Space == space::global ? (u32{no_hints} | ... | Hints) : u32{no_hints};
  return operand<remove_const<T>, Space, Align, hints>{address_in<Space>(from.get())};
}

template <hint... Hints, class T, space Space, int Align>
WL_HOST_DEVICE auto destination_at(ptr<T, Space, Align> to) {
  static_assert(store_hints<T, Space>() == no_hints);  // Instantiated for its checks of the pointer.
  return source_at<Hints...>(to);
}

// These exist for their error message.
template <hint... Hints, class T>
WL_HOST_DEVICE auto source_at(T* raw) {
  refuse_raw_pointer<T>();
  return source_at(global(raw));
}
template <hint... Hints, class T>
WL_HOST_DEVICE auto destination_at(T* raw) {
  return source_at(raw);
}

// The same memory as elements of `Bytes` bytes.
template <int Bytes, class T, space Space, int Align, u32 Hints, int PadEvery>
WL_HOST_DEVICE auto in_units(operand<T, Space, Align, Hints, PadEvery> array) {
  return operand<vec<u8, Bytes>, Space, Align, Hints, PadEvery>{array.start};
}

}  // namespace wl::detail
