// Lets a kernel have more than 48 KiB of shared memory. Apart from the launcher, since the driver's header
// takes long to compile.
#pragma once

#include "driver.cuh"
#include "launcher.cuh"

namespace wl::detail {
namespace {

// Always all that the kernel can have, or two threads could undo each other's setting. It goes through the
// driver, because cudaFuncSetAttribute clears the caller's last error.
template <auto Kernel>
cudaError_t allow_shared_bytes(int bytes) {
  if (bytes <= most_shared_bytes) return cudaSuccess;
  cudaFunction_t function = nullptr;
  const cudaError_t status = cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(Kernel));
  if (status != cudaSuccess) return status;
  static const auto set = driver_function<PFN_cuFuncSetAttribute_v9000>("cuFuncSetAttribute");
  const int most = current_profile().block_shared_bytes -
                   static_cast<int>(handle_of<Kernel>().attributes().sharedSizeBytes);
  // The two interfaces number their errors alike.
  return static_cast<cudaError_t>(set(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, most));
}

template <auto Kernel, class Argument>
bool start_with_large_shared(stream_launcher& launcher, const Argument& argument, launch_size size) {
  launcher.status = allow_shared_bytes<Kernel>(size.shared_bytes);
  return launcher.status == cudaSuccess && launcher.start<Kernel>(argument, size);
}

}  // namespace
}  // namespace wl::detail
