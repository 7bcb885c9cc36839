#include "loaded_cublas.h"
// Only now, so that its calls go to that cuBLAS too.
#include <map>
#include <wideload/device/gemm.cuh>

namespace wideload::python {
namespace {

using wl::dynamic_view;
using wl::index_t;

void check_cublas(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error(std::string("cuBLAS: ") + cublasGetStatusString(status));
}

// Calls hold Python's lock, so they take turns with it.
cublasHandle_t handle_for(int device) {
  static std::map<int, cublasHandle_t> handles;
  cublasHandle_t& handle = handles[device];
  if (handle == nullptr) check_cublas(cublasCreate(&handle));
  return handle;
}

// In elements, or -1, which no matrix has, for a part of one.
index_t stride(const dynamic_view& x, int dimension) {
  const auto size = static_cast<index_t>(x.element_bytes());
  return x.byte_stride(dimension) % size == 0 ? x.byte_stride(dimension) / size : -1;
}

// The elements from one matrix of `x` to the next, where the matrices of `out` follow each other.
index_t batch_stride(const dynamic_view& x, const dynamic_view& out, const std::string& name) {
  index_t first = 0;
  index_t batches = 1;
  for (int back = 3; back <= out.rank(); ++back) {
    const index_t extent = out.extent(out.rank() - back);
    if (extent == 1) continue;
    const bool repeats = back > x.rank() || x.extent(x.rank() - back) == 1;
    const index_t own = repeats ? 0 : stride(x, x.rank() - back);
    if (batches == 1) first = own;
    if (own < 0 || own != first * batches) {
      throw std::invalid_argument("the matrices of " + name +
                                  " are not evenly spaced: expand it to the result's " +
                                  "leading dimensions and pass it through wideload.contiguous");
    }
    batches *= extent;
  }
  return first;
}

template <class T>
struct operand {
  wl::op operation;
  wl::gemm_operand<T> matrix;
};

// BLAS sees a row-major matrix as its transpose, so out = a b is computed as out' = b' a'.
template <class T>
operand<T> transposed_operand(const dynamic_view& x, const dynamic_view& out, const std::string& name) {
  const int rank = x.rank();
  for (const int inner : {rank - 1, rank - 2}) {
    const int outer = 2 * rank - 3 - inner;
    const index_t least = std::max<index_t>(x.extent(inner), 1);
    const index_t ld = x.extent(outer) <= 1 || x.extent(inner) == 0 ? least : stride(x, outer);
    if ((stride(x, inner) == 1 || x.extent(inner) <= 1 || x.extent(outer) == 0) && ld >= least) {
      return {inner == rank - 1 ? wl::op::none : wl::op::transpose,
              {static_cast<const T*>(x.data()), ld, batch_stride(x, out, name)}};
    }
  }
  throw std::invalid_argument("neither the rows nor the columns of " + name +
                              " are contiguous and in rising order: pass it through wideload.contiguous");
}

template <class T>
bool multiply(const dynamic_view& out, const dynamic_view& a, const dynamic_view& b, std::uintptr_t bias,
              bool tf32, const queue& on, const std::function<std::uintptr_t(std::size_t)>& allocate) {
  const index_t m = out.extent(out.rank() - 1), n = out.extent(out.rank() - 2), k = a.extent(a.rank() - 1);
  wl::gemm_options options;
  options.tf32 = tf32;
  options.stride_c = m * n;
  for (int d = 0; d + 2 < out.rank(); ++d) options.batches *= out.extent(d);
  if (m == 0 || n == 0 || options.batches == 0) return true;
  const operand<T> first = transposed_operand<T>(b, out, "b"), second = transposed_operand<T>(a, out, "a");
  const device_guard guard(on);
  if constexpr (sizeof(T) == 2) {
    if (wl::gemm_has_epilogue<T>()) options.bias = reinterpret_cast<const T*>(bias);
  }
  const auto call = [&](const auto& function, auto... handle) {
    return function(handle..., first.operation, second.operation, m, n, k, 1.0F, first.matrix, second.matrix,
                    0.0F, static_cast<T*>(const_cast<void*>(out.data())), m, options, wl::no_epilogue{});
  };
  refuse_if(call(wl::why_not_gemm<T>));

  // cuBLAS's own workspace comes from the framework too, so that two streams never share it.
  constexpr std::size_t cublas_bytes = std::size_t{32} << 20;
  options.workspace_bytes = call(wl::gemm_workspace_bytes<T>);
  char* memory = reinterpret_cast<char*>(allocate(cublas_bytes + options.workspace_bytes));
  options.workspace = memory + cublas_bytes;
  cublasHandle_t handle = handle_for(on.device);
  check_cublas(cublasSetStream(handle, guard.stream()));
  check_cublas(cublasSetWorkspace(handle, memory, cublas_bytes));
  check(call(wl::gemm<T>, handle));
  return options.bias.data != nullptr;
}

}  // namespace

void use_cublas(const std::string& path) { cublas_library.emplace(path); }

bool matmul(const dynamic_view& out, const dynamic_view& a, const dynamic_view& b, std::uintptr_t bias,
            type_name type, bool tf32, const queue& on,
            const std::function<std::uintptr_t(std::size_t)>& allocate) {
  if (type == "float16") return multiply<__half>(out, a, b, bias, false, on, allocate);
  if (type == "bfloat16") return multiply<__nv_bfloat16>(out, a, b, bias, false, on, allocate);
  return multiply<float>(out, a, b, bias, tf32, on, allocate);
}

}  // namespace wideload::python
