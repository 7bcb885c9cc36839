// Runs a function on each row of some matrices, and chooses the group and the fragments for their width.
#pragma once

#include "../detail/group/row.cuh"
#include "../detail/launch/launcher.cuh"
#include "../detail/launch/row_plan.cuh"

namespace wl {
namespace detail {

template <class Function>
struct row_arguments {
  index_t first;  // Of this launch.
  row_extents extents;
  int threads_log2;  // For a row, where that is no more than a warp.
  Function function;
};

namespace {  // Each unit has its own: see launch/launcher.cuh.

template <class T, row_form Form, class Function>
__global__ void __launch_bounds__(bounds_of(Form).threads, bounds_of(Form).blocks)
    row_kernel(const __grid_constant__ row_arguments<Function> given) {
  if constexpr (Form >= row_form::blocks) {
    u32 reductions = 0;
    const whole_blocks group(reductions);
    await_earlier_kernels();
    const u32 index = blockIdx.x >> (__ffs(static_cast<int>(blocks_in_cluster())) - 1);
    given.function(row<T, Form>(group, given.first + index, given.extents));
  } else {
    await_earlier_kernels();
    const index_t index =
        given.first + ((index_t{blockIdx.x} * row_block_threads + threadIdx.x) >> given.threads_log2);
    if (index < given.extents.rows)
      given.function(row<T, Form>({1 << given.threads_log2}, index, given.extents));
  }
}

template <class T, class Function>
bool has_clusters() {
  return handle_of<row_kernel<T, row_form::blocks, Function>>().attributes().ptxVersion >= 90;
}

template <class T, row_form Form, class Function>
cudaError_t launch_rows(const row_plan& plan, row_arguments<Function> given, cudaStream_t stream) {
  stream_launcher launcher{stream};
  for (const index_t most = launcher.profile().most_elements_per_launch / 8; given.first < given.extents.rows;
       given.first += most) {
    const auto blocks = static_cast<u32>(plan.blocks_for(std::min(most, given.extents.rows - given.first)));
    if (!launcher.start<row_kernel<T, Form, Function>>(given, {blocks, plan.block_threads, 0, plan.cluster}))
      break;
  }
  return launcher.status;
}

}  // namespace
}  // namespace detail

// Calls `function(row)` in each thread of a group for each row. T is the type of the array that it loads
// first. Returns cudaErrorInvalidValue for a negative extent, or for rows too long for registers: past 512
// KiB, or past 64 KiB in code for a target before sm_90.
template <class T, class Function>
static cudaError_t for_each_row(index_t rows, index_t width, const Function& function,
                                cudaStream_t stream = nullptr) {
  using namespace detail;
  static_assert(have_vectors<T>,
                "a row's elements are 1, 2, 4, 8 or 16 bytes: for a struct, use wl::transform");
  if (rows < 0 || width < 0) return cudaErrorInvalidValue;
  const row_plan plan(width, common_lanes<T>(), has_clusters<T, Function>());
  if (!plan.fits) return cudaErrorInvalidValue;
  const index_t ahead = current_profile().prefetch_bytes() / greatest<index_t>(width * sizeof(T), 1);
  const row_arguments<Function> given{
      0, {rows, static_cast<int>(width), static_cast<int>(ahead)}, plan.threads_log2, function};
  switch (plan.form) {
    case row_form::staged:
      return launch_rows<T, row_form::staged>(plan, given, stream);
    case row_form::lanes_of_three:
      return launch_rows<T, row_form::lanes_of_three>(plan, given, stream);
    case row_form::lanes:
      return launch_rows<T, row_form::lanes>(plan, given, stream);
    case row_form::blocks:
      return launch_rows<T, row_form::blocks>(plan, given, stream);
    default:
      return launch_rows<T, row_form::large_blocks>(plan, given, stream);
  }
}

}  // namespace wl
