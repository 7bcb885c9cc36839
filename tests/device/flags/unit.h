// The library's calls, as compiled in one unit. Each works on a square matrix, on the null stream.
#pragma once

#include <cublas_v2.h>

struct unit {
  cudaError_t (*copy)(float* to, const float* from, int side);
  cudaError_t (*transform)(float* to, const float* from, int side);
  cudaError_t (*sgemm)(float* to, const float* from, int side);
  cudaError_t (*gemm)(cublasHandle_t handle, float* to, const float* from, int side);
};

// Named for their flags. The last is compiled for an architecture that few cards run.
unit legacy_unit();
unit per_thread_unit();
unit foreign_unit();
