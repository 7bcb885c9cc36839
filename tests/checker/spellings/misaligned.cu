#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include <cstdint>

__device__ int gid() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void stride_of_three(const float* in, float4* out) {
  out[gid()] = *reinterpret_cast<const float4*>(in + 3 * gid());  // expect: error misaligned
}
__global__ void stride_of_four(const float* in, float4* out) {
  out[gid()] = *reinterpret_cast<const float4*>(in + 4 * gid());
}

__global__ void stencil_left(const float* in, float2* out) {
  out[gid()] = __ldg(reinterpret_cast<const float2*>(in + 2 * gid() - 1));  // expect: warning misaligned
}
__global__ void stencil_two_left(const float* in, float2* out) {
  out[gid()] = __ldg(reinterpret_cast<const float2*>(in + 2 * gid() - 2));
}

__global__ void both_phases(const float* in, float4* out) {
  const float4 a = *reinterpret_cast<const float4*>(in + 4 * gid());
  const float4 b = *reinterpret_cast<const float4*>(in + 4 * gid() + 6);  // expect: error misaligned
  out[gid()] = {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}

template <int Pitch>
__global__ void rows_in_a_loop(float* m, int rows, float4 v) {
  for (int r = 0; r < rows; ++r)
    reinterpret_cast<float4*>(m + r * Pitch)[threadIdx.x] = v;  // expect: error misaligned
}
template __global__ void rows_in_a_loop<130>(float*, int, float4);
template __global__ void rows_in_a_loop<131>(float*, int, float4);
__global__ void padded_rows_in_a_loop(float* m, int rows, float4 v) {
  for (int r = 0; r < rows; ++r) reinterpret_cast<float4*>(m + r * 132)[threadIdx.x] = v;
}

__global__ void pointer_walks(const char* p, int steps, int* out) {
  int sum = 0;
  p += 4 * threadIdx.x;
#pragma unroll 1
  for (int s = 0; s < steps; ++s, p += 130)
    sum += *reinterpret_cast<const int*>(p);  // expect: error misaligned
  out[gid()] = sum;
}

__global__ void rows_by_block(double* m, double2 v) {
  reinterpret_cast<double2*>(m + blockIdx.x * 255)[threadIdx.x] = v;  // expect: error misaligned
}

__global__ void rows_by_y(const float2* in, float* out) {
  __shared__ alignas(16) float tile[8][65];
  *reinterpret_cast<float2*>(&tile[threadIdx.y][2 * threadIdx.x]) =
      in[threadIdx.y * 32 + threadIdx.x];  // expect: warning misaligned
  __syncthreads();
  out[gid()] = tile[0][threadIdx.x];
}

__global__ void behind_a_header(const float4* in, float4* out, int n) {
  extern __shared__ __align__(16) char pool[];
  *reinterpret_cast<int*>(pool) = n;
  auto* body = reinterpret_cast<float4*>(pool + sizeof(int));
  body[threadIdx.x] = in[gid()];  // expect: error misaligned
  __syncthreads();
  out[gid()] = body[threadIdx.x ^ 1];  // expect: error misaligned
}
__global__ void behind_a_padded_header(const float4* in, float4* out, int n) {
  extern __shared__ __align__(16) char pool[];
  *reinterpret_cast<int*>(pool) = n;
  auto* body = reinterpret_cast<float4*>(pool + sizeof(float4));
  body[threadIdx.x] = in[gid()];
  __syncthreads();
  out[gid()] = body[threadIdx.x ^ 1];
}
__global__ void dynamic_floats(const float4* in, float* out) {
  extern __shared__ float floats[];
  reinterpret_cast<float4*>(floats)[threadIdx.x] = in[gid()];
  __syncthreads();
  out[gid()] = floats[threadIdx.x];
}

struct Matrix {
  int rows;
  float* data;
};
__global__ void in_a_struct(Matrix m, float4 v) {
  *reinterpret_cast<float4*>(m.data + 2 * gid()) = v;  // expect: error misaligned
}

__device__ __noinline__ float4 fetch(const float* p) {
  return *reinterpret_cast<const float4*>(p);  // expect: error misaligned
}
__global__ void through_a_call(const float* in, float4* out) { out[gid()] = fetch(in + gid()); }
__device__ __noinline__ float4 fetch_well(const float* p) { return *reinterpret_cast<const float4*>(p); }
__global__ void well_through_a_call(const float* in, float4* out) { out[gid()] = fetch_well(in + 4 * gid()); }

__global__ void by_select(const float* in, float2* out) {
  const int shift = threadIdx.x < 16 ? 0 : 1;
  out[gid()] = *reinterpret_cast<const float2*>(in + 2 * gid() + shift);  // expect: error misaligned
}
__global__ void only_even_threads(const float* in, float2* out) {
  if (gid() & 1) return;
  out[gid() / 2] = *reinterpret_cast<const float2*>(in + gid());
}
__global__ void only_odd_threads(const float* in, float2* out) {
  if (threadIdx.x % 2 == 1) out[threadIdx.x / 2] = *reinterpret_cast<const float2*>(in + threadIdx.x + 1);
}
__global__ void only_the_first_thread(const float* in, float4* out) {
  if (threadIdx.x < 1) out[blockIdx.x] = *reinterpret_cast<const float4*>(in + threadIdx.x + 4 * blockIdx.x);
}
__global__ void rounded_down(const float* in, float4* out) {
  out[gid()] = *reinterpret_cast<const float4*>(reinterpret_cast<uintptr_t>(in + gid()) & ~uintptr_t{15});
}
__global__ void every_twelfth(const float* in, float4* out) {
  if (threadIdx.x % 12 == 0) out[threadIdx.x / 12] = *reinterpret_cast<const float4*>(in + threadIdx.x);
}

__global__ void wide_atomic(int* counters) {
  atomicAdd(reinterpret_cast<unsigned long long*>(counters + threadIdx.x), 1);  // expect: error misaligned
}
__global__ void word_around_a_byte(unsigned char* bytes) {
  atomicOr(reinterpret_cast<unsigned*>(bytes + (gid() & ~3)), 1u << 8 * (gid() & 3));
}

template <int Pitch>
__device__ void stage_rows(const float4* in, float* out) {
  __shared__ alignas(16) float tile[8][Pitch];
  __pipeline_memcpy_async(&tile[threadIdx.x / 8][threadIdx.x % 8 * 4], in + gid(),
                          16);  // expect: error misaligned
  __pipeline_commit();
  __pipeline_wait_prior(0);
  out[gid()] = tile[0][threadIdx.x % 32];
}
__global__ void async_into_padding(const float4* in, float* out) { stage_rows<34>(in, out); }

__global__ void matrix_rows(unsigned* out) {
  __shared__ alignas(16) half tile[8][20];
  tile[0][threadIdx.x % 16] = 1;
  const unsigned at = __cvta_generic_to_shared(tile[threadIdx.x % 8]);
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
               : "=r"(out[gid()])
               : "r"(at));  // expect: error misaligned
}
__global__ void padded_matrix_rows(unsigned* out) {
  __shared__ alignas(16) half tile[8][24];
  tile[0][threadIdx.x % 16] = 1;
  const unsigned at = __cvta_generic_to_shared(tile[threadIdx.x % 8]);
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(out[gid()]) : "r"(at));
}

using Accumulator = nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float>;
__global__ void fragment_with_odd_rows(float* c) {
  Accumulator sum;
  fill_fragment(sum, 1);
  store_matrix_sync(c, sum, 17, nvcuda::wmma::mem_row_major);  // expect: error misaligned
}
__global__ void fragment_with_padded_rows(float* c) {
  Accumulator sum;
  fill_fragment(sum, 1);
  store_matrix_sync(c, sum, 20, nvcuda::wmma::mem_row_major);
}

__device__ __align__(16) float table[1024];
__global__ void global_variable(float4* out) {
  out[gid()] = reinterpret_cast<const float4*>(table + 2)[threadIdx.x];  // expect: error misaligned
}

__global__ void counted_from_the_end(const float* in, float4* out, int quads) {
  out[gid()] =
      *reinterpret_cast<const float4*>(in + 4 * quads - 1 - 4 * gid());  // expect: warning misaligned
}
__global__ void skips_a_tested_head(const float* in, float4* out) {
  if (reinterpret_cast<uintptr_t>(in) % 16 == 12) out[gid()] = reinterpret_cast<const float4*>(in + 1)[gid()];
}
__global__ void tests_the_wrong_width(const float* in, float4* out) {
  const float* p = in + 2 * gid();
  if (reinterpret_cast<uintptr_t>(p) % 8 == 0)
    out[gid()] = *reinterpret_cast<const float4*>(p);  // expect: error misaligned
}

__global__ void picked_by_data(float* p, const int* wanted, float4 v) {
  if (wanted[gid()]) *reinterpret_cast<float4*>(p + gid()) = v;  // expect: warning misaligned
}
__global__ void after_a_loop(float* p, int n, float2 v) {
  int i = 2 * threadIdx.x;
#pragma unroll 1
  for (; i < n; i += 512) p[i] = v.x;
  *reinterpret_cast<float4*>(p + i) = {};  // expect: error misaligned
}
__global__ void pair_around_a_half(half* p, half v) {
  half* target = p + gid();
  if (reinterpret_cast<uintptr_t>(target) % 4 == 0) {
    atomicAdd(reinterpret_cast<half2*>(target), half2(v, 0));
  } else {
    atomicAdd(reinterpret_cast<half2*>(target - 1), half2(0, v));
  }
}
__global__ void with_a_remainder(char* data, unsigned start, float4 v) {
  *reinterpret_cast<float4*>(data + (16 * start + 8 * threadIdx.x % 3)) = v;  // expect: error misaligned
}
__global__ void without_a_bias(float* p, const float* bias, float4 v) {
  if (bias == nullptr) *reinterpret_cast<float4*>(p + 6 * gid()) = v;  // expect: error misaligned
}
__global__ void arm_for_each_phase(float* p, float4 v) {
  p += 4 * threadIdx.x;
  if (reinterpret_cast<uintptr_t>(p) % 8 == 0) {
    __stcs(reinterpret_cast<float2*>(p), {v.x, v.y});
  } else {
    __stcg(reinterpret_cast<float2*>(p + 1), {v.y, v.z});
  }
}
__global__ void doubles_after_a_float_for_each_thread_and_one(double* out) {
  extern __shared__ __align__(16) float partitioned[];
  out[threadIdx.x] =
      reinterpret_cast<double*>(partitioned + blockDim.x + 1)[threadIdx.x];  // expect: warning misaligned
}
