#include "prove/inequalities.h"

#include <ranges>

namespace wideload::analysis {
namespace {

constexpr std::size_t max_tests = 16, max_facts = 24, max_terms = 12;
constexpr int max_facts_combined = 2;
constexpr int work_for_one_question = 400;

// A bound past `vast` is as good as none, and no sum of finite ones comes back from `endless`.
constexpr Wide vast = Wide{1} << 80, endless = Wide{1} << 100;
constexpr i64 max_coefficient = i64{1} << 36;

Range signed_range(int width) {
  if (width == 1) return {0, 1};
  return {-(Wide{1} << (width - 1)), (Wide{1} << (width - 1)) - 1};
}

Range meet(const Range& a, const Range& b) { return {std::max(a.low, b.low), std::min(a.high, b.high)}; }
Range hull(const Range& a, const Range& b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

Wide saturated_product(Wide a, Wide b) {
  Wide product = 0;
  const bool overflows = __builtin_mul_overflow(a, b, &product) || product > vast || product < -vast;
  return !overflows ? product : (a < 0) == (b < 0) ? endless : -endless;
}

Range times(const Range& a, const Range& b) {
  const auto [low, high] = std::minmax({saturated_product(a.low, b.low), saturated_product(a.low, b.high),
                                        saturated_product(a.high, b.low), saturated_product(a.high, b.high)});
  return {std::min(low, vast), std::max(high, -vast)};
}

Wide floor_quotient(Wide a, Wide positive) { return a / positive - (a % positive < 0 ? 1 : 0); }

i64 coefficient_of(const Term& term) { return static_cast<i64>(term.coefficient); }

bool is_modest(const Polynomial& polynomial) {
  return polynomial.terms().size() <= max_terms &&
         std::ranges::all_of(polynomial.terms(), [](const Term& term) {
           return coefficient_of(term) < max_coefficient && coefficient_of(term) > -max_coefficient;
         });
}

bool is_number(const Node& node) { return node.known.origin.kind == Origin::Kind::number; }

}  // namespace

Inequalities::Inequalities(const Graph& graph, Induction& induction, Value guard, const Premises& premises)
    : graph_(graph),
      induction_(induction),
      ignored_caps_(premises.ignored_caps),
      work_left_(work_for_one_question),
      ranges_(premises.ranges.begin(), premises.ranges.end()) {
  for (const auto& [lesser, greater] : premises.ascending)
    add_fact(Polynomial::atom(greater).plus(Polynomial::atom(lesser), -1).plus(Polynomial::constant(1), -1));
  std::vector<Literal> tests = literals_of(graph, guard);
  std::erase_if(tests, [&](const Literal& test) { return !is_comparison(graph[test.condition].op); });
  tests.resize(std::min(tests.size(), max_tests));
  std::ranges::sort(tests);  // What was computed first may bound what goes into the rest.
  for (const Literal& test : tests) assume(test);
}

Range Inequalities::range_of(Value value) {
  work_left_ = work_for_one_question;
  return range_by_facts(exact(value));
}

const Polynomial& Inequalities::congruent(Value value) {
  if (const auto found = polynomials_.find(value); found != polynomials_.end()) return found->second;
  std::optional<Polynomial> expanded = --work_left_ < 0 ? std::nullopt : expand(value);
  if (!expanded || !is_modest(*expanded)) expanded = Polynomial::atom(value);
  return polynomials_.try_emplace(value, *std::move(expanded)).first->second;
}

std::optional<Polynomial> Inequalities::expand(Value value) {
  const Node& node = graph_[value];
  if (node.width == 1) return std::nullopt;
  switch (node.op) {
    case Op::constant:
      return Polynomial::constant(as_signed(node.detail, node.width));
    case Op::variable:
      return Polynomial();
    case Op::after_loop:
    case Op::to_generic:
    case Op::from_generic:
    case Op::truncate:
      return congruent(node.a);
    case Op::sign_extend:
      return graph_[node.a].width > 1 ? std::optional(exact(node.a)) : std::nullopt;
    case Op::zero_extend: {
      const Polynomial narrow = exact(node.a);
      return -highest(narrow.scaled(-1), max_facts_combined) >= 0 ? std::optional(narrow) : std::nullopt;
    }
    case Op::bit_or:
      if (!graph_[node.a].known.bits.is_disjoint_from(graph_[node.b].known.bits)) return std::nullopt;
      [[fallthrough]];
    case Op::add:
      return congruent(node.a).plus(congruent(node.b));
    case Op::sub:
      return congruent(node.a).plus(congruent(node.b), -1);
    case Op::mul:
      return congruent(node.a).times(congruent(node.b));
    case Op::loop_value:
      if (!induction_.moves_evenly(value, node.loop)) return std::nullopt;
      return congruent(induction_.closed_form(value));
    default:
      return std::nullopt;
  }
}

Polynomial Inequalities::exact(Value value) {
  const Polynomial& polynomial = congruent(value);
  const Range all = signed_range(graph_[value].width);
  const bool fits = interval(polynomial).is_within(all) || range_by_facts(polynomial).is_within(all);
  return fits ? polynomial : Polynomial::atom(value);
}

Range Inequalities::range_of_atom(Value atom) {
  if (const auto found = ranges_.find(atom); found != ranges_.end()) return found->second;
  const Node& node = graph_[atom];
  Range range = signed_range(node.width);
  // The known bits of an address are not those of its offset.
  if (is_number(node) && node.known.bits.high <= range.high)
    range = {node.known.bits.low, node.known.bits.high};
  const bool is_counter = node.op == Op::counter && graph_.loops[node.loop].counter == atom;
  if (is_counter) range.low = 0;
  ranges_[atom] = range;
  const bool picks_an_offset = node.op == Op::select && node.known.origin.root != no_value &&
                               graph_[node.b].known.origin == graph_[node.c].known.origin &&
                               !graph_.extreme_in(node);
  if (--work_left_ < 0 || !(is_number(node) || picks_an_offset) || node.width == 1) return range;

  if (is_counter) {
    for (const Literal& test : literals_of(graph_, graph_.loops[node.loop].continues))
      bound_counter(node.loop, test);
    return ranges_[atom];
  }
  range = meet(range, range_by_operation(atom));
  return ranges_[atom] = meet(ranges_[atom], range);
}

Range Inequalities::range_of_select(Value atom) {
  const Node& node = graph_[atom];
  const Polynomial yes = exact(node.b), no = exact(node.c);
  const Range b = range_by_facts(yes), c = range_by_facts(no);
  const auto extreme = graph_.extreme_in(node);
  if (!extreme) return hull(b, c);
  const bool is_least = extreme == Graph::Extreme::least;
  const bool is_cap = is_least && (graph_[node.b].is_constant() || graph_[node.c].is_constant());
  if (is_cap && node.has(ignored_caps_)) return hull(b, c);

  const bool orders_as_signed = graph_[node.a].op == Op::less_s || (b.low >= 0 && c.low >= 0);
  if (!orders_as_signed) {
    if (!is_least || (b.low < 0 && c.low < 0)) return hull(b, c);
    return {0, (b.low >= 0 ? b : c).high};
  }
  for (const Polynomial* arm : {&yes, &no}) {
    if (!arm->is_constant()) add_fact(arm->plus(Polynomial::atom(atom), -1).scaled(is_least ? 1 : -1));
  }
  return is_least ? Range{std::min(b.low, c.low), std::min(b.high, c.high)}
                  : Range{std::max(b.low, c.low), std::max(b.high, c.high)};
}

Range Inequalities::range_by_operation(Value atom) {
  const Node& node = graph_[atom];
  const Range any = signed_range(node.width);
  const auto range = [&](Value operand) {
    return is_number(graph_[operand]) ? range_by_facts(exact(operand)) : any;
  };
  if (node.op == Op::select) return range_of_select(atom);
  if (node.op == Op::loop_value) {  // A stride that is halved, as in a reduction.
    const Node& next = graph_[node.b];
    const bool shrinks = (next.op == Op::shr_u || next.op == Op::shr_s || next.op == Op::div_s) &&
                         next.a == atom && graph_[next.b].is_constant() &&
                         as_signed(graph_[next.b].detail, node.width) > 0;
    return shrinks && range(node.a).low >= 0 ? Range{0, range(node.a).high} : any;
  }
  if (node.op < Op::div_u || node.op > Op::bit_xor) return any;

  const Range a = range(node.a), b = range(node.b);
  if (node.op == Op::bit_and && (a.low >= 0 || b.low >= 0))
    return {0, std::min(a.low >= 0 ? a.high : any.high, b.low >= 0 ? b.high : any.high)};
  const bool is_fixed = b.low == b.high;
  const bool rounds_down =
      node.op == Op::bit_and && is_fixed && std::has_single_bit(static_cast<u64>(-b.low));
  if (rounds_down) return {a.low & b.low, a.high & b.low};
  if (node.op == Op::shr_s && is_fixed && b.low >= 0 && b.low < node.width)
    return {a.low >> b.low, a.high >> b.low};
  if (node.op == Op::rem_u && b.low > 0 && a.low < 0) return {0, b.high - 1};
  if (node.op == Op::rem_s && b.low > 0 && a.low < 0) return {1 - b.high, b.high - 1};
  if (a.low < 0 || b.low < 0 || a.high < a.low || b.high < b.low) return any;
  switch (node.op) {
    case Op::div_u:
    case Op::div_s:
      return b.low > 0 ? Range{a.low / b.high, a.high / b.low} : any;
    case Op::rem_u:
    case Op::rem_s:
      return b.low > 0 ? Range{0, std::min(a.high, b.high - 1)} : any;
    case Op::shl:
      return b.high < node.width && a.high << b.high <= any.high ? Range{a.low << b.low, a.high << b.high}
                                                                 : any;
    case Op::shr_u:
    case Op::shr_s:
      return {a.low >> std::min<Wide>(b.high, 64), a.high >> std::min<Wide>(b.low, 64)};
    default: {
      // "Or" and "exclusive or" change no bit of the larger operand above those that the smaller one has.
      const auto [smaller, larger] = std::minmax(a.high, b.high);
      return {0, larger | low_mask(std::bit_width(static_cast<u64>(smaller)))};
    }
  }
}

Range Inequalities::interval(const Polynomial& polynomial) {
  Range sum;
  for (const Term& term : polynomial.terms()) {
    Range product{coefficient_of(term), coefficient_of(term)};
    for (const Value atom : term.monomial.atoms()) product = times(product, range_of_atom(atom));
    sum = {sum.low + product.low, sum.high + product.high};
  }
  return sum;
}

// Adding a multiple of a fact can only raise a polynomial, and may cancel the term that made it look high.
Wide Inequalities::highest(const Polynomial& polynomial, int facts_to_use) {
  Wide best = interval(polynomial).high;
  for (std::size_t index = 0; index < facts_.size() && facts_to_use > 0 && work_left_ > 0; ++index) {
    const Polynomial fact = facts_[index];  // Ranging an atom may add facts.
    for (const Term& term : fact.terms() | std::views::reverse) {
      const auto ours = static_cast<i64>(polynomial.coefficient_of(term.monomial)),
                 theirs = coefficient_of(term);
      if (term.monomial.degree() == 0 || ours == 0 || (ours < 0) == (theirs < 0) || ours % theirs != 0)
        continue;
      const i64 factor = -ours / theirs;
      if (factor >= i64{1} << 24) continue;
      --work_left_;
      const Polynomial raised = polynomial.plus(fact, factor);
      if (is_modest(raised)) best = std::min(best, highest(raised, facts_to_use - 1));
      break;
    }
  }
  return best;
}

Range Inequalities::range_by_facts(const Polynomial& polynomial) {
  const Range plain = interval(polynomial);
  if (facts_.empty() || polynomial.is_constant()) return plain;
  return {-highest(polynomial.scaled(-1), max_facts_combined), highest(polynomial, max_facts_combined)};
}

void Inequalities::add_fact(const Polynomial& not_negative) {
  if (!is_modest(not_negative)) return;
  const Polynomial variable = not_negative.without_constant();
  if (variable.terms().size() != 1 || variable.terms()[0].monomial.degree() != 1) {
    if (facts_.size() < max_facts && !variable.is_zero()) facts_.push_back(not_negative);
    return;
  }
  const Value atom = variable.terms()[0].monomial.atoms()[0];
  const i64 factor = coefficient_of(variable.terms()[0]),
            constant = static_cast<i64>(not_negative.constant_term());
  const Range range = range_of_atom(atom);
  ranges_[atom] = meet(range, factor > 0 ? Range{-floor_quotient(constant, factor), range.high}
                                         : Range{range.low, floor_quotient(constant, -factor)});
}

// The compiler tests `1 <= n && n <= 768` as `n - 1 < 768` without a sign.
void Inequalities::narrow(Value value, Range range) {
  const Node& node = graph_[value];
  if (node.op == Op::add && graph_[node.b].is_constant()) {
    const i64 added = as_signed(graph_[node.b].detail, node.width);
    const Range before{range.low - added, range.high - added};
    if (before.is_within(signed_range(node.width))) return narrow(node.a, before);
  }
  const Polynomial read = exact(value);
  if (read == Polynomial::atom(value)) polynomials_[value] = read;
  if (range.low > -max_coefficient && range.low < max_coefficient)
    add_fact(read.plus(Polynomial::constant(static_cast<u64>(range.low)), -1));
  if (range.high > -max_coefficient && range.high < max_coefficient)
    add_fact(Polynomial::constant(static_cast<u64>(range.high)).plus(read, -1));
}

// `lesser + gap <= greater`
void Inequalities::assume_ordered(Value lesser, Value greater, int gap, Op comparison) {
  if (graph_[greater].is_constant() && graph_[lesser].has(ignored_caps_)) return;
  if (comparison == Op::less_u) {
    const Range above = range_by_facts(exact(greater));
    if (above.low < 0) return;
    narrow(lesser, {0, above.high - gap});
  }
  const Polynomial below = exact(lesser), above = exact(greater);
  // What may have wrapped is known only as a whole, so later uses have to see it as one too.
  if (below == Polynomial::atom(lesser)) polynomials_[lesser] = below;
  if (above == Polynomial::atom(greater)) polynomials_[greater] = above;
  if (comparison == Op::less_s || !above.is_constant())
    add_fact(above.plus(below, -1).plus(Polynomial::constant(gap), -1));
}

// Values that are ordered and not equal are at least 1 apart.
void Inequalities::assume_apart(Value a, Value b) {
  const Polynomial gap = exact(b).plus(exact(a), -1);
  const Range range = range_by_facts(gap);
  if (range.low == 0 || range.high == 0)
    add_fact(gap.scaled(range.low == 0 ? 1 : -1).plus(Polynomial::constant(1), -1));
}

void Inequalities::assume(Literal literal) {
  const Node& test = graph_[literal.condition];
  const Node &a = graph_[test.a], &b = graph_[test.b];
  if (a.width == 1 || !is_number(a) || !is_number(b)) return;
  if (test.op != Op::equal)
    return literal.holds ? assume_ordered(test.a, test.b, 1, test.op)
                         : assume_ordered(test.b, test.a, 0, test.op);
  if (!b.is_constant()) {
    if (!literal.holds) assume_apart(test.a, test.b);
    return;
  }
  const Wide constant = as_signed(b.detail, b.width);
  if (literal.holds) return narrow(test.a, {constant, constant});
  // A value that is not at one end of its range is further in.
  const Range range = range_by_facts(exact(test.a));
  if (range.low == constant && constant < range.high) narrow(test.a, {constant + 1, range.high});
  if (range.high == constant && constant > range.low) narrow(test.a, {range.low, constant - 1});
}

void Inequalities::bound_counter(int loop, Literal goes_on) {
  const Node& test = graph_[goes_on.condition];
  if (!is_comparison(test.op) || test.loop != loop || graph_[test.a].width == 1) return;
  const Node &left = graph_[test.a], &right = graph_[test.b];
  const bool are_comparable =
      (is_number(left) && is_number(right)) ||
      (test.op == Op::equal && left.known.origin == right.known.origin && left.known.origin.root != no_value);
  const Node& limit = goes_on.holds ? right : left;
  if (!are_comparable ||
      ((test.op == Op::equal || limit.is_constant()) && (ignored_caps_ & from_iteration) != 0))
    return;

  // The test is `room >= 0`, or for an equality `room != 0`, where room is `start + slope * counter`.
  const Value counter = graph_.loops[loop].counter;
  const Polynomial a = congruent(test.a), b = congruent(test.b);
  const Polynomial room = goes_on.holds ? b.plus(a, -1).plus(Polynomial::constant(1), -1) : a.plus(b, -1);
  Polynomial start, slope;
  for (const Term& term : room.terms()) {
    const auto rest = term.monomial.divided_by(Monomial(counter));
    const Monomial others = rest.value_or(term.monomial);
    const auto is_steady = [&](Value atom) {
      return graph_.encloses(graph_[atom].loop, graph_.loops[loop].outer);
    };
    if (!std::ranges::all_of(others.atoms(), is_steady)) return;
    Polynomial& part = rest ? slope : start;
    part = part.plus(Polynomial({others, term.coefficient}));
  }

  if (test.op == Op::equal) {
    const auto step = static_cast<i64>(slope.constant_term());
    if (goes_on.holds || !slope.is_constant() || step == 0) return;
    Polynomial last;
    for (const Term& term : start.terms()) {
      if (coefficient_of(term) % step != 0) return;
      last = last.plus(Polynomial({term.monomial, static_cast<u64>(-coefficient_of(term) / step)}));
    }
    const Range range = range_by_facts(last);
    if (range.low < 0) return;
    ranges_[counter].high = std::min(ranges_[counter].high, range.high);
    return add_fact(last.plus(Polynomial::atom(counter), -1));
  }

  const Wide least_step = -interval(slope).high;
  if (least_step <= 0) return;
  const Range before = ranges_[counter];
  const Wide last = std::max<Wide>(floor_quotient(range_by_facts(start).high, least_step) + 1, 0);
  // That holds if neither side wraps on the way there. The atoms' ranges are all known by now.
  Range allowed = signed_range(left.width);
  if (test.op == Op::less_u) allowed.low = 0;
  interval(a);
  interval(b);
  ranges_[counter].high = std::min(last, before.high);
  if (!interval(a).is_within(allowed) || !interval(b).is_within(allowed)) {
    ranges_[counter] = before;
    return;
  }
  // The test passed in the iteration before, or on entry.
  if (range_by_facts(start.plus(slope, -1)).low >= 0) add_fact(room.plus(slope, -1));
}

}  // namespace wideload::analysis
