// Matrix products on tensor cores at any size, leading dimension and offset. It alone needs cuBLAS: link the
// CMake target wideload::gemm, or -lcublas.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "../detail/gemm/choice.cuh"
#include "../detail/gemm/cublas_backend.cuh"
#include "../detail/gemm/tensor_plan.cuh"
#include "../detail/launch/graph_workspace.cuh"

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

// One number for each row of C, of C's type, or none.
struct gemm_bias {
  gemm_bias(std::nullptr_t = nullptr) {}
  gemm_bias(const __half* first) : data(first), type(CUDA_R_16F) {}
  gemm_bias(const __nv_bfloat16* first) : data(first), type(CUDA_R_16BF) {}

  const void* data = nullptr;
  cudaDataType_t type = CUDA_R_16F;
};

struct gemm_options {
  index_t batches = 1;
  index_t stride_c = 0;
  bool tf32 = false;  // Lets floats be rounded to 10 bits of mantissa, as tensor cores need.
  // Null for stream-ordered memory. Either way, no more than workspace_bytes is used.
  void* workspace = nullptr;
  size_t workspace_bytes = detail::default_workspace_bytes;
  gemm_bias bias{};  // Added to the sums before they are rounded.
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
  bool needs_own_kernels;
};

inline const char* why_not_bias(const product& p, const gemm_bias& bias, cudaDataType_t type) {
  if (bias.data == nullptr || p.is_empty()) return nullptr;
  if (bias.type != type) return "the bias has another type than C";
  const stored_matrix column = stored(bias.data, op::none, p.m(), 1, p.m());
  if (column.data % half_bytes != 0) return "a pointer is not aligned to the size of an element";
  return share_bytes(p, p.c, column) ? "C shares bytes with the bias: write the result elsewhere" : nullptr;
}

template <class Epilogue, class T>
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
      return {"a packed matrix has other extents than m, n and k give it", p, false};
    }
  }
  static_assert(sizeof(T) == half_bytes || is_same<Epilogue, no_epilogue>,
                "wl::gemm has an epilogue for __half and __nv_bfloat16: for float, use wl::sgemm");
  const bool needs_own = options.bias.data != nullptr || !is_same<Epilogue, no_epilogue>;
  const char* error = refusal(p);
  if (error == nullptr) error = why_not_bias(p, options.bias, cublas_type<T>());
  if (error == nullptr && needs_own && !p.is_empty() && !tensor_choice::takes(p))
    error =
        "with a bias or an epilogue, each extent is below 2^31 and C has fewer than 2^26 tiles of 64 x 64";
  return {error, p, needs_own};
}

// What a unit has for the current device differs from unit to unit, as its kernels do.
template <class T, class Epilogue>
static tensor_cores tensor_cores_for() {
  if constexpr (is_same<T, float>) {
    return tensor_cores::none;
  } else {
    return available_tensor_cores<T, Epilogue>();
  }
}

inline index_t budget_of(const gemm_options& options) {
  const auto skipped =
      static_cast<index_t>((0 - reinterpret_cast<u64>(options.workspace)) % scratch_alignment);
  return static_cast<index_t>(std::min<size_t>(options.workspace_bytes, most_workspace_bytes)) - skipped;
}

template <class T, class Epilogue>
static gemm_choice choose_for(const gemm_request& request, const gemm_options& options, index_t budget) {
  // Plain floats use no tensor cores, so alignment costs them little.
  if (is_same<T, float> && !options.tf32) return {};
  return choose_gemm(request.problem, budget, tensor_cores_for<T, Epilogue>(), request.needs_own_kernels,
                     current_profile());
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

// Whether this unit's code for the current device can take a bias or an epilogue, as that from sm_80 on can.
template <class T, class Epilogue = no_epilogue>
static bool gemm_has_epilogue() {
  return detail::tensor_cores_for<T, Epilogue>() != detail::tensor_cores::none;
}

// Why `gemm` would refuse these arguments, or null if it would not.
template <class T, class Epilogue = no_epilogue>
const char* why_not_gemm(op op_a, op op_b, index_t m, index_t n, index_t k, float alpha,
                         const detail::operand_of<T>& a, const detail::operand_of<T>& b, float beta, T* c,
                         index_t ldc, const gemm_options& options = {}, const Epilogue& = {}) {
  return detail::request_gemm<Epilogue>(op_a, op_b, m, n, k, alpha, a, b, beta, c, ldc, options).error;
}

// Whether `gemm` would take these arguments, and expects to be faster than cuBLAS on the current device.
template <class T>
static bool gemm_gains(op op_a, op op_b, index_t m, index_t n, index_t k, float alpha,
                       const detail::operand_of<T>& a, const detail::operand_of<T>& b, float beta, T* c,
                       index_t ldc, const gemm_options& options = {}) {
  using namespace detail;
  gemm_request request = request_gemm<no_epilogue>(op_a, op_b, m, n, k, alpha, a, b, beta, c, ldc, options);
  if (request.error != nullptr || request.problem.is_empty()) return false;
  request.needs_own_kernels = false;
  return choose_for<T, no_epilogue>(request, options, budget_of(options)).way != gemm_choice::direct;
}

// The workspace that `gemm` would use with these arguments on the current device, if it starts at a multiple
// of 256.
template <class T, class Epilogue = no_epilogue>
static size_t gemm_workspace_bytes(op op_a, op op_b, index_t m, index_t n, index_t k, float alpha,
                                   const detail::operand_of<T>& a, const detail::operand_of<T>& b, float beta,
                                   T* c, index_t ldc, const gemm_options& options = {},
                                   const Epilogue& = {}) {
  const auto request =
      detail::request_gemm<Epilogue>(op_a, op_b, m, n, k, alpha, a, b, beta, c, ldc, options);
  if (request.error != nullptr || request.problem.is_empty()) return 0;
  return detail::choose_for<T, Epilogue>(request, options, detail::budget_of(options)).workspace_bytes;
}

// C(i, j) = epilogue(alpha * (op(A) * op(B))(i, j) + beta * C(i, j) + bias[i], i, j) on column-major
// matrices, summed in fp32, on the handle's stream. Returns cudaErrorInvalidValue, with nothing written,
// where `why_not_gemm` has a reason, and cudaErrorNotSupported for a bias or an epilogue unless
// `gemm_has_epilogue`.
template <class T, class Epilogue = no_epilogue>
static cudaError_t gemm(cublasHandle_t handle, op op_a, op op_b, index_t m, index_t n, index_t k, float alpha,
                        const detail::operand_of<T>& a, const detail::operand_of<T>& b, float beta, T* c,
                        index_t ldc, const gemm_options& options = {},
                        [[maybe_unused]] const Epilogue& epilogue = {}) {
  using namespace detail;
  const gemm_request request =
      request_gemm<Epilogue>(op_a, op_b, m, n, k, alpha, a, b, beta, c, ldc, options);
  const product& p = request.problem;
  if (request.error != nullptr) return cudaErrorInvalidValue;
  if (p.is_empty()) return cudaSuccess;
  if (request.needs_own_kernels && !gemm_has_epilogue<T, Epilogue>()) return cudaErrorNotSupported;
  const bool tf32 = is_same<T, float> && options.tf32;
  cublas_backend backend(handle, cublas_type<T>(), tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F);
  if (backend.status != cudaSuccess) return backend.status;

  gemm_choice choice = choose_for<T, Epilogue>(request, options, budget_of(options));
  const auto run = [&](void* memory) {
    if (memory == nullptr && choice.workspace_bytes != 0)
      choice = choose_for<T, Epilogue>(request, options, 0);
    const u64 workspace = round_up(reinterpret_cast<index_t>(memory), scratch_alignment);
    if (choice.way == gemm_choice::direct) {
      backend.multiply(p);
    } else if (choice.way == gemm_choice::panels) {
      panel_plan(p, choice.budget).run<T>(workspace, backend);
    } else if constexpr (!is_same<T, float>) {
      tensor_plan<T, Epilogue>{p, choice.method, reinterpret_cast<u64>(options.bias.data), epilogue}.run(
          workspace, backend);
    }
    return backend.status;
  };
  if (choice.workspace_bytes == 0 || options.workspace != nullptr) return run(options.workspace);
  return with_workspace(choice.workspace_bytes, options.workspace_bytes, backend.stream, run);
}

}  // namespace wl
