// A kernel that lets the next one start at once, and writes only much later. One that forgets to wait for it
// reads the old values.
#pragma once

#include "support/gpu.cuh"
#include "wideload/detail/arch/dependent_launch.cuh"

namespace support {

template <class T>
__global__ void fill_late(T* to, int count, T value) {
  wl::detail::await_earlier_kernels();
  for (const long long start = clock64(); clock64() - start < 2000000;) {
  }
  for (int i = threadIdx.x; i < count; i += blockDim.x) to[i] = value;
}

// `work` gets zeros that are about to become ones, and must leave nothing but `expected` in the second array.
template <class T, class Work>
testing::AssertionResult waits_for_earlier_kernels(int inputs, int outputs, const Work& work,
                                                   float expected = 1) {
  const device_array<T> from(inputs), to(outputs);
  for (int run = 0; run < 2; ++run) {  // The first loads the kernels, which may wait for the GPU.
    check(cudaMemset(from.data(), 0, inputs * sizeof(T)));
    fill_late<<<1, 256>>>(from.data(), inputs, T(1));
    check(work(from.data(), to.data()));
  }
  for (const T value : to.to_host()) {
    if (static_cast<float>(value) != expected) return testing::AssertionFailure() << "it read too early";
  }
  return testing::AssertionSuccess();
}

}  // namespace support
