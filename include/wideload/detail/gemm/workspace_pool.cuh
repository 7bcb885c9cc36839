// Stream-ordered workspace. The device's default pool returns its memory at every synchronisation, and
// getting it back costs more than the product, so products have a pool of their own.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <map>
#include <mutex>

#include "../config.cuh"

namespace wl::detail {

inline constexpr size_t default_workspace_bytes = size_t{512} << 20;

inline cudaError_t workspace_pool(cudaMemPool_t& pool) {
  static std::mutex mutex;
  static std::map<int, cudaMemPool_t> pools;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  if (const cudaError_t status = cudaGetDevice(&properties.location.id); status != cudaSuccess) return status;

  const std::lock_guard<std::mutex> lock(mutex);
  cudaError_t status = cudaSuccess;
  cudaMemPool_t& known = pools[properties.location.id];
  if (known == nullptr) {
    // Making a pool is no work on a stream, so it must not spoil a capture.
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaThreadExchangeStreamCaptureMode(&mode);
    std::uint64_t kept = default_workspace_bytes;
    status = cudaMemPoolCreate(&known, &properties);
    if (status == cudaSuccess)
      status = cudaMemPoolSetAttribute(known, cudaMemPoolAttrReleaseThreshold, &kept);
    cudaThreadExchangeStreamCaptureMode(&mode);
  }
  pool = known;
  return status;
}

// Null if there is not that much memory, or the device has no pools.
inline void* allocate_workspace(size_t bytes, cudaStream_t stream) {
  cudaMemPool_t pool = nullptr;
  void* memory = nullptr;
  if (workspace_pool(pool) == cudaSuccess &&
      cudaMallocFromPoolAsync(&memory, bytes, pool, stream) == cudaSuccess)
    return memory;
  cudaGetLastError();  // The product goes on without, so the caller has no error to find.
  return nullptr;
}

}  // namespace wl::detail
