// The SGEMM kernel, made of the public tile pieces alone.
//
// BLAS matrices are column-major, so C is a wl::matrix of n rows and m columns. Both operands arrive as
// matrices of k rows, transposed or not, and C(j, i) is the sum over d of A(d, i) * B(d, j). The tiles take
// care of every edge: past one they read zeros, which add nothing.
#pragma once

#include "../../group/group.cuh"
#include "../../group/tile.cuh"
#include "../../shared.cuh"

namespace wl::detail {

// A block computes M by N of the product, `Depth` steps of k at a time, with `Stages` pairs of tiles in
// shared memory. Each thread sums QuadsM by QuadsN squares of 4 by 4, and a warp's lanes are 8 along m by 4
// along n. To give a small block more warps, several teams of them can each take a share of the steps.
template <int M, int N, int Depth, int Stages, int QuadsM, int QuadsN, int Teams, int BlocksPerSm>
struct sgemm_shape {
  static constexpr int m = M, n = N, depth = Depth, stages = Stages, quads_m = QuadsM, quads_n = QuadsN;
  static constexpr int quad_gap_m = 8 * 4, quad_gap_n = 4 * 4;
  static constexpr int warp_m = QuadsM * quad_gap_m, warp_n = QuadsN * quad_gap_n;
  static constexpr int teams = Teams, team_depth = Depth / Teams, team_size = M / warp_m * (N / warp_n) * 32;
  static constexpr int threads = Teams * team_size, blocks_per_sm = BlocksPerSm;

  struct stage {
    shared_tile<float, Depth, M> a;
    shared_tile<float, Depth, N> b;
  };
};

// One thread's sums.
template <class Shape>
class sgemm_thread {
 public:
  // One step of k, in registers.
  struct operands {
    vec<float, 4> a[Shape::quads_m];
    vec<float, 4> b[Shape::quads_n];
  };

  // Shared memory serves a 16-byte load twice as fast when lanes 1 or 2 apart ask for the same address. This
  // order of the lanes gives A the one and B the other.
  WL_DEVICE sgemm_thread() {
    constexpr unsigned warps_m = Shape::m / Shape::warp_m;
    const unsigned warp = rank() / 32, lane = threadIdx.x % 32;
    quad_m_ = static_cast<int>(warp % warps_m * (Shape::warp_m / 4) + lane / 2 % 8);
    quad_n_ = static_cast<int>(warp / warps_m * (Shape::warp_n / 4) + lane / 16 * 2 + lane % 2);
  }

  WL_DEVICE static unsigned team() { return Shape::teams == 1 ? 0 : threadIdx.x / Shape::team_size; }
  WL_DEVICE static unsigned rank() { return threadIdx.x - team() * Shape::team_size; }

  WL_DEVICE operands read(const typename Shape::stage& tiles, int d) const {
    d += team() * Shape::team_depth;
    operands x;
    WL_UNROLL
    for (int i = 0; i < Shape::quads_m; ++i) {
      x.a[i] = load<vec<float, 4>>(tiles.a.row(d) + quad_m_ * step<4> + i * step<Shape::quad_gap_m>);
    }
    WL_UNROLL
    for (int j = 0; j < Shape::quads_n; ++j) {
      x.b[j] = load<vec<float, 4>>(tiles.b.row(d) + quad_n_ * step<4> + j * step<Shape::quad_gap_n>);
    }
    return x;
  }

  // Going back and forth, each multiplication shares an operand with the one before, which spares a register
  // read.
  WL_DEVICE void add(const operands& x) {
    WL_UNROLL
    for (int j = 0; j < 4 * Shape::quads_n; ++j) {
      WL_UNROLL
      for (int forward = 0; forward < 4 * Shape::quads_m; ++forward) {
        const int i = j % 2 == 0 ? forward : 4 * Shape::quads_m - 1 - forward;
        float& sum = sums_[j / 4][i / 4][j % 4][i % 4];
        sum = fmaf(x.a[i / 4][i % 4], x.b[j / 4][j % 4], sum);
      }
    }
  }

  // Adds the other teams' sums to the first's, through room for as many vectors as they hold.
  WL_DEVICE void join_teams(ptr<vec<float, 4>, space::shared, 16> room) {
    constexpr int vectors = 4 * Shape::quads_m * Shape::quads_n;
    const auto own = [&](int v) -> vec<float, 4>& {
      return sums_[v / 4 / Shape::quads_m][v / 4 % Shape::quads_m][v % 4];
    };
    const auto place = [&](int from, int v) {
      return room + (((from - 1) * vectors + v) * Shape::team_size + rank());
    };
    __syncthreads();
    WL_UNROLL
    for (int v = 0; v < vectors && team() > 0; ++v) store(place(team(), v), own(v));
    __syncthreads();
    for (int from = 1; from < Shape::teams && team() == 0; ++from) {
      WL_UNROLL
      for (int v = 0; v < vectors; ++v) own(v) += load(place(from, v));
    }
  }

  // `c` is the whole of C, and the block's corner is at (first_n, first_m).
  template <class Epilogue>
  WL_DEVICE void write(const matrix<float>& c, index_t first_n, index_t first_m, float alpha, float beta,
                       const Epilogue& epilogue) const {
    WL_UNROLL
    for (int quad = 0; quad < Shape::quads_n * Shape::quads_m; ++quad) {
      const int j = quad / Shape::quads_m, i = quad % Shape::quads_m;
      const index_t n = first_n + quad_n_ * 4 + j * Shape::quad_gap_n;
      const index_t m = first_m + quad_m_ * 4 + i * Shape::quad_gap_m;
      const matrix<float> corner = c.from(n, m);
      vec<float, 4> square[4] = {};
      if (beta != 0) load_tile(square, corner);
      WL_UNROLL
      for (int e = 0; e < 16; ++e) {
        float& value = square[e / 4][e % 4];
        value = alpha * sums_[j][i][e / 4][e % 4] + beta * value;
        if (e / 4 < corner.rows && e % 4 < corner.columns) value = epilogue(value, m + e % 4, n + e / 4);
      }
      store_tile(corner, square);
    }
  }

 private:
  int quad_m_;
  int quad_n_;
  vec<float, 4> sums_[Shape::quads_n][Shape::quads_m][4] = {};
};

// Where k is split, row y of the grid takes `depth` of it, and writes its plain sums `stride` elements
// further on.
struct k_parts {
  index_t depth;
  index_t stride;
};

// Computes C from (start_n, start_m) to its ends.
template <class Shape, class A, class B, class Epilogue>
static __global__ void __launch_bounds__(Shape::threads, Shape::blocks_per_sm)
    sgemm_kernel(A a, B b, index_t k, float alpha, float beta, matrix<float> c, index_t start_n,
                 index_t start_m, k_parts parts, Epilogue epilogue) {
  const auto blocks_m = static_cast<unsigned>((c.columns - start_m + Shape::m - 1) / Shape::m);
  const index_t first_m = start_m + index_t{blockIdx.x % blocks_m} * Shape::m;
  const index_t first_n = start_n + index_t{blockIdx.x / blocks_m} * Shape::n;
  const index_t first_k = blockIdx.y * parts.depth;
  a = a.from(first_k, first_m);
  b = b.from(first_k, first_n);
  k = least(k - first_k, parts.depth);

  // The stages form a ring: while one is read, the others are on their way from global memory.
  const auto stages = dynamic_shared().take<typename Shape::stage>(Shape::stages);
  const auto start_loading = [&](int stage) {
    load_tile_async(block_of<Shape::threads>(), stages[stage].a, a);
    load_tile_async(block_of<Shape::threads>(), stages[stage].b, b);
    a = a.from(Shape::depth, 0);
    b = b.from(Shape::depth, 0);
  };
  const auto await_oldest = [] {
    wait_for_loads<2 * (Shape::stages - 2)>();
    __syncthreads();
  };
  WL_NO_UNROLL
  for (int stage = 0; stage < Shape::stages - 1; ++stage) start_loading(stage);
  await_oldest();

  // Each step of k is read while the one before it is multiplied.
  sgemm_thread<Shape> thread;
  auto operands = thread.read(stages[0], 0);
  int reading = 0;
  int vacant = Shape::stages - 1;
  for (index_t left = k; left > 0; left -= Shape::depth) {
    start_loading(vacant);
    WL_UNROLL
    for (int d = 1; d < Shape::team_depth; ++d) {
      const auto next = thread.read(stages[reading], d);
      thread.add(operands);
      operands = next;
    }
    await_oldest();
    vacant = reading;
    reading = reading + 1 == Shape::stages ? 0 : reading + 1;
    const auto next = thread.read(stages[reading], 0);
    thread.add(operands);
    operands = next;
  }
  wait_for_loads();
  if constexpr (Shape::teams > 1) {
    static_assert((Shape::teams - 1) * Shape::m * Shape::n * sizeof(float) <=
                  Shape::stages * sizeof(stages[0]));
    thread.join_teams(stages.template as<vec<float, 4>>());
  }
  c.data += blockIdx.y * parts.stride;
  const auto unless_split = [&](float value, index_t row, index_t column) -> float {
    return gridDim.y > 1 ? value : epilogue(value, row, column);
  };
  if (thread.team() == 0) thread.write(c, first_n, first_m, alpha, beta, unless_split);
}

}  // namespace wl::detail
