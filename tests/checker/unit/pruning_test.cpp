#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "input/pruning/prune.h"
#include "support/text.h"

namespace {

// Names that start with `gone` have to go, and those that start with `kept` have to stay.
void expect_pruned_as_named(std::string_view source, std::string_view later = "") {
  const std::string rest = wideload::input::pruned(source, later);
  for (const std::string_view word : wideload::words_of(source)) {
    if (!word.starts_with("gone") && !word.starts_with("kept")) continue;
    EXPECT_EQ(wideload::contains(rest, word), word.starts_with("kept")) << word << " in " << rest;
  }
  EXPECT_EQ(std::ranges::count(rest, '\n'), std::ranges::count(source, '\n'));
}

}  // namespace

TEST(Pruning, KeepsWhatTheUnitsFunctionsName) {
  expect_pruned_as_named(R"(
    typedef struct { int x; } kept_record;  typedef void (*gone_callback)(int);
    enum { kept_flag, other_flag };  enum class gone_mode { a, b };
    template <class T, bool B = (1 > 0)> inline T kept_twice(T x) { return x + x; }
    template <class T> requires requires(T a) { a + a; } using gone_alias = T;
    inline const char* gone_text() { return R"x(}")x"; }
    static const int gone_table[] = {1, 2};  static int kept_effect = launch();
    int launch() { return kept_twice(kept_record{}.x) + kept_flag; })");
}

TEST(Pruning, KeepsTheMethodsThatAreNamedOrCalledWithoutAName) {
  expect_pruned_as_named(R"(
    struct Buffer {
      Buffer() : a{0}, b{kept_start()} {}
      virtual void kept_virtual() {}
      int operator()() { return kept_operand; }
      int kept_size() const;  int gone_capacity() const { return gone_limit; }
      int a, b, (*kept_field)(int);
    };
    inline int Buffer::kept_size() const { return kept_in_the_definition; }
    int use(Buffer b) { return b.kept_size(); })");
}

TEST(Pruning, KeepsAllOfAClassThatIsInstantiated) {
  expect_pruned_as_named(R"(
    template <class T> struct Layer { void kept_forward() {} void backward(); };
    template <class T> void Layer<T>::backward() { kept_launch(); }
    template struct Layer<float>;)");
}

TEST(Pruning, TakesCodeThatIsCutShort) {
  constexpr std::string_view code =
      "namespace n { template <int N> struct A : B<N> { A(int) : x{1} {} }; int f(";
  for (std::size_t length = 0; length <= code.size(); ++length)
    EXPECT_NO_THROW(wideload::input::pruned(code.substr(0, length), ""));
}

TEST(Pruning, KeepsOperatorsAndSpecializationsWithTheirClasses) {
  expect_pruned_as_named(R"(
    struct Used {};  struct Unused {};  template <bool> struct Switch { using type = void; };
    inline int operator+(Used, int) { return kept_sum; }
    inline int operator+(Used, Unused) { return gone_sum; }
    template <class T, class = void> struct Trait;
    template <> struct Trait<Unused> { int gone_member; };
    template <class T> struct Trait<T, typename Switch<true>::type> { int kept_member; };
    namespace far { inline int size() { return gone_size; } }
    inline namespace near { inline int size() { return kept_size; } }
    int use(Trait<Used>) { return size(); })");
}

TEST(Pruning, EmptiesKernelsAndTheirPragmas) {
  expect_pruned_as_named(R"(
    __attribute__((device)) int gone_helper() { return 1; }
#pragma GCC diagnostic kept_state
    __attribute__((global)) void kept_kernel(int* p) {
#pragma unroll gone_count
      for (;;) *p = gone_helper();
    })",
                         "kept_kernel");
}

TEST(Pruning, KeepsThoseOfPyTorchsBodiesThatTheUserCalls) {
  expect_pruned_as_named(R"(
# 1 "/site/torch/include/ATen/ops.h" 1
    inline int inner() { return gone_depth; }
    inline decltype(auto) deduced() { return kept_type; }
    inline int outer() { return inner() + deduced() + kept_test; }
# 2 "mine.cu" 2
    int use() { return outer(); })");
}
