#include <ATen/Dispatch.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty_like.h>

// Each launcher has an instance of its own.
template <int Launcher>
__global__ void wide(float* out, const float* in, int64_t cols, int64_t pitch) {
  for (int at = 4 * threadIdx.x; at + 3 < cols; at += 4 * THREADS)
    *reinterpret_cast<float4*>(out + blockIdx.x * cols + at) =
        *reinterpret_cast<const float4*>(in + blockIdx.x * pitch + at);
}

__global__ void narrow(float* out, const float* in, int64_t cols, int64_t pitch) {
  for (int at = threadIdx.x; at < cols; at += THREADS)
    out[blockIdx.x * cols + at] = in[blockIdx.x * pitch + at];
}

at::Tensor checks_all(const at::Tensor& x) {
  TORCH_CHECK(x.is_cuda() && x.dim() == 2, "x has the sizes ", x.sizes());
  TORCH_CHECK(x.sizes()[1] % 4 == 0 && x.stride(0) % 4 == 0, "rows of whole vectors");
  const at::Tensor copy = x;
  at::Tensor out = at::empty_like(x);
  wide<0><<<x.size(0), THREADS>>>(out.data_ptr<float>(), copy.const_data_ptr<float>(), out.size(1),
                                  copy.stride(0));
  return out;
}

at::Tensor forgets_the_stride(at::Tensor x) {
  at::Tensor out = at::empty_like(x);
  AT_DISPATCH_SWITCH(x.scalar_type(), "rows", AT_DISPATCH_CASE(at::kFloat, [&] {
                       const auto kernel = x.size(1) % 4 == 0 ? wide<1> : narrow;
                       kernel<<<x.size(0), THREADS>>>(out.data_ptr<scalar_t>(), x.data_ptr<scalar_t>(),
                                                      x.size(1), x.stride(0));
                     }));
  return out;
}

// The stride is then the number of columns.
void takes_contiguous_rows(at::Tensor out, at::Tensor x) {
  TORCH_CHECK(x.is_contiguous());
  const auto kernel = x.size(1) % 4 == 0 ? wide<2> : narrow;
  kernel<<<x.size(0), THREADS>>>(out.data_ptr<float>(), x.data_ptr<float>(), x.size(1), x.stride(0));
}
