// Covers C with launches of the SGEMM kernel, in the shapes that load the GPU most evenly.
#pragma once

#include <array>

#include "../launch/epilogue.cuh"
#include "../launch/graph_workspace.cuh"
#include "../launch/large_shared.cuh"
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

  bool is_empty() const { return top == bottom || left == right; }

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

// The regions that cover C most cheaply; some may be empty. A few blocks more than the GPU holds cost a whole
// round, so the first region may stop at its last whole tile, or at its last whole round.
//
// 1535 x 1535 has 144 large tiles for 132 multiprocessors. Its first 1408 columns fill one round, and the
// other 127 get a launch of their own, which may split k.
inline std::array<region, 3> cheapest_cover(const product& p, double whole_cost, int multiprocessors) {
  const auto parts_around = [&](index_t m, index_t n) {
    return std::array<region, 3>{{{0, 0, m, n}, {m, 0, p.m(), n}, {0, n, p.m(), p.n()}}};
  };
  auto best = parts_around(p.m(), p.n());
  double least_cost = whole_cost;
  constexpr index_t side = large_sgemm::m;
  for (const index_t m : {p.m(), p.m() / side * side}) {
    if (m == 0 || least_cost < 4 * sgemm_launch_cost) break;
    const index_t down = divide_up(m, side);
    const index_t tiles_in_rounds = down * (p.n() / side) / multiprocessors * multiprocessors;
    for (const index_t n : {p.n(), p.n() / side * side, tiles_in_rounds / down * side}) {
      const auto parts = parts_around(m, n);
      double cost = -sgemm_launch_cost;  // The first launch is needed anyway.
      for (const region& part : parts) {
        if (!part.is_empty())
          cost += sgemm_launch_cost + cheapest_sgemm(part, p.k(), true, multiprocessors).cost;
      }
      if (cost < least_cost) best = parts;
      least_cost = least(least_cost, cost);
    }
  }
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
  int multiprocessors = current_profile().multiprocessors;

  sgemm_way cheapest(const region& r, bool may_split = true) const {
    return cheapest_sgemm(r, p.k(), may_split, multiprocessors);
  }

  cudaError_t launch_all() {
    const region whole{0, 0, p.m(), p.n()};
    const double whole_cost = cheapest(whole).cost;
    if (thin_product::takes(p) && whole_cost > sgemm_launch_cost) {
      const int splits = thin_product::splits_for(p, multiprocessors);
      return in_parts(whole, splits, [&](u64 workspace) { return launch_thin(splits, workspace); });
    }
    cudaError_t status = cudaSuccess;
    for (const region& part : cheapest_cover(p, whole_cost, multiprocessors)) {
      if (part.is_empty() || status != cudaSuccess) continue;
      const sgemm_way way = cheapest(part);
      status = way.splits == 1
                   ? launch(part, way)
                   : in_parts(part, way.splits, [&](u64 workspace) { return launch(part, way, workspace); });
    }
    return status;
  }

  product product_of(const region& r) const {
    return p.block(r.top, r.left, r.bottom - r.top, r.right - r.left);
  }

  // Gives `launch_parts` its workspace. If there is none, k stays whole.
  template <class Launch>
  cudaError_t in_parts(const region& r, index_t splits, const Launch& launch_parts) {
    const auto run = [&](void* memory) {
      return memory == nullptr ? launch(r, cheapest(r, false)) : launch_parts(reinterpret_cast<u64>(memory));
    };
    const size_t bytes = partial_sums::bytes_for(product_of(r), static_cast<int>(splits));
    if (bytes > default_workspace_bytes) return run(nullptr);
    return with_workspace(bytes, default_workspace_bytes, explicit_stream(stream), run);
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
    if (blocks > 0x7fffffff) return cudaErrorInvalidConfiguration;
    constexpr int shared_bytes = Shape::stages * sizeof(typename Shape::stage);
    const auto* kernel = reinterpret_cast<const void*>(sgemm_kernel<Shape, A, B, Epilogue>);
    const cudaError_t allowed = allow_shared_bytes<sgemm_kernel<Shape, A, B, Epilogue>>(shared_bytes);
    if (allowed != cudaSuccess) return allowed;
    index_t k = p.k();
    const partial_sums partials = partial_sums::shaped_for(product_of(r), workspace);
    k_parts parts{round_up(divide_up(std::max<index_t>(k, 1), splits), Shape::depth), partials.size};
    splits = divide_up(std::max<index_t>(k, 1), parts.depth);
    const bool is_split = splits > 1;
    // The kernel counts from the corner of all of C.
    const u64 corner = is_split ? workspace - (r.left * partials.ld + r.top) * sizeof(float) : p.c.data;
    matrix<float> c{reinterpret_cast<float*>(corner), r.right, r.bottom, is_split ? partials.ld : p.c.ld};
    float alpha = is_split ? 1 : p.alpha, beta = is_split ? 0 : p.beta;
    void* arguments[] = {&a, &b, &k, &alpha, &beta, &c, &r.left, &r.top, &parts, &epilogue};
    stream_launcher launcher{
        stream, cudaLaunchKernel(kernel, {static_cast<u32>(blocks), static_cast<u32>(splits)}, Shape::threads,
                                 arguments, shared_bytes, stream)};
    if (is_split && launcher.status == cudaSuccess)
      launcher.launch(sum_of_parts<float, Epilogue>(product_of(r), static_cast<int>(splits), workspace, 0,
                                                    epilogue, r.top, r.left));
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
