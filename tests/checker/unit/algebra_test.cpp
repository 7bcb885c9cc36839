// The provers on small graphs, and each abstraction against the numbers that it stands for.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "ir/print.h"
#include "prove/expansion.h"
#include "prove/inequalities.h"
#include "prove/prover.h"

namespace algebra_test {
namespace {

using namespace wideload::analysis;

class Algebra : public testing::Test {
 protected:
  Value input(int index) {
    return graph.named(Op::parameter, 32, index, {Bits::any(32), {}, {}, from_parameter});
  }
  Value number(i64 value) { return graph.constant(value, 32); }
  Value sum(Value x, Value y) { return graph.binary(Op::add, x, y); }
  Value times(Value x, i64 factor) { return graph.binary_with(Op::mul, x, factor); }
  Value less(Value x, Value y) { return graph.binary(Op::less_s, x, y); }
  Value is_multiple(Value x, u64 of) {
    return graph.binary_with(Op::equal, graph.binary_with(Op::bit_and, x, of - 1), 0);
  }

  // The index of `for (i = thread; i < limit; i += step)`.
  Value index_of_loop(Value limit, i64 step) {
    const int loop = graph.open_loop();
    const Value index = graph.fresh(Op::loop_value, 32, anything(32), thread),
                next = sum(index, number(step));
    graph.close_loop_value(index, next);
    graph.loops[loop].continues = less(next, limit);
    graph.settle();
    return index;
  }

  std::pair<i64, i64> range(Value value, Value guard, const Premises& premises = {}) {
    const Range found = Inequalities(graph, induction, guard, premises).range_of(value);
    return {found.low, found.high};
  }

  Graph graph;
  Induction induction{graph};
  Congruences facts{graph, induction};
  const Value a = input(0), b = input(1), always = graph.truth(true);
  const Value thread =
      graph.named(Op::special, 32, thread_index, {Bits::between(0, 255), {}, {}, from_thread});
};

TEST(Polynomial, MultipliesOutAndCancels) {
  const Polynomial x = Polynomial::atom(1), y = Polynomial::atom(2);
  EXPECT_EQ(x.plus(y).times(x.plus(y, -1)), x.times(x)->plus(*y.times(y), -1));
  EXPECT_TRUE(x.scaled(16).modulo_bits(4).is_zero());
  EXPECT_TRUE(x.scaled(4).plus(Polynomial::constant(2)).cannot_vanish());
  EXPECT_FALSE(x.scaled(2).plus(Polynomial::constant(4)).cannot_vanish());
  EXPECT_FALSE(x.times(x)->times(*x.times(x))->times(x).has_value());
}

TEST(Bits, AdmitEveryResultOfTheirOperands) {
  std::mt19937_64 dice(3);
  for (int round = 0; round < 20'000; ++round) {
    const int width = std::array{8, 32, 64}[dice() % 3];
    const auto some = [&] {
      return (dice() % 4 == 0 ? -(dice() % 9) : dice() >> dice() % 64) & low_mask(width);
    };
    const std::array x{some(), some()}, y{some(), some()};
    const Op op = static_cast<Op>(static_cast<int>(Op::add) +
                                  dice() % (static_cast<int>(Op::less_s) - static_cast<int>(Op::add) + 1));
    const Bits left = join(Bits::exactly(x[0]), Bits::exactly(x[1])),
               right = join(Bits::exactly(y[0]), Bits::exactly(y[dice() % 2]));
    const auto result = apply(op, width, x[dice() % 2], y[0]);
    ASSERT_TRUE(!result || combine(op, width, left, right).admits(*result)) << "round " << round;
  }
}

TEST_F(Algebra, TheGraphSharesAndPrintsItsNodes) {
  EXPECT_EQ(sum(a, b), sum(b, a));
  const Value offset = graph.binary_with(Op::shl, thread, 2);
  EXPECT_EQ(print(graph, offset),
            fmt::format("%{} = mul.32 %{}, 4  ; 0..1020, ends in 00, thread", offset, thread));
}

TEST_F(Algebra, OnlyAnExactReciprocalIsADivision) {
  const auto divided = [&](Value high, int shift) {
    return sum(graph.binary_with(Op::shr_u, high, 31), graph.binary_with(Op::shr_s, high, shift));
  };
  const auto high_half = [&](i64 magic) { return graph.binary_with(Op::mul_high_s, a, magic); };
  EXPECT_EQ(divided(high_half(1431655766), 0), graph.binary_with(Op::div_s, a, 3));
  EXPECT_EQ(divided(high_half(1041204193), 3), graph.binary_with(Op::div_s, a, 33));
  EXPECT_EQ(divided(sum(high_half(-1840700269), a), 2), graph.binary_with(Op::div_s, a, 7));
  EXPECT_EQ(graph[divided(high_half(1431655767), 0)].op, Op::add);
  EXPECT_EQ(graph[divided(high_half(-1840700269), 2)].op, Op::add);
}

TEST_F(Algebra, AFactAboutASumCarriesOverToItsMultiples) {
  facts.assume({is_multiple(sum(a, b), 4), true});
  EXPECT_TRUE(facts.residue(sum(times(a, 4), times(b, 4)), 4).is_zero());
  EXPECT_FALSE(facts.residue(times(a, 4), 4).is_zero());
  EXPECT_FALSE(facts.is_contradictory());
  facts.assume({is_multiple(sum(a, b), 2), false});
  EXPECT_TRUE(facts.is_contradictory());
}

TEST_F(Algebra, RoundingIsProvedCaseByCase) {
  EXPECT_TRUE(facts.residue(graph.binary(Op::sub, a, graph.binary_with(Op::rem_s, a, 4)), 2).is_zero());
  const Value chosen = graph.select(is_multiple(a, 4), a, number(8));
  EXPECT_TRUE(proves_multiple(graph, facts, chosen, 2, always));
  EXPECT_FALSE(proves_multiple(graph, facts, chosen, 3, always));
}

TEST_F(Algebra, AChainOfConditionalStepsStaysShort) {
  Value at = number(0);
  for (int step = 0; step < 200; ++step) at = graph.select(less(b, number(step)), sum(at, a), at);
  EXPECT_LE(facts.residue(at, 2).terms().size(), 8U);
  facts.assume({is_multiple(a, 4), true});
  EXPECT_TRUE(facts.residue(at, 2).is_zero());
}

TEST_F(Algebra, ALoopValueExpandsToItsClosedForm) {
  const Value index = index_of_loop(a, 256);
  const Polynomial expected = Polynomial::atom(thread).plus(Polynomial::atom(graph.loops[0].counter), 256);
  EXPECT_EQ(Expansion(graph, induction).of(index), expected);
}

TEST_F(Algebra, TestsBoundAValue) {
  EXPECT_EQ(range(times(a, 4), graph.binary_with(Op::less_u, a, 100)), std::pair(0L, 396L));
  EXPECT_EQ(range(a, graph.binary_with(Op::less_u, sum(a, number(-1)), 8)), std::pair(1L, 8L));
  EXPECT_EQ(range(graph.binary(Op::sub, a, thread), less(thread, a), {{{a, {0, 50}}}}), std::pair(1L, 50L));
}

TEST_F(Algebra, ASumThatMayWrapHasNoBound) {
  EXPECT_EQ(range(sum(a, number(1)), less(number(0), a)).first, std::numeric_limits<std::int32_t>::min());
}

TEST_F(Algebra, ALoopsTestBoundsItsIndexIfItHeldOnEntry) {
  const Value index = index_of_loop(a, 256), from_the_end = graph.binary(Op::sub, sum(a, number(-1)), index);
  const Premises at_most_768{{{a, {0, 768}}}};
  EXPECT_EQ(range(index, less(thread, a), at_most_768), std::pair(0L, 767L));
  EXPECT_EQ(range(from_the_end, less(thread, a), at_most_768), std::pair(0L, 767L));
  EXPECT_LT(range(from_the_end, always, at_most_768).first, 0);
}

}  // namespace
}  // namespace algebra_test
