// Copies between global and shared memory that pass through no register. A target that lacks one gets a load
// and a store, and so does the host.
#pragma once

#include "memory.cuh"

namespace wl::detail {

// With `line`, L2 fetches the chunk's whole 128 bytes, which spares DRAM a second visit for the rest of them.
// With `two_lines` it fetches 256.
enum class prefetch { nothing, line, two_lines };

template <prefetch Also = prefetch::nothing>
WL_HOST_DEVICE void start_chunk_copy(address shared, address global) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (Also == prefetch::line) {
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"l"(shared), "l"(global) : "memory");
  } else if constexpr (Also == prefetch::two_lines) {
    asm volatile("cp.async.cg.shared.global.L2::256B [%0], [%1], 16;" ::"l"(shared), "l"(global) : "memory");
  } else {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"l"(shared), "l"(global) : "memory");
  }
#else
  store_words<chunk_bytes, space::shared>(shared, load_words<chunk_bytes, space::global>(global));
#endif
}

// Waits for this thread's copies. Other threads need a barrier as well to see them.
WL_HOST_DEVICE void await_chunk_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

inline constexpr bool has_async_loads = architecture == 0 || architecture >= 80;
inline constexpr bool has_bulk_stores = architecture == 0 || architecture >= 90;

// 4, 8 or 16 aligned bytes, from global to shared memory.
template <int Bytes>
WL_HOST_DEVICE void start_piece_load(address shared, address global) {
  if constexpr (Bytes == chunk_bytes) {
    start_chunk_copy(shared, global);
  } else {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"l"(shared), "l"(global), "n"(Bytes)
                 : "memory");
#else
    store_words<Bytes, space::shared>(shared, load_words<Bytes, space::global>(global));
#endif
  }
}

// `Bytes` aligned bytes, or as many zeros.
template <int Bytes>
WL_HOST_DEVICE void start_load_or_zero(address shared, address global, bool exists) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const int size = exists ? Bytes : 0;
  if constexpr (Bytes == chunk_bytes) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"l"(shared), "l"(global), "r"(size)
                 : "memory");
  } else if constexpr (Bytes >= 4) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"l"(shared), "l"(global), "n"(Bytes),
                 "r"(size)
                 : "memory");
  } else
#endif
  {
    store_words<Bytes, space::shared>(shared,
                                      exists ? load_words<Bytes, space::global>(global) : words<Bytes>{});
  }
}

// Whole chunks, from shared to global memory. The copy engine sees memory through another proxy than threads
// do, and the fence orders it after the accesses that this thread has made or waited for.
WL_HOST_DEVICE void start_bulk_store(address global, address shared, int bytes) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("fence.proxy.async;" ::: "memory");
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(global),
               "r"(static_cast<u32>(shared)), "r"(bytes)
               : "memory");
#else
  for (int offset = 0; offset < bytes; offset += chunk_bytes) {
    store_words<chunk_bytes, space::global>(global + offset,
                                            load_words<chunk_bytes, space::shared>(shared + offset));
  }
#endif
}

// Starts whole chunks on their way from DRAM to L2. Before sm_90 it does nothing.
WL_HOST_DEVICE void prefetch_chunks([[maybe_unused]] address global, [[maybe_unused]] u32 bytes) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(global), "r"(bytes));
#endif
}

// What a thread has started toward `Destination` since its last commit becomes one batch, even if it is
// empty.
template <space Destination>
WL_HOST_DEVICE void commit_batch() {
#ifdef __CUDA_ARCH__
  if constexpr (Destination == space::shared && has_async_loads) {
    asm volatile("cp.async.commit_group;" ::: "memory");
  } else if constexpr (Destination == space::global && has_bulk_stores) {
    asm volatile("cp.async.bulk.commit_group;" ::: "memory");
  }
#endif
}

// Waits for all of this thread's batches but the `Newest`.
template <space Destination, int Newest>
WL_HOST_DEVICE void await_batches() {
  static_assert(Newest >= 0, "this is the number of copies that may stay in flight: give 0 to wait for all");
#ifdef __CUDA_ARCH__
  if constexpr (Destination == space::shared && has_async_loads) {
    asm volatile("cp.async.wait_group %0;" ::"n"(Newest) : "memory");
  } else if constexpr (Destination == space::global && has_bulk_stores) {
    asm volatile("cp.async.bulk.wait_group %0;" ::"n"(Newest) : "memory");
  }
#endif
}

}  // namespace wl::detail
