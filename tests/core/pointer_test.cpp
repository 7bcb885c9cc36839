#include <gtest/gtest.h>

#include <wideload/wideload.cuh>

namespace {

using wl::space;
using wl::step;

template <class T, int Align>
using global_ptr = wl::ptr<T, space::global, Align>;

constexpr global_ptr<float, 16> floats{};
constexpr global_ptr<float3, 32> triples{};

static_assert(std::is_same_v<decltype(wl::global(static_cast<short*>(nullptr))), global_ptr<short, 2>>);
static_assert(
    std::is_same_v<decltype(wl::constant(static_cast<int*>(nullptr))), wl::ptr<const int, space::constant>>);
static_assert(decltype(floats + 4)::alignment == 4, "an int is a run-time offset");
static_assert(decltype(floats + step<0>)::alignment == 16);
static_assert(decltype(floats + step<5>)::alignment == 4);
static_assert(decltype(floats + step<6>)::alignment == 8);
static_assert(decltype(floats - step<6>)::alignment == 8);
static_assert(decltype(floats + step<-4>)::alignment == 16);
static_assert(decltype(floats + step<1LL << 40>)::alignment == 16);
static_assert(decltype(floats + 3 * step<4>)::alignment == 16);
static_assert(decltype(floats + step<2> * 3)::alignment == 8);
static_assert(decltype(triples + 1)::alignment == 4);
static_assert(decltype(triples + step<4>)::alignment == 16);
static_assert(decltype(floats.as<float4>() + 1)::alignment == 16);
static_assert(decltype((floats + 1).as<float4>() + 1)::alignment == 4, "a cast promises nothing");
static_assert(decltype(wl::aligned<8>(floats))::alignment == 16, "a weaker promise loses nothing");
static_assert(std::is_same_v<decltype(global_ptr<const int, 4>{}.as<char>()), global_ptr<const char, 4>>);

static_assert(std::is_convertible_v<global_ptr<float, 16>, global_ptr<const float, 4>>);
static_assert(!std::is_convertible_v<global_ptr<float, 4>, global_ptr<float, 16>>);
static_assert(!std::is_convertible_v<global_ptr<const float, 4>, global_ptr<float, 4>>);
static_assert(!std::is_convertible_v<global_ptr<float, 4>, wl::ptr<float, space::shared>>);
static_assert(!std::is_constructible_v<global_ptr<float, 16>, float*>);
static_assert(std::is_trivially_copyable_v<global_ptr<float, 16>> && sizeof(floats) == sizeof(float*));

static_assert(alignof(wl::shared_array<char, 3>) == 16 && alignof(wl::shared_array<float, 3, 128>) == 128);

TEST(Pointer, ArithmeticMovesByElements) {
  alignas(16) float data[32] = {};
  auto p = wl::aligned<16>(wl::global(data));
  EXPECT_EQ((p + 5).get(), data + 5);
  EXPECT_EQ((5u + p - 2).get(), data + 3);
  EXPECT_EQ((p + 3 * step<8> - step<2>).get(), data + 22);
  EXPECT_EQ((p + step<16> + -3 * step<4>).get(), data + 4);
  EXPECT_EQ((p.as<float4>() + 2).as<float>().get(), data + 8);
  EXPECT_EQ((p + 7) - p, 7);
  EXPECT_TRUE(p < p + 1 && p + 1 > p && p <= p && p >= p && p != p + 1 && p == p + 0);

  p += 2 * step<4>;
  p -= step<4>;
  p[1] = 1;
  auto q = p + 1;
  *++q = 2;
  EXPECT_EQ(data[5], 1);
  EXPECT_EQ(data[6], 2);
  EXPECT_EQ(*--q, 1);
  EXPECT_TRUE(p && !floats);
}

TEST(Pointer, OffsetsPassThirtyTwoBits) { EXPECT_EQ((0x80000000u * step<16>).elements, 1LL << 35); }

TEST(Pointer, TestsAndAssertsAlignment) {
  alignas(16) float data[8] = {};
  const auto p = wl::global(data);
  EXPECT_TRUE(wl::is_aligned<16>(p + 4));
  EXPECT_FALSE(wl::is_aligned<16>(p + 2));
  EXPECT_DEATH(wl::aligned<16>(p + 5), "misaligned pointer: use wl::load_n");
}

TEST(Pointer, LoadsAndStoresTakeOptionsWithoutACount) {
  float data[9] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
  const auto p = wl::global(data);
  wl::store_n(p, wl::load_n<8>(p + 1, wl::read_only, wl::streaming), wl::streaming);
  EXPECT_EQ(data[0], 1);
  EXPECT_EQ(data[7], 8);
}

TEST(DynamicShared, TheHostCountsTheWorstPadding) {
  wl::dynamic_shared memory;
  EXPECT_FALSE(memory.take<char>(3));
  EXPECT_EQ(memory.bytes(), 3u);
  memory.take<short, 2>(1);
  EXPECT_EQ(memory.bytes(), 4u + 2);
  memory.take<float>(5);
  EXPECT_EQ(memory.bytes(), 16u + 20);
  memory.take<float, 128>(1);
  EXPECT_EQ(memory.bytes(), 48u + 112 + 4);
}

}  // namespace
