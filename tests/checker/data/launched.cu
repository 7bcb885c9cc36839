// For 70,000 rows and columns, a length of 600, and blocks of 256.
__global__ void row_of_a_block(float* m, int rows, int cols) {
  const int row = blockIdx.x;
  if (row < rows) m[row * cols + int(threadIdx.x)] = 0;
}
__global__ void loaded_row(float* m, const int* ids, int rows, int cols) {
  const int row = ids[blockIdx.x];
  if (row >= 0 && row < rows) m[row * cols + int(threadIdx.x)] = 0;
}
__global__ void product_widened_late(float* m, int rows, int cols) {
  const size_t count = rows * cols;
  for (size_t i = threadIdx.x; i < count; i += blockDim.x) m[i] = 0;
}
__global__ void product_widened_in_time(float* m, int rows, int cols) {
  if (blockIdx.x < rows) m[size_t{blockIdx.x} * cols + threadIdx.x] = 0;
}

template <int Capacity>
__device__ void stage(float* m, int length) {
  __shared__ float held[Capacity];
  for (int i = threadIdx.x; i < length; i += blockDim.x) held[i] = m[i];
  __syncthreads();
  m[threadIdx.x] = held[blockIdx.x % Capacity];
}
__global__ void longer_than_the_array(float* m, int length) { stage<512>(m, length); }
__global__ void as_long_as_the_array(float* m, int length) { stage<600>(m, length); }
__global__ void some_warps_of_the_block(float* m) {
  __shared__ float held[48];
  if (threadIdx.x < 64) held[threadIdx.x] = m[threadIdx.x];
  __syncthreads();
  m[threadIdx.x] = held[blockIdx.x % 32];
}

__device__ unsigned arrivals[70000];
__global__ void one_for_each_block(unsigned* out) { *out = atomicAdd(arrivals + blockIdx.x, 1); }
__global__ void one_for_each_warp(float* m) {
  __shared__ float totals[8];
  if (threadIdx.x % 32 == 0) totals[threadIdx.x / 32] = m[0];
  __syncthreads();
  m[threadIdx.x] = totals[blockIdx.x % 8];
}
__global__ void rest_of_a_triangle(const float* in, float* out) {
  __shared__ float tile[32];
  float sum = 0;
  for (int first = 0; first <= int(blockIdx.x); first += 32) {
    tile[threadIdx.x % 32] = in[first + threadIdx.x];
    __syncthreads();
    for (int k = 0; k < min(int(blockIdx.x) + 1 - first, 32); ++k) sum += tile[k];
  }
  out[threadIdx.x] = sum;
}
