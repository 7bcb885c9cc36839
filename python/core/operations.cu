#include <stdexcept>
#include <string>
#include <wideload/device/copy.cuh>
#include <wideload/device/gemm.cuh>

#include "operations.h"

namespace wideload::python {
namespace {

using wl::index_t;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error(std::string("cuBLAS: ") + cublasGetStatusString(status));
}

void refuse_if(const char* reason) {
  if (reason != nullptr) throw std::invalid_argument(reason);
}

class device_guard {
 public:
  // Always set, since a thread that has not used the GPU has no context yet.
  explicit device_guard(int device) : device_(device) {
    check(cudaGetDevice(&previous_));
    check(cudaSetDevice(device));
  }
  device_guard(const device_guard&) = delete;
  device_guard& operator=(const device_guard&) = delete;
  ~device_guard() {
    if (previous_ != device_) cudaSetDevice(previous_);
  }

 private:
  int device_;
  int previous_ = 0;
};

// Calls hold Python's lock, so they take turns with it. The framework's own handle may be of another cuBLAS.
cublasHandle_t handle_for(int device) {
  static std::map<int, cublasHandle_t> handles;
  cublasHandle_t& handle = handles[device];
  if (handle == nullptr) check(cublasCreate(&handle));
  return handle;
}

// The elements from one matrix of `x` to the next, where the matrices of `out` follow each other.
index_t batch_stride(const array& x, const array& out, const std::string& name) {
  index_t stride = 0;
  index_t batches = 1;
  for (std::size_t back = 3; back <= out.extents.size(); ++back) {
    const index_t extent = out.extents[out.extents.size() - back];
    if (extent == 1) continue;
    const bool repeats = back > x.extents.size() || x.extents[x.extents.size() - back] == 1;
    const index_t own = repeats ? 0 : x.strides[x.extents.size() - back];
    if (batches == 1) stride = own;
    if (own < 0 || own != stride * batches) {
      throw std::invalid_argument("the matrices of " + name +
                                  " are not evenly spaced: expand it to the result's " +
                                  "leading dimensions and pass it through wideload.contiguous");
    }
    batches *= extent;
  }
  return stride;
}

template <class T>
struct operand {
  wl::op operation;
  wl::gemm_operand<T> matrix;
};

// BLAS sees a row-major matrix as its transpose, so out = a b is computed as out' = b' a'.
template <class T>
operand<T> transposed_operand(const array& x, const array& out, const std::string& name) {
  const std::size_t rank = x.extents.size();
  for (const std::size_t inner : {rank - 1, rank - 2}) {
    const std::size_t outer = 2 * rank - 3 - inner;
    const index_t least = std::max<index_t>(x.extents[inner], 1);
    const index_t ld = x.extents[outer] <= 1 || x.extents[inner] == 0 ? least : x.strides[outer];
    if ((x.strides[inner] == 1 || x.extents[inner] <= 1 || x.extents[outer] == 0) && ld >= least) {
      return {inner == rank - 1 ? wl::op::none : wl::op::transpose,
              {reinterpret_cast<const T*>(x.data), ld, batch_stride(x, out, name)}};
    }
  }
  throw std::invalid_argument("neither the rows nor the columns of " + name +
                              " are contiguous and in rising order: pass it through wideload.contiguous");
}

template <class T>
void multiply(const array& out, const array& a, const array& b, bool tf32, const queue& on,
              const std::function<char*(std::size_t)>& allocate) {
  const index_t m = out.extents.back(), n = out.extents[out.extents.size() - 2], k = a.extents.back();
  wl::gemm_options options;
  options.tf32 = tf32;
  options.stride_c = m * n;
  for (std::size_t d = 0; d + 2 < out.extents.size(); ++d) options.batches *= out.extents[d];
  if (m == 0 || n == 0 || options.batches == 0) return;
  const operand<T> first = transposed_operand<T>(b, out, "b"), second = transposed_operand<T>(a, out, "a");
  const auto call = [&](const auto& function, auto... handle) {
    return function(handle..., first.operation, second.operation, m, n, k, 1.0F, first.matrix, second.matrix,
                    0.0F, reinterpret_cast<T*>(out.data), m, options);
  };
  refuse_if(call(wl::why_not_gemm<T>));

  // cuBLAS's own workspace comes from the framework too, so that two streams never share it.
  constexpr std::size_t cublas_bytes = std::size_t{32} << 20;
  const device_guard guard(on.device);
  options.workspace_bytes = call(wl::gemm_workspace_bytes<T>);
  char* memory = allocate(cublas_bytes + options.workspace_bytes);
  options.workspace = memory + cublas_bytes;
  cublasHandle_t handle = handle_for(on.device);
  check(cublasSetStream(handle, reinterpret_cast<cudaStream_t>(on.stream)));
  check(cublasSetWorkspace(handle, memory, cublas_bytes));
  check(call(wl::gemm<T>, handle));
}

}  // namespace

void copy(const array& dst, const array& src, const queue& on) {
  using namespace wl::detail;
  strided_layout<2> layout = as_bytes(
      {{reinterpret_cast<u64>(dst.data), reinterpret_cast<u64>(src.data)}, {dst.element, src.element}});
  for (std::size_t d = dst.extents.size(); d-- > 0;) {
    if (dst.extents[d] == 0) return;
    if (dst.extents[d] == 1) continue;
    if (layout.rank == max_rank) layout = simplified(layout);
    if (layout.rank == max_rank)
      refuse_if("more than 8 dimensions cannot be merged: loop over the outer ones");
    layout.append({dst.extents[d], {dst.strides[d] * dst.element, src.strides[d] * src.element}});
  }
  const auto request = checked(layout, in_place::refused);
  refuse_if(request.error);
  const device_guard guard(on.device);
  stream_launcher launcher{reinterpret_cast<cudaStream_t>(on.stream)};
  launch_copy(request.layout, launcher);
  check(launcher.status);
}

void matmul(const array& out, const array& a, const array& b, arithmetic kind, const queue& on,
            const std::function<char*(std::size_t)>& allocate) {
  if (kind == arithmetic::f16) return multiply<__half>(out, a, b, false, on, allocate);
  if (kind == arithmetic::bf16) return multiply<__nv_bfloat16>(out, a, b, false, on, allocate);
  multiply<float>(out, a, b, kind == arithmetic::tf32, on, allocate);
}

}  // namespace wideload::python
