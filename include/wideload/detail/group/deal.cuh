// Which elements of a row each thread of a group holds: aligned vectors in turn, and the edges one to a
// thread.
//
//   memory    . . a b|c d e f|g h i j|k l m n|o . . .      with two threads
//   thread        0 1|   0   |   1   |   0   |0
#pragma once

#include "walk.cuh"

namespace wl::detail {

// A vector as whole words. Across a branch, the compiler would give each short lane a register of its own.
template <class T, int Lanes>
struct packed {
  words<sizeof(T) * Lanes> bits;

  WL_HOST_DEVICE vec<T, Lanes> get() const { return copy_bits<vec<T, Lanes>>(bits); }
  WL_HOST_DEVICE void set(const vec<T, Lanes>& lanes) { bits = copy_bits<decltype(bits)>(lanes); }
};

// A thread has room for `Vectors` vectors and `Edges` single elements.
template <int Lanes, int Vectors, int Edges>
struct deal {
  static constexpr int lanes = Lanes, vectors = Vectors, edges = Edges;
  using index = int;

  group_member<int> member;
  range_split<Lanes, int> split;

  // The vectors are aligned in `lead`. Where that would leave more edges than there is room for, they start
  // with it.
  template <class Group, class Operand>
  WL_HOST_DEVICE deal(const Group& group, const Operand& lead, index_t count)
      : member(group), split{clamped(count, 0x7fffffff), 0, 0, 0} {
    if constexpr (Vectors > 0) {
      split = split_range<Lanes>(split.count, lead);
      if (!has_room()) split = {split.count, 0, split.count / Lanes, 0};
    }
  }

  // Wherever the row starts. A trap that depended on that would look divergent to ptxas, which then spends
  // two more instructions on each of the kernel's loads and stores.
  WL_HOST_DEVICE bool holds_the_ends() const {
    return Vectors == 0 || split.count % Lanes <= Edges * member.threads;
  }

  WL_HOST_DEVICE bool is_like(const deal& other) const {
    return split.count == other.split.count && split.head == other.split.head &&
           member.threads == other.member.threads;
  }

  WL_HOST_DEVICE bool has_vector(int place) const {
    return split.has_vector(member.rank + place * member.threads);
  }
  WL_HOST_DEVICE int vector_start(int place) const {
    return split.vector_start(member.rank + place * member.threads);
  }
  WL_HOST_DEVICE bool has_edge(int place) const {
    return split.has_edge(member.rank + place * member.threads);
  }

  // `visit` gets the place in the fragment, and the index in the row.
  template <class Visit>
  WL_HOST_DEVICE void for_each_vector(const Visit& visit) const {
    WL_UNROLL
    for (int i = 0; i != Vectors; ++i) {
      if (has_vector(i)) visit(i, vector_start(0) + i * Lanes * member.threads);
    }
  }

  template <class Visit>
  WL_HOST_DEVICE void for_each_edge(const Visit& visit) const {
    if (Vectors > 0 && Edges > 1 && !has_edge(0)) return;
    WL_UNROLL
    for (int i = 0; i < Edges; ++i) {
      if (Vectors > 0 && i * member.threads >= 2 * (Lanes - 1)) break;
      const int edge = member.rank + i * member.threads;
      if (has_edge(i)) visit(i, Vectors == 0 ? edge : split.edge_start(edge));
    }
  }

 private:
  WL_HOST_DEVICE bool has_room() const {
    return split.count - split.vectors * Lanes <= Edges * member.threads;
  }
};

template <class Group, class T, int Capacity>
struct choose_deal {
  static constexpr int lanes = common_lanes<T>();
  static constexpr int threads = known_size<Group> != 0 ? known_size<Group> : 16;
  static constexpr int edges = greatest((2 * (lanes - 1) + threads - 1) / threads, 1);
  using type = conditional<(edges >= Capacity || !have_vectors<T>), deal<1, 0, Capacity>,
                           deal<lanes, (Capacity + lanes - 1) / lanes, edges>>;
};

template <class Group, class T, int Capacity>
using deal_for = typename choose_deal<Group, T, Capacity>::type;

}  // namespace wl::detail
