// Covers C with launches of the SGEMM kernel, in the shapes that load the GPU most evenly.
#pragma once

#include "../launch/epilogue.cuh"
#include "../launch/graph_workspace.cuh"
#include "../launch/launcher.cuh"
#include "kernel.cuh"
#include "thin.cuh"

namespace wl::detail {

// Larger blocks load less for each multiplication; smaller ones fill the GPU with a smaller product. The
// speeds are those of a large product on an H100.
struct large_sgemm : sgemm_shape<128, 128, 16, 3, 2, 2, 1, 2> {
  static constexpr double speed = 1;
};
struct medium_sgemm : sgemm_shape<128, 64, 32, 2, 2, 2, 2, 1> {
  static constexpr double speed = 0.87;
};
struct small_sgemm : sgemm_shape<32, 32, 64, 2, 1, 2, 4, 4> {
  static constexpr double speed = 0.7;
};

// Rows [top, bottom) and columns [left, right) of C.
struct region {
  index_t top, left, bottom, right;

  template <class Shape>
  index_t blocks() const {
    return (bottom - top + Shape::m - 1) / Shape::m * ((right - left + Shape::n - 1) / Shape::n);
  }
};

// A way to compute a region. Its cost is in multiplications of the busiest multiprocessor.
struct sgemm_way {
  enum size { large, medium, small } shape;
  index_t splits;
  double cost;
};

inline constexpr double sgemm_launch_cost = 6e5;  // About 3 microseconds.

template <class Shape>
sgemm_way sgemm_way_of(sgemm_way::size shape, const region& r, index_t k, index_t splits,
                       int multiprocessors) {
  const index_t rounds = divide_up(r.blocks<Shape>() * splits, multiprocessors);
  // A multiprocessor with fewer blocks than it has room for hides less of their latency.
  const double speed =
      Shape::speed * (0.75 + 0.25 * static_cast<double>(least<index_t>(rounds, Shape::blocks_per_sm)) /
                                 Shape::blocks_per_sm);
  constexpr index_t start_and_end = 48;  // They take as long as this much of k.
  const index_t depth = round_up(divide_up(k, splits), Shape::depth) + start_and_end;
  constexpr double joining_each_sum = 0.6;
  const auto sums = static_cast<double>((r.bottom - r.top) * (r.right - r.left) * splits);
  return {shape, splits,
          static_cast<double>(rounds * depth) * Shape::m * Shape::n / speed +
              (splits > 1 ? sgemm_launch_cost + sums * joining_each_sum : 0)};
}

inline sgemm_way cheapest_sgemm(const region& r, index_t k, bool may_split, int multiprocessors) {
  sgemm_way best{sgemm_way::large, 1, INFINITY};
  const auto consider = [&](auto shape, sgemm_way::size size) {
    using Shape = decltype(shape);
    const index_t blocks = r.blocks<Shape>(), slots = index_t{multiprocessors} * Shape::blocks_per_sm;
    // Parts of k fill one round of blocks, or a few.
    for (index_t rounds = 0; rounds <= (may_split && blocks < slots ? 4 : 0); ++rounds) {
      const index_t splits = rounds == 0 ? 1
                                         : std::clamp<index_t>(rounds * slots / blocks, 1,
                                                               std::max<index_t>(k / (4 * Shape::depth), 1));
      const sgemm_way way = sgemm_way_of<Shape>(size, r, k, splits, multiprocessors);
      if (way.cost < best.cost) best = way;
    }
  };
  consider(large_sgemm{}, sgemm_way::large);
  consider(medium_sgemm{}, sgemm_way::medium);
  consider(small_sgemm{}, sgemm_way::small);
  return best;
}

namespace {  // Each unit has its own: see launch/launcher.cuh.

template <class A, class B, class Epilogue>
struct sgemm_launcher {
  product p;
  A a;
  B b;
  Epilogue epilogue;
  cudaStream_t stream;

  // One row more than a multiple of 128 can cost a whole round of blocks, so the remainders may go apart.
  cudaError_t launch_all() {
    const auto cheapest = [&](const region& r, bool may_split) {
      return cheapest_sgemm(r, p.k(), may_split, current_profile().multiprocessors);
    };
    const index_t m = p.m() / large_sgemm::m * large_sgemm::m, n = p.n() / large_sgemm::n * large_sgemm::n;
    const region whole{0, 0, p.m(), p.n()};
    const region parts[] = {{0, 0, m, n}, {m, 0, p.m(), p.n()}, {0, n, m, p.n()}};
    double apart = 2 * sgemm_launch_cost;
    for (const region& part : parts) apart += cheapest(part, false).cost;
    // Without workspace, k stays whole.
    const auto in_parts = [&](index_t splits, const auto& launch_parts) {
      const index_t bytes = partial_sums::bytes_for(p, static_cast<int>(splits));
      const auto run = [&](void* memory) {
        return memory == nullptr ? launch(whole, cheapest(whole, false))
                                 : launch_parts(reinterpret_cast<u64>(memory));
      };
      return bytes > index_t{default_workspace_bytes}
                 ? run(nullptr)
                 : with_workspace(bytes, default_workspace_bytes, explicit_stream(stream), run);
    };
    const sgemm_way way = cheapest(whole, true);
    if (thin_product::takes(p) && way.cost > sgemm_launch_cost) {
      const int splits = thin_product::splits_for(p, current_profile().multiprocessors);
      return in_parts(splits, [&](u64 workspace) { return launch_thin(splits, workspace); });
    }
    if (way.cost <= apart) {
      if (way.splits == 1) return launch(whole, way);
      return in_parts(way.splits, [&](u64 workspace) { return launch(whole, way, workspace); });
    }
    for (const region& part : parts) {
      if (const cudaError_t status = launch(part, cheapest(part, false)); status != cudaSuccess)
        return status;
    }
    return cudaSuccess;
  }

  cudaError_t launch_thin(int splits, u64 workspace) {
    const thin_product thin(p, splits, workspace);
    stream_launcher launcher{stream};
    if (launcher.start<thin_kernel<thin_product>>(thin,
                                                  {thin.blocks_in_part * splits, thin_product::threads}))
      launcher.launch(sum_of_parts<float, Epilogue>(p, splits, workspace, 0, epilogue));
    return launcher.status;
  }

  cudaError_t launch(const region& r, const sgemm_way& way, u64 workspace = 0) {
    if (way.shape == sgemm_way::large) return launch<large_sgemm>(r, way.splits, workspace);
    return way.shape == sgemm_way::medium ? launch<medium_sgemm>(r, way.splits, workspace)
                                          : launch<small_sgemm>(r, way.splits, workspace);
  }

  template <class Shape>
  cudaError_t launch(region r, index_t splits, u64 workspace) {
    const index_t blocks = r.blocks<Shape>();
    if (blocks == 0) return cudaSuccess;
    if (blocks > 0x7fffffff) return cudaErrorInvalidConfiguration;
    constexpr int shared_bytes = Shape::stages * sizeof(typename Shape::stage);
    const auto* kernel = reinterpret_cast<const void*>(sgemm_kernel<Shape, A, B, Epilogue>);
    if constexpr (shared_bytes > 48 * 1024) {
      const cudaError_t status =
          cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
      if (status != cudaSuccess) return status;
    }
    index_t k = p.k();
    const partial_sums partials = partial_sums::shaped_for(p, workspace);
    k_parts parts{round_up(divide_up(std::max<index_t>(k, 1), splits), Shape::depth), partials.size};
    splits = divide_up(std::max<index_t>(k, 1), parts.depth);
    const bool is_split = splits > 1;
    matrix<float> c{is_split ? partials.data : reinterpret_cast<float*>(p.c.data), r.right, r.bottom,
                    is_split ? partials.ld : p.c.ld};
    float alpha = is_split ? 1 : p.alpha, beta = is_split ? 0 : p.beta;
    void* arguments[] = {&a, &b, &k, &alpha, &beta, &c, &r.left, &r.top, &parts, &epilogue};
    stream_launcher launcher{
        stream, cudaLaunchKernel(kernel, {static_cast<u32>(blocks), static_cast<u32>(splits)}, Shape::threads,
                                 arguments, shared_bytes, stream)};
    if (is_split && launcher.status == cudaSuccess)
      launcher.launch(sum_of_parts<float, Epilogue>(p, static_cast<int>(splits), workspace, 0, epilogue));
    return launcher.status;
  }
};

// Gives `use` an operand as a matrix of k rows. A column-major matrix is a wl::matrix of its columns.
template <class Use>
cudaError_t with_k_rows(const stored_matrix& x, bool k_is_contiguous, const Use& use) {
  const matrix<const float> columns{reinterpret_cast<const float*>(x.data), x.columns, x.rows, x.ld};
  return k_is_contiguous ? use(transposed(columns)) : use(columns);
}

template <class Epilogue>
cudaError_t launch_sgemm(const product& p, cudaStream_t stream, const Epilogue& epilogue) {
  return with_k_rows(p.a, p.a.transposed, [&](auto a) {
    return with_k_rows(p.b, !p.b.transposed, [&](auto b) {
      return sgemm_launcher<decltype(a), decltype(b), Epilogue>{p, a, b, epilogue, stream}.launch_all();
    });
  });
}

}  // namespace
}  // namespace wl::detail
