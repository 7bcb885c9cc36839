// The kernels of wl::transform, run on the CPU under AddressSanitizer, and the checks before them.
#include <wideload/detail/move/transform.cuh>

#include "core/exact_buffer.h"
#include "cpu_launcher.h"
#include "random_card.h"
#include "stencil_case.h"
#include "transform_cases.h"

namespace {

using namespace transform_cases;
using wl::view;
using wl::detail::request_transform;

// A copy of an array's bytes from its first element on, so that the sanitizer guards both ends.
class guarded {
 public:
  explicit guarded(const array& source)
      : source_(source), buffer_(source.first_byte, source.memory.size() - source.first_byte) {
    std::copy(source.memory.begin() + source.first_byte, source.memory.end(), buffer_.data());
  }

  template <class T>
  view<T, 3> as() const {
    return source_.view_at<T>(buffer_.data() - source_.first_byte);
  }

  bytes memory() const {
    EXPECT_TRUE(buffer_.is_intact_before_data());
    bytes result = source_.memory;
    std::copy_n(buffer_.data(), result.size() - source_.first_byte, result.begin() + source_.first_byte);
    return result;
  }

 private:
  const array& source_;
  support::exact_buffer buffer_;
};

struct counted_mix {
  wl::index_t* calls;

  template <class A, class B>
  A operator()(A a, B b) const {
    ++*calls;
    return mix{}(a, b);
  }
};

// `card()` gives the profile for each trial. Returns how many of them took tiles.
template <class Card>
int check_on_cpu(int trials, const Card& card) {
  support::cpu_launcher on_cpu;
  for_each_pair_of_types([&](auto dst_value, auto b_value) {
    using Dst = decltype(dst_value);
    using B = decltype(b_value);
    check_layouts<Dst, B>(trials, mix{}, [&](const array& to, const array& a, const array& b, bool in_place) {
      const guarded result(to), first(a), second(b);
      const auto request =
          request_transform(result.as<Dst>(), (in_place ? result : first).as<Dst>(), second.as<B>());
      EXPECT_STREQ(request.error, nullptr);
      on_cpu.card = card();
      wl::index_t calls = 0;
      wl::detail::launch_transform<view<Dst, 3>, view<Dst, 3>, view<B, 3>>(request.layout,
                                                                           counted_mix{&calls}, on_cpu);
      EXPECT_EQ(calls, result.as<Dst>().size()) << "the function sees each element once, and no gap";
      return result.memory();
    });
  });
  return on_cpu.staged_launches;
}

TEST(TransformOnCpu, RandomLayouts) {
  support::case_generator random(2);
  check_on_cpu(150, [&] { return support::card_without_tiles(random); });
}

TEST(TransformOnCpu, RandomLayoutsInTiles) {
  support::case_generator random(3);
  EXPECT_GE(check_on_cpu(200, [&] { return support::card_for_tiles(random); }), 400);
}

TEST(TransformOnCpu, RandomLayoutsInSeveralLaunches) {
  wl::detail::device_profile card;
  card.most_elements_per_launch = 333;
  card.most_span_bytes = 2000;
  card.launch_bound_elements = 0;
  check_on_cpu(20, [&] { return card; });
}

TEST(TransformRequest, MergesDimensionsThatAreContiguousInEveryOperand) {
  float to[24], a[24];
  char b[32];
  const auto packed = view(to, {2, 3, 4});
  EXPECT_EQ(request_transform(packed, view(a, {2, 3, 4}), view(b, {2, 3, 4})).layout.rank, 1);
  const auto layout = request_transform(packed, view(b, {2, 4, 4}).slice<1>(1)).layout;
  EXPECT_EQ(layout.rank, 2);
  EXPECT_EQ(layout.row_length(), 12);
}

testing::AssertionResult mentions(const char* error, const char* text) {
  if (error != nullptr && std::strstr(error, text) != nullptr) return testing::AssertionSuccess();
  return testing::AssertionFailure() << (error == nullptr ? "no error" : error);
}

TEST(TransformRequest, NamesWhatIsWrong) {
  alignas(8) float x[64], y[64];
  const auto error = [](view<float, 2> to, view<float, 2> from) { return request_transform(to, from).error; };
  const view<float, 2> to(x, {8, 8}), from(y, {8, 8}), null(nullptr, {8, 8});
  EXPECT_TRUE(mentions(error(to, from.slice<0>(1)), "different extents"));
  EXPECT_TRUE(mentions(error(null, from), "destination is a null pointer"));
  EXPECT_TRUE(mentions(error(to, null), "source is a null pointer"));
  EXPECT_TRUE(mentions(error(view(x, {-1, 8}), view(y, {-1, 8})), "negative"));
  EXPECT_TRUE(mentions(error(view(x, {8, 8}, {7, 1}), from), "overlaps itself"));
  EXPECT_TRUE(mentions(error(view(x, {8, 8}, {1, 0}), from), "overlaps itself"));
  EXPECT_TRUE(mentions(error(to, to.transpose()), "share bytes"));
  EXPECT_TRUE(mentions(error(to.slice<1>(1), to.slice<1>(0, -1)), "share bytes"));
  EXPECT_TRUE(mentions(error(to, wl::pitched(y, 8, 8, 33)), "alignment"));
  EXPECT_TRUE(mentions(error(to, view(y, {8, 8}, {1LL << 56, 1})), "address space"));

  EXPECT_STREQ(error(to, to), nullptr);
  EXPECT_STREQ(error(to.slice<1>(0, 4), to.slice<1>(4)), nullptr);
  EXPECT_STREQ(error(null.slice<0>(8), null.slice<0>(8)), nullptr);
}

TEST(TransformRequest, FindsOverlapsBetweenTypesOfDifferentSizes) {
  std::mt19937 random(1);
  alignas(4) byte memory[256] = {};
  for (int trial = 0; trial < 2000; ++trial) {
    const int count = 1 + random() % 5;
    const auto to = view(reinterpret_cast<int*>(memory) + random() % 8, {count}, {1 + random() % 3});
    const auto from = view(memory + 40 + random() % 20, {count}, {static_cast<int>(random() % 19) - 9});
    bool shares = false;
    for (int i = 0; i < count * count; ++i) {
      const auto distance = &from(i % count) - reinterpret_cast<byte*>(&to(i / count));
      shares |= distance >= 0 && distance < 4;
    }
    ASSERT_EQ(request_transform(to, from).error != nullptr, shares) << "trial " << trial;
  }
}

TEST(TransformOnCpu, Stencils) {
  support::cpu_launcher launcher;
  check_stencils<unsigned short>([&](auto result, const auto& grid, const auto& call) {
    call(result.data(), grid.data(), [&](auto... views) {
      wl::detail::launch_transform<decltype(views)...>(request_transform(views...).layout, five_points{},
                                                       launcher);
    });
    return result;
  });
  ASSERT_EQ(launcher.launches.size(), 1U);
  EXPECT_NE(std::strstr(launcher.launches.begin()->first.name(), "stencil_move"), nullptr);
}

}  // namespace
