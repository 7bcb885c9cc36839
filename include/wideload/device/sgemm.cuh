// Matrix products in true fp32 at any size, leading dimension and offset, with no cuBLAS.
#pragma once

#include "../detail/sgemm/launch.cuh"

namespace wl {
namespace detail {

inline product sgemm_product(op op_a, op op_b, index_t m, index_t n, index_t k, float alpha, const float* a,
                             index_t lda, const float* b, index_t ldb, float beta, float* c, index_t ldc) {
  return {stored(a, op_a, m, k, lda), stored(b, op_b, k, n, ldb), stored(c, op::none, m, n, ldc), alpha,
          beta};
}

}  // namespace detail

// Why `sgemm` would refuse these arguments, or null if it would not.
inline const char* why_not_sgemm(op op_a, op op_b, index_t m, index_t n, index_t k, float alpha,
                                 const float* a, index_t lda, const float* b, index_t ldb, float beta,
                                 float* c, index_t ldc) {
  return detail::refusal(detail::sgemm_product(op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc));
}

// C(i, j) = epilogue(alpha * (op(A) * op(B))(i, j) + beta * C(i, j), i, j) on column-major matrices. Returns
// cudaErrorInvalidValue, with nothing written, where `why_not_sgemm` has a reason.
template <class Epilogue = no_epilogue>
static cudaError_t sgemm(op op_a, op op_b, index_t m, index_t n, index_t k, float alpha, const float* a,
                         index_t lda, const float* b, index_t ldb, float beta, float* c, index_t ldc,
                         cudaStream_t stream = nullptr, const Epilogue& epilogue = {}) {
  detail::product p = detail::sgemm_product(op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  if (detail::refusal(p) != nullptr) return cudaErrorInvalidValue;
  if (p.is_empty()) return cudaSuccess;
  if (!p.reads_operands()) p = detail::sgemm_product(op_a, op_b, m, n, 0, 0, a, lda, b, ldb, beta, c, ldc);
  return detail::launch_sgemm(p, stream, epilogue);
}

}  // namespace wl
