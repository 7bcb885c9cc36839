// Barriers in shared memory, which count threads and bytes. They need sm_90.
#pragma once

#include "../config.cuh"

namespace wl::detail {

#ifdef __CUDACC__

// It completes a phase when its count of threads has arrived, and the bytes that they announced.
struct phase_barrier {
  u32 at;

  WL_DEVICE void initialise(u32 count) const {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(at), "r"(count) : "memory");
  }
  WL_DEVICE void arrive() const {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(at) : "memory");
  }
  WL_DEVICE void arrive_announcing(u32 bytes) const {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(at), "r"(bytes) : "memory");
  }
  WL_DEVICE void arrive_after_chunk_copies() const {
    asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(at) : "memory");
  }
  // At its twin in a block of the cluster.
  WL_DEVICE void arrive_in(u32 block) const {
    asm volatile(
        "{ .reg .b32 twin; mapa.shared::cluster.u32 twin, %0, %1; "
        "mbarrier.arrive.shared::cluster.b64 _, [twin]; }" ::"r"(at),
        "r"(block)
        : "memory");
  }
  // Stores a word in a block of the cluster, and counts its bytes at that block's twin.
  WL_DEVICE void send(u32 word, u32 shared, u32 block) const {
    asm volatile(
        "{ .reg .b32 to, twin; mapa.shared::cluster.u32 to, %1, %3; mapa.shared::cluster.u32 twin, %2, %3; "
        "st.async.shared::cluster.mbarrier::complete_tx::bytes.b32 [to], %0, [twin]; }" ::"r"(word),
        "r"(shared), "r"(at), "r"(block)
        : "memory");
  }
  // For the end of an even or an odd phase. A new barrier counts as having ended an odd one.
  WL_DEVICE void await(u32 parity) const {
    for (u32 is_over = 0; is_over == 0;) {  // NOLINT(bugprone-infinite-loop): the instruction sets it.
      asm volatile(
          "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
          : "=r"(is_over)
          : "r"(at), "r"(parity)
          : "memory");
    }
  }
};

// Before the barrier that lets other blocks and tensor copies use them.
WL_DEVICE void publish_barriers() { asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory"); }

// The two halves of a barrier of the whole cluster, which orders no memory.
WL_DEVICE void arrive_in_cluster() { asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory"); }
WL_DEVICE void await_cluster() { asm volatile("barrier.cluster.wait;" ::: "memory"); }

#endif

}  // namespace wl::detail
