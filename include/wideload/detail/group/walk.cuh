// Head, body and tail, written once. One array leads: the body's vectors are aligned in it, and are shifted
// together from two aligned pieces in the others. The elements before and after the body, the edges, go one
// to a thread, so that a warp moves them all with one instruction.
#pragma once

#include "../../group/group.cuh"
#include "../zip.cuh"
#include "operand.cuh"

namespace wl::detail {

// Shared memory is small enough for 32 bits.
template <class Group, class... Operands>
WL_HOST_DEVICE auto range_length(index_t count) {
  constexpr bool any_shared = (Operands::is_shared || ...);
  static_assert(!any_shared || !spans_blocks<Group>,
                "each block has its own shared memory, so a grid cannot share this range: use wl::block");
  return static_cast<conditional<any_shared, int, index_t>>(count > 0 ? count : 0);
}

// A group may count in any integer type. These loops subtract from a rank, so they take it as a signed one.
template <class Index>
struct group_member {
  template <class Group>
  WL_HOST_DEVICE explicit group_member(const Group& group)
      : rank(static_cast<Index>(rank_in(group))), threads(static_cast<Index>(group.size())) {}

  Index rank;
  Index threads;
};

template <int Lanes, class Index>
struct range_split {
  Index count;
  int head;  // Where the body starts, if there is one.
  Index vectors;
  int skew;  // Vectors between the start of a 128-byte line and the first of the body.

  // As unsigned numbers, so that a negative one is out of range too.
  static WL_HOST_DEVICE bool is_below(wrapping<Index> number, wrapping<Index> limit) {
    return number < limit;
  }
  WL_HOST_DEVICE bool has_edge(Index edge) const { return is_below(edge, count - vectors * Lanes); }
  WL_HOST_DEVICE bool has_vector(Index vector) const { return is_below(vector, vectors); }

  WL_HOST_DEVICE Index edge_start(Index edge) const { return edge < head ? edge : edge + vectors * Lanes; }
  WL_HOST_DEVICE Index vector_start(Index vector) const { return head + vector * Lanes; }

  // The first `skew` threads take the last vectors, so that every other warp starts at a line. With seven
  // arrays, that is worth a tenth of the speed.
  WL_HOST_DEVICE Index start_in_turn(Index turn) const {
    const int shift = skew < vectors ? skew : 0;
    return vector_start(turn - shift + (turn < shift ? vectors : 0));
  }
};

template <int Lanes, class Operand>
WL_HOST_DEVICE int shift_at(const Operand& array, int index) {
  return array.template phase<Lanes * Operand::element_bytes>(index);
}

// The longest body whose aligned pieces all lie inside the arrays.
template <int Lanes, class Index, class Lead, class... Others>
WL_HOST_DEVICE range_split<Lanes, Index> split_range(Index count, const Lead& lead, const Others&... others) {
  if constexpr (!have_vectors<typename Lead::element, typename Others::element...>) {
    return {count, 0, 0, 0};
  } else {
    constexpr int lead_bytes = Lanes * Lead::element_bytes;
    const int to_boundary = -shift_at<Lanes>(lead, 0) & (lead_bytes - 1);
    if (to_boundary % Lead::element_bytes != 0) return {count, 0, 0, 0};  // No element is ever aligned.

    int head = to_boundary / Lead::element_bytes;
    if (((shift_at<Lanes>(others, head) > head * Others::element_bytes) || ...)) head += Lanes;

    int overhang = 0;  // Elements past the last vector that its second piece reaches into.
    [[maybe_unused]] const auto allow_for = [&](int shift, int element_bytes) {
      if (shift != 0 && Lanes - shift / element_bytes > overhang) overhang = Lanes - shift / element_bytes;
    };
    (allow_for(shift_at<Lanes>(others, head), Others::element_bytes), ...);

    const Index room = count - head - overhang;
    const int skew = Lead::is_global ? lead.template phase<128>(head) / lead_bytes : 0;
    return {count, head, room > 0 ? room / Lanes : 0, skew};
  }
}

// An array that is read, and how far its vectors are from alignment.
template <class Operand>
struct reader {
  Operand array;
  int shift;
};

template <int Lanes, class Index, class Operand>
WL_HOST_DEVICE reader<Operand> shifted(const Operand& array, const range_split<Lanes, Index>& split) {
  return {array, shift_at<Lanes>(array, split.head)};
}

// Vectors of each source that a thread loads before it uses the first: 32 bytes in all cover the latency of
// DRAM, and more would cost registers, and so threads.
WL_HOST_DEVICE constexpr int batch_for(int sources) { return sources <= 1 ? 2 : 1; }

// A walk calls `visit(in_body<Lanes>{}, index, loaded_vector...)` and `visit(at_edge{}, index,
// loaded_element...)`.
template <int Lanes>
struct in_body {};
struct at_edge {};

template <int Batch, class Group, int Lanes, class Index, class Visit, class... Operands>
WL_HOST_DEVICE void walk_body(const Group& group, const range_split<Lanes, Index>& split, const Visit& visit,
                              const reader<Operands>&... sources) {
  const auto load = [&]([[maybe_unused]] Index turn) {
    if constexpr (sizeof...(Operands) > 2) {
      return wl::zip(
          sources.array.template load_compact_vector<Lanes>(split.start_in_turn(turn), sources.shift)...);
    } else {
      return wl::zip(sources.array.template load_vector<Lanes>(split.start_in_turn(turn), sources.shift)...);
    }
  };
  const auto [rank, threads] = group_member<Index>(group);
  WL_NO_UNROLL
  for (Index first = rank; first < split.vectors; first += Batch * threads) {
    decltype(load(first)) batch[Batch] = {};
    WL_UNROLL
    for (int i = 0; i < Batch; ++i) {
      if (split.has_vector(first + i * threads)) batch[i] = load(first + i * threads);
    }
    WL_UNROLL
    for (int i = 0; i < Batch; ++i) {
      if (split.has_vector(first + i * threads))
        batch[i].apply(visit, in_body<Lanes>{}, split.start_in_turn(first + i * threads));
    }
  }
}

// Calls `body`, and `visit` for this thread's edges. The first of them is loaded
// ahead of the body, so that it costs no second wait for memory.
template <class Group, int Lanes, class Index, class Body, class Visit, class... Operands>
WL_HOST_DEVICE void walk_edges_around(const Group& group, const range_split<Lanes, Index>& split,
                                      const Body& body, const Visit& visit, const Operands&... sources) {
  const auto load = [&]([[maybe_unused]] Index edge) {
    return wl::zip(sources.load_element(split.edge_start(edge))...);
  };
  const group_member<Index> member(group);
  Index edge = member.rank;
  decltype(load(edge)) loaded{};
  if (split.has_edge(edge)) loaded = load(edge);
  body();
  WL_NO_UNROLL
  while (split.has_edge(edge)) {
    loaded.apply(visit, at_edge{}, split.edge_start(edge));
    edge += member.threads;
    if (split.has_edge(edge)) loaded = load(edge);
  }
}

// Calls `visit` for all of this thread's share.
template <int Batch, class Group, int Lanes, class Index, class Visit, class... Operands>
WL_HOST_DEVICE void walk(const Group& group, const range_split<Lanes, Index>& split, const Visit& visit,
                         const reader<Operands>&... sources) {
  const auto body = [&] {
    if constexpr (have_vectors<typename Operands::element...>)
      walk_body<Batch>(group, split, visit, sources...);
  };
  walk_edges_around(group, split, body, visit, sources.array...);
}

}  // namespace wl::detail
