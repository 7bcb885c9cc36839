#include <cassert>
#include <cstdio>

__global__ void private_histogram(const int* in, int* out, int n) {
  int bins[16] = {};
  for (int k = 0; k < n; ++k) ++bins[in[k * 256 + threadIdx.x] & 15];  // expect: note local-memory
  for (int b = 0; b < 16; ++b) out[b * 256 + threadIdx.x] = bins[b];
}
__global__ void compared_histogram(const int* in, int* out, int n) {
  int bins[4] = {};
  for (int k = 0; k < n; ++k) {
    for (int b = 0; b < 4; ++b) bins[b] += in[k * 256 + threadIdx.x] % 4 == b;
  }
  for (int b = 0; b < 4; ++b) out[b * 256 + threadIdx.x] = bins[b];
}
__global__ void rolled_loop(const float* in, float* out) {
  float window[32];
#pragma unroll 1
  for (int k = 0; k < 32; ++k) window[k] = in[k * 256 + threadIdx.x];  // expect: note local-memory
  for (int k = 0; k < 32; ++k) out[k * 256 + threadIdx.x] = window[31 - k];
}
__global__ void unrolled_loop(const float* in, float* out) {
  float window[32];
  for (int k = 0; k < 32; ++k) window[k] = in[k * 256 + threadIdx.x];
  for (int k = 0; k < 32; ++k) out[k * 256 + threadIdx.x] = window[31 - k];
}
struct Weights {
  float of[256];
};
__global__ void changed_parameter(Weights weights, float* out, int k) {
  weights.of[k] = 0;                           // expect: note local-memory, note out-of-bounds
  out[threadIdx.x] = weights.of[threadIdx.x];  // expect: note local-memory
}
__global__ void read_parameter(const __grid_constant__ Weights weights, float* out, int k) {
  out[threadIdx.x] = weights.of[k];
}
__global__ void prints(const float* in) { printf("%f %d\n", in[threadIdx.x], threadIdx.x); }
__global__ void asserts(const float* in) { assert(in[threadIdx.x] > 0); }
__global__ void slow_paths(float* x, double* y) {
  x[threadIdx.x] = sinf(x[threadIdx.x]) + tanf(x[threadIdx.x]);
  y[threadIdx.x] = cos(y[threadIdx.x]);
}
__global__ void __launch_bounds__(1024, 2) spills(const float* in, float* out) {
  float kept[64];
  for (int k = 0; k < 64; ++k) kept[k] = __ldcv(in + k * 1024 + threadIdx.x);  // expect: note local-memory
  __syncthreads();
  for (int k = 0; k < 64; ++k) out[k * 1024 + threadIdx.x] = kept[k] * kept[63 - k];
}
