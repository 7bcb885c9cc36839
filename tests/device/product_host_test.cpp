// The plans of wl::gemm with a plain loop in place of cuBLAS, and the products that are refused.
#include <gmock/gmock.h>

#include "cpu_launcher.h"
#include "product_case.h"
#include "wideload/detail/gemm/choice.cuh"

namespace {

using namespace support;
using namespace wl::detail;
using testing::HasSubstr;
using wl::op;

template <class T>
struct cpu_backend : cpu_launcher {
  double aligned_operations = 0;
  double other_operations = 0;

  bool multiply(const product& p) { return multiply_to<T>(p); }
  bool multiply_to_floats(const product& p) { return multiply_to<float>(p); }

  template <class Element>
  static Element* place(const stored_matrix& x, index_t batch, index_t i, index_t j) {
    return reinterpret_cast<Element*>(x.data) + batch * x.stride +
           (x.transposed ? j + i * x.ld : i + j * x.ld);
  }

  // An operand's lines along k, one after another.
  static std::vector<float> lines(const stored_matrix& x, index_t batch, bool is_a) {
    std::vector<float> values;
    for (index_t line = 0; line < (is_a ? x.height() : x.width()); ++line) {
      for (index_t d = 0; d < (is_a ? x.width() : x.height()); ++d) {
        values.push_back(convert_lane<float>(*place<T>(x, batch, is_a ? line : d, is_a ? d : line)));
      }
    }
    return values;
  }

  template <class Out>
  bool multiply_to(const product& p) {
    EXPECT_EQ(p.a.height(), p.m());
    EXPECT_EQ(p.b.width(), p.n());
    const index_t k = p.k();
    (repairs(p).any() ? other_operations : aligned_operations) +=
        static_cast<double>(p.m() * p.n() * k * p.batches);
    for (index_t batch = 0; batch < p.batches; ++batch) {
      const std::vector<float> a = lines(p.a, batch, true), b = lines(p.b, batch, false);
      for (index_t e = 0; e < p.m() * p.n(); ++e) {
        const float *row = &a[e % p.m() * k], *column = &b[e / p.m() * k];
        float sum = 0;
        for (index_t d = 0; d < k; ++d) sum += row[d] * column[d];
        Out& out = *place<Out>(p.c, batch, e % p.m(), e / p.m());
        out = convert_lane<Out>(p.alpha * sum + (p.beta == 0 ? 0 : p.beta * convert_lane<float>(out)));
      }
    }
    return true;
  }
};

template <class T>
class GemmPlans : public testing::Test {
 protected:
  // The workspace is exactly as large as the plan says, and full of NaN.
  template <class MakePlan>
  testing::AssertionResult multiplies(const product_case<T>& c, const MakePlan& make_plan) {
    std::vector<T> result = c.c.storage;
    const auto plan = make_plan(c.over(c.a.storage.data(), c.b.storage.data(), result.data()));
    const auto workspace =
        exact_copy(std::vector<unsigned char>(std::max<index_t>(plan.workspace_bytes(), 1), 0xFF));
    plan.run(reinterpret_cast<u64>(workspace.get()), backend);
    return c.check(result);
  }

  index_t extent(index_t most) { return random_extent(random, most); }

  std::mt19937 random{5};
  cpu_backend<T> backend;
};

using element_types = testing::Types<float, __nv_bfloat16>;
TYPED_TEST_SUITE(GemmPlans, element_types);

TYPED_TEST(GemmPlans, PanelsAreAlignedAndRight) {
  for (int i = 0; i < 48; ++i) {
    const index_t most_m = i % 4 == 0 ? 700 : 20, most_n = i % 4 == 1 || i == 0 ? 700 : 20;
    const product_shape shape{this->extent(most_m), this->extent(most_n), this->extent(20),
                              i % 4 == 2 ? 3 : 1};
    const index_t budget = i % 3 == 0 ? 1 : this->extent(1 << 17);
    ASSERT_TRUE(this->multiplies(product_case<TypeParam>::any(this->random, shape),
                                 [&](const product& p) { return panel_plan(p, budget); }));
  }
  EXPECT_EQ(this->backend.other_operations, 0);
}

TYPED_TEST(GemmPlans, PeeledOutputsAreMostlyAlignedAndRight) {
  for (int i = 0; i < 60; ++i) {
    const product_shape shape{300 + this->extent(40), 16 + this->extent(20), 8 * this->extent(2)};
    const product_case<TypeParam> c(this->random, shape, op(i % 2), op(i / 2 % 2), 0);
    ASSERT_TRUE(this->multiplies(c, [](const product& p) { return peeled_output(p); }));
  }
  EXPECT_GT(this->backend.aligned_operations, 3 * this->backend.other_operations);
}

TYPED_TEST(GemmPlans, PeeledInputsAreMostlyAlignedAndRight) {
  for (int i = 0; i < 60; ++i) {
    const product_shape shape{8 * this->extent(2), 16 + this->extent(20), 128 + this->extent(40)};
    const product_case<TypeParam> c(this->random, shape, op(i % 2), op::none, i % 3 == 0 ? 0 : 2);
    ASSERT_TRUE(this->multiplies(c, [](const product& p) { return peeled_input<TypeParam>(p); }));
  }
  EXPECT_GT(this->backend.aligned_operations, 3 * this->backend.other_operations);
}

// Dense and far apart. Nothing is read.
product imagined(op op_a, index_t m, index_t n, index_t k) {
  const auto at = [](u64 address) { return reinterpret_cast<const void*>(address << 40); };
  return {stored(at(1), op_a, m, k, op_a == op::none ? m : k),
          stored(at(2), op::none, k, n, k),
          stored(at(3), op::none, m, n, m),
          1,
          0,
          2};
}

template <class Plan>
bool chooses(const product& p, index_t budget = 512 << 20) {
  return with_gemm_plan<__half>(p, budget, [&](const auto& plan) {
    return std::is_same_v<decltype(plan), const Plan&> && plan.workspace_bytes() <= budget;
  });
}

TEST(GemmChoice, RepacksOnlyWhereItPays) {
  EXPECT_TRUE(chooses<direct_plan>(imagined(op::none, 4096, 4095, 4096)));
  EXPECT_TRUE(chooses<direct_plan>(imagined(op::none, 255, 255, 255)));
  EXPECT_TRUE(chooses<direct_plan>(imagined(op::none, 50257, 16, 8191)));
  EXPECT_TRUE(chooses<direct_plan>(imagined(op::none, 4095, 4095, 4095), 1 << 20));
  EXPECT_TRUE(chooses<panel_plan>(imagined(op::none, 4095, 4095, 4095)));
  EXPECT_TRUE(chooses<panel_plan>(imagined(op::none, 32767, 32767, 32767)));
  EXPECT_TRUE(chooses<peeled_output>(imagined(op::transpose, 50257, 8192, 768), 0));
  EXPECT_TRUE(chooses<peeled_input<__half>>(imagined(op::none, 768, 8192, 50257)));
}

template <class Change>
std::string refusal_after(const Change& change) {
  product p = imagined(op::none, 4, 5, 6);
  change(p);
  return refusal(p) == nullptr ? "" : refusal(p);
}

TEST(ProductRefusals, NameTheirCause) {
  EXPECT_THAT(refusal_after([](product& p) { p.c.columns = -1; }), HasSubstr("negative"));
  EXPECT_THAT(refusal_after([](product& p) { p.a.ld = 3; }), HasSubstr("lda"));
  EXPECT_THAT(refusal_after([](product& p) { p.b.ld = 5; }), HasSubstr("ldb"));
  EXPECT_THAT(refusal_after([](product& p) { p.c.ld = 3; }), HasSubstr("ldc"));
  EXPECT_THAT(refusal_after([](product& p) { p.b.data = 0; }), HasSubstr("B is a null"));
  EXPECT_THAT(refusal_after([](product& p) { p.c.data += 1; }), HasSubstr("not aligned"));
  EXPECT_THAT(refusal_after([](product& p) { p.c.ld = index_t{1} << 62; }), HasSubstr("address space"));
  EXPECT_THAT(refusal_after([](product& p) { p.c.data = p.a.data + 46; }), HasSubstr("C shares bytes"));
  EXPECT_THAT(refusal_after([](product& p) { p.batches = 2, p.c.stride = 19; }), HasSubstr("two batches"));
}

TEST(ProductRefusals, SpareWhatBlasAllows) {
  EXPECT_EQ(refusal_after([](product& p) { p.alpha = 0, p.a.data = 0; }), "");
  EXPECT_EQ(refusal_after([](product& p) { p.c.rows = 0, p.c.data = 0; }), "");
  // Two blocks of one matrix, as in a blocked factorisation.
  EXPECT_EQ(refusal_after([](product& p) { p.a.ld = p.c.ld = 8, p.c.data = p.a.data + 8; }), "");
}

}  // namespace
