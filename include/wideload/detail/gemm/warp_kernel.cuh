// The product for any card from sm_80 on. Both operands may be odd. Its tiles are small, since it serves
// products that memory or the launch bounds.
#pragma once

#include "../../shared.cuh"
#include "result_tile.cuh"

namespace wl::detail {

// Four warps, each with 32 x 32 sums.
struct warp_shape {
  static constexpr int side = 64, warp_side = 32, threads = 128, stages = 3;
  static constexpr int stage_bytes = 2 * raw_square::bytes;
  static constexpr int shared_bytes = stages * stage_bytes;
};

template <class T, class Epilogue>
WL_DEVICE void multiply_by_warps(const tiled_product& p, const Epilogue& epilogue) {
  using shape = warp_shape;
  const address shared = address_in<space::shared>(dynamic_shared().take<u8>(shape::shared_bytes).get());
  const product_tile t = p.tile(blockIdx.x, 0);
  const int top = static_cast<int>(threadIdx.x / 64) * shape::warp_side;
  const int left = static_cast<int>(threadIdx.x / 32 % 2) * shape::warp_side;
  const operand_reader lefts(p.left.is_k_major, p.left.is_aligned, p.left.at_step(t.batch, t.row, 0), top,
                             threadIdx.x % 32);
  const operand_reader rights(p.right.is_k_major, p.right.is_aligned, p.right.at_step(t.batch, t.column, 0),
                              left, threadIdx.x % 32);
  const u32 loaded_side = threadIdx.x / 64;
  raw_loader<64, 1> loader(loaded_side == 0 ? p.left : p.right, t.batch, loaded_side == 0 ? t.row : t.column,
                           t.first_step, threadIdx.x % 64);
  const auto stage_of = [&](u32 step) { return shared + step % shape::stages * shape::stage_bytes; };
  warp_sums<2> sums[2] = {{{}, top, left}, {{}, top + 16, left}};
  await_earlier_kernels();

  // The stages form a ring: while one is read, the others are on their way from global memory.
  WL_NO_UNROLL
  for (int step = 1 - shape::stages; step < t.steps; ++step) {
    await_batches<space::shared, shape::stages - 2>();
    __syncthreads();
    const int ahead = step + shape::stages - 1;
    if (ahead < t.steps) loader.start_next(stage_of(ahead) + loaded_side * raw_square::bytes);
    commit_batch<space::shared>();
    if (step < 0 || t.row + top >= p.rows || t.column + left >= p.columns) continue;

    const int depth = p.depth - (t.first_step + step) * step_depth;
    const auto read = [&](const operand_reader& reader, int side, int down) {
      row_fragments rows = reader.read(stage_of(step) + side * raw_square::bytes, down);
      if (depth < step_depth) rows.keep_first(depth, threadIdx.x);
      return rows;
    };
    const row_fragments columns[2] = {read(rights, 1, 0), read(rights, 1, 16)};
    WL_UNROLL
    for (int i = 0; i < 2; ++i) {
      if (t.row + sums[i].top >= p.rows) break;
      const row_fragments rows = read(lefts, 0, 16 * i);
      WL_UNROLL
      for (int s = 0; s < 2 * step_depth / 16; ++s)
        multiply_in_warp<T>(sums[i].of[s % 2], rows.squares[s / 2], columns[s % 2].squares[s / 2]);
    }
  }

  const result_tile<T, shape::side, shape::side, false> results(shared, p, t);
  if (p.partials.data != nullptr) {
    WL_UNROLL
    for (auto& some : sums) results.write_partial(some);
    return;
  }
  __syncthreads();
  results.prepare(threadIdx.x, shape::threads);
  __syncthreads();
  if (p.beta != 0) {
    WL_UNROLL
    for (auto& some : sums) results.add_old_values(some);
    __syncthreads();
  }
  WL_UNROLL
  for (auto& some : sums) results.put(some, epilogue);
  __syncthreads();
  results.write(threadIdx.x, shape::threads);
}

template <class Epilogue>
struct warp_arguments {
  tiled_product product;
  Epilogue epilogue;
};

namespace {  // Each unit has its own: see launch/launcher.cuh.

template <class T, class Epilogue>
__global__ void __launch_bounds__(warp_shape::threads, 4)
    warp_kernel([[maybe_unused]] const __grid_constant__ warp_arguments<Epilogue> given) {
  if constexpr (architecture >= 80) multiply_by_warps<T>(given.product, given.epilogue);
}

}  // namespace
}  // namespace wl::detail
