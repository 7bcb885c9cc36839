#include <cstdint>

__device__ int gid() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ void publish(float* out, const float* tile) {
  __syncthreads();
  out[gid()] = tile[0] + tile[blockIdx.x % 8];
}

// The first thread is in every block.
__global__ void left_neighbour(const float* in, float* out) {
  __shared__ float row[256];
  row[threadIdx.x] = in[gid()];
  __syncthreads();
  out[gid()] = row[int(threadIdx.x) - 1];  // expect: error out-of-bounds
}
__global__ void tested_left_neighbour(const float* in, float* out) {
  __shared__ float row[256];
  row[threadIdx.x] = in[gid()];
  __syncthreads();
  if (threadIdx.x > 0) out[gid()] = row[threadIdx.x - 1];
}
__global__ void mirrored_one_too_far(const float* in, float* out, int n) {
  __shared__ float row[128];
  if (gid() >= n) return;
  row[128 - threadIdx.x] = in[gid()];  // expect: error out-of-bounds
  publish(out, row);
}
__global__ void loop_to_the_size(const float* in, float* out) {
  __shared__ float table[1000];
#pragma unroll 1
  for (int i = threadIdx.x; i <= 1024; i += 128) table[i] = in[i];  // expect: error out-of-bounds
  publish(out, table);
}
__global__ void loop_below_the_size(const float* in, float* out) {
  __shared__ float table[1000];
  for (int i = threadIdx.x; i < 1000; i += blockDim.x) table[i] = in[i];
  publish(out, table);
}
__global__ void in_a_loop_over_tiles(const float* in, float* out, int tiles) {
  __shared__ float row[256];
#pragma unroll 1
  for (int t = 0; t < tiles; ++t) {
    row[int(threadIdx.x) - 2] = in[t * 256 + threadIdx.x];  // expect: error out-of-bounds
    publish(out, row);
  }
}
__global__ void behind_a_null_pointer(const float* in, const float* weights, float* out) {
  __shared__ float row[64];
  if (weights == nullptr) row[64 + threadIdx.x] = in[gid()];  // expect: error out-of-bounds
  publish(out, row);
}
__constant__ float taps[9];
__global__ void constant_table(const float* in, float* out) {
  float sum = 0;
#pragma unroll 1
  for (int k = 0; k <= 9; ++k) sum += taps[k] * in[gid() + k];  // expect: error out-of-bounds
  out[gid()] = sum;
}
__global__ void whole_constant_table(const float* in, float* out) {
  float sum = 0;
#pragma unroll 1
  for (int k = 0; k < 9; ++k) sum += taps[k] * in[gid() + k];
  out[gid()] = sum;
}

// Other threads count where the kernel shows that it has them.
__global__ void sized_for_its_launch(const float* in, float* out) {
  __shared__ float row[16];
  row[threadIdx.x] = in[gid()];
  publish(out, row);
}
__global__ void square_of_any_block(const float* in, float* out) {
  __shared__ float tile[16][16];
  tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * 16 + threadIdx.x];
  publish(out, tile[0]);
}
__global__ void indexed_by_lane(const float* in, float* out) {
  __shared__ float totals[8];
  totals[threadIdx.x % 32] = in[gid()];  // expect: warning out-of-bounds
  publish(out, totals);
}
__global__ void __launch_bounds__(256) indexed_by_warp(const float* in, float* out) {
  __shared__ float totals[8];
  if (threadIdx.x % 32 == 0) totals[threadIdx.x / 32] = in[gid()];
  publish(out, totals);
}
__global__ void __launch_bounds__(512) too_few_warps(const float* in, float* out) {
  __shared__ float totals[8];
  if (threadIdx.x % 32 == 0) totals[threadIdx.x / 32] = in[gid()];  // expect: note out-of-bounds
  publish(out, totals);
}
__global__ void __launch_bounds__(1024) blanket_launch_bounds(const float* in, float* out) {
  __shared__ float row[256];
  row[threadIdx.x] = in[gid()];  // expect: note out-of-bounds
  publish(out, row);
}
__global__ void __launch_bounds__(256) halo_without_room(const float* in, float* out) {
  __shared__ float row[256];
  row[threadIdx.x + 1] = in[gid()];  // expect: warning out-of-bounds
  __syncthreads();
  out[gid()] = row[threadIdx.x];
}
__global__ void __launch_bounds__(256) reduction(const float* in, float* out) {
  __shared__ float sums[256];
  sums[threadIdx.x] = in[gid()];
  for (unsigned s = blockDim.x / 2; s > 0; s >>= 1) {
    __syncthreads();
    if (threadIdx.x < s) sums[threadIdx.x] += sums[threadIdx.x + s];
  }
  publish(out, sums);
}
__global__ void last_of_the_block(const float* in, float* out) {
  __shared__ float row[64];
  row[blockDim.x - 1 - threadIdx.x] = in[gid()];
  publish(out, row);
}

__global__ void admits_more_than_fit(const float* in, float* out) {
  __shared__ float row[64];
  if (threadIdx.x <= 64) row[threadIdx.x] = in[gid()];  // expect: warning out-of-bounds
  publish(out, row);
}
__global__ void counts_floats_and_stores_vectors(const float4* in, float* out) {
  __shared__ alignas(16) float row[128];
  if (threadIdx.x < 128)
    reinterpret_cast<float4*>(row)[threadIdx.x] = in[gid()];  // expect: warning out-of-bounds
  publish(out, row);
}
__global__ void entry_to_a_loop_admits_no_thread(const float* in, float* out) {
  __shared__ float sums[64];
  for (int i = threadIdx.x; i < 500; i += 64) atomicAdd(sums + threadIdx.x, in[i]);
  publish(out, sums);
}
__global__ void right_neighbour_in_blocks_of_256(const float* in, float* out) {
  __shared__ float row[256];
  row[threadIdx.x] = in[blockIdx.x * 256 + threadIdx.x];
  __syncthreads();
  out[blockIdx.x * 256 + threadIdx.x] = row[threadIdx.x + 1];  // expect: warning out-of-bounds
}
__global__ void padded_pitch_is_no_block(const float* in, float* out) {
  __shared__ float row[200];
  row[threadIdx.x] = in[blockIdx.x * 256 + threadIdx.x];
  __syncthreads();
  out[blockIdx.x * 256 + threadIdx.x] = row[threadIdx.x] + row[0];
}
__global__ void last_round_is_not_whole(const float* in, float* out) {
  __shared__ float row[300];
  for (int k = 0; k < 3; ++k)
    row[k * 128 + threadIdx.x] = in[k * 128 + threadIdx.x];  // expect: warning out-of-bounds
  __syncthreads();
  out[threadIdx.x] = row[blockIdx.x % 300];
}
__global__ void tests_the_grid_for_the_block(const float* in, float* out, int n) {
  __shared__ float row[256];
  row[threadIdx.x] = in[gid()];
  __syncthreads();
  if (gid() > 0 && gid() < n) out[gid()] = row[int(threadIdx.x) - 1];  // expect: warning out-of-bounds
}
__global__ void scan_tests_only_the_first(const float* in, float* out) {
  __shared__ float row[256];
  row[threadIdx.x] = in[gid()];
  for (int step = 1; step < 256; step *= 2) {
    __syncthreads();
    if (threadIdx.x > 0)
      atomicAdd(out + gid(), row[int(threadIdx.x) - step]);  // expect: warning out-of-bounds
  }
}
__global__ void edges_from_global_memory(const float* in, float* out) {
  __shared__ float row[256];
  row[threadIdx.x] = in[gid()];
  __syncthreads();
  if (threadIdx.x != blockDim.x - 1) out[gid()] = row[threadIdx.x + 1];
}
__device__ unsigned arrivals[64];
__global__ void one_for_each_block(unsigned* out) { out[gid()] = atomicAdd(arrivals + blockIdx.x, 1); }
__global__ void index_of_the_grid(const float* in, float* out, int n) {
  __shared__ float row[256];
  if (gid() < n) row[gid()] = in[gid()];  // expect: note out-of-bounds
  publish(out, row);
}

// An input of which the kernel says nothing is a contract. One that it tests is expected.
__global__ void serial_count(const float* in, float* out, int count) {
  __shared__ float kept[100];
  if (threadIdx.x == 0) {
    for (int k = 0; k < count; ++k) kept[k] = in[k];  // expect: note out-of-bounds
  }
  publish(out, kept);
}
__global__ void __launch_bounds__(384) remainder_that_the_compiler_made(float* out, int count) {
  __shared__ float kept[256];
  for (int k = threadIdx.x; k < count; k += 384) kept[k] = 0;  // expect: note out-of-bounds
  publish(out, kept);
}
__global__ void one_thread_for_each(const float* in, float* out, int count) {
  __shared__ float kept[64];
  if (threadIdx.x < count) kept[threadIdx.x] = in[threadIdx.x];  // expect: note out-of-bounds
  publish(out, kept);
}
__global__ void some_of_a_block_that_fits(const float* in, float* out, int count) {
  __shared__ float kept[64];
  if (threadIdx.x < count) kept[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[gid()] = kept[threadIdx.x];
}
__global__ void clamps_only_a_shift(float* out, int count) {
  __shared__ float kept[256];
  if (int(threadIdx.x) < count - 2)
    kept[threadIdx.x + min(unsigned(count), 2U)] = 0;  // expect: note out-of-bounds
  publish(out, kept);
}
__global__ void filter_of_any_radius(const float* in, float* out, int radius) {
  float sum = 0;
#pragma unroll 1
  for (int k = -radius; k <= radius; ++k)
    sum += taps[k + radius] * in[gid() + k];  // expect: note out-of-bounds
  out[gid()] = sum;
}
__global__ void clamped_count(const float* in, float* out, int count) {
  __shared__ float kept[512];
  for (int k = threadIdx.x; k < min(count, 512); k += blockDim.x) kept[k] = in[k];
  publish(out, kept);
}
__global__ void clamped_too_high(const float* in, float* out, int count) {
  __shared__ float kept[512];
  for (int k = threadIdx.x; k < min(count, 1024); k += blockDim.x)
    kept[k] = in[k];  // expect: warning out-of-bounds
  publish(out, kept);
}
__global__ void refuses_too_little(const float* in, float* out, int count) {
  __shared__ float kept[512];
  if (count > 600) return;
  for (int k = threadIdx.x; k < count; k += blockDim.x) kept[k] = in[k];  // expect: warning out-of-bounds
  publish(out, kept);
}
__global__ void histogram(const int* values, float* out) {
  __shared__ float bins[64];
  atomicAdd(bins + values[gid()], 1);  // expect: note out-of-bounds
  publish(out, bins);
}
__global__ void histogram_to_the_size(const int* values, float* out) {
  __shared__ float bins[64];
  const int value = values[gid()];
  if (value >= 0 && value <= 64) atomicAdd(bins + value, 1);  // expect: warning out-of-bounds
  publish(out, bins);
}
__global__ void histogram_below_the_size(const int* values, float* out) {
  __shared__ float bins[64];
  const int value = values[gid()];
  if (value >= 0 && value < 64) atomicAdd(bins + value, 1);
  publish(out, bins);
}
__global__ void clamped_to_the_size(const int* values, float* out) {
  __shared__ float bins[64];
  atomicAdd(bins + max(0, min(values[gid()], 64)), 1);  // expect: warning out-of-bounds
  publish(out, bins);
}
__global__ void tested_from_above_alone(const int* values, float* out) {
  __shared__ float bins[64];
  const int value = values[gid()];
  if (value <= 64) atomicAdd(bins + value, 1);  // expect: warning out-of-bounds
  publish(out, bins);
}
__global__ void also_tested_against_a_count(const int* values, float* out, int count) {
  __shared__ float bins[64];
  const int value = values[gid()];
  if (value < 4096 && value < count) atomicAdd(bins + value, 1);  // expect: note out-of-bounds
  publish(out, bins);
}
__global__ void rounded_float_clamped_to_the_size(const float* in, float* out) {
  __shared__ float bins[256];
  atomicAdd(bins + min(max(int(in[gid()] * 256), 0), 256), 1);  // expect: warning out-of-bounds
  publish(out, bins);
}
__global__ void rounded_float(const float* in, float* out) {
  __shared__ float bins[256];
  atomicAdd(bins + int(in[gid()] * 255), 1);
  publish(out, bins);
}
__global__ void queue_tested_too_late(const float* in, float* out) {
  __shared__ float queue[128];
  __shared__ int length;
  const int at = atomicAdd(&length, 1);
  if (at <= 128) queue[at] = in[gid()];  // expect: warning out-of-bounds
  publish(out, queue);
}
__constant__ float levels[16];
__global__ void signed_nibble(const int8_t* codes, float* out) {
  out[gid()] = levels[codes[gid()] >> 4];  // expect: warning out-of-bounds
}
__global__ void unsigned_nibble(const uint8_t* codes, float* out) { out[gid()] = levels[codes[gid()] >> 4]; }
__global__ void field_with_unused_codes(const unsigned* codes, float* out) {
  out[gid()] = levels[codes[gid()] >> 8 & 31];  // expect: note out-of-bounds
}
__global__ void ring_of_31(const float* in, float* out) {
  __shared__ float ring[31];
  ring[(int(threadIdx.x) + 5) % 31] = in[gid()];
  publish(out, ring);
}
__global__ void tested_for_a_sentinel(const unsigned* values, float* out) {
  __shared__ float bins[64];
  const unsigned value = values[gid()];
  if (value < 0xffff) atomicAdd(bins + value, 1);  // expect: note out-of-bounds
  publish(out, bins);
}
__global__ void histogram_of_bytes(const uint8_t* values, float* out) {
  __shared__ float bins[256];
  atomicAdd(bins + values[gid()], 1);
  publish(out, bins);
}
__global__ void own_array(const float* in, float* out, int count, unsigned pick) {
  float best[16] = {};
#pragma unroll 1
  for (int k = 0; k < count; ++k) best[k] = in[k];  // expect: note out-of-bounds, note local-memory
  out[gid()] = best[pick % 16];                     // expect: note local-memory
}
__global__ void index_of_its_own(const float* in, float* out) {
  __shared__ float kept[32];
  __shared__ int at;
  if (threadIdx.x == 0) at = blockIdx.x % 32;
  __syncthreads();
  kept[at] = in[gid()];
  publish(out, kept);
}

struct Filters {
  int count;
  float weights[16];
};
__constant__ Filters filters;
__global__ void reads_a_table_to_its_own_count(float* out) {
  for (int at = 0; at < filters.count; ++at) out[at * blockDim.x + threadIdx.x] = filters.weights[at];
}
