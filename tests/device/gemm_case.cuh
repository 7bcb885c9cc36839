// A product_case on the GPU.
#pragma once

#include "product_case.h"
#include "support/gpu.cuh"
#include "wideload/device/gemm.cuh"

namespace support {

// A handle on a stream of its own.
struct session {
  session() {
    check(cudaStreamCreate(&stream));
    check(wl::detail::as_cuda_error(cublasCreate(&handle)));
    check(wl::detail::as_cuda_error(cublasSetStream(handle, stream)));
  }
  session(const session&) = delete;
  session& operator=(const session&) = delete;
  ~session() {
    cublasDestroy(handle);
    cudaStreamDestroy(stream);
  }

  cudaStream_t stream = nullptr;
  cublasHandle_t handle = nullptr;
};

template <class T>
struct on_device {
  explicit on_device(const product_case<T>& given)
      : p(given), a(p.a.storage), b(p.b.storage), c(p.c.storage) {}

  template <class Function, class... Handle>
  auto call(const Function& function, wl::gemm_options options, Handle... handle) const {
    options.batches = p.shape.batches;
    options.stride_c = p.c.stride;
    options.tf32 = true;
    return function(handle..., p.a.operation, p.b.operation, p.shape.m, p.shape.n, p.shape.k, p.alpha,
                    {a.data() + p.a.offset, p.a.ld, p.a.stride}, {b.data() + p.b.offset, p.b.ld, p.b.stride},
                    p.beta, c.data() + p.c.offset, p.c.ld, options, wl::no_epilogue{});
  }

  void multiply(const session& s, const wl::gemm_options& options = {}) const {
    check(call(wl::gemm<T>, options, s.handle));
  }
  testing::AssertionResult is_right() const { return p.check(c.to_host(), sizeof(T) == 4 ? 0x1p-10 : 0); }

  product_case<T> p;
  device_array<T> a, b, c;
};

struct poisoned : device_array<char> {
  explicit poisoned(std::size_t bytes) : device_array(bytes + 1) { check(cudaMemset(data(), 0xFF, bytes)); }
};

// Reads one number for each row and for each column, so that compute-sanitizer sees a call outside C.
struct shifted_relu {
  const float* of_row;
  const float* of_column;

  __device__ float operator()(float value, index_t row, index_t column) const {
    return fmaxf(value + of_row[row] - of_column[column], 0);
  }
};

// `multiply(on_device, bias, epilogue)` must add the bias, and then apply the epilogue.
template <class T, class Multiply>
testing::AssertionResult has_bias_and_epilogue(const product_case<T>& p, const Multiply& multiply) {
  std::vector<T> bias(p.shape.m);
  std::vector<float> rows(p.shape.m), columns(p.shape.n);
  for (index_t i = 0; i < p.shape.m; ++i)
    bias[i] = static_cast<float>(i % 5) / 4, rows[i] = static_cast<float>(i % 7) / 8;
  for (index_t j = 0; j < p.shape.n; ++j) columns[j] = static_cast<float>(j % 11) / 8;
  const on_device<T> d(p);
  const device_array<T> bias_there(bias);
  const device_array<float> rows_there(rows), columns_there(columns);
  multiply(d, bias_there.data(), shifted_relu{rows_there.data(), columns_there.data()});
  return p.check(d.c.to_host(), 0, [&](double sum, index_t i, index_t j) {
    return std::max(sum + static_cast<float>(bias[i]) + rows[i] - columns[j], 0.0);
  });
}

// The same through wl::gemm.
template <class T>
testing::AssertionResult gemm_has_bias_and_epilogue(const session& s, const product_case<T>& p) {
  return has_bias_and_epilogue(p, [&](const on_device<T>& d, const T* bias, shifted_relu epilogue) {
    wl::gemm_options options;
    options.batches = p.shape.batches;
    options.stride_c = p.c.stride;
    options.bias = bias;
    check(wl::gemm(s.handle, p.a.operation, p.b.operation, p.shape.m, p.shape.n, p.shape.k, p.alpha,
                   {d.a.data() + p.a.offset, p.a.ld, p.a.stride},
                   {d.b.data() + p.b.offset, p.b.ld, p.b.stride}, p.beta, d.c.data() + p.c.offset, p.c.ld,
                   options, epilogue));
  });
}

}  // namespace support
