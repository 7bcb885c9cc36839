// Compiled once for each UNIT of unit.h, and linked into one program.
#include <wideload/device/copy.cuh>
#include <wideload/device/gemm.cuh>
#include <wideload/device/sgemm.cuh>
#include <wideload/device/transform.cuh>

#include "unit.h"

// The same type in every unit, so that their instances of wl::transform have one name.
struct unchanged {
  __device__ float operator()(float x) const { return x; }
};

namespace {

using wl::op;

cudaError_t copy(float* to, const float* from, int side) { return wl::copy(to, from, side * side); }

cudaError_t transform(float* to, const float* from, int side) {
  return wl::transform(to, from, side * side, unchanged{});
}

cudaError_t sgemm(float* to, const float* from, int n) {
  return wl::sgemm(op::none, op::none, n, n, n, 1, from, n, from, n, 0, to, n);
}

cudaError_t gemm(cublasHandle_t handle, float* to, const float* from, int n) {
  wl::gemm_options options;
  options.tf32 = true;
  return wl::gemm(handle, op::none, op::none, n, n, n, 1, {from, n}, {from, n}, 0, to, n, options);
}

}  // namespace

unit UNIT() { return {copy, transform, sgemm, gemm}; }
