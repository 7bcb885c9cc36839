// One kernel for each instruction with a rule of its own for an address or a size. OFF moves that operand.
#include <cstdint>

#define KERNEL(name) extern "C" __global__ void __launch_bounds__(32) name(char* global, const char* map)
#define BULK "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"

__device__ unsigned shared_at(int offset) {
  __shared__ alignas(1024) char pool[4096];
  return __cvta_generic_to_shared(pool + offset);
}

__device__ unsigned in_next_block(unsigned address) {
  asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(blockIdx.x ^ 1));
  return address;
}

// Each lane has an operand of its own, so that no pointer could suit them all.
#define STEP(bytes) (threadIdx.x * (bytes - OFF * bytes / 4))

KERNEL(multimem_load) {
  float a, b;
  asm volatile("multimem.ld_reduce.global.add.v2.f32 {%0, %1}, [%2];"
               : "=f"(a), "=f"(b)
               : "l"(global + STEP(8)));
}
KERNEL(multimem_reduce) { asm volatile("multimem.red.global.add.u64 [%0], 1;" ::"l"(global + STEP(8))); }
KERNEL(bulk_size) {
  asm volatile(BULK ::"r"(shared_at(0)), "l"(global), "r"(32 + STEP(16)), "r"(shared_at(2048)));
}
KERNEL(bulk_barrier) {
  asm volatile(BULK ::"r"(shared_at(0)), "l"(global), "r"(32), "r"(shared_at(2048 + STEP(8))));
}
KERNEL(prefetch_address) {
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], 64;" ::"l"(global + STEP(16)));
}
KERNEL(prefetch_size) {
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(global), "r"(64 + STEP(16)));
}
KERNEL(copy_arrives) { asm volatile("cp.async.mbarrier.arrive.shared.b64 [%0];" ::"r"(shared_at(STEP(8)))); }
KERNEL(async_store) {
  asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.b32 [%0], {1, 2}, [%1];" ::"r"(
                   in_next_block(shared_at(STEP(8)))),
               "r"(in_next_block(shared_at(2048))));
}
KERNEL(async_store_barrier) {
  asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b32 [%0], 1, [%1];" ::"r"(
                   in_next_block(shared_at(0))),
               "r"(in_next_block(shared_at(2048 + STEP(8)))));
}
KERNEL(tensor_store) {
  asm volatile("cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%0, {0}], [%1];" ::"l"(map),
               "r"(shared_at(STEP(128))));
}
KERNEL(tensor_prefetch) {
  asm volatile("cp.async.bulk.prefetch.tensor.1d.L2.global [%0, {0}];" ::"l"(map + STEP(64)));
}
KERNEL(discard) { asm volatile("discard.global.L2 [%0], 128;" ::"l"(global + STEP(128))); }
KERNEL(bulk_store_size) {
  asm volatile("st.bulk.weak.shared::cta [%0], %1, 0;" ::"r"(shared_at(0)), "l"(std::uint64_t{64} + STEP(8)));
}
KERNEL(cancel) {
  asm volatile(
      "clusterlaunchcontrol.try_cancel.async.shared::cta.mbarrier::complete_tx::bytes.b128 [%0], [%1];" ::"r"(
          shared_at(STEP(16))),
      "r"(shared_at(2048)));
}
KERNEL(tensor_memory_address) {
  asm volatile(
      "tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [%0], 32;" ::"r"(shared_at(4 + 2 * OFF)));
}
KERNEL(tensor_core_barrier) {
  asm volatile(
      "tcgen05.commit.cta_group::1.mbarrier::arrive::one.b64 [%0];" ::"l"(std::uint64_t{shared_at(STEP(8))}));
}

struct alignas(8) table {
  float entries[64];
};
extern "C" __global__ void indexed_parameter(const __grid_constant__ table t, float2* out) {
  out[threadIdx.x] =
      *reinterpret_cast<const float2*>(reinterpret_cast<const char*>(t.entries) + STEP(8) % 128);
}

// These are counted, or have nothing to get wrong.
KERNEL(quiet) {
  unsigned x;
  asm volatile("prefetch.global.L2 [%0];" ::"l"(global + threadIdx.x));
  asm volatile("tcgen05.ld.sync.aligned.32x32b.x1.b32 {%0}, [%1];" : "=r"(x) : "r"(blockIdx.x));
  asm volatile("tcgen05.cp.cta_group::1.128x256b [%0], %1;" ::"r"(x), "l"(map));
}
