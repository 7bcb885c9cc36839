// Runs a product's plan on the GPU: its products in cuBLAS, and its kernels on the handle's stream.
#pragma once

#include <cublas_v2.h>

#include "../launch/launcher.cuh"
#include "../layout/product.cuh"

namespace wl::detail {

// None of these codes says that the context is lost, since cuBLAS does not say so either.
inline cudaError_t as_cuda_error(cublasStatus_t status) {
  switch (status) {
    case CUBLAS_STATUS_SUCCESS:
      return cudaSuccess;
    case CUBLAS_STATUS_NOT_INITIALIZED:
      return cudaErrorInvalidResourceHandle;
    case CUBLAS_STATUS_ALLOC_FAILED:
      return cudaErrorMemoryAllocation;
    case CUBLAS_STATUS_INVALID_VALUE:
      return cudaErrorInvalidValue;
    case CUBLAS_STATUS_ARCH_MISMATCH:
    case CUBLAS_STATUS_NOT_SUPPORTED:
      return cudaErrorNotSupported;
    default:
      return cudaErrorIllegalState;
  }
}

namespace {  // Each unit has its own: see launch/launcher.cuh.

class cublas_backend : public stream_launcher {
 public:
  cublas_backend(cublasHandle_t handle, cudaDataType_t type, cublasComputeType_t arithmetic)
      : stream_launcher{nullptr}, handle_(handle), type_(type), arithmetic_(arithmetic) {
    status = as_cuda_error(cublasGetStream(handle, &stream));
    if (status != cudaSuccess) return;
    if (stream == nullptr) stream = cudaStreamLegacy;  // To cuBLAS it is, whatever this unit's flags say.
  }

  bool multiply(const product& p) {
    const modes_guard modes(handle_);
    const auto operation = [](const stored_matrix& x) { return x.transposed ? CUBLAS_OP_T : CUBLAS_OP_N; };
    const auto data = [](const stored_matrix& x) { return reinterpret_cast<void*>(x.data); };
    const index_t k = p.reads_operands() ? p.k() : 0;
    status = as_cuda_error(
        p.batches == 1
            ? cublasGemmEx_64(handle_, operation(p.a), operation(p.b), p.m(), p.n(), k, &p.alpha, data(p.a),
                              type_, p.a.ld, data(p.b), type_, p.b.ld, &p.beta, data(p.c), type_, p.c.ld,
                              arithmetic_, CUBLAS_GEMM_DEFAULT)
            : cublasGemmStridedBatchedEx_64(handle_, operation(p.a), operation(p.b), p.m(), p.n(), k,
                                            &p.alpha, data(p.a), type_, p.a.ld, p.a.stride, data(p.b), type_,
                                            p.b.ld, p.b.stride, &p.beta, data(p.c), type_, p.c.ld, p.c.stride,
                                            p.batches, arithmetic_, CUBLAS_GEMM_DEFAULT));
    return status == cudaSuccess;
  }

 private:
  // For as long as this lives, the handle takes alpha and beta from the host, and keeps partial sums in fp32.
  class modes_guard {
   public:
    explicit modes_guard(cublasHandle_t handle) : handle_(handle) {
      cublasGetPointerMode(handle, &callers_pointers_);
      cublasGetMathMode(handle, &callers_math_);
      set(CUBLAS_POINTER_MODE_HOST,
          static_cast<cublasMath_t>(callers_math_ | CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
    }
    modes_guard(const modes_guard&) = delete;
    modes_guard& operator=(const modes_guard&) = delete;
    // NOLINTNEXTLINE(bugprone-exception-escape): only Python's first lookup of a function can throw.
    ~modes_guard() { set(callers_pointers_, callers_math_); }

   private:
    void set(cublasPointerMode_t pointers, cublasMath_t math) {
      if (callers_pointers_ != CUBLAS_POINTER_MODE_HOST) cublasSetPointerMode(handle_, pointers);
      cublasSetMathMode(handle_, math);
    }

    cublasHandle_t handle_;
    cublasPointerMode_t callers_pointers_ = CUBLAS_POINTER_MODE_HOST;
    cublasMath_t callers_math_ = CUBLAS_DEFAULT_MATH;
  };

  cublasHandle_t handle_;
  cudaDataType_t type_;
  cublasComputeType_t arithmetic_;
};

}  // namespace
}  // namespace wl::detail
