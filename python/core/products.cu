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

// Its workspace comes from the framework, so that two streams never share it.
cublasHandle_t own_handle(const queue& on, const allocator& allocate) {
  constexpr std::size_t workspace_bytes = std::size_t{32} << 20;
  static std::map<int, cublasHandle_t> handles;
  cublasHandle_t& handle = handles[on.device];
  if (handle == nullptr) check_cublas(cublasCreate(&handle));
  check_cublas(cublasSetStream(handle, reinterpret_cast<cudaStream_t>(on.stream)));
  check_cublas(
      cublasSetWorkspace(handle, reinterpret_cast<void*>(allocate(workspace_bytes)), workspace_bytes));
  return handle;
}

// An array as BLAS takes it. BLAS sees a row-major matrix as its transpose, so out = a b is computed as
// out' = b' a'.
struct blas_matrices {
  blas_matrices(const dynamic_view& x, const dynamic_view& out) : x_(x) {
    const int rank = x.rank();
    has_lines = lies_along(rank - 1, rank - 2);
    if (!has_lines) {
      operation = wl::op::transpose;
      has_lines = lies_along(rank - 2, rank - 1);
    }
    for (int back = 3; back <= out.rank(); ++back) {
      const index_t extent = out.extent(out.rank() - back);
      if (extent == 1) continue;
      const index_t own = back > rank || x.extent(rank - back) == 1 ? 0 : stride(rank - back);
      if (batches == 1) batch_stride = own;
      is_evenly_spaced &= own >= 0 && own == batch_stride * batches;
      batches *= extent;
    }
  }

  bool is_usable() const { return has_lines && is_evenly_spaced; }

  void require_usable(const char* name) const {
    if (!has_lines) {
      throw std::invalid_argument(std::string("neither the rows nor the columns of ") + name +
                                  " are contiguous and in rising order: pass it through wideload.contiguous");
    }
    if (!is_evenly_spaced) {
      throw std::invalid_argument(std::string("the matrices of ") + name +
                                  " are not evenly spaced: expand it to the result's leading dimensions and "
                                  "pass it through wideload.contiguous");
    }
  }

  template <class T>
  wl::gemm_operand<T> as() const {
    return {static_cast<const T*>(x_.data()), ld, batch_stride};
  }

  wl::op operation = wl::op::none;
  index_t ld = 0;
  index_t batches = 1;
  index_t batch_stride = 0;
  bool has_lines;
  bool is_evenly_spaced = true;

 private:
  // In elements, or -1, which no matrix has, for a part of one.
  index_t stride(int dimension) const {
    const auto size = static_cast<index_t>(x_.element_bytes());
    return x_.byte_stride(dimension) % size == 0 ? x_.byte_stride(dimension) / size : -1;
  }

  bool lies_along(int inner, int outer) {
    const index_t least = std::max<index_t>(x_.extent(inner), 1);
    ld = x_.extent(outer) <= 1 || x_.extent(inner) == 0 ? least : stride(outer);
    return (stride(inner) == 1 || x_.extent(inner) <= 1 || x_.extent(outer) == 0) && ld >= least;
  }

  const dynamic_view& x_;
};

template <class T>
class gemm_call {
 public:
  explicit gemm_call(const product& p) : p_(p), out_(p.out, p.out), a_(p.a, p.out), b_(p.b, p.out) {
    options_.tf32 = p.tf32;
    options_.batches = out_.batches;
    options_.stride_c = out_.batch_stride;
  }

  bool gains(const queue& on) const {
    if (!a_.is_usable() || !b_.is_usable() || !out_.is_usable() || out_.operation != wl::op::none)
      return false;
    const device_guard guard(on);
    return with_arguments(wl::gemm_gains<T>);
  }

  void run(const queue& on, const allocator& allocate, cublasHandle_t handle) {
    if (extent(p_.out, 1) == 0 || extent(p_.out, 2) == 0 || out_.batches == 0) return;
    b_.require_usable("b");
    a_.require_usable("a");
    const device_guard guard(on);
    if (p_.addend != nullptr && p_.beta != 0 && !takes_addend_as_bias()) {
      refuse_if(with_arguments(wl::why_not_gemm<T>, wl::no_epilogue{}));
      copy(p_.out, *p_.addend, on);
      beta_ = p_.beta;
    }
    options_.workspace_bytes = with_arguments(wl::gemm_workspace_bytes<T>, wl::no_epilogue{});
    if (options_.workspace_bytes > 0)
      options_.workspace = reinterpret_cast<void*>(allocate(options_.workspace_bytes));
    if (handle == nullptr) handle = own_handle(on, allocate);
    // Whatever the handle was set to. PyTorch sets its own anew for every call.
    if (sizeof(T) == sizeof(float) && !p_.tf32) check_cublas(cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH));
    const auto on_handle = [&](const auto&... arguments) { return wl::gemm<T>(handle, arguments...); };
    check(with_arguments(on_handle), [&] { return with_arguments(wl::why_not_gemm<T>, wl::no_epilogue{}); });
  }

 private:
  static index_t extent(const dynamic_view& x, int back) { return x.extent(x.rank() - back); }

  // A bias is one row for all, which is added before the sums are rounded.
  bool takes_addend_as_bias() {
    if constexpr (sizeof(T) == 2) {
      const dynamic_view& addend = *p_.addend;
      const int last = addend.rank() - 1;
      for (int d = 0; d <= last; ++d) {
        const index_t wanted = d == last ? sizeof(T) : 0;
        if (addend.extent(d) > 1 && addend.byte_stride(d) != wanted) return false;
      }
      if (p_.beta == 1 && wl::gemm_has_epilogue<T>()) options_.bias = static_cast<const T*>(addend.data());
    }
    return options_.bias.data != nullptr;
  }

  template <class Function, class... Rest>
  auto with_arguments(const Function& function, const Rest&... rest) const {
    return function(b_.operation, a_.operation, extent(p_.out, 1), extent(p_.out, 2), extent(p_.a, 1),
                    p_.alpha, b_.as<T>(), a_.as<T>(), beta_,
                    static_cast<T*>(const_cast<void*>(p_.out.data())), out_.ld, options_, rest...);
  }

  const product& p_;
  blas_matrices out_, a_, b_;
  float beta_ = 0;
  wl::gemm_options options_;
};

template <class Visit>
auto with_call(const product& p, const Visit& visit) {
  if (p.type == "float16") return visit(gemm_call<__half>(p));
  if (p.type == "bfloat16") return visit(gemm_call<__nv_bfloat16>(p));
  return visit(gemm_call<float>(p));
}

}  // namespace

bool use_cublas(const std::string& path) {
  const shared_library named(path);
  const auto probe = [](const shared_library& library) { return library.function<void>("cublasCreate_v2"); };
  const void* found = probe(named);
  if (!cublas_library) cublas_library = named;
  return found == probe(*cublas_library);
}

void matmul(const product& p, const queue& on, const allocator& allocate, void* cublas) {
  with_call(p, [&](auto&& call) { call.run(on, allocate, static_cast<cublasHandle_t>(cublas)); });
}

bool matmul_gains(const product& p, const queue& on) {
  return with_call(p, [&](const auto& call) { return call.gains(on); });
}

bool handle_allows_tf32(void* cublas) {
  cublasMath_t mode = CUBLAS_DEFAULT_MATH;
  check_cublas(cublasGetMathMode(static_cast<cublasHandle_t>(cublas), &mode));
  return (mode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) == CUBLAS_TF32_TENSOR_OP_MATH;
}

}  // namespace wideload::python
