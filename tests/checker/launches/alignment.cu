// Launchers of kernels that store float4. Each has a kernel of its own, on the line that holds its mark.
#include <algorithm>
#include <array>
#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <stdexcept>
#include <vector>

// Needs m % 16 == 0 and pitch % 4 == 0.
#define WIDE(name)                                                               \
  static __global__ void name(float* m, int quads, int pitch) {                  \
    float4* row = reinterpret_cast<float4*>(m + size_t(blockIdx.x) * pitch);     \
    for (int at = threadIdx.x; at < quads; at += blockDim.x) row[at] = float4{}; \
  }

// Needs p % 16 == 0.
#define FLAT(name)                                                           \
  static __global__ void name(float* p, int quads) {                         \
    if (threadIdx.x < quads) reinterpret_cast<float4*>(p)[threadIdx.x] = {}; \
  }

static __global__ void narrow(float* m, int cols, int pitch) {
  for (int at = threadIdx.x; at < cols; at += blockDim.x) m[size_t(blockIdx.x) * pitch + at] = 0;
}

// Guards that meet the contract.

WIDE(asserted);
void by_assert(float* m, int rows, int pitch) {
  assert(pitch % 8 == 0);
  asserted<<<rows, 128>>>(m, pitch / 4, pitch);
}

WIDE(returned);
bool by_return(float* m, int rows, int pitch) {
  if (rows == 0 || (pitch & 3) != 0) return false;
  returned<<<rows, 128>>>(m, pitch / 4, pitch);
  return true;
}

static void require(bool holds, const char* what) {
  if (holds) return;
  std::puts(what);
  std::exit(1);
}
WIDE(helped);
void by_helper(float* m, int rows, int pitch) {
  const int rest = pitch % 12;
  require(rest == 0 && rows > 0, "pitch");
  helped<<<rows, 128>>>(m, pitch / 4, pitch);
}

static int first_multiple(int from) {
  do ++from;
  while (from % 4 != 0);
  return from;
}
WIDE(searched);  // expect: note unproven-alignment
void by_a_search(float* m, int rows, int cols) { searched<<<rows, 128>>>(m, cols / 4, first_multiple(cols)); }

WIDE(rounded);
void by_rounding(float* m, int rows, int cols) {
  rounded<<<rows, 128>>>(m, cols / 4, std::max((cols + 3) / 4 * 4, 16));
}

WIDE(pitched);
void by_allocator(int rows, int cols) {
  float* m = nullptr;
  size_t bytes = 0;
  cudaMallocPitch(&m, &bytes, cols * sizeof(float), rows);
  pitched<<<rows, 128>>>(m, cols / 4, bytes / sizeof(float));
}

WIDE(sliced);
void by_an_allocator_of_volumes(cudaExtent extent) {
  cudaPitchedPtr volume;
  cudaMalloc3D(&volume, extent);
  sliced<<<extent.height, 128>>>(static_cast<float*>(volume.ptr), extent.width / 16, volume.pitch / 4);
}

template <class Launch>
void with_width(int size, Launch launch) {
  switch (size % 4 == 0 ? 4 : size % 2 == 0 ? 2 : 1) {
    case 4:
      return launch(std::true_type{});
    default:
      return launch(std::false_type{});
  }
}
WIDE(dispatched);  // expect: note unproven-alignment
void by_lambda(float* m, int rows, int pitch) {
  with_width(pitch,
             [&](auto is_wide) { (is_wide ? dispatched : narrow)<<<rows, 128>>>(m, pitch / 4, pitch); });
}

WIDE(halved);  // expect: note unproven-alignment
void by_the_widest_that_divides(float* m, int rows, int pitch) {
  int width = 4;
  while (pitch % width != 0) width /= 2;
  (width == 4 ? halved : narrow)<<<rows, 128>>>(m, pitch / width, pitch);
}

WIDE(of_a_divisor);  // expect: note unproven-alignment
void by_the_greatest_divisor(float* m, int rows, int pitch) {
  (std::gcd(4, pitch) == 4 ? of_a_divisor : narrow)<<<rows, 128>>>(m, pitch / 4, pitch);
}

static int widest(int size) { return size % 4 == 0 ? 4 : size % 2 == 0 ? 2 : 1; }
WIDE(of_the_least);  // expect: note unproven-alignment
void by_the_least_of_several(float* m, int rows, int cols, int pitch) {
  (std::min({widest(rows), widest(cols), widest(pitch)}) == 4 ? of_the_least : narrow)<<<rows, 128>>>(
      m, cols / 4, pitch);
}

WIDE(of_the_lowest_bit);  // expect: note unproven-alignment
void by_the_lowest_bit(float* m, int rows, int cols, int pitch) {
  const int bits = cols | pitch | 4;
  ((bits & -bits) == 4 ? of_the_lowest_bit : narrow)<<<rows, 128>>>(m, cols / 4, pitch);
}

WIDE(of_dense_rows);
void by_an_equality(float* m, int rows, int cols, long pitch) {
  if (cols % 4 == 0 && pitch == cols) of_dense_rows<<<rows, 128>>>(m, cols / 4, pitch);
}

struct Plan {
  bool has_work;
  int width;
};
static Plan plan_for(int pitch) {
  Plan plan;
  plan.has_work = pitch > 0;
  if (plan.has_work) plan.width = widest(pitch);
  return plan;
}
WIDE(of_a_plan);
WIDE(never_chosen);
void by_a_plan(float* m, int rows, int pitch) {
  if (const Plan plan = plan_for(pitch); plan.has_work && plan.width == 4)
    of_a_plan<<<rows, 128>>>(m, pitch / 4, pitch);
  if (widest(pitch) == 8) never_chosen<<<rows, 128>>>(m, pitch / 4, pitch);
}

WIDE(of_an_array);  // expect: note unproven-alignment
void by_a_loop_over_strides(float* m, const std::array<int, 3>& strides) {
  bool fits = true;
  for (int axis = 0; axis < 3; ++axis) fits = fits && strides[axis] % 4 == 0;
  (fits ? of_an_array : narrow)<<<8, 128>>>(m, 16, strides[1]);
}

struct Layer {
  float* weights;
  std::vector<int> shape;
  void log() const;
  void clear();
};
WIDE(of_members);
void Layer::clear() {
  if (shape[1] % 4 != 0) throw std::invalid_argument("columns");
  log();
  of_members<<<shape[0], 128>>>(weights, shape[1] / 4, shape[1]);
}

// Contracts that stay.

WIDE(untested);  // expect: note unproven-alignment
void without_a_guard(float* m, int rows, int cols) { untested<<<rows, 128>>>(m, cols / 4, cols); }

WIDE(half_asserted);  // expect: note unproven-alignment
void with_half_a_guard(float* m, int rows, int cols, int pitch) {
  assert(cols % 4 == 0);
  half_asserted<<<rows, 128>>>(m, cols / 4, pitch);
}

WIDE(twice);  // expect: note unproven-alignment
void guarded_once(float* m, int rows, int pitch) {
  if (pitch % 4 == 0) twice<<<rows, 128>>>(m, pitch / 4, pitch);
}
void unguarded_once(float* m, int rows, int pitch) { twice<<<rows, 128>>>(m, pitch / 4, pitch); }

bool is_padded(int pitch);
WIDE(tested_elsewhere);  // expect: note unproven-alignment
void by_another_unit(float* m, int rows, int cols, int pitch) {
  if (cols % 4 == 0 && is_padded(pitch)) return tested_elsewhere<<<rows, 128>>>(m, cols / 4, pitch);
  narrow<<<rows, 128>>>(m, cols, pitch);
}

WIDE(switched);  // expect: note unproven-alignment
void by_a_callers_flag(float* m, int rows, int cols, int pitch, bool is_padded) {
  if (cols % 4 == 0 && is_padded) return switched<<<rows, 128>>>(m, cols / 4, pitch);
  narrow<<<rows, 128>>>(m, cols, pitch);
}

WIDE(for_even_rows);  // expect: note unproven-alignment
WIDE(for_odd_rows);   // expect: note unproven-alignment
void between_two_wide_ones(float* m, int rows, int pitch) {
  (rows % 2 == 0 ? for_even_rows : for_odd_rows)<<<rows, 128>>>(m, pitch / 4, pitch);
}

WIDE(changed);  // expect: note unproven-alignment
void read_pitch(int& pitch);
void after_a_write(float* m, int rows) {
  int pitch = 1001;
  read_pitch(pitch);
  changed<<<rows, 128>>>(m, pitch / 4, pitch);
}

WIDE(registered);  // expect: note unproven-alignment
void keep(void (*kernel)(float*, int, int));
void beside_an_escape(float* m, int rows) {
  keep(registered);
  registered<<<rows, 128>>>(m, 16, 64);
}

WIDE(one_row);  // expect: note unproven-alignment
void with_one_block(float* m) { one_row<<<1, 128>>>(m, 250, 1001); }

// Tests that miss a condition.

WIDE(by_columns);  // expect: warning unproven-alignment
void forgets_the_pitch(float* m, int rows, int cols, int pitch) {
  const bool fits = cols % 4 == 0 && reinterpret_cast<uintptr_t>(m) % 16 == 0;
  if (!fits) return narrow<<<rows, 128>>>(m, cols, pitch);
  by_columns<<<rows, 128>>>(m, cols / 4, pitch);
}

WIDE(by_total);  // expect: warning unproven-alignment
void tests_the_product(float* m, int rows, int cols) {
  if (rows * cols % 4 == 0) return by_total<<<rows, 128>>>(m, cols / 4, cols);
  narrow<<<rows, 128>>>(m, cols, cols);
}

WIDE(by_pairs);  // expect: warning unproven-alignment
void tests_too_little(float* m, int rows, int cols) {
  void* arguments[] = {&m, &cols, &cols};
  cudaLaunchKernel(reinterpret_cast<void*>(cols % 2 == 0 ? by_pairs : narrow), rows, 128, arguments, 0,
                   nullptr);
}

WIDE(by_either);  // expect: warning unproven-alignment
void takes_or_for_and(float* m, int rows, int cols, int pitch) {
  (cols % 4 == 0 || pitch % 4 == 0 ? by_either : narrow)<<<rows, 128>>>(m, cols / 4, pitch);
}

void clear_slowly(float* m, int rows, int cols, int pitch);
WIDE(or_a_call);  // expect: warning unproven-alignment
void falls_back_to_a_call(float* m, int rows, int cols, int pitch) {
  if (cols % 4 != 0) return clear_slowly(m, rows, cols, pitch);
  cudaLaunchConfig_t config{};
  config.gridDim = rows;
  config.blockDim = 128;
  cudaLaunchKernelEx(&config, or_a_call, m, cols / 4, pitch);
}

WIDE(before_a_tail);  // expect: warning unproven-alignment
void has_a_launch_for_odd_sizes(float* m, int rows, int cols) {
  before_a_tail<<<rows, 128>>>(m, cols / 4, cols);
  if (cols % 4 > 0) narrow<<<rows, 32>>>(m + cols / 4 * 4, cols % 4, cols);
}

struct Matrix {
  float* data;
  int extents[2];
  int pitch;
};
static __global__ void by_flag(Matrix m, bool is_wide) {
  float* row = m.data + blockIdx.x * m.pitch;
  if (is_wide) {
    __stcs(reinterpret_cast<float4*>(row) + threadIdx.x, float4{});  // expect: warning unproven-alignment
  } else {
    row[threadIdx.x] = 0;
  }
}
void passes_the_test_as_a_flag(const Matrix& m) {
  by_flag<<<m.extents[0], m.extents[1] / 4>>>(m, m.extents[1] % 4 == 0);
}

static __global__ void by_true_flag(Matrix m, bool is_wide) {
  float* row = m.data + blockIdx.x * m.pitch;
  if (is_wide) {
    __stcs(reinterpret_cast<float4*>(row) + threadIdx.x, float4{});  // expect: note unproven-alignment
  } else {
    row[threadIdx.x] = 0;
  }
}
void passes_the_whole_test(float* data, int rows, int cols) {
  const Matrix m{data, {rows, cols}, cols + 8};
  by_true_flag<<<rows, cols / 4>>>(m, m.extents[1] % 4 == 0);
}

// Pointers that the launcher computes.

FLAT(of_a_slice);  // expect: warning unproven-alignment
void takes_any_start(float* p, size_t first, int quads) { of_a_slice<<<1, 128>>>(p + first, quads); }

FLAT(of_a_later_row);  // expect: warning unproven-alignment
void walks_the_rows(float* p, int rows, int pitch, int quads) {
  for (int row = 0; row < rows; ++row, p += pitch) of_a_later_row<<<1, 128>>>(p, quads);
}

FLAT(after_the_scores);  // expect: note unproven-alignment
void cuts_a_callers_workspace(float* workspace, int rows, int cols) {
  after_the_scores<<<1, 128>>>(workspace + rows * cols, 128);
}

FLAT(after_the_counts);  // expect: warning unproven-alignment
void cuts_its_own_workspace(int rows, int cols) {
  float* workspace = nullptr;
  cudaMalloc(&workspace, (rows * cols + 512) * sizeof(float));
  after_the_counts<<<1, 128>>>(workspace + rows * cols, 128);
}

static __global__ void fill_pairs(short2* p) { p[threadIdx.x] = {}; }  // expect: warning unproven-alignment
void casts_a_slice(short* p, int first) { fill_pairs<<<1, 32>>>(reinterpret_cast<short2*>(p + first)); }

FLAT(of_whole_rows);
void walks_whole_vectors(float* p, int rows, int cols) {
  for (int row = 0; row < rows; ++row) of_whole_rows<<<1, 128>>>(p + row * cols, cols / 4);
}

FLAT(after_a_head);
void peels_a_head(float* p, int quads) {
  const size_t head = -reinterpret_cast<uintptr_t>(p) % 16 / sizeof(float);
  after_a_head<<<1, 128>>>(p + head, quads);
}

FLAT(past_a_header);  // expect: warning unproven-alignment
void skips_a_count(float* p, int quads) { past_a_header<<<1, 128>>>(p + 1, quads); }

static __global__ void after_the_warps(float* out) {
  extern __shared__ float4 held[];
  *reinterpret_cast<float4*>(&held->x + blockDim.y) = {};  // expect: note unproven-alignment
  __syncthreads();
  *out = held->x;
}
void picks_the_warps(float* out, int cols) {
  after_the_warps<<<1, dim3(32, std::min((cols + 255) / 256, 32)), 256>>>(out);
}

// Launches that break it.

WIDE(at_a_constant);  // expect: error misaligned
void passes_an_odd_pitch(float* m, int rows) { at_a_constant<<<rows, 128>>>(m, 250, 1001); }

FLAT(of_a_share);  // expect: error misaligned
void deals_out_shares() {
  float* all = nullptr;
  if (cudaMallocManaged(&all, 4 * 250 * sizeof(float)) != cudaSuccess) return;
  for (int share = 0; share < 4; ++share) of_a_share<<<1, 64>>>(all + 250 * share, 62);
}

FLAT(of_the_only_share);
void deals_out_one_share() {
  float* all = nullptr;
  cudaMalloc(&all, 250 * sizeof(float));
  for (int share = 0; share < 1; ++share) of_the_only_share<<<1, 64>>>(all + 250 * share, 62);
}

static __global__ void fill_sums(double* sums) { sums[threadIdx.x] = 0; }  // expect: error misaligned
void puts_doubles_after_an_int() {
  char* workspace = nullptr;
  cudaMalloc(&workspace, sizeof(int) + 32 * sizeof(double));
  fill_sums<<<1, 32>>>(reinterpret_cast<double*>(workspace + sizeof(int)));
}

// A choice by sizes alone, which a slice of an array passes.

static __global__ void of_a_cast(float4* p, int quads) {
  if (threadIdx.x < quads) p[threadIdx.x] = {};  // expect: note unproven-alignment
}
void chooses_by_size_alone(float* p, int n) {
  if (n % 4 == 0) return of_a_cast<<<1, 128>>>(reinterpret_cast<float4*>(p), n / 4);
  narrow<<<1, 128>>>(p, n, 0);
}

struct Buffer {
  float* data;
  int size;
};
FLAT(of_a_buffer);
void chooses_for_its_own_buffer(const Buffer& buffer) {
  if (buffer.size % 4 == 0) return of_a_buffer<<<1, 128>>>(buffer.data, buffer.size / 4);
  narrow<<<1, 128>>>(buffer.data, buffer.size, 0);
}

// A kernel that a variable picks, through a helper of the Ex form.

template <class Kernel, class... Arguments>
static void launch_by_config(Kernel kernel, Arguments... arguments) {
  const cudaLaunchConfig_t config{dim3(8), dim3(128), 0, nullptr, nullptr, 0};
  cudaLaunchKernelEx(&config, kernel, arguments...);
}
template <bool IsWide>
__global__ void either_width(float* m, int pitch) {
  float* row = m + size_t(blockIdx.x) * pitch;
  if (IsWide) reinterpret_cast<float4*>(row)[threadIdx.x] = {};
  if (!IsWide) row[threadIdx.x] = 0;
}
void picks_an_instance(float* m, int pitch) {
  const bool fits = (reinterpret_cast<uintptr_t>(m) & 15) == 0 && pitch % 4 == 0;
  auto kernel = fits ? either_width<true> : either_width<false>;
  launch_by_config(kernel, m, pitch);
}

WIDE(in_early_passes);
WIDE(in_the_last_pass);
void changes_the_kernel_in_a_loop(float* m, int pitch) {
  if (pitch % 4 != 0) return;
  auto kernel = in_early_passes;
  for (int pass = 0; pass < 3; ++pass) {
    if (pass == 2) kernel = in_the_last_pass;
    kernel<<<8, 128>>>(m, pitch / 4, pitch);
  }
}

// Another unit sets the fields of a caller's object.

struct Image {
  void create(int cols);
  int cols() const;
  float* data;
  int step;
};
FLAT(of_a_created_row);
void creates_its_output(Image& image, int cols) {
  image.create(4 * cols);
  of_a_created_row<<<1, 128>>>(image.data + image.step, 128);
}

FLAT(of_a_given_row);  // expect: warning unproven-alignment
void only_asks(Image& image) {
  std::printf("%d", image.cols());
  of_a_given_row<<<1, 128>>>(image.data + image.step, 128);
}
