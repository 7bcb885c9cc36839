// Runs a body on the GPU.
//
// A unit's flags decide what the null stream means and which architectures its kernels hold, but the linker
// keeps one copy of an inline function for all units. So the kernels, and every function that leads to a
// launch, have internal linkage: a template gets it from the launcher among its arguments, and a public
// function is static.
#pragma once

#include <cuda_runtime.h>

#include "body.cuh"
#include "profile.cuh"

namespace wl::detail {

// Of the current device. If there is none, the launch that follows says so.
inline const device_profile& current_profile() {
  thread_local device_profile profile;
  int device = 0;
  if (cudaGetDevice(&device) != cudaSuccess || device == profile.device) return profile;
  int l2_bytes = 0;
  cudaDeviceGetAttribute(&profile.multiprocessors, cudaDevAttrMultiProcessorCount, device);
  cudaDeviceGetAttribute(&profile.shared_bytes, cudaDevAttrMaxSharedMemoryPerMultiprocessor, device);
  cudaDeviceGetAttribute(&profile.block_shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  cudaDeviceGetAttribute(&l2_bytes, cudaDevAttrL2CacheSize, device);
  profile.l2_bytes = l2_bytes;
  int driver = 0;
  cudaDriverGetVersion(&driver);
  profile.overlaps_launches = driver >= 12030;
  profile.device = device;
  return profile;
}

// What a staged body is called with.
struct gpu_block {
  u32 number;

  static WL_DEVICE address shared() {
    extern __shared__ uint4 wl_staged_tile[];
    // After the shuffle, ptxas keeps it in a uniform register, which loads add to their address for free.
    return __shfl_sync(~0U, static_cast<u32>(address_in<space::shared>(wl_staged_tile)), 0);
  }
  template <class Step>
  static WL_DEVICE void each_thread(const Step& step) {
    step(threadIdx.x);
  }
  static WL_DEVICE void sync() { __syncthreads(); }
};

struct launch_size {
  u32 blocks;
  u32 threads;
  int shared_bytes = 0;
  u32 cluster = 1;
};

namespace {

// A kernel, and what one thread knows of it.
class kernel_handle {
 public:
  explicit kernel_handle(const void* kernel) : kernel_(kernel) {}

  // Of the code that the current device would run, which may be compiled for an older one. Zeros if there is
  // none.
  const cudaFuncAttributes& attributes() {
    const int device = current_profile().device;
    if (device == known_device_) return attributes_;
    const bool is_known = cudaFuncGetAttributes(&attributes_, kernel_) == cudaSuccess;
    known_device_ = is_known ? device : -1;
    if (!is_known) attributes_ = {};
    return attributes_;
  }

  // Unlike <<<>>>, this returns the launch's own status and leaves the caller's last error where it is.
  // The kernel must call await_earlier_kernels().
  cudaError_t launch(const void* argument, launch_size size, cudaStream_t stream) {
    cudaLaunchAttribute options[2] = {};
    cudaLaunchConfig_t config{size.blocks, size.threads, static_cast<size_t>(size.shared_bytes),
                              stream,      options,      0};
    if (current_profile().overlaps_launches && attributes().ptxVersion >= 90) {
      options[config.numAttrs].id = cudaLaunchAttributeProgrammaticStreamSerialization;
      options[config.numAttrs++].val.programmaticStreamSerializationAllowed = 1;
    }
    if (size.cluster > 1) {
      options[config.numAttrs].id = cudaLaunchAttributeClusterDimension;
      options[config.numAttrs++].val.clusterDim = {size.cluster, 1, 1};
    }
    void* arguments[] = {const_cast<void*>(argument)};
    return cudaLaunchKernelExC(&config, kernel_, arguments);
  }

 private:
  const void* kernel_;
  int known_device_ = -1;
  cudaFuncAttributes attributes_{};
};

template <class Body>
__global__ void __launch_bounds__(block_threads) body_kernel(const __grid_constant__ Body body) {
  body(blockIdx.x, threadIdx.x);
}

template <class Body>
__global__ void __launch_bounds__(Body::threads, Body::resident_blocks)
    staged_kernel(const __grid_constant__ Body body) {
  body(gpu_block{blockIdx.x});
}

template <auto Kernel>
kernel_handle& handle_of() {
  thread_local kernel_handle handle(reinterpret_cast<const void*>(Kernel));
  return handle;
}

// A name for a stream that means the same in every unit.
inline cudaStream_t explicit_stream(cudaStream_t stream) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  return stream == nullptr ? cudaStreamPerThread : stream;
#else
  return stream == nullptr ? cudaStreamLegacy : stream;
#endif
}

struct stream_launcher {
  cudaStream_t stream;
  cudaError_t status = cudaSuccess;

  static const device_profile& profile() { return current_profile(); }

  template <class Body>
  bool launch(const Body& body) {
    return start<body_kernel<Body>>(body, {body.blocks(), block_threads});
  }

  template <class Body>
  bool launch_staged(const Body& body) {
    return start<staged_kernel<Body>>(body, {body.blocks(), Body::threads, body.shared_bytes()});
  }

  template <auto Kernel, class Argument>
  bool start(const Argument& argument, launch_size size) {
    status = handle_of<Kernel>().launch(&argument, size, stream);
    return status == cudaSuccess;
  }
};

}  // namespace
}  // namespace wl::detail
