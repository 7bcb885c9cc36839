__device__ int gid() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void row_for_each_thread(const float* m, float* sums, int cols) {
  float sum = 0;
  for (int c = 0; c < cols; ++c) sum += m[gid() * cols + c];  // expect: note uncoalesced
  sums[gid()] = sum;
}
__global__ void column_for_each_thread(const float* m, float* sums, int rows, int cols) {
  float sum = 0;
  for (int r = 0; r < rows; ++r) sum += m[r * cols + gid()];
  sums[gid()] = sum;
}
__global__ void naive_transpose(const float* in, float* out, int n) {
  const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  const float v = in[y * n + x];
  out[x * n + y] = v;  // expect: note uncoalesced
}
__global__ void split_the_wrong_way(float* m, int rows, int cols) {
  m[gid() % rows * cols + gid() / rows] = 0;  // expect: note uncoalesced
}
__global__ void split_the_right_way(float* m, int pitch, int cols) {
  m[gid() / cols * pitch + gid() % cols] = 0;
}
__global__ void chunk_for_each_thread(int* out) {
#pragma unroll 1
  for (int k = 0; k < 64; ++k) out[gid() * 64 + k] = k;  // expect: note uncoalesced
}
__global__ void chunk_of_any_size(int* out, int chunk, int n) {
  const int begin = gid() * chunk, end = min(begin + chunk, n);
  for (int i = begin; i < end; ++i) out[i] = i;  // expect: note uncoalesced
}
struct Body {
  float mass, rest[7];
};
__global__ void one_field(const Body* bodies, float* out) {
  out[gid()] = bodies[gid()].mass;  // expect: note uncoalesced
}
template <int N>
struct Record {
  float fields[N];
};
__global__ void three_floats(const Record<3>* in, Record<3>* out) { out[gid()] = in[gid()]; }
__global__ void five_floats(const Record<5>* in, Record<5>* out) { out[gid()] = in[gid()]; }
__global__ void thirteen_floats(const Record<13>* in, Record<13>* out) {
  out[gid()] = in[gid()];  // expect: note uncoalesced
}
__global__ void diagonal(float* m, int n) { m[gid() * (n + 1)] = 1; }  // expect: note uncoalesced
__global__ void first_column(float* m) { m[gid() * 512] = 1; }         // expect: note uncoalesced
__global__ void increment_may_be_one(float* x, int incx) { x[gid() * incx] *= 2; }
__global__ void reversed(float* x, int n) { x[n - 1 - gid()] = 0; }
__global__ void shifted(float* x) { x[gid() + 3] = 0; }
__global__ void broadcast(const float* in, float* out, int cols) { out[gid()] = in[blockIdx.x * cols]; }
__global__ void gather(const float* in, const int* at, float* out) { out[gid()] = in[at[gid()]]; }
__global__ void one_lane(float* out) {
  if (threadIdx.x % 32 == 0) out[gid() * 8] = 1;
}
__global__ void spread_counters(int* counts) {
  atomicAdd(counts + 32 * threadIdx.x, 1);  // expect: note uncoalesced
}
__global__ void depth_on_x(float* volume, int ny, int nz) {
  volume[(threadIdx.x * ny + threadIdx.y) * nz + threadIdx.z] = 0;  // expect: note uncoalesced
}
__global__ void depth_on_z(float* volume, int nx, int ny) {
  volume[(threadIdx.z * ny + threadIdx.y) * nx + threadIdx.x] = 0;
}
__global__ void behind_a_flag(float* m, int n, bool by_rows) {
  if (by_rows) {
    m[blockIdx.x * n + threadIdx.x] = 0;
  } else {
    atomicAdd(m + threadIdx.x * n + blockIdx.x, 1);  // expect: note uncoalesced
  }
}
__global__ void behind_a_mode(float* m, int mode) {
  if (mode == 7) m[gid() * 100] = 0;  // expect: note uncoalesced
}
__global__ void quads_down_a_column(float4* m, float4 v) {
  m[gid() * 64 + blockIdx.y] = v;  // expect: note uncoalesced
}

// Paths that round sizes in the first block do not take.
__global__ void without_a_mask(float* m, const bool* mask) {
  if (mask == nullptr) m[gid() * 64] = 0;  // expect: note uncoalesced
}
__global__ void inside_a_margin(float* m, int n, int margin) {
  if (gid() >= margin && gid() < n - margin) m[gid() * 64] = 0;  // expect: note uncoalesced
}
__global__ void second_group_of_blocks(float* m, int blocks_each) {
  if (blockIdx.x / blocks_each == 1) m[threadIdx.x * 64] = 0;  // expect: note uncoalesced
}
__global__ void last_block(float* m) {
  if (blockIdx.x == gridDim.x - 1) m[threadIdx.x * 64] = 0;  // expect: note uncoalesced
}
__global__ void last_warp(float* m) {
  if (threadIdx.x >= blockDim.x - 32) m[threadIdx.x * 64] = 0;  // expect: note uncoalesced
}
__global__ void between_loaded_bounds(float* m, const int* starts) {
  for (int i = starts[blockIdx.x] + threadIdx.x; i < starts[blockIdx.x + 1]; i += blockDim.x)
    m[i * 64] = 0;  // expect: note uncoalesced
}
__global__ void in_a_later_iteration(float* m, int steps) {
#pragma unroll 1
  for (int s = 0; s < steps; ++s) {
    __syncthreads();
    if (s == steps - 1) m[threadIdx.x * 64 + s] = 0;  // expect: note uncoalesced
  }
}
__global__ void stride_is_the_bound(float* m, int n) {
  if (gid() < n) m[gid() * n] = 0;  // expect: note uncoalesced
}
__global__ void increment_beside_a_bound(float* x, int n, int incx) {
  if (gid() < n) x[gid() * incx] = 0;
}
__global__ void shifts_by_a_logarithm(float* m, int group) {
  m[gid() * 64 + (blockIdx.x >> (__ffs(group) - 1))] = 0;  // expect: note uncoalesced
}
__global__ void insists_on_its_block(float* m) {
  if (blockDim.x != 96 || blockDim.y != 2) __trap();
  m[threadIdx.x * 64 + threadIdx.y] = 0;  // expect: note uncoalesced
}

__global__ void pools_a_window(float* out, const float* image, int width, int size, int step) {
  float sum = 0;
#pragma unroll 1
  for (int dx = 0; dx < size; ++dx) {
    const int x = threadIdx.x * step + dx;
    if (x < width) sum += image[blockIdx.x * width + x];
  }
  out[threadIdx.x] = sum;
}

__global__ void sums_a_chunk(float* out, const float* in, int n, int chunk) {
  float sum = 0;
#pragma unroll 1
  for (int k = 0; k < chunk; ++k) {
    const int at = threadIdx.x * chunk + k;
    if (at < n) sum += in[at];  // expect: note uncoalesced
  }
  out[threadIdx.x] = sum;
}

struct curandStateXORWOW {
  unsigned words[12];
};
__global__ void advances_its_generator(curandStateXORWOW* states) { ++states[threadIdx.x].words[0]; }
