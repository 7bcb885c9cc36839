// A warp's records in shared memory. The warp copies them between there and global memory as one range, and
// each thread moves its own between there and registers.
#pragma once

#include "operations.cuh"

namespace wl::detail {

// Up to five pieces, the caches merge a warp's accesses and staging gains nothing.
template <class T>
inline constexpr bool is_small_record = have_vectors<T> || (sizeof(T) <= 20 && sizeof(T) / alignof(T) <= 5);

// Where records of `Bytes` bytes lie in shared memory.
//
// A thread's accesses are as wide as the size allows, so the records are an odd number of them apart, and no
// two meet in a bank. That fails for multiples of 32 bytes, which get a chunk of padding each time that a
// record ends where the banks do. The warp's accesses, eight chunks at a time, never straddle it.
template <int Bytes>
struct record_layout {
  static constexpr int width = common_alignment(Bytes, chunk_bytes);
  static constexpr int all_banks = 128;
  static constexpr int pad_every =
      Bytes % 32 == 0 ? Bytes / common_alignment(Bytes, all_banks) * all_banks : 0;

  static WL_HOST_DEVICE constexpr int offset_of(int slot) {
    if constexpr (pad_every != 0) {
      return slot * Bytes + static_cast<u32>(slot) / (pad_every / Bytes) * chunk_bytes;
    } else {
      return slot * Bytes;
    }
  }

  // Large records go through in several rounds, to leave shared memory for the rest of the kernel.
  static WL_HOST_DEVICE constexpr int capacity() {
    int records = 32;
    while (records > 1 && records * Bytes > 4096) records /= 2;
    return records;
  }

  // With room for the phase, and for the word that a thread may read past its record.
  static WL_HOST_DEVICE constexpr int size() { return (chunks_in<offset_of(capacity())> + 2) * chunk_bytes; }
};

// The image starts as far into a chunk as the array does, so the copy between them shifts nothing.
template <class T, int Align, u32 Hints>
class record_image {
  static constexpr int bytes = sizeof(T);
  static constexpr int grain = grain_of<T, Align>;
  using layout = record_layout<bytes>;

 public:
  // `start` is a multiple of 16, and `array` is at the first of the records.
  WL_HOST_DEVICE record_image(address start, operand<T, space::global, Align, Hints> array, int records)
      : start_(start), array_(array), records_(records) {}

  template <class Group>
  WL_HOST_DEVICE void fill(const Group& group) const {
    exchange<true>(group);
  }

  template <class Group>
  WL_HOST_DEVICE void drain(const Group& group) const {
    exchange<false>(group);
  }

  WL_HOST_DEVICE bool holds(int slot) const { return static_cast<u32>(slot) < static_cast<u32>(records_); }

  WL_HOST_DEVICE words<bytes> read(int slot) const {
    if (layout::width >= 4 && layout::width > grain && phase() == 0) {
      return load_in_pieces<bytes, layout::width, space::shared>(start_ + layout::offset_of(slot));
    }
    constexpr int piece = grain < 4 ? 4 : grain;
    constexpr int span = grain < 4 ? (bytes + 3) / 4 * 4 + 4 : bytes;
    const int shift = grain < 4 ? (phase() + slot * bytes) & 3 : 0;
    words<span> around{};
    WL_UNROLL
    for (int at = 0; at < span; at += piece) {
      merge_piece(around, at, load_words<piece, space::shared>(place<piece>(slot, at, -shift)));
    }
    if constexpr (grain < 4) {
      WL_UNROLL
      for (int i = 0; i + 1 < span / 4; ++i)
        around.word[i] = funnel_shift(around.word[i], around.word[i + 1], shift * 8);
    }
    return copy_bits<words<bytes>>(around);
  }

  WL_HOST_DEVICE void write(int slot, const words<bytes>& bits) const {
    if (layout::width >= 4 && layout::width > grain && phase() == 0) {
      store_in_pieces<layout::width, space::shared>(start_ + layout::offset_of(slot), bits);
    } else if constexpr (grain >= 4) {
      WL_UNROLL
      for (int at = 0; at < bytes; at += grain) {
        store_words<grain, space::shared>(place<grain>(slot, at), piece_of<grain>(bits, at));
      }
    } else {
      write_between_words(slot, bits);
    }
  }

 private:
  static constexpr int chunks = chunks_in<layout::capacity() * bytes>;

  struct full_warp {
    int lane;

    WL_HOST_DEVICE int rank() const { return lane; }
    static WL_HOST_DEVICE constexpr int size() { return 32; }
  };

  WL_HOST_DEVICE int phase() const { return array_.template phase<chunk_bytes>(0); }

  // The aligned piece at byte `at + nudge` of a record. The phase may push its last bytes past the padding.
  template <int Piece>
  WL_HOST_DEVICE address place(int slot, int at, int nudge = 0) const {
    const int moved = phase() + nudge;
    const bool spills = layout::pad_every != 0 && at + 2 * chunk_bytes > bytes && moved + at >= bytes;
    const int record = spills ? layout::offset_of(slot + 1) - bytes : layout::offset_of(slot);
    return start_ + ((record + moved) & -Piece) + (at & -Piece);
  }

  // The words at the two ends belong to the neighbours as well, so only those between are written whole.
  WL_HOST_DEVICE void write_between_words(int slot, const words<bytes>& bits) const {
    const int head = -(phase() + slot * bytes) & 3;
    const int tail = bytes - ((bytes - head) & 3);
    WL_UNROLL
    for (int i = 0; i < bytes / 4; ++i) {
      if (head + 4 * i + 4 > bytes) continue;
      const u32 next = 4 * i + 4 < bytes ? bits.word[i + 1] : 0;
      store_words<4, space::shared>(place<4>(slot, 4 * i, head),
                                    {{funnel_shift(bits.word[i], next, head * 8)}});
    }
    WL_UNROLL
    for (int at = 0; at < bytes; at += grain) {
      if ((at < 3 && at < head) || (at >= bytes - 3 && at >= tail)) {
        store_words<grain, space::shared>(place<grain>(slot, at), piece_of<grain>(bits, at));
      }
    }
  }

  // In an aligned array, all warps but the last fill the image. Given that as constants, the copy folds to
  // its loads and stores.
  template <bool Fills, class Group>
  WL_HOST_DEVICE void exchange(const Group& group) const {
    constexpr bool ends_at_a_sector = layout::capacity() * bytes % 32 == 0;
    if (ends_at_a_sector && group.size() == 32 && records_ == layout::capacity() &&
        array_.template phase<32>(0) == 0) {
      using unit = vec<u8, chunk_bytes>;
      copy<Fills>(full_warp{group.rank()},
                  operand<unit, space::shared, chunk_bytes, no_hints, layout::pad_every>{start_},
                  operand<unit, space::global, 32, Hints>{array_.start}, chunks);
    } else {
      copy<Fills>(
          group, operand<vec<u8, grain>, space::shared, grain, no_hints, layout::pad_every>{start_ + phase()},
          in_units<grain>(array_), records_ * (bytes / grain));
    }
  }

  template <bool Fills, class Group, class Image, class Array>
  static WL_HOST_DEVICE void copy(const Group& group, Image image, Array array, int units) {
    constexpr int lanes = chunk_bytes / Array::element_bytes;
    constexpr int batch = chunks > 256 ? 8 : (chunks + 31) / 32;  // One batch is one wait for memory.
    if constexpr (Fills) {
      walk<batch>(group, split_range<lanes>(units, image), copier<Image>{image}, reader<Array>{array, 0});
    } else {
      walk<batch>(group, split_range<lanes>(units, array), copier<Array>{array}, reader<Image>{image, 0});
    }
  }

  address start_;
  operand<T, space::global, Align, Hints> array_;
  int records_;
};

}  // namespace wl::detail
