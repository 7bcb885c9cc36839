// One of the arrays that a group walks over.
#pragma once

#include "../../access.cuh"
#include "../vec/element.cuh"

namespace wl {

// In place of an array that is read: element i is the number i, as a wl::index_t.
inline constexpr struct element_index_type {
} element_index{};

}  // namespace wl

namespace wl::detail {

// With `PadEvery`, the array skips a chunk after each run of that many bytes, counted from its first chunk.
template <class T, space Space, int Align, u32 Hints = no_hints, int PadEvery = 0>
struct operand {
  using element = T;
  using shown = T;  // To the user's function.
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
    return {read_pieces<bytes, grain, Space, Hints>(piece_at<bytes>(index * element_bytes), shift)};
  }

  // The same in half the registers, for whole words. One that is shifted takes a load for each.
  template <int Lanes, class Index>
  WL_HOST_DEVICE auto load_compact_vector(Index index, int shift) const {
    constexpr int bytes = Lanes * element_bytes;
    if constexpr (is_global && grain >= 4) {
      const auto bits = shift == 0
                            ? load_words<bytes, Space, Hints>(piece_at<bytes>(index * element_bytes))
                            : load_in_pieces<bytes, grain, Space, Hints>(byte_at(index * element_bytes));
      return loaded_vector<T, Lanes, bytes>{{bits, {}, 0}};
    } else {
      return load_vector<Lanes>(index, shift);
    }
  }

  // For a vector that is aligned.
  template <class Index, int Bytes>
  WL_HOST_DEVICE void store_vector(Index index, const words<Bytes>& bits) const {
    store_words<Bytes, Space, Hints>(piece_at<Bytes>(index * element_bytes), bits);
  }

  // For one that may not be.
  template <class Index, int Bytes>
  WL_HOST_DEVICE void store_anywhere(Index index, const words<Bytes>& bits) const {
    using memory = chunk_at<Space, Hints>;
    if constexpr (is_global) {
      store_in_turn<memory, chunk_bytes, grain, grain>(byte_at(index * element_bytes), bits, Bytes);
    } else {
      store_unaligned<memory, chunk_bytes, grain, grain>(byte_at(index * element_bytes), bits, Bytes);
    }
  }

  // A vector that starts `Phase` bytes into a word, in words and parts of them. That is more loads than two
  // chunks would be, but fewer instructions, and it reads no byte outside the vector.
  template <int Lanes, int Phase>
  WL_HOST_DEVICE words<Lanes * element_bytes> load_by_words(int index) const {
    words<Lanes * element_bytes> bits{};
    move_at_phase<false, chunk_at<Space, Hints>, greatest(grain, 4), Phase>(byte_at(index * element_bytes),
                                                                            bits);
    return bits;
  }

  template <int Bytes, class Index>
  WL_HOST_DEVICE address piece_at(Index offset) const {
    return byte_at(offset) & (0 - address{Bytes});
  }
};

// wl::element_index as an operand. As an array of aligned bytes, it has no say in how a range is cut.
struct counting_operand {
  using element = u8;
  using shown = index_t;
  static constexpr int element_bytes = 1;
  static constexpr bool is_shared = false;
  static constexpr bool is_global = false;

  template <int Lanes>
  struct numbers {
    index_t first;

    WL_HOST_DEVICE vec<index_t, Lanes> value() const {
      vec<index_t, Lanes> all{};
      WL_UNROLL
      for (int i = 0; i < Lanes; ++i) all[i] = first + i;
      return all;
    }
  };

  template <int Bytes>
  WL_HOST_DEVICE int phase(int /*index*/) const {
    return 0;
  }
  WL_HOST_DEVICE static numbers<1> load_element(index_t index) { return {index}; }
  template <int Lanes>
  WL_HOST_DEVICE numbers<Lanes> load_vector(index_t index, int /*shift*/) const {
    return {index};
  }
  template <int Lanes>
  WL_HOST_DEVICE numbers<Lanes> load_compact_vector(index_t index, int /*shift*/) const {
    return {index};
  }
};

template <hint... Hints>
WL_HOST_DEVICE counting_operand source_at(element_index_type) {
  return {};
}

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
