// How each kind of group joins its threads' values. Neighbours are always joined first, the lower rank on the
// left, so an operation need not commute, and every thread gets the same bits.
#pragma once

#include "../../group/group.cuh"
#include "../../vec.cuh"

namespace wl::detail {

template <class Op>
struct reduction {
  template <class T>
  WL_HOST_DEVICE T operator()(const T& a, const T& b) const {
    if constexpr (is_vector<T>) {
      return lanewise<Op>(a, b);
    } else {
      return compute_lane<Op>(a, b);
    }
  }

  // What changes nothing, for a type of at least 32 bits.
  template <class T>
  WL_HOST_DEVICE static T identity() {
    if constexpr (is_same<Op, lane_op::add>) {
      return T{};
    } else if constexpr (is_float<T>) {
      return copy_bits<float>(is_same<Op, lane_op::minimum> ? 0x7F800000U : 0xFF800000U);  // Infinities.
    } else {
      const T greatest = static_cast<T>(~wrapping<T>{} >> (is_signed_integer<T> ? 1 : 0));
      return is_same<Op, lane_op::minimum> ? greatest : ~greatest;
    }
  }
};

#ifdef __CUDACC__

// Neighbouring lanes, a power of two of them, which the compiler need not know.
struct some_lanes {
  int threads;

  WL_DEVICE int rank() const { return static_cast<int>(threadIdx.x) & (threads - 1); }
  WL_DEVICE int size() const { return threads; }
};

// A block along x alone, of whole warps.
struct whole_warps {
  static WL_DEVICE int rank() { return static_cast<int>(threadIdx.x); }
  static WL_DEVICE int size() { return static_cast<int>(blockDim.x); }
  static WL_DEVICE void sync() { __syncthreads(); }
};

class whole_blocks;

template <class Group>
inline constexpr bool is_lanes = is_same<Group, some_lanes>;
template <int Threads>
inline constexpr bool is_lanes<lanes<Threads>> = true;

template <class Group, class = void>
inline constexpr bool has_shuffles = false;
template <class Group>
inline constexpr bool has_shuffles<Group, decltype(void(some<Group>().shfl_down(0, 1)))> = true;

// Cooperative groups of several blocks say which one the caller's is.
template <class Group, class = void>
inline constexpr bool has_blocks = spans_blocks<Group>;
template <class Group>
inline constexpr bool has_blocks<Group, decltype(void(some<Group>().block_rank()))> = true;

template <class Group, class = void>
inline constexpr bool is_cluster = is_same<Group, cluster>;
template <class Group>
inline constexpr bool is_cluster<Group, decltype(void(some<Group>().dim_blocks()),
                                                 void(some<Group>().query_shared_rank(nullptr)))> = true;

template <class Group, class = void>
inline constexpr bool has_barrier = false;
template <class Group>
inline constexpr bool has_barrier<Group, decltype(void(some<Group>().sync()))> = true;

// Over aligned sets of `count` lanes, a power of two. `mask` names those that meet.
template <class T, class Operation>
WL_DEVICE T reduce_crosswise(T value, const Operation& operation, int count, u32 mask = ~0U) {
  const u32 lane = own_lane();
  WL_UNROLL
  for (int distance = 1; distance < warp_threads; distance *= 2) {
    if (distance >= count) break;
    const T other = shuffled<shuffle_by::exclusive_or>(value, distance, mask);
    constexpr bool commutes = __is_base_of(reduction<lane_op::add>, Operation) ||
                              __is_base_of(reduction<lane_op::minimum>, Operation) ||
                              __is_base_of(reduction<lane_op::maximum>, Operation);
    const bool is_upper = !commutes && (lane & distance) != 0;
    value = operation(is_upper ? other : value, is_upper ? value : other);
  }
  return value;
}

// The first lanes of a warp, with the shuffles of a cooperative group.
struct first_lanes {
  int threads;

  WL_DEVICE u32 shfl_down(u32 word, int distance) const {
    return __shfl_down_sync(lane_mask(0, threads), word, distance);
  }
  WL_DEVICE u32 shfl(u32 word, int from) const { return __shfl_sync(lane_mask(0, threads), word, from); }
};

// Over the first `count` threads of a group with shuffles, for all of its threads.
template <class Group, class T, class Operation>
WL_DEVICE T reduce_downwards(const Group& group, T value, const Operation& operation, int rank, int count) {
  using bits = words<sizeof(T)>;
  WL_NO_UNROLL
  for (int distance = 1; distance < count; distance *= 2) {
    auto other = copy_bits<bits>(value);
    WL_UNROLL
    for (u32& word : other.word) word = group.shfl_down(word, distance);
    if (rank + distance < count) value = operation(value, copy_bits<T>(other));
  }
  auto result = copy_bits<bits>(value);
  WL_UNROLL
  for (u32& word : result.word) word = group.shfl(word, 0);
  return copy_bits<T>(result);
}

template <class T, class Operation>
WL_DEVICE T reduce_warp(const T& value, const Operation& operation, int threads) {
  if (threads >= warp_threads) return reduce_crosswise(value, operation, warp_threads);
  return reduce_downwards(first_lanes{threads}, value, operation, static_cast<int>(own_lane()), threads);
}

// The `count` values that `get` finds by their number, for a warp of `threads`. There are no more than 32.
template <bool IsFull, class Get, class Operation>
WL_DEVICE auto reduce_listed(const Get& get, int count, const Operation& operation, int threads) {
  const int lane = static_cast<int>(own_lane());
  if (IsFull || threads >= count)
    return reduce_downwards(first_lanes{threads}, get(least(lane, count - 1)), operation, lane, count);
  // A block's last warp may be too small for that. It joins them in the same order, as a binary counter
  // carries.
  decltype(get(0)) waiting[6] = {};
  auto result = get(0);
  for (int i = 0; i < count; ++i) {
    result = get(i);
    bool is_carried = true;
    WL_UNROLL
    for (int level = 0; level < 6; ++level) {
      const bool has_partner = (i >> level & 1) != 0;
      if (is_carried && has_partner) result = operation(waiting[level], result);
      if (is_carried && !has_partner) waiting[level] = result;
      is_carried &= has_partner || i == count - 1;
    }
  }
  return result;
}

// For a group of neighbouring warps, whose last one may be partial.
template <class Group, class T, class Operation>
WL_DEVICE T reduce_warps(const Group& group, T value, const Operation& operation) {
  __shared__ words<sizeof(T)> of_warp[warp_threads];
  const int rank = static_cast<int>(rank_in(group)), size = static_cast<int>(group.size());
  constexpr bool has_whole_warps =
      is_same<Group, whole_warps> || (known_size<Group> != 0 && known_size<Group> % warp_threads == 0);
  const int own = is_same<Group, whole_warps> ? rank / warp_threads : warp::index();
  const int threads = has_whole_warps ? warp_threads : least(size - (rank & -warp_threads), warp_threads);
  value = reduce_warp(value, operation, threads);
  if (size <= warp_threads) return value;
  if (own_lane() == 0) of_warp[own] = copy_bits<words<sizeof(T)>>(value);
  group.sync();
  const int first = own - rank / warp_threads;
  value = reduce_listed<has_whole_warps>([&](int i) { return copy_bits<T>(of_warp[first + i]); },
                                         (size + warp_threads - 1) / warp_threads, operation, threads);
  group.sync();
  return value;
}

// A block answers the others' loads one thread at a time, so only one thread of each asks for its value.
template <class T, class Operation>
WL_DEVICE T reduce_cluster(T value, const Operation& operation) {
  constexpr int most_blocks = 16;
  __shared__ words<sizeof(T)> own, of_block[most_blocks];
  value = reduce_warps(block{}, value, operation);
  const int blocks = static_cast<int>(blocks_in_cluster());
  if (blocks == 1) return value;
  if (block::rank() == 0) own = copy_bits<words<sizeof(T)>>(value);
  sync_cluster<ordering::shared_memory>();
  WL_NO_UNROLL
  for (int i = block::rank(); i < blocks; i += block::size()) of_block[i] = *in_block(&own, i);
  sync_cluster<ordering::shared_memory>();  // No block may end, or write again, while another still reads.
  return reduce_listed<false>([&](int i) { return copy_bits<T>(of_block[i]); }, blocks, operation,
                              warp::size());
}

template <class Group, class T, class Operation>
WL_DEVICE T reduce_over(const Group& group, const T& value, const Operation& operation) {
  if constexpr (is_lanes<Group>) {
    // Under a mask that the compiler does not know, each shuffle takes seven instructions.
    const int count = group.size();
    if (known_size<Group> == warp_threads || __activemask() == ~0U)
      return reduce_crosswise(value, operation, count);
    return reduce_crosswise(value, operation, count, lane_mask(static_cast<int>(own_lane()) & -count, count));
  } else if constexpr (is_same<Group, warp>) {
    return reduce_warp(value, operation, warp::size());
  } else if constexpr (has_shuffles<Group> && known_size<Group> <= warp_threads) {
    return reduce_downwards(group, value, operation, static_cast<int>(rank_in(group)),
                            static_cast<int>(group.size()));
  } else if constexpr (is_cluster<Group>) {
    return reduce_cluster(value, operation);
  } else if constexpr (is_same<Group, whole_blocks>) {
    return group.reduce(value, operation);
  } else if constexpr (has_blocks<Group>) {
    static_assert(never<Group>,
                  "a grid's blocks need not run at once: reduce over wl::block, and then add atomically");
  } else {
    static_assert(has_barrier<Group>,
                  "wl::reduce needs a group whose threads can meet: use wl::lanes, wl::warp, wl::block or a "
                  "cooperative group");
    if constexpr (has_barrier<Group>) return reduce_warps(group, value, operation);
  }
  return value;
}

#endif

}  // namespace wl::detail
