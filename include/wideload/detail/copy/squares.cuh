// The textbook transpose: a square of whole elements goes through padded shared memory. It runs far fewer
// instructions than tiles.cuh, so it wins wherever partly written sectors cost nothing: where the
// destination's lines start on sectors, or where everything stays in L2.
#pragma once

#include <optional>

#include "indexing.cuh"

namespace wl::detail {

constexpr int square_side(int element_bytes) { return element_bytes == 4 ? 64 : 32; }

// Items follow each other in the destination, and lines in the source. Returns the dimension of the lines,
// where there is one and the elements are aligned words of 4, 8 or 16 bytes.
inline std::optional<int> square_lines(const copy_layout& layout) {
  if (layout.run < 4 || layout.run != layout.grain() || layout.dimensions[0].dst_stride != layout.run)
    return {};
  for (int d = 1; d < layout.rank; ++d) {
    if (layout.dimensions[d].src_stride == layout.run) return d;
  }
  return {};
}

template <int Grain>
class square_copy {
  static constexpr int side = square_side(Grain);
  static constexpr int rows_at_once = block_threads / side;
  static constexpr int per_thread = side / rows_at_once;
  static constexpr int pitch = (side + 1) * Grain;

 public:
  struct tile {
    address_pair corner;
    int items;  // From the corner to the end of the layout.
    int lines;
  };

  square_copy(copy_layout layout, int line_dimension)
      : line_(layout.remove(line_dimension)),
        item_(layout.remove(0)),
        item_tiles_(divide_up(item_.extent, side)),
        line_tiles_(divide_up(line_.extent, side)),
        blocks_(static_cast<u32>(layout.bytes() / Grain) * item_tiles_.value() * line_tiles_.value()),
        batches_(layout) {}

  u32 blocks() const { return blocks_; }
  int shared_bytes() const { return side * pitch; }

  WL_HOST_DEVICE tile locate(u32 block) const {
    const int item = static_cast<int>(item_tiles_.split(block)) * side;
    const int line = static_cast<int>(line_tiles_.split(block)) * side;
    const address_pair batch = batches_.find(block);
    return {{batch.dst + line * line_.dst_stride + static_cast<u64>(item) * Grain,
             batch.src + item * item_.src_stride + static_cast<u64>(line) * Grain},
            static_cast<int>(item_.extent) - item,
            static_cast<int>(line_.extent) - line};
  }

  WL_HOST_DEVICE void load(const tile& t, u32 thread, address shared) const {
    const int line = static_cast<int>(thread % side);
    const int item = static_cast<int>(thread / side);
    const int items_left = line < t.lines ? t.items - item : 0;
    address from = global_address(t.corner.src + item * item_.src_stride + static_cast<u32>(line * Grain));
    words<Grain> value[per_thread] = {};
    WL_UNROLL
    for (int i = 0; i < per_thread; ++i, from += rows_at_once * item_.src_stride) {
      if (i * rows_at_once < items_left) value[i] = load_words<Grain, space::global>(from);
    }
    WL_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      store_words<Grain, space::shared>(shared + place(item + i * rows_at_once, line), value[i]);
    }
  }

  WL_HOST_DEVICE void store(const tile& t, u32 thread, address shared) const {
    const int item = static_cast<int>(thread % side);
    const int line = static_cast<int>(thread / side);
    const int lines_left = item < t.items ? t.lines - line : 0;
    words<Grain> value[per_thread];
    WL_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      value[i] = load_words<Grain, space::shared>(shared + place(item, line + i * rows_at_once));
    }
    address to = global_address(t.corner.dst + line * line_.dst_stride + static_cast<u32>(item * Grain));
    WL_UNROLL
    for (int i = 0; i < per_thread; ++i, to += rows_at_once * line_.dst_stride) {
      if (i * rows_at_once < lines_left) store_words<Grain, space::global>(to, value[i]);
    }
  }

 private:
  WL_HOST_DEVICE static index_t place(index_t item, index_t line) { return item * pitch + line * Grain; }

  copy_dimension line_;
  copy_dimension item_;
  divisor item_tiles_;
  divisor line_tiles_;
  u32 blocks_;
  run_finder batches_;
};

}  // namespace wl::detail
