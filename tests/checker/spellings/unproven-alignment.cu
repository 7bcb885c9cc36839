#include <cuda_fp16.h>

#include <cassert>
#include <cstdint>

#define ROW(pointer, pitch) reinterpret_cast<float4*>((pointer) + blockIdx.x * (pitch))[threadIdx.x]

__device__ uintptr_t address(const void* p) { return reinterpret_cast<uintptr_t>(p); }

__global__ void unguarded(float* m, int ld, float4 v) { ROW(m, ld) = v; }  // expect: note unproven-alignment
__global__ void pitch_in_quads(float* m, int ld, float4 v) { ROW(m, 4 * ld) = v; }
__global__ void rounded_up(float* m, int ld, float4 v) { ROW(m, (ld + 3) / 4 * 4) = v; }
__global__ void masked(float* m, int ld, float4 v) { ROW(m, (ld + 3) & ~3) = v; }
__global__ void less_its_remainder(float* m, int ld, float4 v) { ROW(m, ld - ld % 4) = v; }

__global__ void returns_early(float* m, int ld, float4 v) {
  if (ld & 3) return;
  ROW(m, ld) = v;
}
__global__ void asserts(float* m, int ld, float4 v) {
  assert(ld % 4 == 0);
  ROW(m, ld) = v;
}
__global__ void compares_with_rounded(float* m, int ld, float4 v) {
  if (ld / 4 * 4 == ld) ROW(m, ld) = v;
}
__global__ void asks_for_more(float* m, long ld, float4 v) {
  if (ld % 32 == 0) ROW(m, ld) = v;
}
__global__ void asks_for_twelve(float* m, int ld, float4 v) {
  if (ld % 12 == 0) ROW(m, ld) = v;
}
__global__ void knows_the_value(float* m, int ld, float4 v) {
  if (ld == 128 || ld == 256) ROW(m, ld) = v;
}
__global__ void counts_trailing_zeros(float* m, int ld, float4 v) {
  if (__ffs(ld) > 2) ROW(m, ld) = v;
}
__global__ void rejects_a_positive_remainder(float* m, unsigned ld, float4 v) {
  if (ld % 4 > 0) __trap();
  ROW(m, ld) = v;
}
__global__ void asks_for_too_little(float* m, int ld, float4 v) {
  if (ld % 2 == 0) ROW(m, ld) = v;  // expect: warning unproven-alignment
}
__global__ void tests_the_base_only(float* m, int ld, float4 v) {
  if (address(m) % 16 == 0) ROW(m, ld) = v;  // expect: warning unproven-alignment
}
__global__ void tests_two_pointers_of_three(float* sum, const float* a, const float* b, int n) {
  const int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (i + 4 > n || (address(a) | address(sum)) % 16 != 0) return;
  const float4 x = *reinterpret_cast<const float4*>(a + i);
  const float4 y = *reinterpret_cast<const float4*>(b + i);  // expect: warning unproven-alignment
  *reinterpret_cast<float4*>(sum + i) = {x.x + y.x, x.y + y.y, x.z + y.z,
                                         x.w + y.w};  // expect: note dropped-tail
}
__global__ void tests_each_pointer_that_is_cast(float* to, const float* a, const float4* b) {
  if ((address(a) | address(to)) % 16 != 0) return;
  const float4 x = reinterpret_cast<const float4*>(a)[threadIdx.x], y = b[threadIdx.x];
  reinterpret_cast<float4*>(to)[threadIdx.x] = {x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w};
}
__global__ void tests_base_and_pitch(float* m, int ld, float4 v) {
  if ((address(m) | ld * sizeof(float)) % 16 == 0) ROW(m, ld) = v;
}
__global__ void tests_one_pitch_of_two(float* a, int lda, float* b, int ldb) {
  if (lda % 4 != 0) return;
  const float4 v = ROW(a, lda);
  ROW(b, ldb) = v;  // expect: warning unproven-alignment
}
__global__ void tests_either_pitch(float* a, int lda, float* b, int ldb) {
  if (lda % 4 == 0 || ldb % 4 == 0) ROW(b, ldb) = ROW(a, 512);  // expect: note unproven-alignment
}
__global__ void tests_both_pitches(float* a, int lda, float* b, int ldb) {
  const bool wide = lda % 4 == 0 && ldb % 4 == 0;
  if (wide) ROW(b, ldb) = ROW(a, lda);
}
__global__ void tests_the_inverse(float* m, int ld, float4 v) {
  if (address(m + blockIdx.x * ld) % 16 != 0) ROW(m, ld) = v;  // expect: error misaligned
}
__global__ void tests_equal_phases(const char* from, char* to, int n) {
  if ((address(from) ^ address(to)) & 15) return;
  const int head = -address(from) & 15;
  for (int i = threadIdx.x; i < (n - head) / 16; i += blockDim.x) {
    reinterpret_cast<int4*>(to + head)[i] =
        reinterpret_cast<const int4*>(from + head)[i];  // expect: note dropped-tail
  }
}
__global__ void peels_for_the_source_alone(const float* from, float* to) {
  const int head = (16 - address(from) % 16) % 16 / 4;
  const float4 v = reinterpret_cast<const float4*>(from + head)[threadIdx.x];
  reinterpret_cast<float4*>(to + head)[threadIdx.x] = v;  // expect: note unproven-alignment
}
__global__ void peels_by_remainder(float* p, int start, float4 v) {
  const int head = (4 - start % 4) % 4;
  reinterpret_cast<float4*>(p + start + head)[threadIdx.x] = v;
}
__global__ void peels_in_a_loop(char* p, int start, int4 v) {
  for (p += start; address(p) % 16 != 0; ++p) *p = 0;
  reinterpret_cast<int4*>(p)[threadIdx.x] = v;
}
__global__ void votes(float* m, int ld, float4 v) {
  if (__all_sync(~0u, address(m + blockIdx.x * ld) % 16 == 0)) ROW(m, ld) = v;
}
__global__ void decides_once_for_the_block(float* m, int ld, float4 v) {
  __shared__ bool wide;
  if (threadIdx.x == 0) wide = ld % 4 == 0;
  __syncthreads();
  if (wide) ROW(m, ld) = v;
}
__device__ __noinline__ bool is_aligned(const void* p) { return address(p) % 16 == 0; }
__global__ void asks_a_function(float* m, int ld, float4 v) {
  if (is_aligned(m + blockIdx.x * ld)) ROW(m, ld) = v;
}
__global__ void picks_a_width(float* m, int ld, float4 v) {
  switch (ld % 4) {
    case 0:
      ROW(m, ld) = v;  // expect: note unproven-alignment
      break;
    case 2:
      reinterpret_cast<float2*>(m + blockIdx.x * ld)[threadIdx.x] = {v.y, v.x};
      break;
    default:
      m[blockIdx.x * ld + threadIdx.x] = v.z;
  }
}

struct View {
  half* data;
  int rows, pitch;
};
__global__ void pitch_in_a_struct(View view, half2 v) {
  reinterpret_cast<half2*>(view.data + blockIdx.x * view.pitch)[threadIdx.x] =
      v;  // expect: note unproven-alignment
}
__global__ void gathers_rows(const float* table, const int* ids, int width, float4* out) {
  out[threadIdx.x] = reinterpret_cast<const float4*>(
      table + ids[blockIdx.x] * width)[threadIdx.x];  // expect: note unproven-alignment
}
__global__ void steps_by_a_pitch(const float* m, int ld, int rows, float2* out) {
  float2 sum{};
#pragma unroll 1
  for (int r = 0; r < rows; ++r, m += ld) {
    const float2 v = reinterpret_cast<const float2*>(m)[threadIdx.x];  // expect: note unproven-alignment
    sum = {sum.x + v.x, sum.y + v.y};
  }
  out[threadIdx.x] = sum;
}
__global__ void carves_shared_memory(int count, double* out) {
  extern __shared__ __align__(16) int pool[];
  auto* sums = reinterpret_cast<double*>(pool + count);
  atomicAdd(sums + threadIdx.x, 1.0);  // expect: note unproven-alignment
}
__global__ void byte_pitch(char* image, size_t pitch) {
  reinterpret_cast<float*>(image + blockIdx.x * pitch)[threadIdx.x] = 0;  // expect: note unproven-alignment
}
__global__ void list_of_pointers(float4** rows, float4 v) { rows[blockIdx.x][threadIdx.x] = v; }
__global__ void remainder_of_an_unrolled_loop(float* m, int n, float4 v) {
  for (int r = 0; r < n; ++r)
    reinterpret_cast<float4*>(m + (r + blockIdx.x) * n)[threadIdx.x] = v;  // expect: note unproven-alignment
}
__global__ void offsets_of_its_own(float* m, float4 v) {
  __shared__ int start;
  if (threadIdx.x == 0) start = 1024 * blockIdx.x;
  __syncthreads();
  reinterpret_cast<float4*>(m + start)[threadIdx.x] = v;
}
__global__ void peels_only_the_first_row(float* m, int ld, float4 v) {
  while (address(m) % 16 != 0) *m++ = 0;
  ROW(m, ld) = v;  // expect: note unproven-alignment
}
__device__ __noinline__ void insist(bool holds) {
  if (!holds) __trap();
}
__global__ void traps_in_a_function(float* m, int ld, float4 v) {
  insist(ld % 4 == 0);
  ROW(m, ld) = v;
}
__global__ void traps_too_late(float* m, int ld, float4 v) {
  ROW(m, ld) = v;  // expect: note unproven-alignment
  insist(ld % 4 == 0);
}

// An arm for the sizes that fail shows that they are expected.
__global__ void scalar_tail_of_each_row(float* m, int n, float4 v) {
  float* row = m + blockIdx.x * n;
  for (int q = threadIdx.x; q < n / 4; q += blockDim.x)
    reinterpret_cast<float4*>(row)[q] = v;  // expect: warning unproven-alignment
  for (int c = n / 4 * 4 + threadIdx.x; c < n; c += blockDim.x) row[c] = v.x;
}
__global__ void odd_element_by_one_thread(const half* m, int n, float* out) {
  const half* row = m + size_t(blockIdx.x) * n;
  float sum = 0;
  if (threadIdx.x < n / 2) {
    const half2 v = reinterpret_cast<const half2*>(row)[threadIdx.x];  // expect: warning unproven-alignment
    sum = float(v.x) + float(v.y);
  }
  if (n % 2 != 0 && threadIdx.x == 0) sum += float(row[n - 1]);
  atomicAdd(out + blockIdx.x, sum);
}
__global__ void goes_on_where_the_vectors_end(float* m, int n, float4 v) {
  float* row = m + blockIdx.x * n;
  int c = 4 * threadIdx.x;
  for (; c + 3 < n; c += 4 * blockDim.x)
    *reinterpret_cast<float4*>(row + c) = v;  // expect: warning unproven-alignment
#pragma unroll 1
  for (; c < n; ++c) atomicAdd(row + c, v.x);
}
__global__ void tail_beside_a_pitch_of_its_own(float* m, int n, int ld, float4 v) {
  if (threadIdx.x < n / 4) ROW(m, ld) = v;  // expect: note unproven-alignment
  if (threadIdx.x < n % 4) m[blockIdx.x * ld + n - 1 - threadIdx.x] = v.x;
}
__global__ void remainder_that_the_compiler_made(float* m, int n, float4 v) {
  ROW(m, n) = v;  // expect: note unproven-alignment
  for (int k = 0; k < n; ++k) atomicAdd(m + k, v.x);
}

__global__ void tests_the_size_and_no_pointer(const float* in, float* out, int n) {
  if (n % 4 == 0) {
    for (int q = threadIdx.x; q < n / 4; q += blockDim.x) {
      const float4 v = reinterpret_cast<const float4*>(in)[q];  // expect: note unproven-alignment
      out[q] = v.x * v.y + v.z * v.w;
    }
  } else {
    for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = in[i];
  }
}
__global__ void behind_a_null_pointer(float* m, const float* mask, int ld, float4 v) {
  if (mask == nullptr) ROW(m, ld) = v;  // expect: note unproven-alignment
}
__global__ void row_from_a_quotient(float* m, unsigned ld, unsigned blocks_each, float4 v) {
  reinterpret_cast<float4*>(m + blockIdx.x / blocks_each * ld)[threadIdx.x] =
      v;  // expect: note unproven-alignment
}
__global__ void refuses_all_but_multiples_of_256(float* m, int ld, float4 v) {
  if (ld % 256 != 0) __trap();
  ROW(m, ld) = v;
}
__global__ void scaled_by_an_optional_factor(float* m, int ld, const float* factor, float fixed, float4 v) {
  if ((factor != nullptr ? *factor : fixed) != 0) ROW(m, ld) = v;  // expect: note unproven-alignment
}
__global__ void tail_of_a_plane(float* m, int height, int width, float4 v) {
  const int n = height * width;
  if (threadIdx.x < n / 4) ROW(m, n) = v;  // expect: warning unproven-alignment
  if (threadIdx.x < n % 4) m[blockIdx.x * n + n - 1 - threadIdx.x] = v.x;
}
__global__ void tests_the_width_and_not_the_stride(const float* m, int n, long stride, float* out) {
  const float* row = m + blockIdx.x * stride;
  if (n % 4 == 0) {
    if (threadIdx.x >= n / 4) return;
    const float4 v = reinterpret_cast<const float4*>(row)[threadIdx.x];  // expect: warning unproven-alignment
    out[threadIdx.x] = v.x * v.y + v.z * v.w;
  } else {
    out[threadIdx.x] = __ldcs(row + threadIdx.x);
  }
}
__global__ void tests_either_pointer(const float* in, float* out) {
  if (address(in) % 16 != 0 && address(out) % 16 != 0) return;
  const float4 v = reinterpret_cast<const float4*>(in)[threadIdx.x];  // expect: warning unproven-alignment
  out[threadIdx.x] = v.x * v.y + v.z * v.w;
}
__global__ void peels_the_wrong_way(float* out, float4 v) {
  const int head = address(out) % 16 / 4;
  reinterpret_cast<float4*>(out + head)[threadIdx.x] = v;  // expect: warning unproven-alignment
}
__global__ void peels_floats_from_a_void_pointer(void* to, float4 v) {
  const int head = -address(to) % 16 / 4;
  float* out = static_cast<float*>(to);
  if (threadIdx.x < head) out[threadIdx.x] = v.x;
  reinterpret_cast<float4*>(out + head)[threadIdx.x] = v;
}

// With a switch, the caller may have tested the size.
__global__ void flag_over_the_wide_arm(float* m, int n, int is_aligned, float4 v) {
  const int c = 4 * threadIdx.x;
  if (is_aligned && c + 3 < n) {
    ROW(m, n) = v;  // expect: note unproven-alignment
  } else if (c < n) {
    atomicAdd(m + blockIdx.x * n + c / 4, v.x);
  }
}
__global__ void flag_that_counts_no_vectors(float* m, int n, bool is_aligned, float4 v) {
  const int quads = is_aligned ? n / 4 : 0;
  if (threadIdx.x < quads) ROW(m, n) = v;  // expect: note unproven-alignment
  for (int c = 4 * quads + threadIdx.x; c < n; c += blockDim.x) m[blockIdx.x * n + c] = v.x;
}
__global__ void flag_in_memory(float* m, int n, const int* is_aligned, float4 v) {
  const int c = 4 * threadIdx.x;
  if (is_aligned[blockIdx.x] && c + 3 < n) {
    ROW(m, n) = v;  // expect: note unproven-alignment
  } else if (c < n) {
    atomicAdd(m + blockIdx.x * n + c / 4, v.x);
  }
}
__global__ void bit_among_flags(float* m, int n, unsigned flags, float4 v) {
  if ((flags & 1) == 0) {
    ROW(m, n) = v;  // expect: note unproven-alignment
  } else {
    atomicAdd(m + blockIdx.x * n + threadIdx.x, v.x);
  }
}
__global__ void tests_the_width_beside_a_pitch_in_bytes(uint8_t* image, int width, size_t pitch, uchar4 v) {
  uint8_t* row = image + blockIdx.x * pitch;
  if (width % 4 == 0) {
    if (threadIdx.x < width / 4)
      reinterpret_cast<uchar4*>(row)[threadIdx.x] = v;  // expect: note unproven-alignment
  } else if (threadIdx.x < width) {
    row[threadIdx.x] = v.x;
  }
}

// A pointer from memory is a pointer also where it is only ever chosen beside a parameter.
__global__ void peels_either_of_two(float* sum, const float* const* table, const float* spare, int pass) {
  const float* in = pass == 0 ? table[blockIdx.x] : spare + blockIdx.x * pass;
  const size_t past = reinterpret_cast<size_t>(in) % 16;
  const int head = past != 0 ? (16 - past) / 4 : 0;
  const float4 v = reinterpret_cast<const float4*>(in + head)[threadIdx.x];
  sum[threadIdx.x] = v.x + v.y + v.z + v.w + in[threadIdx.x];
}
