// Softmax and cross-entropy over rows of any width.
#pragma once

#include <wideload/device/rows.cuh>
#include <wideload/wideload.cuh>

namespace example {

template <class T>
struct softmax {
  T* out;
  const T* in;

  template <class Row>
  __device__ void operator()(const Row& row) const {
    const auto x = row.load(in);
    const float top = wl::reduce(row.group, x, wl::maximum{});
    const auto powers = wl::map(x, [&](float v) { return __expf(v - top); });
    const float scale = __fdividef(1, wl::reduce(row.group, powers, wl::plus{}));
    row.store(out, wl::map(powers, [&](float p) { return p * scale; }));
  }
};

// The greatest of some numbers, and the sum of their powers relative to it.
struct scaled_sum {
  float top;
  float sum;
};

struct add_scaled {
  __device__ scaled_sum operator()(scaled_sum a, scaled_sum b) const {
    const float top = fmaxf(a.top, b.top);
    return {top, a.sum * __expf(a.top - top) + b.sum * __expf(b.top - top)};
  }
};

// The loss of each row, and its gradient in place of the logits. A vocabulary is too long for a block's
// registers, so it waits in shared memory. Row y of the grid is one cluster, whose blocks take `share` each.
template <class T>
__global__ void cross_entropy(float* losses, T* logits, const int* labels, int width, int share) {
  const int first = blockIdx.x * share, count = min(share, width - first), label = labels[blockIdx.y] - first;
  const auto row = wl::global(logits) + wl::index_t{blockIdx.y} * width + first;
  const auto room = wl::dynamic_shared().take<T>(share + 16 / sizeof(T));
  const auto staged = room + reinterpret_cast<size_t>(row.get()) % 16 / sizeof(T);  // Aligned as the row is.
  wl::copy_range_async(wl::block{}, staged, row, count);
  wl::wait_for_loads();
  __syncthreads();

  scaled_sum own{-3e38F, 0};
  wl::for_each_vector(wl::block{}, staged, count, [&](wl::index_t, auto values) {
    const float top = fmaxf(own.top, wl::max(wl::convert<float>(values)));
    own = {top, own.sum * __expf(own.top - top) +
                    wl::sum(wl::map(values, [&](float v) { return __expf(v - top); }))};
  });
  const scaled_sum all = wl::reduce(wl::cluster{}, own, add_scaled{});
  const float shift = all.top + logf(all.sum);
  if (threadIdx.x == 0 && label >= 0 && label < count)
    losses[blockIdx.y] = shift - static_cast<float>(staged[label]);
  wl::transform_range(wl::block{}, row, wl::zip(staged, wl::element_index), count,
                      [&](float v, int i) { return __expf(v - shift) - (i == label ? 1.0F : 0.0F); });
}

// For up to 65,535 rows. Give it `blocks` enough for shares of about 64 KiB; before sm_90, there can be only
// one.
template <class T>
cudaError_t launch_cross_entropy(float* losses, T* logits, const int* labels, unsigned rows, int width,
                                 unsigned blocks, cudaStream_t stream = nullptr) {
  const int share = (width + blocks - 1) / blocks;
  const size_t bytes = share * sizeof(T) + 16;
  const cudaError_t status =
      cudaFuncSetAttribute(cross_entropy<T>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  if (status != cudaSuccess) return status;
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {blocks, 1, 1};
  const cudaLaunchConfig_t config{{blocks, rows}, 256, bytes, stream, &cluster, blocks > 1 ? 1U : 0U};
  return cudaLaunchKernelEx(&config, cross_entropy<T>, losses, logits, labels, width, share);
}

}  // namespace example
