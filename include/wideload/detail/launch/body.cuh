// What the bodies of the library's kernels share. A body is an object that a launcher calls, so that tests
// can run it on the CPU. A plain body is called with a block's number and a thread's. A staged one uses
// shared memory, and is called with a block, whose `each_thread(step)` and `sync()` it takes in turns.
// The bodies of copies also take a shift for each operand, a multiple of a sector, so that copies which are
// alike but for their addresses can share one. Either kind waits for earlier kernels, as
// dependent_launch.cuh offers, once it has done what needs no global memory.
#pragma once

#include "../arch/dependent_launch.cuh"
#include "../arch/parameters.cuh"
#include "../arch/warp.cuh"
#include "../chunk/reader.cuh"
#include "../layout/divisor.cuh"
#include "../traits.cuh"

namespace wl::detail {

inline constexpr int block_threads = 256;
inline constexpr int most_shared_bytes = 48 * 1024;  // More would have to be asked for.

WL_HOST_DEVICE address global_address(u64 generic) {
  return address_in<space::global>(reinterpret_cast<const void*>(generic));
}

WL_HOST_DEVICE chunk_at<space::global> global_chunk(u64 generic) {
  return chunk_at<space::global>(global_address(generic));
}

}  // namespace wl::detail
