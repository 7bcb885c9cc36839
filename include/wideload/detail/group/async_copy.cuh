// Asynchronous copies between arrays of one element type. The instructions cannot shift, so the distance
// between the two addresses decides how wide they are, and what none of them can move is copied at once.
#pragma once

#include "../arch/async.cuh"
#include "operations.cuh"

namespace wl::detail {

template <class To, class From>
WL_HOST_DEVICE int distance_in_chunk(const To& to, const From& from) {
  return (to.template phase<chunk_bytes>(0) - from.template phase<chunk_bytes>(0)) & (chunk_bytes - 1);
}

template <int Bytes, class Group, class To, class From>
WL_HOST_DEVICE void start_piece_loads(const Group& group, To to, From from, int begin, int end) {
  const group_member<int> member(group);
  WL_NO_UNROLL
  for (int offset = begin + member.rank * Bytes; offset < end; offset += member.threads * Bytes) {
    start_piece_load<Bytes>(to.template piece_at<Bytes>(offset), from.template piece_at<Bytes>(offset));
  }
}

template <class Group, class To, class From>
WL_HOST_DEVICE void start_range_load(const Group& group, To to, From from, int count) {
  constexpr int unit = To::element_bytes;
  const int distance = distance_in_chunk(to, from);
  if (!has_async_loads || distance % 4 != 0) return copy_elements(group, to, from, count);

  const auto split = split_range<chunk_bytes / unit>(count, to);
  const int begin = split.head * unit;
  const int end = begin + split.vectors * chunk_bytes;
  const auto body = [&] {
    if (distance == 0) return start_piece_loads<16>(group, to, from, begin, end);
    if (distance == 8) return start_piece_loads<8>(group, to, from, begin, end);
    start_piece_loads<4>(group, to, from, begin, end);
  };
  if constexpr (unit >= 4) {
    body();
    const group_member<int> member(group);
    WL_NO_UNROLL
    for (int edge = member.rank; split.has_edge(edge); edge += member.threads) {
      const int offset = split.edge_start(edge) * unit;
      start_piece_load<unit>(to.byte_at(offset), from.byte_at(offset));
    }
  } else {
    walk_edges_around(group, split, body, copier<To>{to}, from);
  }
}

template <class Group, class To, class From>
WL_HOST_DEVICE void start_range_store(const Group& group, To to, From from, int count) {
  constexpr int unit = To::element_bytes;
  if (!has_bulk_stores || distance_in_chunk(to, from) != 0) return copy_elements(group, to, from, count);

  const auto split = split_range<chunk_bytes / unit>(count, to);
  const auto body = [&] {
    if (rank_in(group) != 0 || split.vectors == 0) return;
    const int begin = split.head * unit;
    start_bulk_store(to.template piece_at<chunk_bytes>(begin), from.template piece_at<chunk_bytes>(begin),
                     split.vectors * chunk_bytes);
  };
  walk_edges_around(group, split, body, copier<To>{to}, from);
}

}  // namespace wl::detail
