#include <cuda_fp16.h>

__device__ int gid() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ float4& quad(float* p) { return *reinterpret_cast<float4*>(p); }

__global__ void counts_vectors_down(float* out, int n, float4 v) {
  if (gid() < n / 4) reinterpret_cast<float4*>(out)[gid()] = v;  // expect: note dropped-tail
}
__global__ void shifts_the_count(half* out, unsigned n, uint4 v) {
  for (unsigned i = gid(); i < n >> 3; i += gridDim.x * blockDim.x)
    reinterpret_cast<uint4*>(out)[i] = v;  // expect: note dropped-tail
}
__global__ void tests_the_last_element(float* out, int n, float4 v) {
  const int i = 4 * gid();
  if (i + 3 < n) quad(out + i) = v;  // expect: note dropped-tail
}
__global__ void masks_the_bound(float* out, int n, float4 v) {
  if (4 * gid() < (n & ~3)) quad(out + 4 * gid()) = v;  // expect: note dropped-tail
}
__global__ void rounds_the_bound_down(float* out, int n, float4 v) {
  for (int i = 4 * threadIdx.x; i < n / 4 * 4; i += 4 * blockDim.x)
    quad(out + i) = v;  // expect: note dropped-tail
}
__global__ void unrolled_by_the_compiler(float* out, int n, float4 v) {
  for (int i = threadIdx.x; i < n / 4; i += 256)
    reinterpret_cast<float4*>(out)[i] = v;  // expect: note dropped-tail
}
__global__ void pairs_of_halves(half* out, int n, half2 v) {
  if (gid() < n / 2) reinterpret_cast<half2*>(out)[gid()] = v;  // expect: note dropped-tail
}
__global__ void rows_of_any_width(float* out, int cols, float4 v) {
  float4* row = reinterpret_cast<float4*>(out + blockIdx.x * 8192);
  for (int q = threadIdx.x; q < cols / 4; q += blockDim.x) row[q] = v;  // expect: note dropped-tail
}
__global__ void sums_whole_vectors(const float* in, float* total, size_t n) {
  float sum = 0;
  for (size_t q = threadIdx.x; q < n / 4; q += blockDim.x) {
    const float4 v = reinterpret_cast<const float4*>(in)[q];  // expect: note dropped-tail
    sum += v.x + v.y + v.z + v.w;
  }
  atomicAdd(total, sum);
}
__global__ void one_thread_for_all(const float* in, float* total, int n) {
  float sum = 0;
  for (int q = 0; q < n / 4; ++q) {
    const float4 v = reinterpret_cast<const float4*>(in)[q];  // expect: note dropped-tail
    sum += v.x + v.y + v.z + v.w;
  }
  *total = sum;
}
__global__ void rows_and_vectors_in_one_index(float* out, int rows, int cols, float4 v) {
  const int quads = cols / 4;
  if (gid() < rows * quads)
    quad(out + gid() / quads * 8192 + gid() % quads * 4) = v;  // expect: note dropped-tail
}

__global__ void one_thread_finishes(float* out, int n, float4 v) {
  if (gid() < n / 4) reinterpret_cast<float4*>(out)[gid()] = v;
  if (gid() < n % 4) out[n - 1 - gid()] = v.x;
}
__global__ void refuses_a_remainder(float* out, int n, float4 v) {
  if (n % 4 != 0) __trap();
  if (gid() < n / 4) reinterpret_cast<float4*>(out)[gid()] = v;
}
__global__ void is_given_a_count_of_vectors(float* out, int quads, float4 v) {
  if (gid() < quads) reinterpret_cast<float4*>(out)[gid()] = v;
}
__global__ void first_half(float* out, int n) {
  if (gid() < n / 2) out[gid()] = 0;
}
__global__ void first_half_of_complex_numbers(float2* out, int n, float2 v) {
  if (gid() < n / 2) out[gid()] = v, out[gid() + n / 2] = v;
}
__global__ void whole_by_construction(float* out, int rows, float4 v) {
  if (4 * gid() + 3 < rows * 64) quad(out + 4 * gid()) = v;
}
