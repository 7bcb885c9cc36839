// wl::gemm against float64, with NaN in the workspace.
#include <chrono>
#include <thread>

#include "gemm_case.cuh"
#include "support/late_fill.cuh"

namespace {

using namespace support;
using namespace wl::detail;
using wl::op;

template <class T>
class GemmOnGpu : public gpu_test {
 protected:
  index_t extent(index_t most) { return random_extent(random, most); }

  // Small products never choose this plan, so it is run by name.
  template <class MakePlan>
  static testing::AssertionResult runs(const session& s, const product_case<T>& p,
                                       const MakePlan& make_plan) {
    const on_device<T> d(p);
    const auto plan = make_plan(p.over(d.a.data(), d.b.data(), d.c.data()));
    const poisoned workspace(plan.workspace_bytes());
    cublas_backend backend(s.handle, cublas_type<T>(),
                           sizeof(T) == 4 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F);
    plan.template run<T>(reinterpret_cast<u64>(workspace.data()), backend);
    check(backend.status);
    return d.is_right();
  }

  std::mt19937 random{7};
};

using element_types = testing::Types<__half, float>;
TYPED_TEST_SUITE(GemmOnGpu, element_types);

TYPED_TEST(GemmOnGpu, PanelsAndSmallProducts) {
  using problem = product_case<TypeParam>;
  const session s;
  for (int i = 0; i < trials(24); ++i) {
    const product_shape any{this->extent(600), this->extent(300), this->extent(40), i % 4 == 0 ? 3 : 1};
    ASSERT_TRUE(this->runs(s, problem::any(this->random, any),
                           [&](const product& p) { return panel_plan(p, i % 2 << 20); }));
    const on_device<TypeParam> direct(
        problem::any(this->random, {this->extent(50), this->extent(50), i, 1 + i % 2}));
    direct.multiply(s);
    ASSERT_TRUE(direct.is_right());
  }
}

TYPED_TEST(GemmOnGpu, AnyWorkspaceGivesTheRightResult) {
  const session s;
  for (const std::size_t bytes :
       {std::size_t{0}, std::size_t{1000}, sizeof(TypeParam) * (18 << 20), std::size_t{100} << 20}) {
    const on_device<TypeParam> d(product_case<TypeParam>::any(this->random, {3073, 3075, 2047}));
    const poisoned workspace(bytes);
    wl::gemm_options options;
    options.workspace = workspace.data() + 1;
    options.workspace_bytes = bytes;
    EXPECT_LE(d.call(wl::gemm_workspace_bytes<TypeParam>, options), bytes);
    d.multiply(s, options);
    EXPECT_TRUE(d.is_right());
  }
}

class GemmOfHalves : public GemmOnGpu<__half> {
 protected:
  product_case<__half> odd() { return {random, {1201, 1099, 1003}, op::none, op::transpose, 0}; }
};

// Every kernel, orientation and way to reach an operand, whether or not it would be chosen.
TEST_F(GemmOfHalves, EveryMethodWithABiasAndAnEpilogue) {
  using T = __nv_bfloat16;
  const tensor_cores cores = available_tensor_cores<T, shifted_relu>();
  if (cores == tensor_cores::none) GTEST_SKIP() << "no code for sm_80 or later";
  int peeled = 0, in_passes = 0;
  for (int i = 0; i < trials(160); ++i) {
    const bool is_tall = i % 20 == 19;  // Enough tiles that a block takes several.
    const auto p = product_case<T>::any(random, {extent(300), is_tall ? 40000 : extent(600),
                                                 extent(is_tall || i % 2 == 0 ? 70
                                                        : i % 4 == 1          ? 400
                                                                              : 1500),
                                                 i % 6 == 0 ? 3 : 1});
    ASSERT_TRUE(has_bias_and_epilogue(
        p,
        [&](const on_device<T>& d, const T* bias, shifted_relu epilogue) {
          const product whole = p.over(d.a.data(), d.b.data(), d.c.data());
          const auto one_in = [&](unsigned n) { return random() % n == 0; };
          const int splits = one_in(3) ? static_cast<int>(divide_up(whole.k(), 2 * step_depth)) : 1;
          tensor_method method{tensor_cores::warps, {64, 64, 1, splits}};
          if (cores == tensor_cores::warpgroups && !one_in(5)) {
            const bool a_is_left = one_in(2);
            method = {cores,
                      {128, 64 + static_cast<int>(random() % 4) * 64, one_in(2) ? 2 : 1, splits, a_is_left},
                      !whole.is_aligned(whole.a) && (!a_is_left || one_in(4)),
                      !whole.is_aligned(whole.b) && (a_is_left || one_in(4))};
            if (can_peel(whole)) {
              method = {cores,
                        {128, method.cut.columns, method.cut.cluster, 1, false, period_of(whole.b)},
                        !whole.is_aligned(whole.a) || whole.a.transposed};
              ++peeled;
            }
            if (can_take_passes(whole, !a_is_left)) {
              const tiling drawn = method.cut;
              method = with_passes(whole, !a_is_left);
              method.cut.columns = drawn.columns;
              method.cut.cluster = drawn.cluster;
              method.cut.splits = one_in(2) ? 1 : static_cast<int>(method.cut.steps(whole.k()));
              ++in_passes;
            }
          }
          method.cut.overlaps = can_overlap(whole, method.cut) && !one_in(3);
          const tensor_plan<T, shifted_relu> plan{whole, method, reinterpret_cast<u64>(bias), epilogue};
          const poisoned workspace(plan.workspace_bytes());
          stream_launcher launcher{nullptr};
          plan.run(reinterpret_cast<u64>(workspace.data()), launcher);
          check(launcher.status);
          check(cudaDeviceSynchronize());
        }))
        << "trial " << i;
  }
  if (cores == tensor_cores::warpgroups) {
    EXPECT_GE(peeled, trials(160) / 32);
    EXPECT_GE(in_passes, trials(160) / 32);
  }
}

TEST_F(GemmOfHalves, ABiasNeedsNoAlignmentAndNoOperands) {
  const session s;
  if (!wl::gemm_has_epilogue<__nv_bfloat16, shifted_relu>()) GTEST_SKIP() << "no code for sm_80 or later";
  for (const product_shape shape :
       {product_shape{512, 256, 128}, {1, 1, 1}, {77, 3, 0}, {33, 17, 9001}, {197, 197, 64, 40}})
    EXPECT_TRUE(gemm_has_bias_and_epilogue(s, product_case<__nv_bfloat16>::any(random, shape)));

  const on_device<__half> d(odd());
  wl::gemm_options options;
  options.bias = reinterpret_cast<const __nv_bfloat16*>(d.a.data());
  EXPECT_STREQ(d.call(wl::why_not_gemm<__half>, options), "the bias has another type than C");
  options.bias = d.c.data() + d.p.c.offset;
  EXPECT_EQ(d.call(wl::gemm<__half>, options, s.handle), cudaErrorInvalidValue);
}

using GemmHuge = GemmOfHalves;

TEST_F(GemmHuge, LargeProductsAreRightAndTheSameOnEveryRun) {
  const session s;
  for (const product_shape shape :
       {product_shape{16411, 2051, 768}, {768, 2051, 16411}, {127, 127, 65535}, {50257, 16, 320}}) {
    const on_device<__half> d(product_case<__half>(random, shape, op::none, op::none, 0));
    d.multiply(s);
    const std::vector<__half> first = d.c.to_host();
    EXPECT_TRUE(d.is_right());
    d.multiply(s);
    EXPECT_EQ(std::memcmp(first.data(), d.c.to_host().data(), first.size() * 2), 0);
  }
}

template <class Work>
cudaGraph_t captured(const session& s, const Work& work) {
  cudaGraph_t graph = nullptr;
  check(cudaStreamBeginCapture(s.stream, cudaStreamCaptureModeGlobal));
  work();
  check(cudaStreamEndCapture(s.stream, &graph));
  return graph;
}

std::uint64_t workspace_in_use() {
  std::uint64_t bytes = 0;
  check(cudaDeviceSynchronize());
  check(cudaMemPoolGetAttribute(workspace_pool(), cudaMemPoolAttrUsedMemCurrent, &bytes));
  return bytes;
}

TEST_F(GemmOfHalves, AGraphIsClonedNestedAndInstantiatedTwice) {
  const session s;
  const poisoned for_cublas(32 << 20);
  cublasSetWorkspace(s.handle, for_cublas.data(), 32 << 20);
  const on_device<__half> d(odd());
  const std::size_t needed = d.call(wl::gemm_workspace_bytes<__half>, {});
  ASSERT_GT(needed, 0U);
  cudaGraph_t graph = captured(s, [&] {
    for (int i = 0; i < 5; ++i) d.multiply(s);
  });
  EXPECT_FALSE(d.is_right());
  EXPECT_GE(workspace_in_use(), needed);
  EXPECT_LT(workspace_in_use(), 2 * needed) << "products on one stream share their workspace";

  cudaGraph_t clone = nullptr, parent = nullptr;
  cudaGraphNode_t child = nullptr;
  cudaGraphExec_t runnables[4] = {};
  check(cudaGraphClone(&clone, graph));
  check(cudaGraphCreate(&parent, 0));
  check(cudaGraphAddChildGraphNode(&child, parent, nullptr, 0, graph));
  cudaGraphExec_t* next = runnables;
  for (cudaGraph_t each : {graph, graph, clone, parent}) check(cudaGraphInstantiate(next++, each));
  for (cudaGraph_t each : {graph, clone, parent}) check(cudaGraphDestroy(each));
  const on_device<__half> other(odd());
  for (cudaGraphExec_t runnable : runnables) {
    other.multiply(s);
    EXPECT_GE(workspace_in_use(), needed) << "an instance outlives its graph, and keeps the memory";
    check(cudaMemcpy(d.c.data(), d.p.c.storage.data(), d.p.c.storage.size() * 2, cudaMemcpyDefault));
    check(cudaGraphLaunch(runnable, s.stream));
    EXPECT_TRUE(d.is_right());
    check(cudaGraphExecDestroy(runnable));
  }
  // CUDA releases the memory on a thread of its own.
  for (int tries = 0; tries < 200 && workspace_in_use() > 0; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    other.multiply(s);
  }
  EXPECT_EQ(workspace_in_use(), 0U);
}

TEST_F(GemmOfHalves, LeavesTheCallersErrorAloneEvenWithoutMemory) {
  const session s;
  const on_device<__half> d(odd());
  ASSERT_EQ(cudaSetDevice(-1), cudaErrorInvalidDevice);
  EXPECT_EQ(allocate_workspace(std::size_t{1} << 50, s.stream), nullptr);
  d.multiply(s);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidDevice);
  EXPECT_TRUE(d.is_right());
  EXPECT_EQ(allocate_workspace(std::size_t{1} << 50, s.stream), nullptr);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

// Each half of the sum is past the greatest half, and cuBLAS splits so long a k between blocks.
TEST_F(GemmOfHalves, KeepsPartialSumsInFp32AndTheHandlesMode) {
  const session s;
  for (const int k : {4096, 16384, 65538}) {
    std::vector<__half> signs(16 * k);
    for (int i = 0; i < 16 * k; ++i) signs[i] = i % k < k / 2 ? 16 : -16;
    const device_array<__half> a(std::vector<__half>(16 * k, 16)), b(signs), c(16 * 16);
    check(wl::gemm(s.handle, op::transpose, op::none, 16, 16, k, 1, {a.data(), k}, {b.data(), k}, 0, c.data(),
                   16));
    for (const float sum : c.to_host()) ASSERT_EQ(sum, 0) << k;
  }
  cublasMath_t mode = CUBLAS_PEDANTIC_MATH;
  cublasGetMathMode(s.handle, &mode);
  EXPECT_EQ(mode, CUBLAS_DEFAULT_MATH);
}

TEST(GemmErrors, NoFailureOfCublasPassesForALostContext) {
  EXPECT_EQ(as_cuda_error(CUBLAS_STATUS_EXECUTION_FAILED), cudaErrorIllegalState);
  EXPECT_EQ(as_cuda_error(CUBLAS_STATUS_INTERNAL_ERROR), cudaErrorIllegalState);
}

TEST_F(GemmOfHalves, RunsOnTwoStreamsAndKeepsThePointerMode) {
  const session first, second;
  cublasSetPointerMode(second.handle, CUBLAS_POINTER_MODE_DEVICE);
  const on_device<__half> x(odd()), y(odd());
  for (int i = 0; i < 10; ++i) {
    x.multiply(first);
    y.multiply(second);
  }
  EXPECT_TRUE(x.is_right());
  EXPECT_TRUE(y.is_right());
  cublasPointerMode_t mode = CUBLAS_POINTER_MODE_HOST;
  cublasGetPointerMode(second.handle, &mode);
  EXPECT_EQ(mode, CUBLAS_POINTER_MODE_DEVICE);
}

TEST_F(GemmOfHalves, APackedOperandSavesWorkspace) {
  const session s;
  const on_device<__half> d(odd());
  const auto [m, n, k, batches] = d.p.shape;
  const poisoned memory(wl::packed_matrix<__half>::size(m, k) * sizeof(__half));
  const wl::packed_matrix<__half> a{reinterpret_cast<__half*>(memory.data()), m, k};
  check(wl::pack(a, d.a.data() + d.p.a.offset, d.p.a.ld, s.stream));
  const wl::gemm_operand<__half> b(d.b.data() + d.p.b.offset, d.p.b.ld);
  __half* c = d.c.data() + d.p.c.offset;
  EXPECT_LT(wl::gemm_workspace_bytes(op::none, op::transpose, m, n, k, 1, a, b, 0, c, d.p.c.ld),
            d.call(wl::gemm_workspace_bytes<__half>, {}));
  EXPECT_EQ(wl::gemm(s.handle, op::none, op::transpose, m, n, k - 1, 1, a, b, 0, c, d.p.c.ld),
            cudaErrorInvalidValue);
  check(wl::gemm(s.handle, op::none, op::transpose, m, n, k, d.p.alpha, a, b, 0, c, d.p.c.ld));
  EXPECT_TRUE(d.is_right());
}

TEST_F(GemmOfHalves, FloatsAreExactUnlessTf32IsAskedFor) {
  const session s;
  const auto p = product_case<float>::any(random, {2049, 2047, 1025});
  const on_device<float> d(p);
  check(wl::gemm(s.handle, p.a.operation, p.b.operation, p.shape.m, p.shape.n, p.shape.k, p.alpha,
                 {d.a.data() + p.a.offset, p.a.ld}, {d.b.data() + p.b.offset, p.b.ld}, p.beta,
                 d.c.data() + p.c.offset, p.c.ld));
  EXPECT_TRUE(p.check(d.c.to_host()));
}

TEST_F(GemmOfHalves, WaitsForEarlierKernels) {
  const session s;
  cublasSetStream(s.handle, nullptr);
  for (const int side : {255, 1024, 1023}) {
    const int m = side | 1;
    EXPECT_TRUE(waits_for_earlier_kernels<__half>(
        m * side, m * side,
        [&](__half* from, __half* to) {
          return wl::gemm(s.handle, op::transpose, op::none, m, side, side, 1, {from, side}, {from, side}, 0,
                          to, m);
        },
        static_cast<float>(side)));
  }
}

}  // namespace
