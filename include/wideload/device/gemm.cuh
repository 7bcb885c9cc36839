// Matrix products on tensor cores at any size, leading dimension and offset. It alone needs cuBLAS: link the
// CMake target wideload::gemm, or -lcublas.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "../detail/gemm/choice.cuh"
#include "../detail/gemm/cublas_backend.cuh"
#include "../detail/gemm/graph_workspace.cuh"

namespace wl {

// A column-major matrix that wl::pack has aligned and padded with zeros, in memory that the caller owns.
template <class T>
struct packed_matrix {
  T* data;  // A multiple of 16, with room for size(rows, columns) elements.
  index_t rows;
  index_t columns;

  static constexpr size_t size(index_t rows, index_t columns) {
    return detail::padded(rows) * detail::padded(columns);
  }
  constexpr index_t ld() const { return detail::padded(rows); }
};

// A or B: {pointer, ld}, {pointer, ld, stride between batches} or a packed matrix.
template <class T>
struct gemm_operand {
  gemm_operand(const T* first, index_t leading_dimension, index_t batch_stride = 0)
      : data(first), ld(leading_dimension), stride(batch_stride) {}
  gemm_operand(const packed_matrix<T>& packed)
      : data(packed.data),
        ld(std::max<index_t>(packed.ld(), 1)),
        packed_rows(packed.rows),
        packed_columns(packed.columns) {}

  const T* data;
  index_t ld;
  index_t stride = 0;
  index_t packed_rows = -1;
  index_t packed_columns = -1;
};

struct gemm_options {
  index_t batches = 1;
  index_t stride_c = 0;
  bool tf32 = false;  // Lets floats be rounded to 10 bits of mantissa, as tensor cores need.
  // Null for stream-ordered memory. Either way, no more than workspace_bytes is used.
  void* workspace = nullptr;
  size_t workspace_bytes = detail::default_workspace_bytes;
};

namespace detail {

template <class T>
using operand_of = std::enable_if_t<true, gemm_operand<T>>;  // Leaves T to be deduced from C.

template <class T>
constexpr cudaDataType_t cublas_type() {
  static_assert(
      is_same<T, __half> || is_same<T, __nv_bfloat16> || is_same<T, float>,
      "wl::gemm takes __half, __nv_bfloat16 or float, and C is not const: for other types, call cuBLAS");
  return is_same<T, float> ? CUDA_R_32F : is_same<T, __half> ? CUDA_R_16F : CUDA_R_16BF;
}

struct gemm_request {
  const char* error;
  product problem;
};

template <class T>
gemm_request request_gemm(op op_a, op op_b, index_t m, index_t n, index_t k, float alpha,
                          const gemm_operand<T>& a, const gemm_operand<T>& b, float beta, T* c, index_t ldc,
                          const gemm_options& options) {
  product p{stored(a.data, op_a, m, k, a.ld, a.stride),
            stored(b.data, op_b, k, n, b.ld, b.stride),
            stored(c, op::none, m, n, ldc, options.stride_c),
            alpha,
            beta,
            sizeof(T),
            options.batches};
  for (const auto& [x, given] : {std::pair(&p.a, &a), std::pair(&p.b, &b)}) {
    x->padded = given->packed_rows >= 0;
    if (x->padded && (x->rows != given->packed_rows || x->columns != given->packed_columns)) {
      return {"a packed matrix has other extents than m, n and k give it", p};
    }
  }
  return {refusal(p), p};
}

// Plain floats use no tensor cores, so alignment costs them little.
template <class T, class Use>
auto with_plan_for(const product& p, const gemm_options& options, const Use& use) {
  if (is_same<T, float> && !options.tf32) return use(direct_plan{p});
  const auto skipped =
      static_cast<index_t>((0 - reinterpret_cast<u64>(options.workspace)) % scratch_alignment);
  const auto given = static_cast<index_t>(std::min<size_t>(options.workspace_bytes, most_workspace_bytes));
  return with_gemm_plan<T>(p, given - skipped, use);
}

}  // namespace detail

// Copies a column-major matrix of `to`'s extents, so that the products which use it need not.
template <class T>
static cudaError_t pack(const packed_matrix<T>& to, const T* from, index_t ld,
                        cudaStream_t stream = nullptr) {
  using namespace detail;
  cublas_type<T>();
  if (to.rows < 0 || to.columns < 0 || ld < to.rows) return cudaErrorInvalidValue;
  if (to.rows == 0 || to.columns == 0) return cudaSuccess;
  const stored_matrix source = stored(from, op::none, to.rows, to.columns, ld);
  const stored_matrix target = stored(to.data, op::none, to.ld(), padded(to.columns), to.ld());
  product p;
  p.element = sizeof(T);
  if (to.data == nullptr || from == nullptr || !p.is_aligned(target) || source.data % sizeof(T) != 0 ||
      !is_addressable(source, 1) || p.layout_of(target).elements() * p.element > most_workspace_bytes ||
      share_bytes(p, target, source)) {
    return cudaErrorInvalidValue;
  }
  packing job;
  job.add(target, source, 1, sizeof(T));
  stream_launcher launcher{stream};
  launcher.launch(job);
  return launcher.status;
}

// Why `gemm` would refuse these arguments, or null if it would not.
template <class T>
const char* why_not_gemm(op op_a, op op_b, index_t m, index_t n, index_t k, float alpha,
                         const detail::operand_of<T>& a, const detail::operand_of<T>& b, float beta, T* c,
                         index_t ldc, const gemm_options& options = {}) {
  return detail::request_gemm(op_a, op_b, m, n, k, alpha, a, b, beta, c, ldc, options).error;
}

// The workspace that `gemm` would use with these arguments, if it starts at a multiple of 256.
template <class T>
size_t gemm_workspace_bytes(op op_a, op op_b, index_t m, index_t n, index_t k, float alpha,
                            const detail::operand_of<T>& a, const detail::operand_of<T>& b, float beta, T* c,
                            index_t ldc, const gemm_options& options = {}) {
  const auto [error, p] = detail::request_gemm(op_a, op_b, m, n, k, alpha, a, b, beta, c, ldc, options);
  if (error != nullptr) return 0;
  return detail::with_plan_for<T>(p, options, [](const auto& plan) { return plan.workspace_bytes(); });
}

// C = alpha * op(A) * op(B) + beta * C on column-major matrices, summed in fp32, on the handle's stream.
// Returns cudaErrorInvalidValue, with nothing written, where `why_not_gemm` has a reason.
template <class T>
static cudaError_t gemm(cublasHandle_t handle, op op_a, op op_b, index_t m, index_t n, index_t k, float alpha,
                        const detail::operand_of<T>& a, const detail::operand_of<T>& b, float beta, T* c,
                        index_t ldc, const gemm_options& options = {}) {
  using namespace detail;
  const gemm_request request = request_gemm(op_a, op_b, m, n, k, alpha, a, b, beta, c, ldc, options);
  if (request.error != nullptr) return cudaErrorInvalidValue;
  if (request.problem.is_empty()) return cudaSuccess;
  const bool tf32 = is_same<T, float> && options.tf32;
  cublas_backend backend(handle, cublas_type<T>(), tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F);
  if (backend.status != cudaSuccess) return backend.status;

  return with_plan_for<T>(request.problem, options, [&](const auto& plan) {
    const auto run = [&](void* workspace) {
      if (workspace == nullptr) {
        backend.multiply(request.problem);
      } else {
        plan.run(round_up(reinterpret_cast<index_t>(workspace), scratch_alignment), backend);
      }
      return backend.status;
    };
    if (plan.workspace_bytes() == 0) {
      plan.run(0, backend);
      return backend.status;
    }
    if (options.workspace != nullptr) return run(options.workspace);
    return with_workspace(plan.workspace_bytes(), options.workspace_bytes, backend.stream, run);
  });
}

}  // namespace wl
