// Each unit of a program gets the stream and the architectures that it was compiled for.
#include "support/gpu.cuh"
#include "unit.h"

namespace {

using namespace support;

constexpr int side = 2561;  // Odd, and large enough that wl::gemm launches kernels of its own.

__global__ void fill_late(float* data, float value) {
  for (const long long start = clock64(); clock64() - start < 30'000'000;) {
  }
  for (int i = threadIdx.x; i < side * side; i += blockDim.x) data[i] = value;
}

class UnitFlags : public gpu_test {
 protected:
  // The first element of a result, after another stream has been told to fill the input with ones. The legacy
  // stream waits for that. The first round loads the kernels, which waits for everything.
  template <class Call>
  static float after_other_stream(const Call& call) {
    const device_array<float> to(side * side), from(side * side);
    cudaStream_t other = nullptr;
    check(cudaStreamCreate(&other));
    for (const float value : {0.0F, 1.0F}) {
      fill_late<<<1, 1024, 0, other>>>(from.data(), value);
      check(call(to.data(), from.data(), side));
      check(cudaDeviceSynchronize());
    }
    check(cudaStreamDestroy(other));
    return to.to_host()[0];
  }
};

TEST_F(UnitFlags, TheLegacyUnitWaitsForOtherStreams) {
  EXPECT_EQ(after_other_stream(legacy_unit().copy), 1);
  EXPECT_EQ(after_other_stream(legacy_unit().transform), 1);
  EXPECT_EQ(after_other_stream(legacy_unit().sgemm), side);
}

TEST_F(UnitFlags, ThePerThreadUnitWorksOnItsThreadsStream) {
  const device_array<float> to(64), from(64);
  const unit calls = per_thread_unit();
  for (const auto call : {calls.copy, calls.transform, calls.sgemm}) {
    cudaGraph_t graph = nullptr;
    std::size_t nodes = 0;
    check(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    EXPECT_EQ(call(to.data(), from.data(), 8), cudaSuccess);
    check(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    check(cudaGraphGetNodes(graph, nullptr, &nodes));
    EXPECT_GT(nodes, 0U);
    check(cudaGraphDestroy(graph));
  }
}

TEST_F(UnitFlags, GemmFollowsCublasToTheLegacyStreamFromEveryUnit) {
  cublasHandle_t handle = nullptr;
  ASSERT_EQ(cublasCreate(&handle), CUBLAS_STATUS_SUCCESS);
  for (const unit& calls : {legacy_unit(), per_thread_unit()}) {
    EXPECT_EQ(after_other_stream([&](auto... arguments) { return calls.gemm(handle, arguments...); }), side);
  }
  cublasDestroy(handle);
}

}  // namespace
