// What the cases of sgemm and gemm share: dense random matrices, cuBLAS, and the check against it before
// timing.
#pragma once

#include "blas.h"
#include "elementwise.cuh"
#include "wideload/detail/layout/product.cuh"

namespace bench {

struct product_shape {
  long long m, n, k;
  wl::op op_a = wl::op::none;
  wl::op op_b = wl::op::none;

  long long lda() const { return op_a == wl::op::none ? m : k; }
  long long ldb() const { return op_b == wl::op::none ? k : n; }

  std::string name() const {
    const auto letter = [](wl::op operation) { return operation == wl::op::none ? "N" : "T"; };
    return std::to_string(m) + "x" + std::to_string(n) + "x" + std::to_string(k) + "." + letter(op_a) +
           letter(op_b);
  }
};

template <class T>
struct are_close {
  const T* got;
  const T* expected;
  float tolerance;

  __device__ bool operator()(long long i) const {
    return fabsf(static_cast<float>(got[i]) - static_cast<float>(expected[i])) <= tolerance;
  }
};

// `ours(handle, stream, a, b, c)` is timed beside cuBLAS in the same arithmetic.
template <class T, class Ours>
measurement measure_product(const product_shape& s, cublasComputeType_t arithmetic, const char* name,
                            const Ours& ours) {
  const random_array<T> a(s.m * s.k), b(s.k * s.n), c(s.m * s.n), expected(s.m * s.n);
  const random_array<int> flag(1);
  const timer clock;
  cublasHandle_t handle = blas_on(clock.stream());
  const auto cublas_into = [&](T* out) {
    const auto operation = [](wl::op given) { return given == wl::op::none ? CUBLAS_OP_N : CUBLAS_OP_T; };
    const cudaDataType_t type = sizeof(T) == 4 ? CUDA_R_32F : CUDA_R_16BF;
    const float one = 1, zero = 0;
    check(cublasGemmEx_64(handle, operation(s.op_a), operation(s.op_b), s.m, s.n, s.k, &one, a.data(), type,
                          s.lda(), b.data(), type, s.ldb(), &zero, out, type, s.m, arithmetic,
                          CUBLAS_GEMM_DEFAULT));
  };
  const contender subject{name, [&] { check(ours(handle, clock.stream(), a.data(), b.data(), c.data())); }};

  flag.clear();
  cublas_into(expected.data());
  subject.call();
  // Sums are about 2.3 * sqrt(k) in size, and the largest are several times that.
  const float precision = sizeof(T) == 2 ? 0.25F : arithmetic == CUBLAS_COMPUTE_32F ? 1e-3F : 0.02F;
  const are_close<T> close{c.data(), expected.data(), precision * sqrtf(static_cast<float>(s.k))};
  for_each_index<<<blocks_for(s.m * s.n), threads>>>(s.m * s.n,
                                                     flag_unless<are_close<T>>{close, flag.data()});
  int is_wrong = 0;
  check(cudaMemcpy(&is_wrong, flag.data(), sizeof(int), cudaMemcpyDeviceToHost));
  if (is_wrong != 0) throw std::runtime_error(subject.name + " gave a wrong result");
  return clock.measure(2e-12 * static_cast<double>(s.m * s.n * s.k), "TFLOP/s",
                       {"cuBLAS", [&] { cublas_into(c.data()); }}, {subject});
}

}  // namespace bench
