#include <cuda_fp16.h>

#include <cstdint>

__device__ int gid() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ float4& quad(float* p) { return *reinterpret_cast<float4*>(p); }

__global__ void scaled_index(float* out, int n, float4 v) {
  if (gid() * 4 < n) reinterpret_cast<float4*>(out)[gid()] = v;  // expect: note tail-overrun
}
__global__ void covers_the_end(float* out, int n, float4 v) {
  if (gid() * 4 + 4 <= n) reinterpret_cast<float4*>(out)[gid()] = v;  // expect: note dropped-tail
}
__global__ void divided_index(float* out, int n, float4 v) {
  const int i = gid() * 4;
  if (i < n) reinterpret_cast<float4*>(out)[i / 4] = v;  // expect: note tail-overrun
}
__global__ void shifted_index(float4* out, int n, float4 v) {
  for (int i = gid() * 4; i < n; i += 4 * gridDim.x * blockDim.x)
    out[i >> 2] = v;  // expect: note tail-overrun
}
__global__ void divided_index_covers_the_end(float* out, int n, float4 v) {
  const int i = gid() * 4;
  if (i + 3 < n) reinterpret_cast<float4*>(out)[i / 4] = v;  // expect: note dropped-tail
}
__global__ void clamped_tile(float* out, int n, float4 v) {
  const int first = blockIdx.x * 1024, count = min(1024, n - first);
  for (int i = 4 * threadIdx.x; i < count; i += 4 * blockDim.x)
    quad(out + first + i) = v;  // expect: note tail-overrun
}
__global__ void clamped_tile_covers_the_end(float* out, int n, float4 v) {
  const int first = blockIdx.x * 1024, count = min(1024, n - first);
  for (int i = 4 * threadIdx.x; i + 3 < count; i += 4 * blockDim.x)
    quad(out + first + i) = v;  // expect: note dropped-tail
}
__global__ void covers_half(float* out, int n, float4 v) {
  if (gid() * 4 + 1 < n) reinterpret_cast<float4*>(out)[gid()] = v;  // expect: note tail-overrun
}
__global__ void one_short(float* out, int n, float4 v) {
  if (gid() * 4 + 3 <= n) reinterpret_cast<float4*>(out)[gid()] = v;  // expect: note tail-overrun
}
__global__ void up_to_the_last(float* out, int n, float4 v) {
  if (gid() * 4 <= n - 1) quad(out + gid() * 4) = v;  // expect: note tail-overrun
}
__global__ void lowered_bound(float* out, int n, float4 v) {
  if (gid() * 4 < n - 3) quad(out + gid() * 4) = v;  // expect: note dropped-tail
}
__global__ void counts_rounded_up(float* out, int n, float4 v) {
  if (gid() < (n + 3) / 4) reinterpret_cast<float4*>(out)[gid()] = v;  // expect: note tail-overrun
}
__global__ void counts_rounded_down(float* out, int n, float4 v) {
  if (gid() < n / 4) reinterpret_cast<float4*>(out)[gid()] = v;  // expect: note dropped-tail
}
__global__ void masked_bound(float* out, int n, float4 v) {
  if (gid() * 4 < (n & ~3)) quad(out + gid() * 4) = v;  // expect: note dropped-tail
}
__global__ void counts_vectors(float4* out, int n, float4 v) {
  if (gid() < n) out[gid()] = v;
}
__global__ void refuses_odd_sizes(float* out, int n, float4 v) {
  if (n % 4 != 0) return;
  if (gid() * 4 < n) quad(out + gid() * 4) = v;
}
__global__ void grid_stride(float* out, size_t n, float4 v) {
  for (size_t i = 4 * size_t(gid()); i < n; i += 4 * size_t(gridDim.x) * blockDim.x)
    quad(out + i) = v;  // expect: note tail-overrun
}
__global__ void whole_grid_stride(float* out, size_t n, float4 v) {
  for (size_t i = 4 * size_t(gid()); i + 4 <= n; i += 4 * size_t(gridDim.x) * blockDim.x)
    quad(out + i) = v;  // expect: note dropped-tail
}
__global__ void block_stride(half* out, int n, uint4 v) {
  for (int i = 8 * threadIdx.x; i < n; i += 8 * 256)
    *reinterpret_cast<uint4*>(out + i) = v;  // expect: note tail-overrun
}
__global__ void pointer_bound(float* out, int n, float4 v) {
  float* p = out + 4 * gid();
  if (p < out + n) quad(p) = v;  // expect: note tail-overrun
}
__global__ void remaining(float* out, int n, float4 v) {
  const int left = n - 4 * gid();
  if (left > 0) quad(out + 4 * gid()) = v;  // expect: note tail-overrun
}
__global__ void nested_tests(float* out, int n, float4 v) {
  const int i = 4 * gid();
  if (i >= n) return;
  if (min(n - i, 4) == 4) {
    quad(out + i) = v;
  } else {
    for (int k = i; k < n; ++k) out[k] = v.w + k;
  }
}
__global__ void columns(float* out, int rows, int cols, float2 v) {
  const int col = 2 * gid(), row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && col < cols)
    *reinterpret_cast<float2*>(out + row * 4096 + col) = v;  // expect: note tail-overrun
}
__global__ void pixels(uint8_t* out, unsigned n, uchar4 v) {
  const unsigned i = 4 * gid();
  if (i < n) *reinterpret_cast<uchar4*>(out + i) = v;  // expect: note tail-overrun
}
__global__ void bytes_as_a_word(uint8_t* out, unsigned n, uint32_t v) {
  const unsigned i = 4 * gid();
  if (i < n) *reinterpret_cast<uint32_t*>(out + i) = v;  // expect: note tail-overrun
}
__global__ void one_result_for_a_pair(float* out, int n) {
  if (2 * gid() < n) out[gid()] = n;
}
__global__ void area(float* out, int rows, int cols, float4 v) {
  if (4 * gid() < rows * cols) quad(out + 4 * gid()) = v;  // expect: note tail-overrun
}
__global__ void two_vectors(float* out, int n, float4 v) {
  const int i = 8 * gid();
  if (i + 7 >= n) return;
  quad(out + i) = v;  // expect: note dropped-tail
  __syncwarp();
  quad(out + i + 4) = v;
}
__global__ void round_constant_size(float* out, float4 v) {
  if (4 * gid() < 1000) quad(out + 4 * gid()) = v;
}
struct Span {
  float* data;
  int size;
};
__global__ void size_in_a_struct(Span span, float4 v) {
  if (4 * gid() < span.size) quad(span.data + 4 * gid()) = v;  // expect: note tail-overrun
}
__global__ void size_in_memory(float* out, const int* sizes, float4 v) {
  if (4 * threadIdx.x < sizes[blockIdx.x])
    quad(out + 1024 * blockIdx.x + 4 * threadIdx.x) = v;  // expect: note tail-overrun
}
__global__ void from_a_start(float* out, int first_quad, int end, float4 v) {
  const int i = 4 * first_quad + 4 * gid();
  if (i < end) quad(out + i) = v;  // expect: note tail-overrun
}

__global__ void sums_past_the_end(const float* in, float* total, int n) {
  float sum = 0;
  for (int i = 4 * threadIdx.x; i < n; i += 4 * blockDim.x) {
    const float4 v = *reinterpret_cast<const float4*>(in + i);  // expect: note tail-overrun
    sum += v.x + v.y + v.z + v.w;
  }
  atomicAdd(total, sum);
}
__global__ void maximum_of_rounded_up_pairs(const half* in, float* out, int n) {
  if (gid() >= (n + 1) / 2) return;
  const half2 v = __ldg(reinterpret_cast<const half2*>(in) + gid());  // expect: note tail-overrun
  out[gid()] = fmaxf(v.x, v.y);
}
__global__ void masks_the_extra_elements(const float* in, float* total, int n) {
  const int i = 4 * gid();
  if (i >= n) return;
  float4 v;
  asm volatile("ld.global.v4.f32 {%0,%1,%2,%3}, [%4];"
               : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w)
               : "l"(in + i));
  atomicAdd(total, v.x + (i + 1 < n ? v.y : 0) + (i + 2 < n ? v.z : 0) + (i + 3 < n ? v.w : 0));
}
__global__ void copies_past_the_end(float* in, float* out, int n) {
  if (4 * gid() >= n) return;
  const float4 v = quad(in + 4 * gid());
  quad(out + 4 * gid()) = v;  // expect: note tail-overrun
}
__global__ void rounds_up_by_a_carry(float* out, int n, float4 v) {
  if (gid() < n / 4 + (n % 4 != 0)) reinterpret_cast<float4*>(out)[gid()] = v;  // expect: note tail-overrun
}
__global__ void adds_pairs(half* out, int n, half2 v) {
  if (2 * gid() < n) atomicAdd(reinterpret_cast<half2*>(out) + gid(), v);  // expect: note tail-overrun
}
__global__ void packs_two_elements(const float* in, uint8_t* out, int n) {
  const int i = 2 * gid();
  if (i >= n) return;
  const int first = in[i];
  __syncwarp();
  out[gid()] = first | int(in[i + 1]) << 4;  // expect: note tail-overrun
}
__global__ void packs_two_tested_elements(const float* in, uint8_t* out, int n) {
  const int i = 2 * gid();
  if (i < n) out[gid()] = int(in[i]) | (i + 1 < n ? int(in[i + 1]) << 4 : 0);
}
__device__ void stage(const half* from, int bytes) {
  __shared__ uint4 tile[1024];
  const unsigned to = __cvta_generic_to_shared(tile + threadIdx.x);
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from),
               "r"(bytes));  // expect: note tail-overrun
}
__global__ void stages_whole_vectors(const half* in, int n) { stage(in + 8 * gid(), 8 * gid() < n ? 16 : 0); }
__global__ void stages_what_is_left(const half* in, int n) {
  __shared__ uint4 tile[1024];
  const unsigned to = __cvta_generic_to_shared(tile + threadIdx.x);
  const int bytes = min(16, 2 * (n - 8 * gid()));
  if (8 * gid() < n)
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(in + 8 * gid()), "r"(bytes));
}
__global__ void warp_for_each_row(const float* in, float* out, int n) {
  float sum = 0;
  for (int i = threadIdx.x % 32 * 4; i < n; i += 128) {
    const float4 v =
        *reinterpret_cast<const float4*>(in + threadIdx.x / 32 * 4096 + i);  // expect: note tail-overrun
    sum += v.x + v.y + v.z + v.w;
  }
  out[gid()] = sum;
}

// The compiler unrolls the loop over the rest, which tests each element.
__global__ void rest_in_a_loop(const float* in, float* out, size_t n) {
  const size_t first = 8 * (size_t(blockIdx.x) * blockDim.x + threadIdx.x);
  if (n - first >= 8) return;
  for (size_t i = first; i < n; ++i) out[i] = in[i];
}

__global__ void pairs_along_y(float* out, int cols) {
  const int col = 2 * (blockIdx.y * blockDim.y + threadIdx.y);
  if (col >= cols) return;
  out[blockIdx.x * cols + col] = 0;
  __syncwarp();
  out[blockIdx.x * cols + col + 1] = 1;  // expect: note tail-overrun
}
