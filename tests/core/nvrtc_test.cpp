#include <gtest/gtest.h>
#include <nvrtc.h>

#include <string>
#include <vector>

namespace {

struct compiled {
  std::string log;
  std::string ptx;
};

compiled compile(const char* source, std::vector<const char*> options) {
  options.insert(options.end(), {"-std=c++17", "-arch=compute_80", "-I" WIDELOAD_INCLUDE});
  nvrtcProgram program = nullptr;
  EXPECT_EQ(nvrtcCreateProgram(&program, source, "kernel.cu", 0, nullptr, nullptr), NVRTC_SUCCESS);
  EXPECT_EQ(nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data()), NVRTC_SUCCESS);
  const auto read = [program](auto get_size, auto get_text) {
    std::size_t size = 0;
    get_size(program, &size);
    std::vector<char> text(size + 1);
    get_text(program, text.data());
    return std::string(text.data());
  };
  compiled result{read(nvrtcGetProgramLogSize, nvrtcGetProgramLog), read(nvrtcGetPTXSize, nvrtcGetPTX)};
  nvrtcDestroyProgram(&program);
  return result;
}

TEST(Nvrtc, NeedsOnlyTheLibrarysIncludePath) {
  const compiled result = compile(R"(
    #include <wideload/wideload.cuh>
    #include <wideload/operators.cuh>
    __global__ void kernel(float* out, const float* in, int n) {
      wl::dynamic_shared memory;
      const auto staged = memory.take<float>(4);
      const float4 v = wl::load<float4>(wl::aligned<16>(wl::global(in)), wl::read_only, wl::whole);
      wl::store(staged, wl::max(v + v * 2, wl::ptx::cvt<float, wl::ptx::rz>(n)));
      wl::store_n(wl::global(out) + wl::step<5>, wl::load_n<4>(staged), n);
    })",
                                  {});
  EXPECT_EQ(result.log, "");
  for (const char* instruction : {"ld.global.nc.v4", "st.shared.v4", "st.global.v2", "cvt.rz.f32.s32"}) {
    EXPECT_NE(result.ptx.find(instruction), std::string::npos) << instruction;
  }
}

TEST(Nvrtc, TakesFragmentsAndReductions) {
  const compiled result = compile(R"(
    #include <wideload/wideload.cuh>
    __global__ void kernel(float* out, const float* in, int n) {
      const auto x = wl::load_fragment<8>(wl::block{}, wl::global(in), n);
      const float top = wl::reduce(wl::block{}, x, wl::maximum{});
      wl::store_fragment(wl::global(out), wl::map(wl::zip(x, wl::load_like(x, wl::element_index)), [&](float v, int i) { return v - top * i; }));
      wl::atomic_add(wl::global(out), wl::exp(float2{top, wl::reduce(wl::lanes<8>{}, top, wl::plus{})}));
      wl::transform_range(wl::block{}, wl::zip(wl::global(out), wl::global(out) + n), wl::global(in), n, [](float v) { return wl::zip(v, -v); });
    })",
                                  {});
  EXPECT_EQ(result.log, "");
  for (const char* instruction : {"ld.global.v4", "shfl.sync.bfly", "st.global.v4", "atom.global.add.f32"}) {
    EXPECT_NE(result.ptx.find(instruction), std::string::npos) << instruction;
  }
}

TEST(Nvrtc, TakesTheGroups) {
  const char* source = R"(
    #include <wideload/wideload.cuh>
    struct record { float fields[6]; };
    struct add_to {
      float& sum;
      template <class V> __device__ void operator()(wl::index_t, V values) const { sum += wl::dot(values, 1); }
    };
    __global__ void kernel(record* records, float* data, int n) {
      __shared__ wl::record_buffer<record, 64> buffer;
      __shared__ float staged[256];
      record own = wl::load_record(wl::grid{}, wl::global(records), n, buffer);
      wl::copy_range_async(wl::block{}, wl::shared(staged), wl::global(data), n);
      wl::wait_for_loads();
      __syncthreads();
      wl::for_each_vector(wl::warp{}, wl::shared(staged), n, add_to{own.fields[0]});
      wl::store_record(wl::grid{}, wl::global(records), own, n, buffer);
      wl::transform_range(wl::block{}, wl::global(data), wl::zip(wl::shared(staged)), n, [](float x) { return -x; });
    })";
  const compiled result = compile(source, {});
  EXPECT_EQ(result.log, "");
  for (const char* instruction : {"cp.async.cg", "cp.async.ca", "cp.async.wait_group", "st.global.v4"}) {
    EXPECT_NE(result.ptx.find(instruction), std::string::npos) << instruction;
  }
}

TEST(Nvrtc, TakesHalfVectors) {
  const compiled result = compile(R"(
    #include <wideload/wideload.cuh>
    #include <cuda_fp16.h>
    __global__ void kernel(wl::vec<half, 8>* data) {
      const auto v = wl::load(wl::global(data));
      wl::store(wl::global(data), fma(v, v, 1));
    })",
                                  {"-I" CUDA_INCLUDE});
  EXPECT_EQ(result.log, "");
  EXPECT_NE(result.ptx.find("fma.rn.f16x2"), std::string::npos);
}

}  // namespace
