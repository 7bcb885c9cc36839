template <class T, int Side, int Pitch>
__device__ T transposed(T value) {
  __shared__ T tile[Side][Pitch];
  tile[threadIdx.y][threadIdx.x] = value;
  __syncthreads();
  return tile[threadIdx.x][threadIdx.y];  // expect: note bank-conflict
}
__global__ void square_tile(float* out, float v) { *out = transposed<float, 32, 32>(v * threadIdx.x); }
__global__ void padded_tile(float* out, float v) { *out = transposed<float, 32, 33>(v * threadIdx.x); }
__global__ void square_doubles(double* out, double v) { *out = transposed<double, 32, 32>(v * threadIdx.x); }
__global__ void padded_doubles(double* out, double v) { *out = transposed<double, 32, 33>(v * threadIdx.x); }
__global__ void small_square_tile(float* out, float v) { *out = transposed<float, 16, 16>(v * threadIdx.x); }

extern __shared__ __align__(16) float pool[];

__global__ void every_other(float* out) {
  out[threadIdx.x] = pool[2 * threadIdx.x];  // expect: note bank-conflict
}
__global__ void every_third(float* out) { out[threadIdx.x] = pool[3 * threadIdx.x]; }
__global__ void broadcast(float* out) { out[threadIdx.x] = pool[threadIdx.x / 32 * 32]; }
__global__ void bytes(char* out) { out[threadIdx.x] = reinterpret_cast<char*>(pool)[threadIdx.x]; }
__global__ void quads(float4* out) { out[threadIdx.x] = reinterpret_cast<float4*>(pool)[threadIdx.x]; }
__global__ void quads_down_a_column(float4* out) {
  out[threadIdx.x] = reinterpret_cast<float4*>(pool)[8 * threadIdx.x];  // expect: note bank-conflict
}
__global__ void swizzled_quads(float4* out) {
  out[threadIdx.x] = reinterpret_cast<float4*>(pool)[8 * threadIdx.x + (blockIdx.x % 8 ^ threadIdx.x % 8)];
}
__global__ void pitch_from_the_caller(float* out, int pitch) { out[threadIdx.x] = pool[pitch * threadIdx.x]; }
__global__ void interleaved_sum() {
  for (unsigned s = 1; s < blockDim.x; s *= 2) {
    const unsigned i = 2 * s * threadIdx.x;
    if (i < blockDim.x) pool[i] += pool[i + s];  // expect: note bank-conflict
    __syncthreads();
  }
}
__global__ void sequential_sum() {
  for (unsigned s = blockDim.x / 2; s > 0; s /= 2) {
    if (threadIdx.x < s) pool[threadIdx.x] += pool[threadIdx.x + s];
    __syncthreads();
  }
}
__global__ void private_bins(int bin) {
  atomicAdd(reinterpret_cast<int*>(pool) + 16 * threadIdx.x + bin, 1);  // expect: note bank-conflict
}
__global__ void private_bins_by_column(int bin) {
  atomicAdd(reinterpret_cast<int*>(pool) + blockDim.x * bin + threadIdx.x, 1);
}
__global__ void private_row(float* out, int n) {
  float sum = 0;
#pragma unroll 1
  for (int k = 0; k < n; ++k) sum += pool[64 * threadIdx.x + k];  // expect: note bank-conflict
  out[threadIdx.x] = sum;
}
__global__ void matrix_rows(unsigned* out) {
  const unsigned at = __cvta_generic_to_shared(pool + threadIdx.x % 8 * 32);
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
               : "=r"(out[threadIdx.x])
               : "r"(at));  // expect: note bank-conflict
}
__global__ void sorting_network() {
  for (unsigned s = 256; s > 0; s /= 2) {
    const unsigned i = 2 * threadIdx.x - (threadIdx.x & (s - 1));
    pool[i] = min(pool[i], pool[i + s]);
    __syncthreads();
  }
}
__global__ void own_and_strided(float* out) {
  out[threadIdx.x] = pool[threadIdx.x] + pool[2 * threadIdx.x];  // expect: note bank-conflict
}

// Two rows meet in blocks of 16 x 16 and of 32 x 8, but nothing says that the block is one of those.
__global__ void padded_for_an_unknown_block(float* out) {
  __shared__ float tile[17 * 16];
  tile[17 * (threadIdx.x % 16) + threadIdx.x / 16 + threadIdx.y] = 1;
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x];
}
