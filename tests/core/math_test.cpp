// Functions of a vector's lanes, fill values and fp8.
#include <cuda_bf16.h>
#include <cuda_fp8.h>
#include <gtest/gtest.h>

#include <climits>
#include <cmath>

#include "wideload/access.cuh"
#include "wideload/math.cuh"

namespace {

using floats = wl::vec<float, 4>;

TEST(Math, MapsAFunctionOverOneVectorOrSeveral) {
  EXPECT_TRUE(wl::all(wl::map(float4{1, 2, 3, 4}, [](float x) { return static_cast<int>(x * x); }) ==
                      wl::vec<int, 4>(1, 4, 9, 16)));
  const auto both = wl::zip(floats(1, 2, 3, 4), wl::vec<char, 4>(4, 3, 2, 1));
  EXPECT_TRUE(wl::all(wl::map(both, [](float x, int y) { return x > static_cast<float>(y); }) ==
                      wl::vec<bool, 4>(0, 0, 1, 1)));
}

TEST(Math, ComputesInFloatOrDoubleAndRoundsOnce) {
  EXPECT_EQ(wl::exp(floats(1))[3], std::exp(1.0F));
  EXPECT_EQ(wl::sqrt(double2{2, 3}).y, std::sqrt(3.0));
  EXPECT_EQ(wl::rsqrt(floats(4))[0], 0.5F);
  EXPECT_EQ(wl::log(wl::vec<__nv_bfloat16, 2>(10))[1], __float2bfloat16(std::log(10.0F)));
  EXPECT_FALSE(std::signbit(wl::abs(floats(-0.0F))[0]));
  EXPECT_TRUE(wl::all(wl::abs(wl::vec<int, 3>(-2, 2, INT_MIN)) == wl::vec<int, 3>(2, 2, INT_MIN)));
}

TEST(Math, JoinsTheLanes) {
  EXPECT_EQ(wl::sum(wl::vec<unsigned char, 16>(255)), 4080U);
  EXPECT_EQ(wl::sum(wl::vec<__nv_bfloat16, 2>(256, 1)), 257.0F);
  EXPECT_EQ(wl::max(floats(NAN, -3, -2, NAN)), -2);
  EXPECT_EQ(wl::min(int3{5, -1, 2}), -1);
}

TEST(Math, JoinsMasks) {
  const floats v(1, 2, 3, 4);
  EXPECT_TRUE(wl::all((v > 1 && v < 4) == wl::vec<bool, 4>(0, 1, 1, 0)));
  EXPECT_TRUE(wl::all((v < 2 || v > 3) == wl::vec<bool, 4>(1, 0, 0, 1)));
}

TEST(Math, FillsWhatLoadNDoesNotRead) {
  const float two[] = {5, 6};
  EXPECT_TRUE(wl::all(wl::load_n<4>(wl::global(two), 2, -INFINITY, wl::read_only) ==
                      floats(5, 6, -INFINITY, -INFINITY)));
  EXPECT_TRUE(wl::all(wl::load_n<4>(wl::global(two), -3, 1) == 1));
}

TEST(Math, ConvertsFp8AndSaturates) {
  const auto small = wl::convert<__nv_fp8_e4m3>(floats(1.0625F, -3, 1000, 0));
  EXPECT_TRUE(wl::all(wl::convert<float>(small) == floats(1, -3, 448, 0)));
  EXPECT_TRUE(wl::all(wl::convert<float>(wl::convert<__nv_bfloat16>(wl::convert<__nv_fp8_e5m2>(small))) ==
                      floats(1, -3, 448, 0)));
  EXPECT_EQ(wl::sum(wl::vec<__nv_fp8_e4m3, 16>(448)), 7168.0F);
}

}  // namespace
