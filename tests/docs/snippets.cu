// The variables that the docs' C++ blocks leave out. check_docs.py writes the files that this includes.
#include "includes.inc"

struct twice {
  __device__ float operator()(float x, float y = 0) const { return 2 * x + y; }
};

struct particle {
  float position, velocity;
};

__device__ void compute_on_other_data() {}

void copies(float* dst, const float* src, size_t count, wl::view<float, 2> dst_view,
            wl::view<const float, 2> src_view, cudaStream_t stream) {
  char *pixels = nullptr, *planes = nullptr;
  const void* data = src;
  int height = 0, width = 0, element_bytes = 4, rank = 2, extents[2] = {}, byte_strides[2] = {};
#include "README.1.inc"
#include "copy.1.inc"
#include "copy.2.inc"
#include "copy.3.inc"
}

void lookups(wl::view<float, 2> dst, wl::view<float, 2> src, const int* indices, cudaStream_t stream) {
#include "copy.4.inc"
}

void transforms(wl::view<float, 2> dst_view, wl::view<float, 2> src_view, float* dst, const float* p,
                const float* q, size_t count, twice function, cudaStream_t stream) {
  const auto a = src_view, b = src_view;
#include "transform.1.inc"
}

using T = __half;
int m, n, k, lda, ldb, ldc, ldw, ldx, ldy, rows, columns;
float alpha, beta;

void gemms(cublasHandle_t handle, wl::op op_a, wl::op op_b, T* memory, wl::gemm_options options,
           wl::no_epilogue epilogue, cudaStream_t stream) {
  const T *a = memory, *b = memory, *w = memory, *x = memory;
  T *c = memory, *y = memory;
#include "gemm.1.inc"
#include "gemm.2.inc"
}

void sgemms(const float* a, const float* b, float* c, wl::no_epilogue epilogue, cudaStream_t stream) {
#include "tiles.4.inc"
}

__global__ void groups(const float* row, int length, float* from, int count, particle* particles) {
  __shared__ float stage[64];
#include "groups.1.inc"
#include "groups.2.inc"
#include "groups.3.inc"
}

__global__ void vectors(float* to, const float* from, int i, int count) {
#include "kernels.2.inc"
}

__global__ void shared_memory(int n) {
#include "kernels.3.inc"
}

__global__ void fragments(float* out, const float* in, const float* weights, int start, int width) {
#include "rows.1.inc"
}

__global__ void tiles(wl::matrix<const float> a, wl::matrix<float> c, int k, int m, int row, int column,
                      int i) {
#include "tiles.1.inc"
#include "tiles.2.inc"
#include "tiles.3.inc"
}

#include "kernels.1.inc"
#include "rows.2.inc"

namespace faulty {
#include "tutorial.1.inc"
}

namespace mended {
#include "tutorial.2.inc"
}
