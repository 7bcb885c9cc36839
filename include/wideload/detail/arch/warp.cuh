// What threads exchange without global memory: within a warp, and between the blocks of a cluster.
#pragma once

#include "../../bit_cast.cuh"
#include "barrier.cuh"
#include "memory.cuh"

namespace wl::detail {

inline constexpr int warp_threads = 32;

#ifdef __CUDACC__

WL_DEVICE u32 own_lane() {
  u32 lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}

// `count` lanes from `first` on, where the count is at least 1.
WL_DEVICE u32 lane_mask(u32 first, u32 count) { return ~0U >> (warp_threads - count) << first; }

enum class shuffle_by { index, up, down, exclusive_or };

template <shuffle_by By, class T>
WL_DEVICE T shuffled(const T& value, int operand, u32 mask) {
  auto bits = copy_bits<words<sizeof(T)>>(value);
  WL_UNROLL
  for (u32& word : bits.word) {
    if constexpr (By == shuffle_by::index) word = __shfl_sync(mask, word, operand);
    if constexpr (By == shuffle_by::up) word = __shfl_up_sync(mask, word, operand);
    if constexpr (By == shuffle_by::down) word = __shfl_down_sync(mask, word, operand);
    if constexpr (By == shuffle_by::exclusive_or) word = __shfl_xor_sync(mask, word, operand);
  }
  return copy_bits<T>(bits);
}

// Before sm_90, and in a launch without clusters, each block is one.
WL_DEVICE u32 blocks_in_cluster() {
  u32 blocks = 1;
  if constexpr (architecture >= 90) asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(blocks));
  return blocks;
}

WL_DEVICE u32 block_in_cluster() {
  u32 block = 0;
  if constexpr (architecture >= 90) asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(block));
  return block;
}

enum class ordering { none, shared_memory };

template <ordering Orders>
WL_DEVICE void sync_cluster() {
  if constexpr (architecture < 90) {
    __syncthreads();
  } else {
    if constexpr (Orders == ordering::shared_memory) {
      // The general fence waits for every store to global memory as well.
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
      asm volatile("fence.release.sync_restrict::shared::cta.cluster;" ::: "memory");
#else
      asm volatile("fence.acq_rel.cluster;" ::: "memory");
#endif
    }
    arrive_in_cluster();
    await_cluster();
  }
}

// The twin of a variable in shared memory, in a block of the cluster.
template <class T>
WL_DEVICE const T* in_block(const T* own, [[maybe_unused]] u32 block) {
  if constexpr (architecture >= 90) asm("mapa.u64 %0, %0, %1;" : "+l"(own) : "r"(block));
  return own;
}

#endif

}  // namespace wl::detail
