// Stream-ordered workspace. The device's default pool returns its memory at every synchronisation, and
// getting it back costs more than the product, so products have a pool of their own. All units share it, so
// no stream here is the null one, whose meaning differs between them.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>

#include "../config.cuh"
#include "driver.cuh"

namespace wl::detail {

inline constexpr size_t default_workspace_bytes = size_t{512} << 20;

// While this lives, calls that are no work on a captured stream do not spoil a capture.
class beside_capture {
 public:
  beside_capture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  beside_capture(const beside_capture&) = delete;
  beside_capture& operator=(const beside_capture&) = delete;
  ~beside_capture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

// A product goes on when this or an allocation fails. The runtime's forms would replace the caller's last
// error.
inline cudaMemPool_t new_workspace_pool(int device) {
  const auto create = driver_function<PFN_cuMemPoolCreate_v11020>("cuMemPoolCreate");
  CUmemPoolProps properties{};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties.location.id = device;
  cudaMemPool_t pool = nullptr;
  if (create == nullptr || create(&pool, &properties) != CUDA_SUCCESS) return nullptr;
  std::uint64_t kept = default_workspace_bytes;
  cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept);
  int waits_for_other_streams = 0;
  cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowInternalDependencies, &waits_for_other_streams);
  return pool;
}

// The current device's, or null if it has no pools. A pool outlives cudaDeviceReset.
inline cudaMemPool_t workspace_pool() {
  static std::mutex mutex;
  static std::map<int, cudaMemPool_t> pools;
  int device = 0;
  if (cudaGetDevice(&device) != cudaSuccess) return nullptr;
  const std::lock_guard<std::mutex> lock(mutex);
  cudaMemPool_t& pool = pools[device];
  if (pool == nullptr) pool = new_workspace_pool(device);
  return pool;
}

// For a stream that is not being captured. Null if there is not that much memory.
inline void* allocate_workspace(size_t bytes, cudaStream_t stream) {
  static const auto allocate = driver_function<PFN_cuMemAllocFromPoolAsync_v11020>("cuMemAllocFromPoolAsync");
  const beside_capture relaxed;
  cudaMemPool_t pool = workspace_pool();
  CUdeviceptr memory = 0;
  const bool got = pool != nullptr && allocate(&memory, bytes, pool, stream) == CUDA_SUCCESS;
  return got ? reinterpret_cast<void*>(memory) : nullptr;
}

inline cudaError_t free_workspace(void* memory, cudaStream_t stream) {
  const beside_capture relaxed;
  return cudaFreeAsync(memory, stream);
}

}  // namespace wl::detail
