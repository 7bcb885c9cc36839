// Tiles of a matrix with any size, address and leading dimension: a group's in shared memory, and a thread's
// in registers. Loads give zeros past the matrix's edges, stores stop at them, and none of these has a
// barrier.
#pragma once

#include "../access.cuh"
#include "../detail/group/tile_loads.cuh"
#include "../detail/group/tile_store.cuh"
#include "../matrix.cuh"
#include "range.cuh"

namespace wl {

template <class T, int Rows, int Columns>
struct shared_tile {
  static_assert(Rows > 0 && Columns > 0, "a tile cannot be empty: give it at least one row and one column");
  static_assert(
      sizeof(T) == alignof(T) && sizeof(T) <= 16,
      "a tile's elements are 1, 2, 4, 8 or 16 bytes and aligned to their size: make a tile of their parts");

  // Rows are an odd number of 16-byte chunks apart, so that any 8 in a row start in different banks.
  static constexpr int pitch = ((Columns * sizeof(T) + 15) / 16 | 1) * 16 / sizeof(T);

  // The columns from one tile to the next, where they overlap by a sector.
  static constexpr int overlapping_step = Columns - 32 / int{sizeof(T)};

  WL_HOST_DEVICE T& operator()(int row, int column) { return elements[row * pitch + column]; }
  WL_HOST_DEVICE const T& operator()(int row, int column) const { return elements[row * pitch + column]; }

  WL_HOST_DEVICE ptr<T, space::shared, 16> row(int index) {
    return detail::proved<space::shared, 16>(elements + index * pitch);
  }
  WL_HOST_DEVICE ptr<const T, space::shared, 16> row(int index) const {
    return detail::proved<space::shared, 16>(elements + index * pitch);
  }

  alignas(16) T elements[Rows * pitch];
};

namespace detail {

template <bool Transposes, class Group, class T, int Rows, int Columns, class From>
WL_HOST_DEVICE void start_tile_load(Group group, shared_tile<T, Rows, Columns>& to,
                                    const matrix<From>& from) {
  static_assert(is_same<const T, const From>,
                "a tile load converts nothing: give the tile the matrix's element type");
  constexpr int pitch = shared_tile<T, Rows, Columns>::pitch * sizeof(T);
  const tile_load<remove_const<From>, Transposes ? Columns : Rows, Transposes ? Rows : Columns, pitch,
                  Transposes>
      load(address_in<space::shared>(to.elements), {from.data, from.rows, from.columns, from.ld});
  load.start(group);
  commit_batch<space::shared>();
}

template <bool Overlaps, class Group, class T, int Rows, int Columns>
WL_HOST_DEVICE void write_tile(Group group, const matrix<T>& to, const shared_tile<T, Rows, Columns>& from,
                               bool follows_another) {
  constexpr int size = sizeof(T);
  const tile_store<Columns * size, shared_tile<T, Rows, Columns>::pitch * size, size> store{
      address_in<space::global>(to.data),  to.ld * size, to.columns > 0 ? clamped(to.rows, Rows) : 0,
      clamped(to.columns, Columns) * size, Overlaps,     follows_another};
  const auto rank = static_cast<u32>(rank_in(group)), threads = static_cast<u32>(group.size());
  store.prefetch_ends(rank, threads);
  store.write(address_in<space::shared>(from.elements), rank, threads);
}

}  // namespace detail

// Starts to fill a tile from the top left corner of a matrix. It counts as one call for wl::wait_for_loads.
template <class Group, class T, int Rows, int Columns, class From>
WL_HOST_DEVICE void load_tile_async(Group group, shared_tile<T, Rows, Columns>& to,
                                    const matrix<From>& from) {
  detail::start_tile_load<false>(group, to, from);
}

template <class Group, class T, int Rows, int Columns, class From>
WL_HOST_DEVICE void load_tile_async(Group group, shared_tile<T, Rows, Columns>& to,
                                    const transposed_matrix<From>& from) {
  detail::start_tile_load<true>(group, to, from.stored);
}

// The same, and waits for this thread's part. Pass a barrier before reading the other threads' parts.
template <class Group, class T, int Rows, int Columns, class Matrix>
WL_HOST_DEVICE void load_tile(Group group, shared_tile<T, Rows, Columns>& to, const Matrix& from) {
  load_tile_async(group, to, from);
  wait_for_loads();
}

// Writes a tile to the top left corner of a matrix, in aligned chunks. Pass a barrier first.
template <class Group, class T, int Rows, int Columns>
WL_HOST_DEVICE void store_tile(Group group, const matrix<T>& to, const shared_tile<T, Rows, Columns>& from) {
  detail::write_tile<false>(group, to, from, false);
}

// For tiles that start every `overlapping_step` columns, this one at `column`.
struct overlapping {
  index_t column;
};

// In each row, such tiles part where a sector starts, so that no two write the same one.
template <class Group, class T, int Rows, int Columns>
WL_HOST_DEVICE void store_tile(Group group, const matrix<T>& to, const shared_tile<T, Rows, Columns>& from,
                               overlapping place) {
  static_assert(
      Columns * sizeof(T) % 32 == 0 && Columns * sizeof(T) > 32,
      "overlapping tiles are two or more whole sectors wide: make their rows a multiple of 32 bytes");
  detail::write_tile<true>(group, to, from, place.column != 0);
}

// A register tile is an array of vecs, one for each row. Whole rows move in the widest pieces that their
// addresses allow.
template <class T, int Rows, int Columns, class From>
WL_HOST_DEVICE void load_tile(vec<T, Columns> (&to)[Rows], const matrix<From>& from) {
  WL_UNROLL
  for (int r = 0; r < Rows; ++r) {
    const auto row = detail::proved<space::global, alignof(T)>(from.data + r * from.ld);
    to[r] = {};
    if (r >= from.rows) continue;
    if (from.columns >= Columns) {
      to[r] = load_n<Columns>(row);
      continue;
    }
    WL_UNROLL
    for (int c = 0; c < Columns - 1; ++c) {
      if (c < from.columns) to[r][c] = load_n<1>(row + c)[0];
    }
  }
}

template <class T, int Rows, int Columns>
WL_HOST_DEVICE void store_tile(const matrix<T>& to, const vec<T, Columns> (&from)[Rows]) {
  WL_UNROLL
  for (int r = 0; r < Rows; ++r) {
    const auto row = detail::proved<space::global, alignof(T)>(to.data + r * to.ld);
    if (r >= to.rows) continue;
    if (to.columns >= Columns) {
      detail::store_first<false>(row, from[r], Columns);
      continue;
    }
    WL_UNROLL
    for (int c = 0; c < Columns - 1; ++c) {
      if (c < to.columns) store_n(row + c, vec<T, 1>(from[r][c]));
    }
  }
}

}  // namespace wl
