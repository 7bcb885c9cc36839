#include <gtest/gtest.h>

#include <string>
#include <wideload/vec.cuh>

#include "vec_cases.cuh"

namespace {

using numbers::exact;
using float4v = wl::vec<float, 4>;

static_assert(sizeof(float4v) == 16 && alignof(float4v) == 16);
static_assert(sizeof(wl::vec<float, 3>) == 12 && alignof(wl::vec<float, 3>) == 4);
static_assert(sizeof(wl::vec<short, 6>) == 12 && alignof(wl::vec<short, 6>) == 4);
static_assert(sizeof(wl::vec<double, 4>) == 32 && alignof(wl::vec<double, 4>) == 16);
static_assert(std::is_trivial_v<float4v>, "needed in __shared__ and __constant__ memory");
static_assert(float4v{1, 2, 3, 4}[2] == 3 && float4v(5)[3] == 5 && float4v{}[1] == 0 && float4v::size() == 4);
static_assert(!std::is_convertible_v<float, float4v> && !std::is_constructible_v<float4v, float, float>);
static_assert(!std::is_convertible_v<int4, float4v> && !std::is_convertible_v<float4v, float3>);
static_assert(!std::is_convertible_v<wl::vec<bool, 4>, bool>, "`if (a == b)` must choose all or any");
static_assert(wl::detail::is_plain_data<__half2> && !wl::detail::is_plain_data<std::string>);

TEST(Vec, EveryOperationOnEveryType) {
  vec_cases::check_every_type([](auto samples) {
    for (auto& sample : samples) sample.compute();
    return samples;
  });
}

TEST(Vec, ConvertsToAndFromBuiltInVectors) {
  const float4v v = float4{1, 2, 3, 4};
  const float4 sum = v + float4{10, 20, 30, 40};
  EXPECT_EQ(sum.x, 11);
  EXPECT_EQ(sum.w, 44);

  const longlong2 wide = wl::vec<std::int64_t, 2>{-1, 1LL << 40};
  EXPECT_EQ(wide.y, 1LL << 40);

  const __half2 pair = wl::vec<__half, 2>{1.5, 2};
  EXPECT_EQ(exact(pair.x), 1.5);
  EXPECT_EQ(exact(wl::vec<__half, 2>(pair)[1]), 2);
}

TEST(Vec, AssignmentsTakeTheirOwnLaneAsTheScalar) {
  float4v v{2, 4, 6, 8};
  v /= v[0];
  EXPECT_TRUE(all(v == float4v{1, 2, 3, 4}));
  ((v += v) -= 1) *= 2;
  EXPECT_TRUE(all(v == float4v{2, 6, 10, 14}));
}

TEST(Vec, MasksCombine) {
  const float4v v{1, 2, 3, 4};
  EXPECT_TRUE(any(v > 3));
  EXPECT_FALSE(all(v > 3));
  EXPECT_FALSE(any(v > 4));
  EXPECT_TRUE(all(((v > 1) & !(v > 3)) == wl::vec<bool, 4>{false, true, true, false}));
  EXPECT_TRUE(all(~(v > 1) == (v <= 1)));
}

TEST(Vec, MinAndMaxPreferANumberToNaN) {
  const wl::vec<float, 2> a{NAN, 1}, b{2, NAN};
  EXPECT_TRUE(all(min(a, b) == wl::vec<float, 2>{2, 1}));
  EXPECT_TRUE(all(max(a, b) == wl::vec<float, 2>{2, 1}));
}

TEST(Vec, Bfloat16RoundsOnce) {
  // 17 * 17 = 289 lies halfway between 288 and 290, and so does each integer but for its last bit.
  using V = wl::vec<__nv_bfloat16, 3>;
  EXPECT_TRUE(all(fma(V(17), V(17), V{0, 1e-30, -1e-30}) == V{288, 290, 288}));
  EXPECT_TRUE(all(fma(V(INFINITY), V(1), V(-1)) == INFINITY));
  EXPECT_EQ(exact(V((257 << 22) + 1)[0]), 258 << 22);
  EXPECT_EQ(exact(V(-(257LL << 54) - 1)[0]), -(258LL << 54));
}

template <class T>
void check_float_scalars() {
  std::mt19937_64 generator(1);
  for (int i = 0; i < 1000; ++i) {
    const wl::vec<T, 2> v(numbers::random<T>(generator));
    const auto x = static_cast<float>(exact(v[0]));
    const float s = numbers::random<float>(generator);
    vec_cases::expect("*", (v * s)[0], x * s);
    vec_cases::expect("+", (s + v)[1], x + s);
    vec_cases::expect("/", (v / s)[1], x / s);
    vec_cases::expect("fma", fma(v, s, v)[0], std::fma(x, s, x));
    vec_cases::expect("dot", wl::dot(v, s), std::fma(x, s, x * s));
    vec_cases::expect("<", (v < std::nextafter(x, INFINITY))[0], true);
  }
}

TEST(Vec, AScalarIsNotRoundedToTheLanesType) {
  check_float_scalars<__half>();
  check_float_scalars<__nv_bfloat16>();
  EXPECT_EQ(exact((wl::vec<__half, 2>(0x1p-10) * 131072)[0]), 128);
  EXPECT_EQ((float4v(1e30F) * 1e-60)[0], static_cast<float>(1e30F * 1e-60));
}

TEST(Vec, AScalarIsNotCutToTheLanesType) {
  const wl::vec<unsigned char, 2> bytes{0, 200};
  EXPECT_TRUE(all(bytes < 256) && all(bytes > -1) && all(bytes / 256 == 0) && all(bytes % 300U == bytes));
  EXPECT_TRUE(all(min(bytes, 300) == bytes) && all(bytes + 256 == bytes));
  const wl::vec<int, 2> ints{-8, 8};
  EXPECT_TRUE(all(ints < 1LL << 32) && all(ints / sizeof(int) == ints >> 2U));
}

TEST(BitCast, KeepsTheBits) {
  EXPECT_EQ(wl::bit_cast<unsigned>(1.0f), 0x3f800000u);
  EXPECT_EQ((wl::bit_cast<wl::vec<unsigned char, 4>>(0x04030201)[2]), 3);
}

}  // namespace
