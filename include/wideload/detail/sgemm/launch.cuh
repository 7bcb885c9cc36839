// Covers C with launches of the SGEMM kernel, in the shapes that load the GPU most evenly.
#pragma once

#include <cuda_runtime.h>

#include "../layout/product.cuh"
#include "kernel.cuh"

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

namespace {  // Each unit has its own: see launch/launcher.cuh.

template <class A, class B, class Epilogue>
struct sgemm_launcher {
  product p;
  A a;
  B b;
  Epilogue epilogue;
  cudaStream_t stream;
  int multiprocessors;

  // One row more than a multiple of 128 can cost a whole round of blocks, so the remainders may go apart.
  cudaError_t launch_all() {
    const index_t m = p.m() / large_sgemm::m * large_sgemm::m, n = p.n() / large_sgemm::n * large_sgemm::n;
    const region whole{0, 0, p.m(), p.n()};
    const region parts[] = {{0, 0, m, n}, {m, 0, p.m(), p.n()}, {0, n, m, p.n()}};
    constexpr double launch_cost = 6e5;  // About 3 microseconds.
    double apart = 2 * launch_cost / static_cast<double>(p.k() + 1);
    for (const region& part : parts) apart += least_cost(part);
    if (least_cost(whole) <= apart) return launch_best(whole);
    for (const region& part : parts) {
      if (const cudaError_t status = launch_best(part); status != cudaSuccess) return status;
    }
    return cudaSuccess;
  }

  // The multiplications of the busiest multiprocessor for one step of k.
  template <class Shape>
  double cost(const region& r) const {
    const index_t rounds = (r.blocks<Shape>() + multiprocessors - 1) / multiprocessors;
    return static_cast<double>(rounds) * Shape::m * Shape::n / Shape::speed;
  }

  double least_cost(const region& r) const {
    return std::min({cost<large_sgemm>(r), cost<medium_sgemm>(r), cost<small_sgemm>(r)});
  }

  cudaError_t launch_best(const region& r) {
    const double large = cost<large_sgemm>(r), medium = cost<medium_sgemm>(r), small = cost<small_sgemm>(r);
    if (large <= medium && large <= small) return launch<large_sgemm>(r);
    return medium <= small ? launch<medium_sgemm>(r) : launch<small_sgemm>(r);
  }

  template <class Shape>
  cudaError_t launch(region r) {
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
    matrix<float> c{reinterpret_cast<float*>(p.c.data), r.right, r.bottom, p.c.ld};
    void* arguments[] = {&a, &b, &k, &p.alpha, &p.beta, &c, &r.left, &r.top, &epilogue};
    return cudaLaunchKernel(kernel, static_cast<unsigned>(blocks), Shape::threads, arguments, shared_bytes,
                            stream);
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
  int device = 0;
  int multiprocessors = 0;
  cudaError_t status = cudaGetDevice(&device);
  if (status == cudaSuccess)
    status = cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
  if (status != cudaSuccess) return status;
  return with_k_rows(p.a, p.a.transposed, [&](auto a) {
    return with_k_rows(p.b, !p.b.transposed, [&](auto b) {
      return sgemm_launcher<decltype(a), decltype(b), Epilogue>{p, a, b, epilogue, stream, multiprocessors}
          .launch_all();
    });
  });
}

}  // namespace
}  // namespace wl::detail
