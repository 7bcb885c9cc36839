// How a group shares out a tile.
#pragma once

#include "../../group/group.cuh"

namespace wl::detail {

// Shares out a grid of cells, with up to `Across` neighbouring threads along a row. Where the group's size is
// a constant, the loops unroll and the cells of a row are at constant offsets from each other.
template <int Rows, int Columns, int Across, class Group, class Visit>
WL_HOST_DEVICE void for_each_cell(Group group, const Visit& visit) {
  constexpr u32 widest = Columns < Across ? Columns : Across;
  const auto size = static_cast<u32>(group.size());
  const auto rank = static_cast<u32>(rank_in(group));
  const u32 across = size < widest ? size : widest;
  const u32 down = size < widest ? 1 : size / widest;
  const u32 row = rank / widest;
  const u32 column = rank % widest;
  if (across * down != size && row >= down) return;
  WL_UNROLL
  for (u32 r = 0; r < Rows; r += down) {
    WL_UNROLL
    for (u32 c = 0; c < Columns; c += across) {
      if ((r + down <= Rows || r + row < Rows) && (c + across <= Columns || c + column < Columns)) {
        visit(row, r, column, c);
      }
    }
  }
}

// Some threads of a block. `Size` is a number, or a type that converts to one at compile time.
template <class Size = u32>
struct some_threads {
  u32 own;
  Size count{};

  WL_HOST_DEVICE u32 rank() const { return own; }
  WL_HOST_DEVICE u32 size() const { return count; }
};

template <u32 Value>
struct fixed_count {
  WL_HOST_DEVICE constexpr operator u32() const { return Value; }
};

}  // namespace wl::detail
