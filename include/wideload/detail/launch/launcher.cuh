// Runs a body on the GPU.
//
// A unit's flags decide what the null stream means and which architectures its kernels hold, but the linker
// keeps one copy of an inline function for all units. So the kernels, and every function that leads to a
// launch, have internal linkage: a template gets it from the launcher among its arguments, and a public
// function is static.
#pragma once

#include <cuda_runtime.h>

#include "body.cuh"

namespace wl::detail {
namespace {

template <class Body>
__global__ void __launch_bounds__(block_threads) body_kernel(const __grid_constant__ Body body) {
  body(blockIdx.x, threadIdx.x);
}

template <class Body>
__global__ void __launch_bounds__(block_threads) staged_kernel(const __grid_constant__ Body body) {
  extern __shared__ uint4 wl_staged_tile[];
  const address shared = address_in<space::shared>(wl_staged_tile);
  const auto tile = body.locate(blockIdx.x);
  body.load(tile, threadIdx.x, shared);
  __syncthreads();
  body.store(tile, threadIdx.x, shared);
}

struct stream_launcher {
  cudaStream_t stream;
  cudaError_t status = cudaSuccess;

  template <class Body>
  bool launch(Body body) {
    return start(body_kernel<Body>, body, 0);
  }

  template <class Body>
  bool launch_staged(Body body) {
    return start(staged_kernel<Body>, body, body.shared_bytes());
  }

 private:
  // Unlike <<<>>>, this returns the launch's own status and leaves the caller's last error where it is.
  template <class Body>
  bool start(void (*kernel)(Body), Body& body, int shared_bytes) {
    void* arguments[] = {&body};
    status = cudaLaunchKernel(reinterpret_cast<const void*>(kernel), body.blocks(), block_threads, arguments,
                              shared_bytes, stream);
    return status == cudaSuccess;
  }
};

}  // namespace
}  // namespace wl::detail
