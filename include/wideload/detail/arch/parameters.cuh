// How a kernel reads tables in its parameters.
#pragma once

#include "../config.cuh"

namespace wl::detail {

// A part of a kernel's parameters, to be read as any other memory is. The constant cache serves a warp one
// address at a time.
template <class T>
WL_HOST_DEVICE const T& through_l1(const T& parameter) {
  const T* where = &parameter;
#ifdef __CUDA_ARCH__
  asm("" : "+l"(where));
#endif
  return *where;
}

}  // namespace wl::detail
