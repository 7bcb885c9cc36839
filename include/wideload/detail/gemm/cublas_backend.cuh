// Runs a product's plan on the GPU: its products in cuBLAS, and its kernels on the handle's stream.
#pragma once

#include <cublas_v2.h>

#include "../launch/launcher.cuh"
#include "../layout/product.cuh"

namespace wl::detail {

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
    case CUBLAS_STATUS_EXECUTION_FAILED:
      return cudaErrorLaunchFailure;
    default:
      return cudaErrorUnknown;
  }
}

class cublas_backend : public stream_launcher {
 public:
  // alpha and beta are on the host, so the handle is told so for as long as this lives.
  cublas_backend(cublasHandle_t handle, cudaDataType_t type, cublasComputeType_t arithmetic)
      : stream_launcher{nullptr}, handle_(handle), type_(type), arithmetic_(arithmetic) {
    status = as_cuda_error(cublasGetPointerMode(handle, &callers_mode_));
    if (callers_mode_ != CUBLAS_POINTER_MODE_HOST) cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
  }
  cublas_backend(const cublas_backend&) = delete;
  cublas_backend& operator=(const cublas_backend&) = delete;
  ~cublas_backend() {
    if (callers_mode_ != CUBLAS_POINTER_MODE_HOST) cublasSetPointerMode(handle_, callers_mode_);
  }

  // A plan with kernels needs this first. A direct product is spared the call.
  void follow_handles_stream() { cublasGetStream(handle_, &stream); }

  bool multiply(const product& p) { return multiply_to(type_, p); }
  bool multiply_to_floats(const product& p) { return multiply_to(CUDA_R_32F, p); }

 private:
  bool multiply_to(cudaDataType_t c_type, const product& p) {
    const auto operation = [](const stored_matrix& x) { return x.transposed ? CUBLAS_OP_T : CUBLAS_OP_N; };
    const auto data = [](const stored_matrix& x) { return reinterpret_cast<void*>(x.data); };
    const index_t k = p.reads_operands() ? p.k() : 0;
    status = as_cuda_error(
        p.batches == 1
            ? cublasGemmEx_64(handle_, operation(p.a), operation(p.b), p.m(), p.n(), k, &p.alpha, data(p.a),
                              type_, p.a.ld, data(p.b), type_, p.b.ld, &p.beta, data(p.c), c_type, p.c.ld,
                              arithmetic_, CUBLAS_GEMM_DEFAULT)
            : cublasGemmStridedBatchedEx_64(handle_, operation(p.a), operation(p.b), p.m(), p.n(), k,
                                            &p.alpha, data(p.a), type_, p.a.ld, p.a.stride, data(p.b), type_,
                                            p.b.ld, p.b.stride, &p.beta, data(p.c), c_type, p.c.ld,
                                            p.c.stride, p.batches, arithmetic_, CUBLAS_GEMM_DEFAULT));
    return status == cudaSuccess;
  }

  cublasHandle_t handle_;
  cudaDataType_t type_;
  cublasComputeType_t arithmetic_;
  cublasPointerMode_t callers_mode_ = CUBLAS_POINTER_MODE_HOST;
};

}  // namespace wl::detail
