// The shape of a tile: the part of a layout that one block takes through shared memory.
//
// To a tile, every layout is a transpose. It writes *lines*, which are contiguous in the destination, and
// reads *segments*, which are contiguous in an input. Each dimension has one of five roles:
//
//   item     inner in the destination, and taken whole: an item is the unit that a line repeats
//   along    the next in the destination; flattened, they count the items of a line
//   fixed    inner in the input, and taken whole: each of its indices has a line
//   across   the next in the input; flattened, they count more lines
//   batch    the rest: a tile has one index of each
//
// A tile takes a *window* of each line, and a range of the across index. Both ranges run over flattened
// dimensions, so tiles are full however small or odd the extents are.
//
//                                       item    along   fixed   across   a segment
//   [m, n] to [n, m]                    -       m       -       n        part of a row
//   [a, b, c, d] to [d, c, b, a]        -       a, b    -       d, c     some of c, d for one a, b
//   [h, w, rgb] to [w, h, rgb]          rgb     h       -       w        some pixels of a row
//   [n, 3, 3] to its transposes         3, 3    n       -       -        the whole tile
//   [n, rgb] to [rgb, n]                -       n       rgb     -        the whole tile
#pragma once

#include "../launch/body.cuh"
#include "../layout/strided.cuh"

namespace wl::detail {

// The blocks of a multiprocessor, where they gather single bytes. That leaves each thread 40 registers.
inline constexpr int resident_byte_tiles = 6;

// Neighbouring lanes store this many neighbouring chunks of one line.
inline constexpr int lanes_per_line = 8;
inline constexpr int group_bytes = lanes_per_line * chunk_bytes;

// Dimensions that are flattened into one index, the fastest first.
struct chain {
  int rank = 0;
  u8 dimensions[max_view_rank];
  dimension_set set = 0;
  index_t extent = 1;

  void append(int dimension, index_t its_extent) {
    dimensions[rank++] = static_cast<u8>(dimension);
    set |= 1U << dimension;
    extent *= its_extent;
  }
  const u8* begin() const { return dimensions; }
  const u8* end() const { return dimensions + rank; }
};

struct tile_shape {
  chain item, along, fixed, across;

  index_t window;  // Elements of a line.
  // With a halo, every cut between two windows moves back to the start of its sector, so that no two blocks
  // write one sector. The tile then holds this many elements of the window before.
  index_t halo;
  index_t items;   // The most that a window and its halo touch.
  index_t ranged;  // The most values of the across index.

  dimension_set whole() const { return item.set | fixed.set; }
  index_t line_length() const { return item.extent * along.extent; }
  index_t lines() const { return fixed.extent * ranged; }
  index_t elements() const { return lines() * window; }
  index_t windows() const { return divide_up(line_length() + halo, window); }
};

// How an input lies in shared memory. Dimensions along which it is contiguous, or nearly, are within a
// segment, and keep their strides. The others are *spread*: each of their indices has a segment of its own.
struct segment_shape {
  dimension_set spread = 0;
  index_t whole_span = 0;   // Of the whole dimensions within a segment, and one element.
  index_t whole_below = 0;  // The part of that before index 0, from negative strides.
  index_t bytes = 0;        // Of the longest segment.
  index_t per_item = 1;     // Segments.
  index_t per_line = 1;
  index_t count = 1;
  u64 start_bits = 0;  // The bitwise or of all that moves the start of a segment.
  index_t pitch = 0;   // From one segment to the next in shared memory.
  bool along_is_within = true;
  bool across_is_within = true;

  // The entries of its table of places. Where items are evenly spaced, those of one item serve for all.
  index_t period(const tile_shape& shape) const {
    return shape.item.extent * (along_is_within ? 1 : shape.items);
  }
  // A segment lies as far past a multiple of 16 as it does in the input, so that its chunks are copied whole.
  int greatest_phase() const { return start_bits % chunk_bytes == 0 ? 0 : chunk_bytes - 1; }
  index_t chunks() const { return divide_up(bytes + greatest_phase(), chunk_bytes); }
};

// The dimensions for which `key` is not 0, the least first.
template <int Operands, class Key>
chain sorted_by(const strided_layout<Operands>& layout, const Key& key) {
  chain order;
  for (int d = 0; d < layout.rank; ++d) {
    if (key(d) == 0) continue;
    order.append(d, layout.dimensions[d].extent);
    for (int at = order.rank - 1; at > 0 && key(order.dimensions[at - 1]) > key(d); --at) {
      std::swap(order.dimensions[at - 1], order.dimensions[at]);
    }
  }
  return order;
}

// The dimensions along which an operand moves, the densest first.
template <int Operands>
chain by_density(const strided_layout<Operands>& layout, int operand) {
  return sorted_by(layout, [&](int d) { return std::abs(layout.dimensions[d].stride[operand]); });
}

// A gap of less than a sector is read anyway.
constexpr bool is_near(index_t stride, index_t span) {
  return (stride < 0 ? -stride : stride) < span + sector_bytes;
}

template <int Operands>
index_t first_stride(const strided_layout<Operands>& layout, const chain& flattened, int operand) {
  return flattened.rank == 0 ? 0 : layout.dimensions[flattened.dimensions[0]].stride[operand];
}

// Whether one stride takes an operand through a whole chain.
template <int Operands>
bool is_linear(const strided_layout<Operands>& layout, const chain& flattened, int operand) {
  index_t expected = first_stride(layout, flattened, operand);
  for (const int d : flattened) {
    if (layout.dimensions[d].stride[operand] != expected) return false;
    expected *= layout.dimensions[d].extent;
  }
  return true;
}

// `order` is the input's by_density.
template <int Operands>
segment_shape segments_of(const strided_layout<Operands>& layout, const tile_shape& shape, int input,
                          const chain& order) {
  segment_shape s;
  s.bytes = s.whole_span = layout.element_bytes[input];
  s.start_bits = layout.origin[input];
  s.along_is_within = is_linear(layout, shape.along, input);
  s.across_is_within = is_linear(layout, shape.across, input);
  index_t per_across = 1;

  // `step` is how far the range moves from one tile to the next.
  const auto add_range = [&](bool& is_within, bool is_first, index_t stride, index_t count, index_t step) {
    if (is_first) is_within = is_within && is_near(stride, s.bytes);
    if (is_first && is_within) s.bytes += (count - 1) * std::abs(stride);
    if (is_first || !is_within) s.start_bits |= is_within && stride > 0 ? stride * step : stride;
  };
  const bool windows_take_whole_items = shape.halo == 0 && shape.window % shape.item.extent == 0;
  for (const int d : order) {
    const index_t extent = layout.dimensions[d].extent, stride = layout.dimensions[d].stride[input];
    if (contains(shape.along.set, d)) {
      add_range(s.along_is_within, d == shape.along.dimensions[0], stride, shape.items,
                windows_take_whole_items ? shape.items : 1);
    } else if (contains(shape.across.set, d)) {
      add_range(s.across_is_within, d == shape.across.dimensions[0], stride, shape.ranged, shape.ranged);
    } else if (!contains(shape.whole(), d)) {
      s.start_bits |= stride;
    } else if (is_near(stride, s.bytes)) {
      const index_t reach = (extent - 1) * std::abs(stride);
      s.bytes += reach;
      s.whole_span += reach;
      s.whole_below += stride < 0 ? reach : 0;
    } else {
      s.spread |= 1U << d;
      s.start_bits |= stride;
      (contains(shape.item.set, d) ? s.per_item : per_across) *= extent;
    }
  }
  s.start_bits |= s.whole_below;
  s.per_line = s.per_item * (s.along_is_within ? 1 : shape.items);
  s.count = s.per_line * per_across * (s.across_is_within ? 1 : shape.ranged);

  // The place in a line and the line may each add a phase. An odd number of chunks spreads segments over the
  // banks.
  const bool line_adds_phase = per_across > 1 || !s.across_is_within;
  const index_t room = s.bytes + s.greatest_phase() * (line_adds_phase ? 2 : 1);
  s.pitch = (divide_up(room, chunk_bytes) | 1) * chunk_bytes;
  return s;
}

}  // namespace wl::detail
