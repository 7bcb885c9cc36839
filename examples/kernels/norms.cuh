// Norms over rows of any width. Each row is read once, and stays in registers for every pass.
#pragma once

#include <wideload/device/rows.cuh>

namespace example {

inline constexpr float epsilon = 1e-5F;

// With a `residual`, that first gains the input, and is normalised in its place.
template <class T, bool HasResidual>
struct rms_norm {
  T* out;
  const T* in;
  const T* weights;
  T* residual;

  template <class Row>
  __device__ void operator()(const Row& row) const {
    auto x = row.load(in);
    if constexpr (HasResidual) {
      x = wl::map(wl::zip(x, row.load_like(x, residual)), wl::plus{});
      row.store(residual, x);
    }
    const float squares = wl::reduce(row.group, wl::map(x, [](float v) { return v * v; }), wl::plus{});
    const float scale = rsqrtf(__fdividef(squares, row.width) + epsilon);
    const auto weight = wl::load_like(x, wl::global(weights));
    row.store(out, wl::map(wl::zip(x, weight), [&](float v, float w) { return v * scale * w; }));
  }
};

template <class T>
struct layer_norm {
  T* out;
  const T* in;
  const T* weights;
  const T* biases;

  template <class Row>
  __device__ void operator()(const Row& row) const {
    const auto x = row.load(in);
    const float mean = __fdividef(wl::reduce(row.group, x, wl::plus{}), row.width);
    const float squares =
        wl::reduce(row.group, wl::map(x, [&](float v) { return (v - mean) * (v - mean); }), wl::plus{});
    const float scale = rsqrtf(__fdividef(squares, row.width) + epsilon);
    const auto inputs =
        wl::zip(x, wl::load_like(x, wl::global(weights)), wl::load_like(x, wl::global(biases)));
    row.store(out,
              wl::map(inputs, [&](float v, float w, float b) { return (v * scale - mean * scale) * w + b; }));
  }
};

}  // namespace example
