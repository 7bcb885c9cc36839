// What every operation needs of CUDA: its errors as exceptions, and the array's device for as long as it
// runs.
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>

#include <stdexcept>
#include <string>

#include "operations.h"
#include "shared_library.h"

namespace wideload::python {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

inline void refuse_if(const char* reason) {
  if (reason != nullptr) throw std::invalid_argument(reason);
}

// Puts back the thread's context, which may be none. cudaSetDevice would make one on the device that it
// returns to.
class device_guard {
 public:
  explicit device_guard(const queue& on) : stream_(reinterpret_cast<cudaStream_t>(on.stream)) {
    driver().get_context(&previous_);
    int current = -1;
    is_changed_ = previous_ == nullptr || cudaGetDevice(&current) != cudaSuccess || current != on.device;
    if (is_changed_) check(cudaSetDevice(on.device));
  }
  device_guard(const device_guard&) = delete;
  device_guard& operator=(const device_guard&) = delete;
  ~device_guard() {
    if (is_changed_) set_context_(previous_);
  }

  cudaStream_t stream() const { return stream_; }

 private:
  struct driver_calls {
    shared_library library{"libcuda.so.1"};
    decltype(cuCtxGetCurrent)* get_context = library.function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
    decltype(cuCtxSetCurrent)* set_context = library.function<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent");
  };

  static const driver_calls& driver() {
    static const driver_calls calls;
    return calls;
  }

  cudaStream_t stream_;
  CUcontext previous_ = nullptr;
  bool is_changed_;
  decltype(cuCtxSetCurrent)* set_context_ = driver().set_context;
};

// `why_not` repeats the call's checks, so it runs only after a failure.
template <class WhyNot>
void check(cudaError_t status, const WhyNot& why_not) {
  if (status == cudaErrorInvalidValue) refuse_if(why_not());
  check(status);
}

}  // namespace wideload::python
