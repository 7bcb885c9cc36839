// wl::sgemm beside cuBLAS in plain fp32.
#include <wideload/device/sgemm.cuh>

#include "product.cuh"

namespace bench {
namespace {

measurement measure(const product_shape& s) {
  return measure_product<float>(s, CUBLAS_COMPUTE_32F, "wl::sgemm",
                                [&](cublasHandle_t, cudaStream_t stream, float* a, float* b, float* c) {
                                  return wl::sgemm(s.op_a, s.op_b, s.m, s.n, s.k, 1, a, s.lda(), b, s.ldb(),
                                                   0, c, s.m, stream);
                                });
}

const registration sgemms([] {
  for (const long long side : {1023, 4096, 4095, 4097, 8191}) {
    add_case("sgemm." + std::to_string(side), [side] { return measure({side, side, side}); });
  }
  constexpr wl::op n = wl::op::none, t = wl::op::transpose;
  const product_shape others[] = {
      {4095, 4095, 4095, n, t}, {4095, 4095, 4095, t, n}, {4095, 4095, 4095, t, t}, {63, 63, 63},
      {255, 255, 255},          {511, 511, 511},          {767, 767, 767},          {1535, 1535, 1535},
      {2047, 2047, 2047},       {4095, 4095, 63},         {4095, 63, 4095},         {4095, 1, 4095},
      {4095, 1, 4095, t, n},    {3, 50257, 768},          {127, 127, 65535}};
  for (const product_shape& s : others) add_sweep_case("sweep.sgemm." + s.name(), [s] { return measure(s); });
});

}  // namespace
}  // namespace bench
