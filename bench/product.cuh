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
  long long batches = 1;

  product_shape aligned() const {
    const auto up = [](long long extent) { return (extent + 15) / 16 * 16; };
    return {up(m), up(n), up(k), op_a, op_b, batches};
  }

  long long lda() const { return op_a == wl::op::none ? m : k; }
  long long ldb() const { return op_b == wl::op::none ? k : n; }

  std::string name() const {
    const auto letter = [](wl::op operation) { return operation == wl::op::none ? "N" : "T"; };
    return (batches > 1 ? std::to_string(batches) + "x" : "") + std::to_string(m) + "x" + std::to_string(n) +
           "x" + std::to_string(k) + "." + letter(op_a) + letter(op_b);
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

// `ours(handle, stream, a, b, c)` is timed beside cuBLAS in the same arithmetic, and beside cuBLAS on the
// next aligned extents.
template <class T, class Ours>
measurement measure_product(const product_shape& s, cublasComputeType_t arithmetic, const char* name,
                            const Ours& ours) {
  const product_shape room = s.aligned();
  const long long results = s.batches * s.m * s.n;
  const random_array<T> a(s.batches * room.m * room.k), b(s.batches * room.k * room.n),
      c(s.batches * room.m * room.n), expected(results);
  const timer clock;
  cublasHandle_t handle = blas_on(clock.stream());
  const auto cublas = [&](const product_shape& p, T* out) {
    const auto operation = [](wl::op given) { return given == wl::op::none ? CUBLAS_OP_N : CUBLAS_OP_T; };
    const cudaDataType_t type = sizeof(T) == 4 ? CUDA_R_32F : CUDA_R_16BF;
    const float one = 1, zero = 0;
    check(p.batches == 1 ? cublasGemmEx_64(handle, operation(p.op_a), operation(p.op_b), p.m, p.n, p.k, &one,
                                           a.data(), type, p.lda(), b.data(), type, p.ldb(), &zero, out, type,
                                           p.m, arithmetic, CUBLAS_GEMM_DEFAULT)
                         : cublasGemmStridedBatchedEx_64(
                               handle, operation(p.op_a), operation(p.op_b), p.m, p.n, p.k, &one, a.data(),
                               type, p.lda(), p.m * p.k, b.data(), type, p.ldb(), p.k * p.n, &zero, out, type,
                               p.m, p.m * p.n, p.batches, arithmetic, CUBLAS_GEMM_DEFAULT));
  };
  const contender subject{name, [&] { check(ours(handle, clock.stream(), a.data(), b.data(), c.data())); }};

  cublas(s, expected.data());
  subject.call();
  // Sums are about 2.3 * sqrt(k) in size, and the largest are several times that.
  const float precision = sizeof(T) == 2 ? 0.25F : arithmetic == CUBLAS_COMPUTE_32F ? 1e-3F : 0.02F;
  const are_close<T> close{c.data(), expected.data(), precision * sqrtf(static_cast<float>(s.k))};
  require_all(results, close, subject.name);
  return clock.measure(2e-12 * static_cast<double>(results * s.k), "TFLOP/s",
                       {"cuBLAS", [&] { cublas(s, c.data()); }},
                       {subject, {"aligned cuBLAS", [&] { cublas(room, c.data()); }}});
}

}  // namespace bench
