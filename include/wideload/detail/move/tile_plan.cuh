// A tile's shape in the numbers that its kernel reads, and where everything lies in shared memory.
#pragma once

#include "../launch/profile.cuh"
#include "../layout/indexer.cuh"
#include "swizzle.cuh"
#include "tile_order.cuh"

namespace wl::detail {

// The entries of the tables that each block makes for its tile.
struct segment_entry {
  int from;  // Its first chunk, in the input and in shared memory.
  u16 to;
  u16 bytes;  // From there to its end. 0 for a segment that this tile lacks.
};
template <int Inputs>
struct alignas(u64) line_entry {
  int start;  // Of its window, in the destination.
  u32 place[Inputs];

  WL_HOST_DEVICE int skew() const { return start & (sector_bytes - 1); }
};
using place_entry = u16;

// How a job makes the chunks of a line.
struct tile_output {
  int lanes;         // Elements that a thread gathers at once.
  bool is_buffered;  // Results pass through shared memory, since they do not add up to whole chunks.
};

// A thread reads the places of its lanes in pairs, from any entry on. So that it finds them in one row, each
// row of the table repeats the next one's. A row's odd number of words keeps threads in different banks.
WL_HOST_DEVICE constexpr int place_row_bytes(int lanes) { return lanes == 1 ? 2 : 4 * lanes + 4; }

struct staged_input {
  int first_readable;  // The input's range, as offsets.
  int end_of_readable;
  int along_stride;  // 0 where the chain is spread.
  int across_stride;
  int item_step;  // In shared memory, for one step of the along index and one of the across index.
  int across_step;
  dimension_set spread;  // In the plan's numbering.
  bool along_is_spread;
  bool across_is_spread;
  bool is_wide;   // Elements are aligned to as much of their size as a chunk allows.
  bool is_dense;  // What lies around a segment is mostly wanted too.
  int whole_span;
  int whole_below;
  divisor per_line;
  u32 longest;      // A segment, from the start of its first chunk.
  divisor loaders;  // Threads that share a segment.
  u32 segments_at_once;
  u32 segments;
  divisor period;
  swizzle banks;
  u32 data;  // Offsets in shared memory.
  u32 segment_table;
  u32 place_table;
};

// Hands out shared memory. Whatever is swizzled starts and ends at a multiple of 128.
struct shared_space {
  index_t bytes = 0;

  u32 take(index_t size, index_t alignment = chunk_bytes) {
    const index_t start = align_up(bytes, alignment);
    bytes = start + align_up(size, alignment);
    return static_cast<u32>(start);
  }

  void take_for(staged_input& input, const segment_shape& segments, const tile_shape& shape, int lanes) {
    input.data = take(segments.count * segments.pitch, group_bytes);
    input.segment_table = take(segments.count * index_t{sizeof(segment_entry)});
    input.place_table = take((segments.period(shape) / lanes + 2) * place_row_bytes(lanes));
  }
};

// A line of results has room for a sector before it and a chunk after it, which its edges read and drop.
constexpr index_t buffer_pitch(index_t window_bytes) {
  return round_up(window_bytes, chunk_bytes) + sector_bytes + 2 * chunk_bytes;
}

// What moves the start of a line in the destination, as a bitwise or.
template <int Operands>
u64 line_start_bits(const strided_layout<Operands>& layout, const tile_shape& shape) {
  return layout.stride_bits(0, shape.item.rank + shape.along.rank);
}

template <int Inputs>
struct tile_plan {
  // The destination, the inputs, then each input's offset in shared memory.
  static constexpr int columns = 1 + 2 * Inputs;

  u32 blocks;
  int shared_bytes;

  int output_bytes;
  u32 lanes_log2;
  u32 place_row;  // Its bytes.

  divisor windows;

  int line_length;
  divisor window;
  int halo;
  divisor item;
  int across_extent;
  int ranged;
  u32 fixed_lines;
  divisor lines;
  u32 groups;                 // Of `lanes_per_line` chunks, in a whole tile.
  bool swaps_halves = false;  // See takes_second_half_first.
  bool has_edges;             // Lines may start or end inside a chunk.
  u32 line_table;
  u32 buffer;
  u32 buffer_line;
  swizzle buffer_banks;

  staged_input inputs[Inputs];
  addresses<1 + Inputs> base;  // Multiples of `group_bytes`.
  offsets<columns> origin;
  dimension_range item_range, along_range, fixed_range, across_range, tile_range;
  indexer<columns, max_view_rank> dimensions;

  tile_plan() = default;
  tile_plan(const strided_layout<1 + Inputs>& layout, const tile_shape& shape,
            const segment_shape (&segments)[Inputs], tile_output output, const device_profile& profile)
      : output_bytes(layout.element_bytes[0]),
        lanes_log2(log2_of(output.lanes)),
        place_row(place_row_bytes(output.lanes)),
        line_length(static_cast<int>(shape.line_length())),
        window(shape.window),
        halo(static_cast<int>(shape.halo)),
        item(shape.item.extent),
        across_extent(static_cast<int>(shape.across.extent)),
        ranged(static_cast<int>(shape.ranged)),
        fixed_lines(static_cast<u32>(shape.fixed.extent)),
        lines(shape.lines()),
        origin{} {
    shared_space space;
    for (int i = 0; i < Inputs; ++i) {
      inputs[i] = describe(layout, shape, segments[i], i + 1);
      space.take_for(inputs[i], segments[i], shape, output.lanes);
    }
    const index_t window_bytes = shape.window * layout.element_bytes[0];
    buffer_line = static_cast<u32>(buffer_pitch(window_bytes));
    buffer = space.take(output.is_buffered ? shape.lines() * buffer_line : 0, group_bytes);
    line_table = space.take(shape.lines() * index_t{sizeof(line_entry<Inputs>)});
    shared_bytes = static_cast<int>(space.bytes);

    const u64 moves = line_start_bits(layout, shape) | (shape.windows() > 1 ? window_bytes : 0);
    const int lead_in = shape.halo != 0 ? 0 : greatest_phase(layout.origin[0], moves, sector_bytes);
    groups = static_cast<u32>(shape.lines() * divide_up(lead_in + window_bytes, group_bytes));
    has_edges = (layout.origin[0] | moves | shape.line_length() * layout.element_bytes[0]) % chunk_bytes != 0;

    for (int i = 0; i <= Inputs; ++i) origin.of[i] = layout.origin[i] % group_bytes;
    list_dimensions(layout, shape, segments);
    number_tiles(layout, shape, segments, profile);
    take_addresses(layout);
  }

  // The plan serves any layout that differs from its own only by multiples of `group_bytes` in its origins.
  void take_addresses(const strided_layout<1 + Inputs>& layout) {
    for (int i = 0; i <= Inputs; ++i) base.of[i] = layout.origin[i] - origin.of[i];
  }

 private:
  static staged_input describe(const strided_layout<1 + Inputs>& layout, const tile_shape& shape,
                               const segment_shape& s, int operand) {
    staged_input input{};
    input.along_is_spread = !s.along_is_within;
    input.across_is_spread = !s.across_is_within;
    const u64 base = layout.origin[operand] / group_bytes * group_bytes;
    const byte_range range = layout.range(operand);
    input.first_readable = static_cast<int>(range.begin - base);
    input.end_of_readable = static_cast<int>(range.end - base);
    input.along_stride = s.along_is_within ? static_cast<int>(first_stride(layout, shape.along, operand)) : 0;
    input.across_stride =
        s.across_is_within ? static_cast<int>(first_stride(layout, shape.across, operand)) : 0;
    input.item_step = s.along_is_within ? input.along_stride : static_cast<int>(s.per_item * s.pitch);
    input.across_step =
        s.across_is_within ? input.across_stride : static_cast<int>(s.count / shape.ranged * s.pitch);
    input.is_wide = layout.is_aligned(operand, common_alignment(layout.element_bytes[operand], chunk_bytes));
    input.is_dense = range.size() * 4 <= 5 * layout.elements() * layout.element_bytes[operand];
    input.whole_span = static_cast<int>(s.whole_span);
    input.whole_below = static_cast<int>(s.whole_below);
    input.per_line = divisor(s.per_line);
    input.longest = static_cast<u32>(s.bytes + s.greatest_phase());
    input.loaders = divisor(least<index_t>(s.chunks(), block_threads));
    input.segments_at_once = block_threads / input.loaders.value();
    input.segments = static_cast<u32>(s.count);
    input.period = divisor(s.period(shape));
    return input;
  }

  void list_dimensions(const strided_layout<1 + Inputs>& layout, const tile_shape& shape,
                       const segment_shape (&segments)[Inputs]) {
    index_t spread_step[Inputs];
    const auto append = [&](int d) {
      index_t stride[columns] = {};
      std::copy_n(layout.dimensions[d].stride, 1 + Inputs, stride);
      for (int i = 0; i < Inputs && contains(shape.whole(), d); ++i) {
        const bool is_spread = contains(segments[i].spread, d);
        stride[1 + Inputs + i] = is_spread ? spread_step[i] : stride[1 + i];
        if (!is_spread) continue;
        spread_step[i] *= layout.dimensions[d].extent;
        inputs[i].spread |= 1U << dimensions.rank();
      }
      dimensions.append(layout.dimensions[d].extent, stride);
    };
    const auto append_all = [&](const chain& role) {
      const int begin = dimensions.rank();
      for (const int d : role) append(d);
      return dimension_range{begin, dimensions.rank()};
    };
    for (int i = 0; i < Inputs; ++i) spread_step[i] = segments[i].pitch;
    item_range = append_all(shape.item);
    along_range = append_all(shape.along);
    for (int i = 0; i < Inputs; ++i) spread_step[i] = segments[i].pitch * segments[i].per_line;
    fixed_range = append_all(shape.fixed);
    across_range = append_all(shape.across);
  }

  // The first input's column for shared memory counts a tile's window and its range across, as one number.
  void number_tiles(const strided_layout<1 + Inputs>& layout, const tile_shape& shape,
                    const segment_shape (&segments)[Inputs], const device_profile& profile) {
    windows = divisor(shape.windows());
    blocks = 1;
    tile_range.begin = dimensions.rank();
    index_t read_bytes = 0;
    for (const segment_shape& s : segments)
      read_bytes += s.count * greatest(s.bytes, profile.least_fetched_bytes);
    for (const tile_step& step : tile_order(layout, shape, read_bytes, profile)) {
      index_t stride[columns] = {};
      if (step.dimension >= 0) std::copy_n(layout.dimensions[step.dimension].stride, 1 + Inputs, stride);
      if (step.dimension < 0) stride[1 + Inputs] = step.dimension == next_window ? 1 : windows.value();
      dimensions.append(step.count, stride);
      blocks *= static_cast<u32>(step.count);
    }
    tile_range.end = dimensions.rank();
  }
};

}  // namespace wl::detail
