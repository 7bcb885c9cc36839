// A tile's shape in the numbers that its kernel reads, and where everything lies in shared memory.
#pragma once

#include "../launch/profile.cuh"
#include "../layout/indexer.cuh"
#include "swizzle.cuh"
#include "tile_shape.cuh"

namespace wl::detail {

// The entries of the tables that each block makes for its tile.
struct segment_entry {
  u64 from;  // Its first chunk, in the input and in shared memory.
  u32 to;
  int bytes;  // From there to its end. Not positive for a segment that this tile lacks.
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
  byte_range readable;
  index_t along_stride;  // 0 where the chain is spread.
  index_t across_stride;
  int item_step;  // In shared memory, for one step of the along index and one of the across index.
  int across_step;
  dimension_set spread;  // In the plan's numbering.
  bool along_is_spread;
  bool across_is_spread;
  bool is_wide;  // Elements are aligned to as much of their size as a chunk allows.
  int whole_span;
  int whole_below;
  divisor per_line;
  divisor chunks;  // Of a segment, at the most.
  u32 segments;
  divisor period;
  int period_step;
  swizzle banks;
  u32 data;  // Offsets in shared memory.
  u32 segment_table;
  u32 place_table;
  u32 line_table;
};

// Hands out shared memory. Whatever is swizzled starts and ends at a multiple of 128.
struct shared_space {
  index_t bytes = 0;

  u32 take(index_t size, index_t alignment = chunk_bytes) {
    const index_t start = (bytes + alignment - 1) & -alignment;
    bytes = start + ((size + alignment - 1) & -alignment);
    return static_cast<u32>(start);
  }

  void take_for(staged_input& input, const segment_shape& segments, const tile_shape& shape, int lanes) {
    input.data = take(segments.count * segments.pitch, group_bytes);
    input.segment_table = take(segments.count * index_t{sizeof(segment_entry)});
    input.place_table = take((segments.period(shape) / lanes + 2) * place_row_bytes(lanes));
    input.line_table = take(shape.lines() * index_t{sizeof(u32)});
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

  // Tiles are numbered by window and across, in either order, and then by batch.
  divisor windows, across_tiles;
  bool across_is_first;

  int line_length;
  divisor window;
  int halo;
  divisor item;
  int across_extent;
  int ranged;
  u32 fixed_lines;
  divisor lines;
  u32 groups;  // Of `lanes_per_line` chunks, in a whole tile.
  u32 start_table;
  u32 buffer;
  u32 buffer_line;
  swizzle buffer_banks;

  staged_input inputs[Inputs];
  offsets<columns> origin;
  dimension_range item_range, along_range, fixed_range, across_range, batch_range;
  indexer<columns, max_view_rank> dimensions;

  tile_plan(const strided_layout<1 + Inputs>& layout, const tile_shape& shape,
            const segment_shape (&segments)[Inputs], tile_output output, const device_profile& profile)
      : line_length(static_cast<int>(shape.line_length())),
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
    start_table = space.take(shape.lines() * index_t{sizeof(u64)});
    shared_bytes = static_cast<int>(space.bytes);

    const u64 moves = line_start_bits(layout, shape) | (shape.windows() > 1 ? window_bytes : 0);
    const int lead_in = shape.halo != 0 ? 0 : greatest_phase(layout.origin[0], moves, sector_bytes);
    groups = static_cast<u32>(shape.lines() * divide_up(lead_in + window_bytes, group_bytes));

    list_dimensions(layout, shape, segments);
    number_tiles(layout, shape, segments, profile);
    take_addresses(layout);
  }

  // The plan serves any layout that differs from its own only by multiples of `group_bytes` in its origins.
  void take_addresses(const strided_layout<1 + Inputs>& layout) {
    std::copy_n(layout.origin, 1 + Inputs, origin.of);
    for (int i = 0; i < Inputs; ++i) inputs[i].readable = layout.range(i + 1);
  }

 private:
  static staged_input describe(const strided_layout<1 + Inputs>& layout, const tile_shape& shape,
                               const segment_shape& s, int operand) {
    staged_input input{};
    input.along_is_spread = !s.along_is_within;
    input.across_is_spread = !s.across_is_within;
    input.along_stride = s.along_is_within ? first_stride(layout, shape.along, operand) : 0;
    input.across_stride = s.across_is_within ? first_stride(layout, shape.across, operand) : 0;
    input.item_step = static_cast<int>(s.along_is_within ? input.along_stride : s.per_item * s.pitch);
    input.across_step =
        static_cast<int>(s.across_is_within ? input.across_stride : s.count / shape.ranged * s.pitch);
    input.is_wide = layout.is_aligned(operand, common_alignment(layout.element_bytes[operand], chunk_bytes));
    input.whole_span = static_cast<int>(s.whole_span);
    input.whole_below = static_cast<int>(s.whole_below);
    input.per_line = divisor(s.per_line);
    input.chunks = divisor(divide_up(s.bytes + s.greatest_phase(), chunk_bytes));
    input.segments = static_cast<u32>(s.count);
    input.period = divisor(s.period(shape));
    input.period_step = static_cast<int>(input.along_stride);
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

    // Tiles that run at the same time should be neighbours on either side, since they share its lines of
    // DRAM.
    const dimension_set taken = shape.whole() | shape.along.set | shape.across.set;
    batch_range = append_all(sorted_by(layout, [&](int d) {
      const index_t* stride = layout.dimensions[d].stride;
      index_t nearest = stride[0];
      for (int i = 1; i <= Inputs; ++i)
        nearest = stride[i] == 0 ? nearest : std::min(nearest, std::abs(stride[i]));
      return contains(taken, d) ? 0 : std::max<index_t>(nearest, 1);
    }));
  }

  void number_tiles(const strided_layout<1 + Inputs>& layout, const tile_shape& shape,
                    const segment_shape (&segments)[Inputs], const device_profile& profile) {
    windows = divisor(shape.windows());
    across_tiles = divisor(divide_up(shape.across.extent, shape.ranged));
    index_t segment_bytes = 0;
    for (const segment_shape& s : segments) {
      if (s.across_is_within) segment_bytes = std::max(segment_bytes, s.bytes);
    }
    across_is_first = static_cast<float>(shape.line_length() * layout.element_bytes[0]) >
                      profile.long_line_ratio * static_cast<float>(segment_bytes * across_tiles.value());
    const index_t batches =
        layout.elements() / (shape.line_length() * shape.fixed.extent * shape.across.extent);
    blocks = static_cast<u32>(batches * windows.value() * across_tiles.value());
  }
};

}  // namespace wl::detail
