// wl::gemm as compiled for sm_80. The driver compiles that for a later card too.
#include "gemm_case.cuh"

namespace {

using namespace support;

class AmpereGemm : public gpu_test {
 protected:
  void SetUp() override {
    gpu_test::SetUp();
    if (!IsSkipped() && !wl::gemm_has_epilogue<__half, shifted_relu>())
      GTEST_SKIP() << "the GPU is older than sm_80";
  }
};

TEST_F(AmpereGemm, RandomProductsWithABiasAndAnEpilogue) {
  const session s;
  std::mt19937 random(8);
  EXPECT_EQ((wl::detail::available_tensor_cores<__half, shifted_relu>()), wl::detail::tensor_cores::warps);
  for (int i = 0; i < 80; ++i) {
    const product_shape shape{random_extent(random, 200), random_extent(random, 200),
                              random_extent(random, i % 8 == 0 ? 4000 : 200), 1 + i % 3};
    ASSERT_TRUE(gemm_has_bias_and_epilogue(s, product_case<__half>::any(random, shape)));
  }
}

}  // namespace
