// The driver's functions, with no link to its library.
#pragma once

#include <cudaTypedefs.h>
#include <cuda_runtime.h>

namespace wl::detail {

// Null if the driver has none of that name.
template <class Function>
Function driver_function(const char* name) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableLegacyStream);
#else
  cudaGetDriverEntryPoint(name, &function, cudaEnableLegacyStream);
#endif
  return reinterpret_cast<Function>(function);
}

}  // namespace wl::detail
