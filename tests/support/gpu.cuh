// What every GPU test needs: a skip where there is no GPU, checked calls and device memory.
#pragma once

#include <cuda_runtime.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <cstdlib>
#include <stdexcept>
#include <vector>

namespace support {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

// Racecheck is a hundred times slower than the GPU, so under it a random test makes fewer trials.
inline int trials(int usual) {
  return std::getenv("WIDELOAD_FEW_TRIALS") == nullptr ? usual : (usual + 7) / 8;
}

// The fixture of tests that launch kernels.
class gpu_test : public testing::Test {
 protected:
  void SetUp() override {
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) GTEST_SKIP() << "no GPU";
  }
};

// An allocation of exactly the size asked for, so that compute-sanitizer sees an access past either end.
template <class T>
class device_array {
 public:
  explicit device_array(std::size_t size) : size_(size) { check(cudaMalloc(&data_, size * sizeof(T))); }
  explicit device_array(const std::vector<T>& values) : device_array(values.size()) {
    check(cudaMemcpy(data_, values.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
  }
  device_array(const device_array&) = delete;
  device_array& operator=(const device_array&) = delete;
  ~device_array() { cudaFree(data_); }

  T* data() const { return data_; }

  std::vector<T> to_host() const {
    std::vector<T> values(size_);
    check(cudaGetLastError());
    check(cudaMemcpy(values.data(), data_, size_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  T* data_ = nullptr;
  std::size_t size_;
};

}  // namespace support
