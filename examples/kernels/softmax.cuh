// Softmax and cross-entropy over rows of any width.
#pragma once

#include <wideload/device/rows.cuh>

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
    const float scale = 1 / wl::reduce(row.group, powers, wl::plus{});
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
// registers, so this makes two passes, and the second finds the row in L2. Row y of the grid is one cluster,
// and takes row y.
template <class T>
__global__ void cross_entropy(float* losses, T* logits, const int* labels, int width) {
  const auto row = wl::global(logits) + wl::index_t{blockIdx.y} * width;
  const int label = labels[blockIdx.y];
  const float chosen = row[label];
  scaled_sum own{-3e38F, 0};
  wl::for_each_vector(wl::cluster{}, row, width, [&](wl::index_t, auto values) {
    const float top = fmaxf(own.top, wl::max(wl::convert<float>(values)));
    own = {top, own.sum * __expf(own.top - top) +
                    wl::sum(wl::map(values, [&](float v) { return __expf(v - top); }))};
  });
  const scaled_sum all = wl::reduce(wl::cluster{}, own, add_scaled{});
  const float shift = all.top + logf(all.sum);
  if (wl::cluster::rank() == 0) losses[blockIdx.y] = shift - chosen;
  wl::transform_range(
      wl::cluster{}, row, wl::zip(row, wl::element_index), width,
      [&](float v, int i) { return __expf(v - shift) - (i == label ? 1.0F : 0.0F); }, wl::streaming);
}

// For up to 65,535 rows. The more blocks share a row, the fewer rows L2 must hold; before sm_90, give 1.
template <class T>
cudaError_t launch_cross_entropy(float* losses, T* logits, const int* labels, unsigned rows, int width,
                                 unsigned blocks, cudaStream_t stream = nullptr) {
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {blocks, 1, 1};
  const cudaLaunchConfig_t config{{blocks, rows}, 512, 0, stream, &cluster, blocks > 1 ? 1U : 0U};
  return cudaLaunchKernelEx(&config, cross_entropy<T>, losses, logits, labels, width);
}

}  // namespace example
