#include <cuda_fp16.h>

struct alignas(4) Halves {
  __half x, y, z, w;
};
__global__ void underaligned_struct(float4* out, const Halves* in) {
  const Halves h = in[threadIdx.x];
  out[threadIdx.x] = make_float4(h.x, h.y, h.z, h.w);
}

// All four elements are read, though branches lie between the loads.
__global__ void optional_bias(float* out, const float* x, const float* bias) {
  float sum = 0;
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    sum += x[4 * threadIdx.x + k];
    if (bias != nullptr) sum *= bias[1024 * k + threadIdx.x];
  }
  out[threadIdx.x] = sum;
}
