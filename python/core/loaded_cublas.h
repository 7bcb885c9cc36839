// Sends the calls of cuBLAS that follow to the one that the process has. A framework brings its own, perhaps
// of another major version than the toolkit's, and these functions are the same in 12 and 13.
#pragma once

#include <cublas_v2.h>

#include <optional>

#include "runtime.h"

namespace wideload::python {

inline std::optional<shared_library> cublas_library;

}  // namespace wideload::python

#define WIDELOAD_LOADED(name)                                                                              \
  ([] {                                                                                                    \
    static auto* const found = wideload::python::cublas_library.value().function<decltype(::name)>(#name); \
    return found;                                                                                          \
  }())

#define cublasCreate_v2 WIDELOAD_LOADED(cublasCreate_v2)
#define cublasGemmEx_64 WIDELOAD_LOADED(cublasGemmEx_64)
#define cublasGemmStridedBatchedEx_64 WIDELOAD_LOADED(cublasGemmStridedBatchedEx_64)
#define cublasGetMathMode WIDELOAD_LOADED(cublasGetMathMode)
#define cublasGetPointerMode_v2 WIDELOAD_LOADED(cublasGetPointerMode_v2)
#define cublasGetStatusString WIDELOAD_LOADED(cublasGetStatusString)
#define cublasGetStream_v2 WIDELOAD_LOADED(cublasGetStream_v2)
#define cublasSetMathMode WIDELOAD_LOADED(cublasSetMathMode)
#define cublasSetPointerMode_v2 WIDELOAD_LOADED(cublasSetPointerMode_v2)
#define cublasSetStream_v2 WIDELOAD_LOADED(cublasSetStream_v2)
#define cublasSetWorkspace_v2 WIDELOAD_LOADED(cublasSetWorkspace_v2)
