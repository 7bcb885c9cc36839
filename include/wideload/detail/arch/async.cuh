// Copies from global to shared memory that pass through no register. Before sm_80, and on the host, they are
// a load and a store.
#pragma once

#include "memory.cuh"

namespace wl::detail {

// With `prefetch`, L2 fetches the whole 128-byte line, which spares DRAM a second visit for the rest of it.
WL_HOST_DEVICE void start_chunk_copy(address shared, address global, [[maybe_unused]] bool prefetch) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if (prefetch) {
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"l"(shared), "l"(global) : "memory");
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

}  // namespace wl::detail
