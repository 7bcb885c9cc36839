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

  bool multiply(const product& p) {
    EXPECT_EQ(p.a.height(), p.m());
    EXPECT_EQ(p.b.width(), p.n());
    const index_t k = p.k();
    EXPECT_FALSE(repairs(p).any());
    for (index_t batch = 0; batch < p.batches; ++batch) {
      const std::vector<float> a = lines(p.a, batch, true), b = lines(p.b, batch, false);
      for (index_t e = 0; e < p.m() * p.n(); ++e) {
        const float *row = &a[e % p.m() * k], *column = &b[e / p.m() * k];
        float sum = 0;
        for (index_t d = 0; d < k; ++d) sum += row[d] * column[d];
        T& out = *place<T>(p.c, batch, e % p.m(), e / p.m());
        out = convert_lane<T>(p.alpha * sum + (p.beta == 0 ? 0 : p.beta * convert_lane<float>(out)));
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
    plan.template run<T>(reinterpret_cast<u64>(workspace.get()), backend);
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

gemm_choice chosen(const product& p, tensor_cores cores, index_t budget = 512 << 20, bool needs_own = false) {
  const gemm_choice choice = choose_gemm(p, budget, cores, needs_own, {});
  EXPECT_LE(choice.workspace_bytes, budget);
  return choice;
}

TEST(GemmChoice, RepacksForCublasOnlyWhereItPays) {
  const auto way = [](const product& p, index_t budget = 512 << 20) {
    return chosen(p, tensor_cores::none, budget).way;
  };
  EXPECT_EQ(way(imagined(op::none, 4096, 4095, 4096)), gemm_choice::direct);
  EXPECT_EQ(way(imagined(op::none, 255, 255, 255)), gemm_choice::direct);
  EXPECT_EQ(way(imagined(op::none, 50257, 16, 8191)), gemm_choice::direct);
  EXPECT_EQ(way(imagined(op::none, 4095, 4095, 4095), 1 << 20), gemm_choice::direct);
  EXPECT_EQ(way(imagined(op::none, 4095, 4095, 4095)), gemm_choice::panels);
  EXPECT_EQ(way(imagined(op::none, 32767, 32767, 32767)), gemm_choice::panels);
}

TEST(GemmChoice, ReadsALargeOddOperandInPlace) {
  constexpr tensor_cores hopper = tensor_cores::warpgroups;
  EXPECT_EQ(chosen(imagined(op::none, 4096, 4096, 4096), hopper).way, gemm_choice::direct);
  for (const product& p : {imagined(op::transpose, 50257, 8192, 768), imagined(op::none, 768, 8192, 50257),
                           imagined(op::none, 50257, 16, 1600)}) {
    EXPECT_EQ(chosen(p, hopper).method.cores, hopper);
    EXPECT_EQ(chosen(p, hopper).workspace_bytes, 0);
  }
  EXPECT_EQ(chosen(imagined(op::none, 768, 8192, 50257), hopper).method.cut.period, 8);
  EXPECT_GT(chosen(imagined(op::none, 127, 127, 65535), hopper).method.cut.splits, 8);
  EXPECT_EQ(chosen(imagined(op::none, 50257, 16, 1601), tensor_cores::warps).method.cores,
            tensor_cores::warps);
  EXPECT_EQ(chosen(imagined(op::none, 4095, 4095, 4095), hopper, 0, true).method.cores, tensor_cores::warps);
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
