#include <gmock/gmock.h>

#include <ctime>
#include <random>

#include "baseline/accepted.h"
#include "baseline/compare.h"
#include "baseline/file.h"
#include "baseline/version1.h"
#include "support/error.h"

namespace wideload::baseline {
namespace {

using analysis::Expression;
using analysis::Requirement;

Expression random_quantity(std::mt19937& random, int depth) {
  using enum Expression::Kind;
  if (depth == 0 || random() % 4 == 0) {
    return random() % 4 == 0 ? Expression::constant(static_cast<int>(random() % 19) - 9)
                             : Expression::symbol(std::string(1, "abc"[random() % 3]));
  }
  constexpr std::array kinds{sum, product, quotient, remainder, minimum, bit_xor, element, choice};
  return Expression::of(kinds[random() % kinds.size()],
                        {random_quantity(random, depth - 1), random_quantity(random, depth - 1)});
}

// Instances of one template, each with a finding of its own.
Kernels instances(int first, int count, int bytes) {
  Kernels kernels(count);
  for (Kernel& kernel : kernels) {
    kernel.name = fmt::format("void k<{}>(float*)", first++);
    kernel.parameters = {"p"};
    kernel.widest = {{"store global", bytes}};
    kernel.accesses = {{"store global", "p", "p[i] = x;", bytes}};
    kernel.findings = {
        {"p[i] = x;",
         {.subject = "p", .message = kernel.name, .rule = "uncoalesced", .kernel = kernel.name}}};
  }
  return kernels;
}

TEST(Baseline, KeepsAnyRequirementExactly) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    Kernels kernels(1);
    const Expression quantity = random_quantity(random, 3);
    kernels[0].requirements = {seed % 2 == 0 ? Requirement::congruence(quantity, 8, seed % 8)
                                             : Requirement::bound(quantity, seed)};
    EXPECT_EQ(parse_baseline(baseline_text(kernels))[0].requirements, kernels[0].requirements)
        << quantity.text();
  }
}

TEST(Baseline, ReadsTheQuantitiesOfVersion1) {
  const auto text_of = [](std::string_view text) { return parse_version1_quantity(text).text(); };
  EXPECT_EQ(text_of("(c + (b * a))"), "a * b + c");
  EXPECT_EQ(text_of("(-2 * m.byte12 - (n * -1) + 3)"), "n - 2 * m.byte12 + 3");
  EXPECT_EQ(text_of("max((n >> 2), at[...])"), "max(at[...], n / 4)");
  EXPECT_EQ(text_of("(... ? (... + -1) : a)"), "(... ? a : ... - 1)");
  EXPECT_THROW(text_of("(a + b"), Error);
  EXPECT_THROW(text_of(std::string(100'000, '(')), Error);
}

TEST(Baseline, ComparesManyInstancesInLinearTime) {
  const auto seconds_for = [](int count) {
    const Kernels before = instances(0, count, 16), after = instances(count / 2, count, 4);
    const std::clock_t start = std::clock();
    EXPECT_EQ(compare(parse_baseline(baseline_text(before)), after).compared, count);
    const Accepted accepted(before);
    for (const Kernel& kernel : after) EXPECT_TRUE(accepted.new_findings(kernel).empty());
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  };
  EXPECT_LT(seconds_for(5000), 30 * seconds_for(500));
}

}  // namespace
}  // namespace wideload::baseline
