// The blocks that wl::for_each_row gives a long row. They own their kernel's start, and so can set up for
// reductions that need no barrier of the cluster: each block sends its value to all, and waits for theirs.
#pragma once

#include "../arch/barrier.cuh"
#include "reduction.cuh"

namespace wl::detail {

inline constexpr int most_row_blocks = 8;

#ifdef __CUDACC__

class whole_blocks {
 public:
  // `reductions` is a variable of the kernel that is 0. Copies of the group count in it together.
  WL_DEVICE explicit whole_blocks(u32& reductions) : reductions_(&reductions) {
    if constexpr (architecture >= 90) {
      if (blocks_in_cluster() == 1) return;
      if (threadIdx.x < 2) received(threadIdx.x).initialise(1);
      publish_barriers();
      arrive_in_cluster();
    }
  }

  static WL_DEVICE int rank() { return static_cast<int>(block_in_cluster() * blockDim.x + threadIdx.x); }
  static WL_DEVICE int size() { return static_cast<int>(blocks_in_cluster() * blockDim.x); }

  // Reductions take two places in turn. No block can be two ahead of another, whose value it would lack.
  template <class T, class Operation>
  WL_DEVICE T reduce(T value, const Operation& operation) const {
    value = reduce_warps(whole_warps{}, value, operation);
    if constexpr (architecture >= 90) {
      using bits = words<sizeof(T)>;
      __shared__ bits of_block[2][most_row_blocks];
      const u32 number = (*reductions_)++, turn = number % 2, blocks = blocks_in_cluster();
      if (blocks == 1) return value;
      if (number == 0) await_cluster();
      if (threadIdx.x == 0) received(turn).arrive_announcing(blocks * sizeof(bits));
      auto place = static_cast<u32>(address_in<space::shared>(&of_block[turn][block_in_cluster()]));
      const auto own = copy_bits<bits>(value);
      WL_UNROLL
      for (const u32 word : own.word) {
        if (threadIdx.x < blocks) received(turn).send(word, place, threadIdx.x);
        place += sizeof(word);
      }
      received(turn).await(number / 2 % 2);
      value = reduce_listed<true>([&](int i) { return copy_bits<T>(of_block[turn][i]); },
                                  static_cast<int>(blocks), operation, warp_threads);
    }
    return value;
  }

 private:
  static WL_DEVICE phase_barrier received(u32 turn) {
    __shared__ u64 barriers[2];
    return {static_cast<u32>(address_in<space::shared>(&barriers[turn]))};
  }

  u32* reductions_;
};

template <>
inline constexpr bool spans_blocks<whole_blocks> = true;

#endif

}  // namespace wl::detail
