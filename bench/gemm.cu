// wl::gemm, with any packing and its stream-ordered workspace, beside cuBLAS. WIDELOAD_SEED gives the sweep
// other shapes.
#include <cmath>
#include <random>
#include <wideload/device/gemm.cuh>

#include "product.cuh"

namespace bench {
namespace {

using bf16 = __nv_bfloat16;

template <class T>
std::function<measurement()> product_of(const product_shape& s) {
  return [s] {
    wl::gemm_options options;
    options.tf32 = true;
    options.batches = s.batches;
    options.stride_c = s.m * s.n;
    return measure_product<T>(s, sizeof(T) == 4 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F,
                              "wl::gemm", [&](cublasHandle_t handle, cudaStream_t, T* a, T* b, T* c) {
                                return wl::gemm(handle, s.op_a, s.op_b, s.m, s.n, s.k, 1,
                                                {a, s.lda(), s.m * s.k}, {b, s.ldb(), s.k * s.n}, 0, c, s.m,
                                                options);
                              });
  };
}

// Each extent is on a logarithmic scale up to 65536, and odd, even or a multiple of 64. They start at 32, but
// in a fifth of the shapes n starts at 1. Another fifth are batches.
void add_random_shapes() {
  std::mt19937 random(sweep_seed());
  const auto between = [&](double least_log2, double most_log2) {
    return static_cast<long long>(std::exp2(std::uniform_real_distribution(least_log2, most_log2)(random)));
  };
  const auto extent = [&] {
    const long long size = between(5, 16);
    const auto kind = random() % 4;
    return kind == 0 ? (size + 63) / 64 * 64 : kind == 1 ? size / 2 * 2 : size | 1;
  };
  for (int added = 0; added < 240;) {
    product_shape s{extent(), extent(), extent(), wl::op(random() % 2), wl::op(random() % 2)};
    if (added % 5 == 0) s.n = between(0, 5);
    if (added % 5 == 1) s.batches = between(1, 12);
    const bool is_odd = (s.m | s.lda() | s.ldb()) % 8 != 0;
    if (!is_odd || s.batches * s.m * s.n * s.k > 1LL << 37 ||
        s.batches * std::max({s.m * s.n, s.m * s.k, s.n * s.k}) > 1LL << 28)
      continue;
    const bool tf32 = added++ >= 200;
    add_sweep_case((tf32 ? "sweep.gemm.tf32." : "sweep.gemm.bf16.") + s.name(),
                   tf32 ? product_of<float>(s) : product_of<bf16>(s));
  }
}

const registration gemms([] {
  for (const long long side : {4096, 1023, 2047, 4095, 8191}) {
    add_case("gemm.bf16-" + std::to_string(side), product_of<bf16>({side, side, side}));
  }
  add_case("gemm.bf16-vocab-m", product_of<bf16>({50257, 8192, 768}));
  add_case("gemm.bf16-vocab-k", product_of<bf16>({768, 8192, 50257}));
  add_case("gemm.tf32-4095", product_of<float>({4095, 4095, 4095}));
  add_random_shapes();
});

}  // namespace
}  // namespace bench
