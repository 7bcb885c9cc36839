// Gathers and scatters, as copies with a third operand: the indices. On the side that they index, the layout
// stands still along dimension 0, and each thread adds the row that it looks up.
#pragma once

#include "copy.cuh"
#include "gather_choice.cuh"

namespace wl {

// Whether index -1 is out of range, or the last row as in NumPy.
enum class negative_indices { refused, from_end };

namespace detail {

enum indexed_side { destination_side = 0, source_side = 1 };

template <class Unit>
struct lookup_job : job<same_bits, Unit, Unit> {
  static constexpr int operands = 3;
  static constexpr bool looks_up = true;

  lookup table;
  byte_range indices;
  u64 ahead = 0;  // From an index to that of a row a few MB further on.
  index_t short_row_bytes;

  lookup_job(const strided_layout<operands>& layout, const lookup& its_table, const device_profile& profile)
      : table(its_table), indices(layout.range(2)), short_row_bytes(profile.short_scattered_row_bytes) {
    index_t bytes_per_index = sizeof(Unit);
    for (const strided_dimension<operands>& d : layout) {
      ahead = static_cast<u64>(d.stride[2]) * divide_up(profile.reuse_bytes(), bytes_per_index);
      if (ahead != 0) return;
      bytes_per_index *= d.extent;
    }
  }

  strided_layout<operands> reach(strided_layout<operands> layout) const {
    layout.append(table.rows);
    return layout;
  }
  bool suits_vectors(const strided_layout<operands>& layout) const {
    const bool scatters_edges = table.rows.stride[0] != 0 && sizeof(Unit) < chunk_bytes &&
                                layout.row_length() * index_t{sizeof(Unit)} < short_row_bytes;
    return layout.dimensions[0].stride[2] == 0 && !scatters_edges;
  }

  // Moves the addresses of each slot that exists, as a column from 0 on shows, to its row.
  template <int N>
  WL_HOST_DEVICE void look_up(addresses<operands> (&at)[N], const int (&column)[N]) const {
    words<8> bits[N] = {};
    WL_UNROLL
    for (int i = 0; i < N; ++i) {
      if (column[i] >= 0) bits[i] = table.load(at[i].of[2]);
    }
    // Otherwise a long row would wait for DRAM twice, first for its index.
    const u64 later = at[0].of[2] + ahead;
    if (column[0] == 0 && later >= indices.begin && later < indices.end)
      prefetch_to_l2(global_address(later));
    bool are_in_range = true;
    WL_UNROLL
    for (int i = 0; i < N; ++i) {
      const u64 row = table.row_of(bits[i]);
      are_in_range &= table.has(row);
      at[i].of[0] += row * table.rows.stride[0];
      at[i].of[1] += row * table.rows.stride[1];
    }
    require_indices(are_in_range);
  }
};

struct lookup_request {
  request<3> copy;  // In bytes.
  lookup table;
};

// Null if the destination can be written while the other two are read.
inline const char* why_not_written(const dynamic_view& dst, const dynamic_view& src,
                                   const dynamic_view& indices) {
  const request<1> written = checked(layout_of(dst), in_place::refused);
  if (written.error != nullptr) return written.error;
  for (const dynamic_view* array : {&src, &indices}) {
    const strided_layout<1> read = layout_of(*array);
    if (const char* error = why_no_arrays(read, 0)) return error;
    if (written.layout.rank == 0 || is_empty(read)) continue;
    if (const char* error = reason_for(destination_overlaps(written.layout, read, 0))) return error;
  }
  return nullptr;
}

inline const char* why_not_lookup(indexed_side side, const dynamic_view& dst, const dynamic_view& src,
                                  const dynamic_view& indices) {
  if (dst.element_bytes() != src.element_bytes()) return different_sizes;
  if (const char* error = why_not_together(dst, src)) return error;
  if (dst.rank() == 0 || indices.rank() != 1)
    return "the indices need one dimension, and the arrays at least one";
  if (indices.extent(0) != (side == source_side ? dst : src).extent(0))
    return "the number of indices is not that of the rows that are moved";
  for (int d = 1; d < dst.rank(); ++d) {
    if (dst.extent(d) != src.extent(d))
      return "the rows of the source and of the destination have different extents";
  }
  if (const char* error = why_not_written(dst, src, indices)) return error;
  if (!layout_of(indices).is_aligned(0, static_cast<int>(indices.element_bytes())))
    return "the indices are not aligned to their size";
  if (indices.extent(0) > 0 && (side == source_side ? src : dst).extent(0) == 0)
    return "every index is out of range: the array has no rows";
  return nullptr;
}

// `indices` is a view of integers, or a pointer to as many as there are rows to move.
template <class Indices>
lookup_request request_lookup(indexed_side side, const dynamic_view& dst, const dynamic_view& src,
                              const Indices& indices, negative_indices negatives) {
  if constexpr (std::is_pointer_v<Indices>) {
    const index_t count = (side == source_side ? dst : src).extent(0);
    return request_lookup(side, dst, src, view<std::remove_pointer_t<Indices>, 1>(indices, count), negatives);
  } else {
    using index = remove_const<element_of<Indices>>;
    static_assert(integer_bytes<index> == 4 || integer_bytes<index> == 8,
                  "indices are integers of 32 or 64 bits: convert them, or give a wl::dynamic_view its type "
                  "with as<T>()");
    const dynamic_view list = as_view(indices);
    if (list.element_bytes() != integer_bytes<index>) return {{wrong_type, {}}, {}};
    if (const char* error = why_not_lookup(side, dst, src, list)) return {{error, {}}, {}};

    const int size = static_cast<int>(dst.element_bytes());
    strided_layout<3> layout({reinterpret_cast<u64>(dst.data()), reinterpret_cast<u64>(src.data()),
                              reinterpret_cast<u64>(list.data())},
                             {size, size, integer_bytes<index>});
    for (int d = dst.rank() - 1; d > 0; --d)
      layout.append({dst.extent(d), {dst.byte_stride(d), src.byte_stride(d), 0}});
    strided_dimension<3> moved{list.extent(0), {dst.byte_stride(0), src.byte_stride(0), list.byte_stride(0)}};
    lookup table{{(side == source_side ? src : dst).extent(0), {}},
                 integer_bytes<index>,
                 is_signed_integer<index>,
                 is_signed_integer<index> && negatives == negative_indices::from_end};
    std::swap(table.rows.stride[side], moved.stride[side]);
    layout.append(moved);
    if (is_empty(layout)) return {{}, table};
    return {{nullptr, simplified(as_bytes(layout))}, table};
  }
}

template <class Unit, class Launcher>
bool launch_lookup_of(const lookup_request& request, Launcher& launcher) {
  constexpr int unit = sizeof(Unit);
  const device_profile& profile = launcher.profile();
  if constexpr (unit < chunk_bytes) {  // Whole chunks are stored as well without shared memory.
    const auto columns = as_gathered_columns(request.copy.layout, request.table, profile);
    const gather_way way = columns ? choose_way(*columns, unit, profile) : gather_way::directly;
    if (way == gather_way::by_rows) return launcher.launch_staged(row_shuffle<unit>(*columns, profile));
    if (way == gather_way::by_columns)
      return launcher.launch_staged(
          column_tile_move<unit, gathered_columns>(columns->dst, *columns, columns->dst.bytes));
  }
  const strided_layout<3> units = joined_into_units(request.copy.layout, unit);
  return launch_move(units, lookup_job<Unit>(units, request.table, profile), launcher);
}

// For a request without an error.
template <class Launcher>
void launch_lookup(const lookup_request& request, Launcher& launcher) {
  if (request.copy.layout.rank == 0) return;
  const int unit =
      widest_unit(request.copy.layout, request.table.rows.stride[0] | request.table.rows.stride[1]);
  with_unit(unit, [&](auto value) { return launch_lookup_of<decltype(value)>(request, launcher); });
}

}  // namespace detail
}  // namespace wl
