#include <climits>
#include <cstdint>

__device__ int gid() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void offset_in_an_int(float* out, int64_t first) {
  const int at = first + gid();
  out[at] = 0;  // expect: note index-overflow
}
__global__ void offset_in_an_unsigned(float* out, size_t pitch) {
  const unsigned at = blockIdx.x * pitch + threadIdx.x;
  out[at] = 0;  // expect: note index-overflow
}
__global__ void stride_in_an_int(float* out, int64_t stride) {
  const int narrow = stride;
  out[blockIdx.x * narrow + threadIdx.x] = 0;  // expect: note index-overflow
}
__device__ float& element(float* p, int at) { return p[at]; }
__global__ void through_an_int_argument(float* out, size_t first) {
  element(out, first + threadIdx.x) = 0;  // expect: note index-overflow
}
__global__ void loaded_offset(float* out, const int64_t* starts, int64_t length) {
  const int64_t start = starts[blockIdx.x];
  if (start < length) out[int(start) + int(threadIdx.x)] = 0;  // expect: note index-overflow
}
__global__ void count_in_an_int(float* out, size_t n) {
  const int count = n;
  for (int i = gid(); i < count; i += gridDim.x * blockDim.x) out[i] = 0;  // expect: note index-overflow
}
__global__ void count_of_vectors_in_an_int(float* out, size_t n) {
  const int quarter = n / 4;
  if (gid() < quarter) out[gid()] = 0;  // expect: note index-overflow
}
struct View {
  float* data;
  int64_t stride;
};
__global__ void field_in_an_int(View view) {
  view.data[int(blockIdx.x * view.stride) + int(threadIdx.x)] = 0;  // expect: note index-overflow
}
__global__ void slot_in_an_int(float* cache, const int64_t* slots, int width) {
  const int slot = slots[blockIdx.x];
  cache[slot * width + threadIdx.x] = 0;  // expect: note index-overflow
}
__global__ void range_between_ints(float* out, const int64_t* starts) {
  const int first = starts[blockIdx.x], end = starts[blockIdx.x + 1];
  for (int i = first + threadIdx.x; i < end; i += blockDim.x) out[i] = 0;  // expect: note index-overflow
}
__global__ void product_before_the_widening(float* out, int64_t n) {
  const int64_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 0;  // expect: note index-overflow
}
__global__ void int_that_counts_to_a_wide_size(float* out, int64_t n) {
  for (int i = gid(); i < n; i += gridDim.x * blockDim.x) out[i] = 0;  // expect: note index-overflow
}

__global__ void id_that_is_widened_again(float* table, const int64_t* ids, size_t width) {
  const int id = ids[blockIdx.x];
  table[id * width + threadIdx.x] = 0;
}
__global__ void int_that_counts_a_row(float* out, int64_t width) {
  for (int i = threadIdx.x; i < width; i += blockDim.x) out[blockIdx.x * width + i] = 0;
}
__global__ void all_in_32_bits(float* out, int rows, int cols) {
  if (blockIdx.y < rows && gid() < cols) out[blockIdx.y * cols + gid()] = 0;
}
__global__ void all_in_64_bits(float* out, size_t pitch, size_t n) {
  for (size_t i = threadIdx.x; i < n; i += blockDim.x) out[blockIdx.x * pitch + i] = 0;
}
__global__ void refuses_large_sizes(float* out, size_t n) {
  if (n > INT_MAX) __trap();
  if (gid() < int(n)) out[gid()] = 0;
}
__global__ void clamps_before_the_cut(float* out, size_t n) {
  const size_t first = blockIdx.x * size_t{1024};
  const int count = min(n - first, size_t{1024});
  for (int i = threadIdx.x; i < count; i += blockDim.x) out[first + i] = 0;
}
__global__ void cuts_only_in_the_last_tile(float* out, size_t n) {
  const size_t first = blockIdx.x * size_t{256};
  if (n - first < 256 && int(threadIdx.x) < int(n - first)) out[first + threadIdx.x] = 0;
}
__global__ void keeps_low_bits(float* out, uint64_t seed) { out[(seed + threadIdx.x) & 1023] = 0; }
__global__ void divides_in_64_bits(float* out, int64_t cols, int64_t pitch) {
  const int64_t i = gid();
  out[i / cols * pitch + i % cols] = 0;
}
