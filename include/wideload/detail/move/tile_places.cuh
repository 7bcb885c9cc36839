// Which part of a layout a tile holds, and where each of its elements lies, in an input and in shared memory.
//
// A place is the sum of two parts, one for the index in the line and one for the line. Each agrees with its
// offset in the input modulo 16, so the sum does too, and aligned chunks can be copied whole.
#pragma once

#include "tile_plan.cuh"

namespace wl::detail {

// An offset in an input, and the one in shared memory that goes with it.
struct place {
  u64 global;
  u32 shared;
};

// How far a segment reaches below its element of index 0, and its length.
struct segment_extent {
  int below;
  int bytes;
};

template <int Inputs>
struct located_tile {
  using position = offsets<tile_plan<Inputs>::columns>;

  const tile_plan<Inputs>& plan;
  position origin{};  // Of its batch.
  int start = 0;      // Of its window, in a line.
  u32 first_item = 0;
  u32 items = 0;
  u32 first_across = 0;
  u32 ranged = 0;
  int lead = 0;    // Elements that it holds before its window.
  int length = 0;  // Of its window, up to the end of the line.

  // A thread gathers `lanes` elements at once.
  WL_HOST_DEVICE void locate(u32 number, int lanes) {
    const u32 inner = (plan.across_is_first ? plan.across_tiles : plan.windows).split(number);
    const u32 outer = (plan.across_is_first ? plan.windows : plan.across_tiles).split(number);
    const u32 window = plan.across_is_first ? outer : inner;
    first_across = (plan.across_is_first ? inner : outer) * plan.ranged;
    origin = plan.origin;
    plan.dimensions.advance(plan.batch_range, number, origin);
    ranged = least<u32>(plan.ranged, plan.across_extent - first_across);

    start = static_cast<int>(window * plan.window.value());
    length = least<int>(plan.line_length - start, plan.window.value());
    const int end = start + length;
    first_item = greatest(least(start - plan.halo, end - lanes), 0);  // Enough for one whole gather.
    u32 last_item = end - 1;
    plan.item.split(first_item);
    plan.item.split(last_item);
    items = last_item - first_item + 1;
    lead = start - static_cast<int>(first_item * plan.item.value());
  }

  WL_HOST_DEVICE u32 lines() const { return plan.fixed_lines * ranged; }

  WL_HOST_DEVICE segment_extent extent_of(const staged_input& input) const {
    const int along = static_cast<int>((items - 1) * static_cast<u32>(input.along_stride));
    const int across = static_cast<int>((ranged - 1) * static_cast<u32>(input.across_stride));
    const int below = -least(along, 0) - least(across, 0);
    return {input.whole_below + below, input.whole_span + below + greatest(along, 0) + greatest(across, 0)};
  }

  // What an index in a line adds, counted from the lowest byte of the tile's first segment. `index` has a
  // digit for each `chosen` dimension, and is left with the item.
  template <size_t I>
  WL_HOST_DEVICE place place_in_line(u32& index, dimension_set chosen) const {
    const staged_input& input = plan.inputs[I];
    position at{};
    plan.dimensions.advance(plan.item_range, index, at, chosen);
    u32 item = first_item + index;
    at.of[1 + I] += origin.of[1 + I] + item * static_cast<u64>(input.along_stride) +
                    first_across * static_cast<u64>(input.across_stride) - extent_of(input).below;
    if (input.along_is_spread) plan.dimensions.advance(plan.along_range, item, at);
    return with_phase<I>(at, index * input.item_step);
  }

  // The same in shared memory, for an element that the tile holds.
  template <size_t I>
  WL_HOST_DEVICE u32 place_of_element(u32 index) const {
    return place_in_line<I>(index, ~0U).shared + extent_of(plan.inputs[I]).below;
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
    l.fixed.of[1 + I] += l.step * static_cast<u64>(input.across_stride);
    if (input.across_is_spread) plan.dimensions.advance(plan.across_range, across, l.fixed);
    return with_phase<I>(l.fixed, l.step * input.across_step);
  }

  // The address of its window in the destination.
  WL_HOST_DEVICE u64 start_of(line l, int element_bytes) const {
    l.step += first_across;
    plan.dimensions.advance(plan.across_range, l.step, l.fixed);
    return origin.of[0] + l.fixed.of[0] + static_cast<u64>(start) * element_bytes;
  }

 private:
  template <size_t I>
  WL_HOST_DEVICE static place with_phase(const position& at, u32 steps) {
    const u32 base = static_cast<u32>(at.of[1 + Inputs + I]) + steps;
    return {at.of[1 + I], base + ((static_cast<u32>(at.of[1 + I]) - base) & (chunk_bytes - 1))};
  }
};

}  // namespace wl::detail
