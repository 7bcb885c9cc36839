// Workspace for a product that is being captured. A graph with an allocation node cannot be cloned, nested or
// instantiated twice, and fails to launch when memory is short. So the memory is taken during the capture,
// and the graph owns it, together with its clones and instances.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "workspace_pool.cuh"

namespace wl::detail {

struct pool_memory {
  cudaMemPool_t pool = nullptr;
  void* data = nullptr;
  size_t bytes = 0;
};

// What destroyed graphs have left. Their destructors may not call CUDA, so a later product frees it.
class left_by_graphs {
 public:
  static void CUDART_CB add(void* owned) {
    const std::unique_ptr<pool_memory> memory(static_cast<pool_memory*>(owned));
    const std::lock_guard<std::mutex> lock(all().mutex_);
    all().left_.emplace(memory->pool, memory->data);
  }

  // Frees the current device's, on a stream that is not being captured.
  static void free(cudaStream_t stream) {
    std::vector<void*> taken;
    const beside_capture relaxed;
    cudaMemPool_t pool = workspace_pool();
    {
      const std::lock_guard<std::mutex> lock(all().mutex_);
      while (const auto entry = all().left_.extract(pool)) taken.push_back(entry.mapped());
    }
    for (void* data : taken) free_workspace(data, stream);
  }

 private:
  // Never destroyed, since a graph may be while the program exits.
  static left_by_graphs& all() {
    static auto* const instance = new left_by_graphs;
    return *instance;
  }

  std::mutex mutex_;
  std::multimap<cudaMemPool_t, void*> left_;
};

// No bytes if there is not that much memory.
inline pool_memory allocate_for_graph(size_t bytes, cudaGraph_t graph) {
  const beside_capture relaxed;
  cudaStream_t idle = nullptr;
  if (cudaStreamCreateWithFlags(&idle, cudaStreamNonBlocking) != cudaSuccess) return {};
  left_by_graphs::free(idle);
  const pool_memory memory{workspace_pool(), allocate_workspace(bytes, idle), bytes};
  cudaStreamSynchronize(idle);  // It holds no work, so this only makes the memory valid on every stream.
  cudaStreamDestroy(idle);
  if (memory.data == nullptr) return {};

  auto* owned = new pool_memory(memory);
  cudaUserObject_t object = nullptr;
  if (cudaUserObjectCreate(&object, owned, left_by_graphs::add, 1, cudaUserObjectNoDestructorSync) !=
      cudaSuccess) {
    left_by_graphs::add(owned);
    return {};
  }
  const bool is_retained = cudaGraphRetainUserObject(graph, object) == cudaSuccess;
  cudaUserObjectRelease(object);
  return is_retained ? memory : pool_memory{};
}

// The products that one stream adds to one capture run in turn, so they share their memory. It at least
// doubles when it grows, up to `most`, which bounds the sum of all that the graph holds.
inline void* workspace_in_capture(size_t bytes, size_t most, cudaStream_t stream, unsigned long long capture,
                                  cudaGraph_t graph) {
  thread_local unsigned long long latest_capture = 0;
  thread_local std::map<cudaStream_t, pool_memory> held;
  if (capture != latest_capture) held.clear();
  latest_capture = capture;
  pool_memory& memory = held[stream];
  if (memory.bytes < bytes)
    memory = allocate_for_graph(std::max(bytes, std::min(2 * memory.bytes, most)), graph);
  return memory.data;
}

// Calls `use` with `bytes` of workspace for its work on `stream`, or with null if there is none to be had.
template <class Use>
cudaError_t with_workspace(size_t bytes, size_t most, cudaStream_t stream, const Use& use) {
  cudaStreamCaptureStatus state = cudaStreamCaptureStatusNone;
  unsigned long long capture = 0;
  cudaGraph_t graph = nullptr;
  const cudaError_t status = cudaStreamGetCaptureInfo(stream, &state, &capture, &graph);
  if (status != cudaSuccess) return status;
  if (state == cudaStreamCaptureStatusInvalidated) return cudaErrorStreamCaptureInvalidated;
  if (state == cudaStreamCaptureStatusActive)
    return use(workspace_in_capture(bytes, most, stream, capture, graph));

  left_by_graphs::free(stream);
  void* memory = allocate_workspace(bytes, stream);
  const cudaError_t used = use(memory);
  const cudaError_t freed = memory == nullptr ? cudaSuccess : free_workspace(memory, stream);
  return used != cudaSuccess ? used : freed;
}

}  // namespace wl::detail
