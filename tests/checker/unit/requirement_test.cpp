#include "model/requirement.h"

#include <gtest/gtest.h>

#include <random>

#include "model/target.h"
#include "support/error.h"

namespace requirement_test {
namespace {

using namespace wideload::analysis;
using Kind = Expression::Kind;

const Expression a = Expression::symbol("a"), b = Expression::symbol("b"), c = Expression::symbol("c");

Expression number(std::int64_t value) { return Expression::constant(value); }

Expression::Values values_of(const std::array<std::int64_t, 3>& values) {
  return [values](const std::string& name) { return values.at(name[0] - 'a'); };
}

Expression random_polynomial(std::mt19937& dice, int depth = 2) {
  if (depth == 0) return std::array{a, b, c, number(static_cast<int>(dice() % 17) - 8)}[dice() % 4];
  const Expression left = random_polynomial(dice, dice() % depth), right = random_polynomial(dice, depth - 1);
  return dice() % 2 == 0 ? left + right : left * right;
}

Expression rebuilt(const Expression& expression) {
  if (expression.kind() == Kind::constant) return number(expression.value());
  if (expression.kind() == Kind::symbol) return Expression::symbol(expression.name());
  std::vector<Expression> operands;
  for (const Expression& operand : expression.operands()) operands.push_back(rebuilt(operand));
  return Expression::of(*expression_kind_named(name_of(expression.kind())), operands);
}

TEST(Expression, TellsApartWhatOnlySharesItsWords) {
  EXPECT_NE(a * b + c, a + b * c);
  EXPECT_NE(Expression::of(Kind::quotient, {a, b}), Expression::of(Kind::quotient, {b, a}));
  EXPECT_EQ(Expression::of(Kind::minimum, {a, b}), Expression::of(Kind::minimum, {b, a}));
}

TEST(Expression, HasOneSpellingForShiftsAndMasks) {
  EXPECT_EQ(Expression::of(Kind::shift_left, {a, number(2)}), number(4) * a);
  EXPECT_EQ(Expression::of(Kind::shift_right, {a, number(2)}).text(), "a / 4");
  EXPECT_EQ(Expression::of(Kind::bit_and, {number(7), a + b}).text(), "(a + b) % 8");
  EXPECT_EQ(Expression::of(Kind::bit_and, {a, number(-4)}).text(), "4 * (a / 4)");
  EXPECT_EQ((number(3) - a + c * b).text(), "b * c - a + 3");
}

TEST(Expression, UnknownsDoNotCancel) {
  EXPECT_TRUE((Expression::unknown() - Expression::unknown()).has(Kind::unknown));
}

TEST(Expression, RefusesTheWrongNumberOfOperands) {
  EXPECT_THROW(Expression::of(Kind::quotient, {a}), wideload::Error);
  EXPECT_THROW(Expression::of(Kind::symbol, {}), wideload::Error);
}

TEST(Expression, IsCanonicalUnderTheLawsOfARing) {
  std::mt19937 dice(1);
  for (int round = 0; round < 300; ++round) {
    const Expression x = random_polynomial(dice), y = random_polynomial(dice), z = random_polynomial(dice);
    EXPECT_EQ((x + y) * z, z * y + x * z);
    EXPECT_EQ(x + y - x, y);
    const auto values = values_of({3, -5, 7});
    EXPECT_EQ((x * y - z).evaluate(values), *x.evaluate(values) * *y.evaluate(values) - *z.evaluate(values));
    const Expression mixed = Expression::of(Kind::remainder, {x, y}) * z;
    EXPECT_EQ(rebuilt(mixed), mixed);
  }
}

TEST(Requirement, IsCanonical) {
  EXPECT_EQ(Requirement::congruence(number(12) * a + number(4), 16).text(), "a % 4 == 1");
  EXPECT_EQ(Requirement::congruence(b - a, 8), Requirement::congruence(a + number(7) * b, 8));
  EXPECT_EQ(Requirement::bound(number(4) * a + number(3), 100).text(), "a <= 24");
  EXPECT_EQ(Requirement::bound(number(-2) * a, -3).text(), "a >= 2");
}

TEST(Requirement, FollowsFromSeveralOthers) {
  const std::vector even{Requirement::congruence(a, 2), Requirement::congruence(b, 2)};
  EXPECT_TRUE(implies(even, Requirement::congruence(a * b, 4)));
  EXPECT_TRUE(implies(even, Requirement::congruence(a * c + b, 2)));
  EXPECT_FALSE(implies(even, Requirement::congruence(a + b * c, 4)));
  const std::vector sum{Requirement::congruence(a * b + c, 4), Requirement::bound(a, 10)};
  EXPECT_FALSE(implies(sum, Requirement::congruence(a + b * c, 4)));
  EXPECT_TRUE(implies(sum, Requirement::bound(a, 11)));
  EXPECT_FALSE(implies(sum, Requirement::bound(a, 9)));
}

TEST(Requirement, MeansWhatItWasMadeFromAndImpliesOnlyWhatHolds) {
  std::mt19937 dice(2);
  int implications = 0;
  for (int round = 0; round < 400; ++round) {
    const Expression x = random_polynomial(dice), y = random_polynomial(dice, 1);
    const int modulus = std::array{2, 4, 6, 8}[dice() % 4];
    const std::vector known{Requirement::congruence(x, modulus), Requirement::congruence(y, 4)};
    const auto wanted =
        Requirement::congruence(dice() % 2 == 0 ? x * c + y : random_polynomial(dice), 2 << dice() % 2);
    const bool follows = implies(known, wanted);
    implications += follows ? 1 : 0;
    for (int point = 0; point < 512; point += 3) {
      const auto values = values_of({point % 8, point / 8 % 8, point / 64 - 4});
      ASSERT_EQ(known[0].is_met_by(values), *x.evaluate(values) % modulus == 0) << x.text();
      ASSERT_EQ(Requirement::bound(x, 9).is_met_by(values), *x.evaluate(values) <= 9) << x.text();
      if (!follows || !*known[0].is_met_by(values) || !*known[1].is_met_by(values)) continue;
      ASSERT_TRUE(*wanted.is_met_by(values)) << wanted.text();
    }
  }
  EXPECT_GT(implications, 100);
}

TEST(Target, KnowsWhichCardsHave32ByteAccesses) {
  EXPECT_EQ(Target::named("sm_90a").widest_global_access, 16);
  EXPECT_EQ(Target::named("sm_100f").widest_global_access, 32);
  EXPECT_EQ(Target::named("").widest_global_access, 16);
}

}  // namespace
}  // namespace requirement_test
