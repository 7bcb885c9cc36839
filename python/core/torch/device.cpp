#include "device.h"

#include <optional>

#include "stable_abi.h"

namespace wideload::python::torch {
namespace {

struct cuda_abi {
  shared_library library;

  WIDELOAD_STABLE(aoti_torch_, device_type_cuda, int());
  WIDELOAD_STABLE(aoti_torch_, get_current_cuda_stream, int(int device, void** stream));
  WIDELOAD_STABLE(aoti_torch_, create_cuda_guard, int(int device, void** guard));
  WIDELOAD_STABLE(aoti_torch_, delete_cuda_guard, int(void* guard));
  WIDELOAD_STABLE(torch_, get_current_cuda_blas_handle, int(void** handle));
};

std::optional<cuda_abi> cuda;

}  // namespace

const char* const dispatch_key = "CUDA";

int open_device(const shared_library& pytorch) { return cuda.emplace(cuda_abi{pytorch}).device_type_cuda(); }

queue current_queue(int device) {
  void* stream = nullptr;
  if (cuda->get_current_cuda_stream(device, &stream) != 0) throw std::runtime_error("PyTorch gave no stream");
  return {device, reinterpret_cast<std::uintptr_t>(stream)};
}

void* current_cublas(int device) {
  void *guard = nullptr, *handle = nullptr;
  if (cuda->create_cuda_guard(device, &guard) == 0) {
    cuda->get_current_cuda_blas_handle(&handle);
    cuda->delete_cuda_guard(guard);
  }
  if (handle == nullptr) throw std::runtime_error("PyTorch gave no cuBLAS handle");
  return handle;
}

}  // namespace wideload::python::torch
