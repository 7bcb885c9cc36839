// A matrix times a few vectors. Memory bounds that, so each element of the matrix goes straight to a thread.
//
// A block takes 32 lines of the matrix and one part of k. Its warps lie along whichever is contiguous.
#pragma once

#include "../arch/dependent_launch.cuh"
#include "../launch/epilogue.cuh"

namespace wl::detail {

// Lines that run along k: the rows of op(A), or the columns of op(B).
struct k_lines {
  const float* data;
  index_t count;
  index_t line_stride;
  index_t k_stride;
  index_t c_stride;  // Between their results.
};

struct thin_product {
  static constexpr int most_vectors = 4, block_lines = 32, threads = 256, in_flight = 16;
  static constexpr index_t least_depth = threads / block_lines * in_flight;  // Of a part.

  k_lines matrix, vectors;
  index_t k;
  index_t depth;
  u32 blocks_in_part;
  partial_sums partials;

  static bool takes(const product& p) {
    return least(p.m(), p.n()) <= most_vectors && p.k() >= 2 * least_depth;
  }

  // Enough for two rounds of blocks.
  static int splits_for(const product& p, int multiprocessors) {
    const index_t wanted = 8 * index_t{multiprocessors} / divide_up(greatest(p.m(), p.n()), block_lines);
    return static_cast<int>(least(greatest<index_t>(wanted, 2), p.k() / least_depth));
  }

  thin_product(const product& p, int splits, u64 workspace)
      : k(p.k()), depth(divide_up(p.k(), splits)), partials(partial_sums::shaped_for(p, workspace)) {
    const auto lines_of = [](const stored_matrix& x, index_t count, bool k_is_contiguous, index_t c_stride) {
      return k_lines{reinterpret_cast<const float*>(x.data), count, k_is_contiguous ? x.ld : 1,
                     k_is_contiguous ? 1 : x.ld, c_stride};
    };
    matrix = lines_of(p.a, p.m(), p.a.transposed, 1);
    vectors = lines_of(p.b, p.n(), !p.b.transposed, partials.ld);
    if (p.m() < p.n()) std::swap(matrix, vectors);
    blocks_in_part = static_cast<u32>(divide_up(matrix.count, block_lines));
  }
};

// With `AlongK`, a warp shares four lines. Otherwise it has all 32, at every eighth place along k.
template <bool AlongK>
WL_DEVICE void multiply_thin(const thin_product& p) {
  constexpr int vectors = thin_product::most_vectors, lines = thin_product::block_lines;
  constexpr int sharers = AlongK ? 32 : thin_product::threads / lines;  // Of a line.
  constexpr int own_lines = lines * sharers / thin_product::threads,
                steps = thin_product::in_flight / own_lines;
  __shared__ float shares[vectors][lines][sharers + 1];
  const int lane = static_cast<int>(threadIdx.x % 32), warp = static_cast<int>(threadIdx.x / 32);
  const int sharer = AlongK ? lane : warp, own_first = AlongK ? warp * own_lines : lane;
  const index_t part = blockIdx.x / p.blocks_in_part, first = index_t{blockIdx.x % p.blocks_in_part} * lines;
  const index_t end = least(p.k, (part + 1) * p.depth);
  const float* own = p.matrix.data + (first + own_first) * p.matrix.line_stride;
  const int lines_left = clamped(p.matrix.count - first - own_first, own_lines);
  await_earlier_kernels();

  float sums[vectors][own_lines] = {};
  WL_NO_UNROLL
  for (index_t start = part * p.depth + sharer; start < end; start += sharers * steps) {
    float elements[steps][own_lines];
    const float* at = own + start * (AlongK ? 1 : p.matrix.k_stride);
    const int left = clamped(end - start, sharers * steps);
    WL_UNROLL
    for (int step = 0; step < steps; ++step, at += sharers * (AlongK ? 1 : p.matrix.k_stride)) {
      WL_UNROLL
      for (int line = 0; line < own_lines; ++line)
        elements[step][line] =
            step * sharers < left && line < lines_left ? at[line * p.matrix.line_stride] : 0;
    }
    WL_UNROLL
    for (int v = 0; v < vectors; ++v) {
      if (v == p.vectors.count) break;
      const auto factor_at = [&](int step) {
        const index_t d = start + step * sharers;
        return step * sharers < left ? p.vectors.data[v * p.vectors.line_stride + d * p.vectors.k_stride] : 0;
      };
      const float for_warp = AlongK ? 0 : factor_at(lane);  // Its lanes all need the same ones.
      WL_UNROLL
      for (int step = 0; step < steps; ++step) {
        const float factor = AlongK ? factor_at(step) : __shfl_sync(~0U, for_warp, step);
        WL_UNROLL
        for (int line = 0; line < own_lines; ++line)
          sums[v][line] = fmaf(elements[step][line], factor, sums[v][line]);
      }
    }
  }

  WL_UNROLL
  for (int i = 0; i < vectors * own_lines; ++i)
    shares[i / own_lines][own_first + i % own_lines][sharer] = sums[i / own_lines][i % own_lines];
  __syncthreads();
  if (warp >= p.vectors.count || first + lane >= p.matrix.count) return;
  float sum = 0;
  for (int i = 0; i < sharers; ++i) sum += shares[warp][lane][i];
  p.partials.data[part * p.partials.size + (first + lane) * p.matrix.c_stride + warp * p.vectors.c_stride] =
      sum;
}

namespace {  // Each unit has its own: see launch/launcher.cuh.

template <class Product>
__global__ void __launch_bounds__(Product::threads, 4) thin_kernel(const __grid_constant__ Product p) {
  p.matrix.k_stride == 1 ? multiply_thin<true>(p) : multiply_thin<false>(p);
}

}  // namespace
}  // namespace wl::detail
