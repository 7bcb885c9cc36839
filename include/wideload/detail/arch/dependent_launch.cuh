// From sm_90 on, a kernel may start while the one before it in its stream finishes.
#pragma once

#include "../config.cuh"

namespace wl::detail {

// Must come before a thread's first access to global memory.
WL_HOST_DEVICE void await_earlier_kernels_alone() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// Lets the next kernel start, if that one asked to, and so waits likewise.
WL_HOST_DEVICE void admit_next_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

WL_HOST_DEVICE void await_earlier_kernels() {
  await_earlier_kernels_alone();
  admit_next_kernel();
}

}  // namespace wl::detail
