// Sizes that only a launch tells.
#include <algorithm>
#include <cassert>
#include <cstdint>

#define STAGED(name)                        \
  static __global__ void name(float* out) { \
    extern __shared__ float held[];         \
    held[threadIdx.x] = threadIdx.x;        \
    __syncthreads();                        \
    out[threadIdx.x] = held[0];             \
  }

STAGED(with_room);
void asks_for_bytes(float* out, int threads) { with_room<<<1, threads, threads * sizeof(float)>>>(out); }

STAGED(without_room);  // expect: error out-of-bounds
void asks_for_elements(float* out, int threads) { without_room<<<1, threads, threads>>>(out); }

STAGED(with_callers_room);
void is_told_the_bytes(float* out, int threads, size_t bytes) {
  with_callers_room<<<1, threads, bytes>>>(out);
}

#define FILL(name, test)                                  \
  static __global__ void name(float* out, int n) {        \
    const int at = blockIdx.x * blockDim.x + threadIdx.x; \
    if (test) out[at] = 1;                                \
  }

static float* allocate(size_t count) {
  float* made = nullptr;
  cudaMalloc(&made, count * sizeof(float));
  return made;
}

FILL(tested, at < n);
void rounds_the_grid_up(int n) { tested<<<(n + 255) / 256, 256>>>(allocate(n), n); }

FILL(one_too_far, at <= n);  // expect: error out-of-bounds
void passes_a_constant() { one_too_far<<<40, 256>>>(allocate(5000), 5000); }

FILL(untested, true);  // expect: note out-of-bounds
void leaves_the_rest_to_callers(int n) { untested<<<(n + 255) / 256, 256>>>(allocate(n), n); }

FILL(padded, true);
void pads_the_allocation(int n) { padded<<<(n + 255) / 256, 256>>>(allocate((n + 255) / 256 * 256), n); }

FILL(of_doubles, at < n);  // expect: error out-of-bounds
void allocates_too_few(int n) { of_doubles<<<(n + 127) / 128, 256>>>(allocate(n), 2 * n); }

// Arrays of a fixed size.

#define HELD(name)                                                    \
  static __global__ void name(float* out, int length) {               \
    __shared__ float held[768];                                       \
    for (int at = threadIdx.x; at < length; at += 256) held[at] = at; \
    __syncthreads();                                                  \
    out[threadIdx.x] = held[threadIdx.x];                             \
  }

HELD(short_enough);
void refuses_long_rows(float* out, int length) {
  assert(length <= 768);
  short_enough<<<1, 256>>>(out, length);
}

HELD(admitted);  // expect: warning out-of-bounds
void refuses_too_few(float* out, int length) {
  if (length <= 1024) admitted<<<1, 256>>>(out, length);
}

HELD(too_long);  // expect: error out-of-bounds
void passes_a_long_row(float* out) { too_long<<<1, 256>>>(out, 800); }

HELD(any_length);  // expect: note out-of-bounds
void passes_any_row(float* out, int length) { any_length<<<1, 256>>>(out, length); }

static __global__ void one_each(float* out) {
  __shared__ float held[256];
  held[threadIdx.x] = threadIdx.x;  // expect: warning out-of-bounds
  __syncthreads();
  out[blockIdx.x] = held[0];
}
void clamps_the_block_too_high(float* out, int cols) { one_each<<<8, std::min(cols, 1024)>>>(out); }

// Other units can launch this one, so its block is not taken for granted.
__global__ void tiled(float* out) {
  __shared__ float tile[16][32];
  tile[threadIdx.y][threadIdx.x] = threadIdx.x;  // expect: error out-of-bounds
  __syncthreads();
  out[threadIdx.x] = tile[0][threadIdx.x];
}
void launches_a_taller_block(float* out) { tiled<<<1, dim3(32, 32)>>>(out); }

// Tails.

#define QUADS(name, test)                                       \
  static __global__ void name(float* out, int n) {              \
    const int at = 4 * (blockIdx.x * blockDim.x + threadIdx.x); \
    if (test) *reinterpret_cast<float4*>(out + at) = {};        \
  }

QUADS(whole_quads, at < n);
void refuses_a_remainder(float* out, int n) {
  assert(n % 4 == 0);
  whole_quads<<<n / 1024 + 1, 256>>>(out, n);
}

QUADS(last_quad, at < n);  // expect: error tail-overrun
void passes_a_remainder(float* out) { last_quad<<<4, 256>>>(out, 4001); }

QUADS(into_padding, at < n);  // expect: note tail-overrun
void leaves_room_for_a_vector() { into_padding<<<4, 256>>>(allocate(4004), 4001); }

QUADS(past_the_end, at < n);  // expect: error tail-overrun, error out-of-bounds
void leaves_no_room() { past_the_end<<<4, 256>>>(allocate(4001), 4001); }

FILL(singly, at < n);
QUADS(chosen_by_pointer, at < n);  // expect: warning tail-overrun
void tests_the_pointer_alone(float* out, int n) {
  if (reinterpret_cast<uintptr_t>(out) % 16 == 0) return chosen_by_pointer<<<n / 1024 + 1, 256>>>(out, n);
  singly<<<n / 256 + 1, 256>>>(out, n);
}

QUADS(before_the_rest, at + 3 < n);
void launches_the_rest(float* out, int n) {
  before_the_rest<<<n / 1024 + 1, 256>>>(out, n);
  singly<<<1, 32>>>(out + n / 4 * 4, n % 4);
}

// Indices of 32 bits.

#define ROWS(name, Size)                              \
  static __global__ void name(char* out, Size cols) { \
    const int at = blockIdx.x * cols + threadIdx.x;   \
    out[at] = 0;                                      \
  }

ROWS(wrapping, int);  // expect: error index-overflow
void passes_three_billion(char* out) { wrapping<<<60000, 256>>>(out, 50257); }

ROWS(fitting, int);
void passes_two_billion(char* out) { fitting<<<40000, 256>>>(out, 50257); }

ROWS(widened, int64_t);
void passes_an_int(char* out, int rows, int cols) { widened<<<rows, 256>>>(out, cols); }

// Sizes that only the launcher divides.

#define PACKS(name)                                       \
  static __global__ void name(float4* out, int packs) {   \
    const int at = blockIdx.x * blockDim.x + threadIdx.x; \
    if (at < packs) out[at] = {};                         \
  }

PACKS(rounded_down);  // expect: note dropped-tail
void divides(float* out, int n) {
  rounded_down<<<n / 1024 + 1, 256>>>(reinterpret_cast<float4*>(out), n / 4);
}

static __global__ void one_row_a_block(float* out) {
  reinterpret_cast<float4*>(out)[blockIdx.x * blockDim.x + threadIdx.x] = {};  // expect: note dropped-tail
}
void divides_for_the_block(float* out, int rows, int cols) { one_row_a_block<<<rows, (cols >> 2)>>>(out); }

PACKS(known_to_divide);
void refuses_a_remainder(float* out, int rows, int cols) {
  if (cols % 4 != 0) return;
  known_to_divide<<<rows, 256>>>(reinterpret_cast<float4*>(out), rows * cols / 4);
}

PACKS(followed_by_the_rest);
void divides_and_launches_the_rest(float* out, int n) {
  followed_by_the_rest<<<n / 1024 + 1, 256>>>(reinterpret_cast<float4*>(out), n / 4);
  singly<<<1, 32>>>(out + n / 4 * 4, n % 4);
}

PACKS(on_a_quarter);
void takes_a_quarter(float4* out, int packs) { on_a_quarter<<<packs / 1024 + 1, 256>>>(out, packs / 4); }

// Blocks that a loop doubles.

#define SORT(name)                        \
  static __global__ void name(int* out) { \
    extern __shared__ int order[];        \
    order[threadIdx.x] = 0;               \
    __syncthreads();                      \
    out[threadIdx.x] = order[0];          \
  }
template <class Size>
static Size power_from(Size least) {
  Size power = 1;
  while (power < least) power *= 2;
  return power;
}
bool is_supported(const int* out);

SORT(for_the_unpadded);  // expect: note out-of-bounds
void forgets_the_element_size(int* out, int n) {
  if (is_supported(out)) for_the_unpadded<<<1, power_from(n), power_from(n)>>>(out);
}

SORT(for_a_warp);  // expect: note out-of-bounds
void has_room_for_a_warp(int* out, unsigned n) { for_a_warp<<<1, power_from(n), 32 * sizeof(int)>>>(out); }

SORT(for_the_padded);
void has_room_for_all(int* out, int n) {
  for_the_padded<<<1, power_from(n), power_from(n) * sizeof(int)>>>(out);
}

SORT(of_a_picked_block);  // expect: error out-of-bounds
void leaves_out_the_third_argument(int* out) {
  int blocks = 0, threads = 0;
  cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, of_a_picked_block);
  of_a_picked_block<<<blocks, threads>>>(out);
}

PACKS(before_one_more);
void divides_and_launches_the_last(float* out, int n) {
  before_one_more<<<n / 1024 + 1, 256>>>(reinterpret_cast<float4*>(out), n / 4);
  if ((n & 3) != 0) singly<<<n / 256 + 1, 256>>>(out, n);
}

// The compiler unrolls this loop, and bounds the part that it splits off.
static __global__ void copies_labels(int* out, const int* labels, const int* sizes, const int* times,
                                     const int* repeats) {
  __shared__ int held[32];
  const int size = sizes[blockIdx.x];
  if (size + repeats[blockIdx.x] > times[blockIdx.x]) return;
#pragma unroll
  for (int i = threadIdx.x; i < 2 * size + 1; i += 32) held[i] = labels[i];  // expect: note out-of-bounds
  __syncthreads();
  out[threadIdx.x] = held[0];
}
void launches_a_warp(int* out, const int* in) { copies_labels<<<8, 32>>>(out, in, in, in, in); }

struct Table {
  int* rows;
  int count;
};
extern "C" int bytes_of(const Table* table);
SORT(of_a_lent_table);  // expect: note out-of-bounds
void asks_a_c_function_first(const Table* table) {
  if (bytes_of(table) > 0) of_a_lent_table<<<1, table->count, table->count>>>(table->rows);
}
