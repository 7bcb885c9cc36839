// Views, and the copies between them that are refused.
#include <gmock/gmock.h>

#include <array>
#include <numeric>
#include <set>

#include "copy_case.h"
#include "wideload/detail/move/copy.cuh"

namespace {

using support::index_t;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Views : public testing::Test {
 protected:
  Views() { std::iota(numbers.begin(), numbers.end(), 0); }

  template <class T>
  static std::vector<int> elements(const wl::view<T, 2>& matrix) {
    std::vector<int> all;
    for (index_t row = 0; row < matrix.extent(0); ++row) {
      for (index_t column = 0; column < matrix.extent(1); ++column) all.push_back(matrix(row, column));
    }
    return all;
  }

  template <class Dst, class Src>
  static std::string refusal(const Dst& dst, const Src& src) {
    const char* error = wl::detail::request_copy(dst, src).error;
    return error == nullptr ? "" : error;
  }

  std::array<int, 24> numbers{};
  wl::view<int, 2> m{numbers.data(), {3, 4}};
  wl::view<int, 2> other{numbers.data() + 12, {3, 4}};
};

TEST_F(Views, SliceAsInPython) {
  EXPECT_THAT(elements(m.slice<1>(1, -1)), ElementsAre(1, 2, 5, 6, 9, 10));
  EXPECT_THAT(elements(m.slice<0>(-1)), ElementsAre(8, 9, 10, 11));
  EXPECT_THAT(elements(m.slice<1>(-100, 100, 3)), ElementsAre(0, 3, 4, 7, 8, 11));
  EXPECT_THAT(elements(m.slice<1>(2, wl::to_end, wl::to_end)), ElementsAre(2, 6, 10));
  EXPECT_THAT(elements(m.slice<1>(3, 1)), IsEmpty());
}

TEST_F(Views, Rearrange) {
  const auto corner = m.slice<0>(0, 2).slice<1>(0, 3);
  EXPECT_THAT(elements(corner.flip<1>()), ElementsAre(2, 1, 0, 6, 5, 4));
  EXPECT_THAT(elements(corner.transpose()), ElementsAre(0, 4, 1, 5, 2, 6));
  EXPECT_THAT(elements(wl::view(numbers.data(), {2}).broadcast<0>(2)), ElementsAre(0, 1, 0, 1));
  EXPECT_THAT(elements(wl::view(numbers.data(), {2}).broadcast<1>(2)), ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(elements(wl::pitched(numbers.data(), 2, 2, 20)), ElementsAre(0, 1, 5, 6));
  EXPECT_EQ((wl::view(numbers.data(), {2, 3, 4}).permute<2, 0, 1>()(3, 1, 0)), 15);
}

TEST_F(Views, EmptyCopiesSucceedEvenWithNullPointers) {
  const wl::view<int, 2> nothing(nullptr, {0, 4});
  EXPECT_EQ(refusal(nothing, nothing), "");
  EXPECT_EQ(wl::detail::request_copy(nothing, nothing).layout.rank, 0);
}

TEST_F(Views, RefusalsNameTheirCause) {
  const wl::view<int, 2> null(nullptr, {3, 4});
  EXPECT_THAT(refusal(m, other.transpose()), HasSubstr("different extents"));
  EXPECT_THAT(refusal(null, m), HasSubstr("destination is a null"));
  EXPECT_THAT(refusal(m.slice<0>(1), null.slice<0>(1)), HasSubstr("source is a null"));
  EXPECT_THAT(refusal(m.slice<0>(0, 3, 0), other.slice<0>(0, 3, 0)), HasSubstr("step is below 1"));
  EXPECT_THAT(refusal(wl::view(numbers.data(), {3, 4}, {3, 1}), other), HasSubstr("overlaps itself"));
  EXPECT_THAT(refusal(m, m), HasSubstr("share bytes"));
  EXPECT_THAT(refusal(m.slice<1>(0, 3), m.slice<1>(1, 4)), HasSubstr("share bytes"));
  EXPECT_THAT(refusal(m, wl::view(numbers.data(), {3, 4}, {1LL << 58, 1})), HasSubstr("address space"));
}

TEST_F(Views, InterleavedPartsOfOneMatrixShareNothing) {
  EXPECT_EQ(refusal(m.slice<1>(0, 2), m.slice<1>(2, 4)), "");
  EXPECT_EQ(refusal(m.slice<1>(0, 4, 2), m.slice<1>(1, 4, 2).flip<0>()), "");
  const wl::view huge(numbers.data(), {1 << 20, 1 << 20});
  EXPECT_EQ(refusal(huge.slice<0>(0, 1 << 19).slice<1>(1 << 19),
                    huge.slice<0>(1 << 19).slice<1>(0, 1 << 19).transpose()),
            "");
  EXPECT_EQ(refusal(huge.slice<1>(0, wl::to_end, 2), huge.slice<1>(1, wl::to_end, 2)), "");
}

TEST_F(Views, OverlapsAgreeWithCountingEveryByte) {
  support::case_generator random(3);
  std::array<char, 4096> memory{};
  std::array<int, 3> verdicts{};
  for (int i = 0; i < 20000; ++i) {
    support::copy_case c;
    c.extents[support::case_rank - 1] = random.between(1, 3);
    c.dst.strides[support::case_rank - 1] = c.src.strides[support::case_rank - 1] = 1;
    for (index_t d = random.between(0, 3); d >= 0; --d) {
      c.extents[d] = random.between(1, 4);
      c.dst.strides[d] = random.between(-60, 60);
      c.src.strides[d] = random.between(-60, 60);
    }
    char* dst = memory.data() + random.between(0, 60);
    char* src = memory.data() + random.between(0, 60);
    std::set<const char*> written;
    bool twice = false;
    bool shared = false;
    c.for_each_byte([&](index_t to, index_t) { twice |= !written.insert(dst + to).second; });
    c.for_each_byte([&](index_t, index_t from) { shared |= written.count(src + from) > 0; });

    const std::string said = refusal(c.view(c.dst, dst), c.view(c.src, src));
    ASSERT_EQ(said.find("overlaps itself") != std::string::npos, twice) << c.describe();
    ASSERT_EQ(said.empty(), !twice && !shared) << c.describe();
    ++verdicts[twice ? 0 : 1 + static_cast<int>(shared)];
  }
  EXPECT_THAT(verdicts, testing::Each(testing::Gt(2000)));
}

}  // namespace
