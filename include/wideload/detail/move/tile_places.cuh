// Which part of a layout a tile holds, and where each of its elements lies, in an input and in shared memory.
//
// A place is the sum of two parts, one for the index in the line and one for the line. Each agrees with its
// offset in the input modulo 16, so the sum does too, and aligned chunks can be copied whole.
#pragma once

#include "tile_plan.cuh"

namespace wl::detail {

// An offset in an input, and the one in shared memory that goes with it.
struct place {
  u32 global;
  u32 shared;
};

// What a tile's segments of one input have in common.
struct segment_extent {
  u32 corner;  // The offset of the first one's lowest byte, but for a chain that is spread.
  int below;   // How far each reaches below its element of index 0.
  int bytes;
};

template <int Inputs>
struct located_tile {
  using position = offsets<tile_plan<Inputs>::columns>;

  const tile_plan<Inputs>& plan;
  u32 corner = 0;  // Of its window in the destination, but for the line.
  int start = 0;   // Of its window, in a line.
  int length = 0;  // Of its window, up to the end of the line.
  int lead = 0;    // Elements that it holds before its window.
  u32 first_item = 0;
  u32 items = 0;
  u32 first_across = 0;
  u32 ranged = 0;
  segment_extent segments[Inputs] = {};

  WL_HOST_DEVICE void locate(u32 number) {
    position origin = plan.origin;
    plan.dimensions.advance(plan.tile_range, number, origin);
    first_across = origin.of[1 + Inputs];
    start = static_cast<int>(plan.windows.split(first_across) * plan.window.value());
    first_across *= plan.ranged;
    ranged = least<u32>(plan.ranged, plan.across_extent - first_across);
    length = least<int>(plan.line_length - start, plan.window.value());
    corner = origin.of[0] + start * plan.output_bytes;

    first_item = greatest(start - plan.halo, 0);
    u32 last_item = start + length - 1;
    plan.item.split(first_item);
    plan.item.split(last_item);
    items = last_item - first_item + 1;
    lead = start - static_cast<int>(first_item * plan.item.value());

    WL_UNROLL
    for (int i = 0; i < Inputs; ++i) {
      const staged_input& input = plan.inputs[i];
      const int along = static_cast<int>((items - 1) * input.along_stride);
      const int across = static_cast<int>((ranged - 1) * input.across_stride);
      const int below = -least(along, 0) - least(across, 0);
      segments[i].below = input.whole_below + below;
      segments[i].bytes = input.whole_span + below + greatest(along, 0) + greatest(across, 0);
      segments[i].corner = origin.of[1 + i] + first_item * input.along_stride +
                           first_across * input.across_stride - segments[i].below;
    }
  }

  WL_HOST_DEVICE u32 lines() const { return plan.fixed_lines * ranged; }

  // What an index in a line adds, counted from the lowest byte of the tile's first segment. `index` has a
  // digit for each `chosen` dimension, and is left with the item.
  template <size_t I>
  WL_HOST_DEVICE place place_in_line(u32& index, dimension_set chosen) const {
    const staged_input& input = plan.inputs[I];
    position at{};
    at.of[1 + I] = segments[I].corner;
    plan.dimensions.advance(plan.item_range, index, at, chosen);
    at.of[1 + I] += index * input.along_stride;
    u32 item = first_item + index;
    if (input.along_is_spread) plan.dimensions.advance(plan.along_range, item, at);
    return with_phase<I>(at, index * input.item_step);
  }

  // The same in shared memory, for an element that the tile holds.
  template <size_t I>
  WL_HOST_DEVICE u32 place_of_element(u32 index) const {
    return place_in_line<I>(index, ~0U).shared + segments[I].below;
  }

  // A line, as the offsets of its `chosen` fixed dimensions and its step across.
  struct line {
    position fixed;
    u32 step;
  };

  WL_HOST_DEVICE line line_at(u32 number, dimension_set chosen = ~0U) const {
    line found{{}, number};
    plan.dimensions.advance(plan.fixed_range, found.step, found.fixed, chosen);
    return found;
  }

  template <size_t I>
  WL_HOST_DEVICE place place_of_line(line l) const {
    const staged_input& input = plan.inputs[I];
    u32 across = first_across + l.step;
    l.fixed.of[1 + I] += l.step * input.across_stride;
    if (input.across_is_spread) plan.dimensions.advance(plan.across_range, across, l.fixed);
    return with_phase<I>(l.fixed, l.step * input.across_step);
  }

  // The offset of its window in the destination.
  WL_HOST_DEVICE u32 start_of(line l) const {
    l.step += first_across;
    plan.dimensions.advance(plan.across_range, l.step, l.fixed);
    return corner + l.fixed.of[0];
  }

 private:
  template <size_t I>
  WL_HOST_DEVICE static place with_phase(const position& at, u32 steps) {
    const u32 base = at.of[1 + Inputs + I] + steps;
    return {at.of[1 + I], base + ((at.of[1 + I] - base) & (chunk_bytes - 1))};
  }
};

}  // namespace wl::detail
