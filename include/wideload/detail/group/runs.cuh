// A deal for short rows in shared memory: each thread holds one stretch of the row, element by element.
//
//   stretch   a b c d e f        with room for three runs of four
//   places    a b c d|c d e f|c d e f
//   counted   a b c d|. . e f|. . . .
//
// A run that would pass the stretch's end moves back. So every place holds an element, and loads and stores
// need no test: they are one instruction each, in place of eight.
#pragma once

#include "walk.cuh"

namespace wl::detail {

inline constexpr int run_elements = 4;

template <int Places>
struct deal_of_runs {
  static constexpr int lanes = 1, vectors = 0, edges = Places;
  using index = index_t;  // So that a run's offsets fold into its address.

  struct {
    int count;
  } split;
  int first;
  int length;

  // The group has 1, 2 or 4 threads, and each gets a run at least.
  template <class Group, class Operand>
  WL_HOST_DEVICE deal_of_runs(const Group& group, const Operand& /*lead*/, int count) : split{count} {
    // Half of 1, 2 or 4 is its logarithm, so the shift divides by `threads`.
    const u32 threads = group.size(), share = (count + threads - 1) >> (threads / 2);
    first = static_cast<int>(group.rank() * share);
    length = least(count - first, static_cast<int>(share));
  }

  WL_HOST_DEVICE bool is_like(const deal_of_runs& other) const { return first == other.first; }

  // Whether a reduction counts it.
  WL_HOST_DEVICE bool has_edge(int place) const {
    return place < run_elements || (place ^ (run_elements - 1)) < length;
  }

  template <class Visit>
  WL_HOST_DEVICE void for_each_edge(const Visit& visit) const {
    WL_UNROLL
    for (int i = 0; i < Places; ++i) {
      const index_t run = first + (i < run_elements ? 0 : least(i & -run_elements, length - run_elements));
      visit(i, run + i % run_elements);
    }
  }
};

}  // namespace wl::detail
