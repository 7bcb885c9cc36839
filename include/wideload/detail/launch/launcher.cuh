// Runs a body on the GPU.
//
// A unit's flags decide what the null stream means and which architectures its kernels hold, but the linker
// keeps one copy of an inline function for all units. So the kernels, and every function that leads to a
// launch, have internal linkage: a template gets it from the launcher among its arguments, and a public
// function is static.
#pragma once

#include <cuda_runtime.h>

#include "body.cuh"
#include "driver.cuh"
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
    return address_in<space::shared>(wl_staged_tile);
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

template <class Body>
__global__ void __launch_bounds__(block_threads) body_kernel(const __grid_constant__ Body body) {
  body(blockIdx.x, threadIdx.x);
}

template <class Body>
__global__ void __launch_bounds__(Body::threads) staged_kernel(const __grid_constant__ Body body) {
  body(gpu_block{blockIdx.x});
}

// Of the code that the current device would run, which may be compiled for an older one. Zeros if there is
// none.
template <auto Kernel>
const cudaFuncAttributes& attributes_of() {
  thread_local int known_device = -1;
  thread_local cudaFuncAttributes attributes{};
  const int device = current_profile().device;
  if (device == known_device) return attributes;
  const bool is_known =
      cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(Kernel)) == cudaSuccess;
  known_device = is_known ? device : -1;
  if (!is_known) attributes = {};
  return attributes;
}

// Always all that the kernel can have, or two threads could undo each other's setting. It goes through the
// driver, because cudaFuncSetAttribute clears the caller's last error.
template <auto Kernel>
cudaError_t allow_shared_bytes(int bytes) {
  if (bytes <= most_shared_bytes) return cudaSuccess;
  cudaFunction_t function = nullptr;
  const cudaError_t status = cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(Kernel));
  if (status != cudaSuccess) return status;
  static const auto set = driver_function<PFN_cuFuncSetAttribute_v9000>("cuFuncSetAttribute");
  const int most =
      current_profile().block_shared_bytes - static_cast<int>(attributes_of<Kernel>().sharedSizeBytes);
  // The two interfaces number their errors alike.
  return static_cast<cudaError_t>(set(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, most));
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

  // Unlike <<<>>>, this returns the launch's own status and leaves the caller's last error where it is.
  // The kernel must call await_earlier_kernels().
  template <auto Kernel, class Argument>
  bool start(const Argument& argument, launch_size size) {
    const auto* kernel = reinterpret_cast<const void*>(Kernel);
    status = allow_shared_bytes<Kernel>(size.shared_bytes);
    if (status != cudaSuccess) return false;
    cudaLaunchAttribute attributes[2] = {};
    cudaLaunchConfig_t config{size.blocks, size.threads, static_cast<size_t>(size.shared_bytes),
                              stream,      attributes,   0};
    if (profile().overlaps_launches && attributes_of<Kernel>().ptxVersion >= 90) {
      attributes[config.numAttrs].id = cudaLaunchAttributeProgrammaticStreamSerialization;
      attributes[config.numAttrs++].val.programmaticStreamSerializationAllowed = 1;
    }
    if (size.cluster > 1) {
      attributes[config.numAttrs].id = cudaLaunchAttributeClusterDimension;
      attributes[config.numAttrs++].val.clusterDim = {size.cluster, 1, 1};
    }
    void* arguments[] = {const_cast<Argument*>(&argument)};
    status = cudaLaunchKernelExC(&config, kernel, arguments);
    return status == cudaSuccess;
  }
};

}  // namespace
}  // namespace wl::detail
