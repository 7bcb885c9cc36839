// The Graph's constructors that rewrite what they are given into one spelling.
#include "ir/graph.h"

namespace wideload::analysis {
namespace {

constexpr u64 largest_index_mask = 1 << 16;

bool commutes(Op op) {
  return op == Op::add || op == Op::mul || op == Op::equal || (op >= Op::bit_and && op <= Op::bit_xor);
}

}  // namespace

Value Graph::negated_in(Value value) const {
  const Node& node = nodes_[value];
  return node.op == Op::bit_xor && node.width == 1 && nodes_[node.b].is(1) ? node.a : no_value;
}

std::optional<Graph::Extreme> Graph::extreme_in(const Node& node) const {
  if (node.op != Op::select) return std::nullopt;
  const Node& test = nodes_[node.a];
  const bool orders = test.op == Op::less_s || test.op == Op::less_u;
  if (!orders || std::minmax(test.a, test.b) != std::minmax(node.b, node.c)) return std::nullopt;
  return test.a == node.b ? Extreme::least : Extreme::greatest;
}

// The compiler divides a signed x by 2^k by shifting x + ((x >> 31) >>> (32 - k)).
Value Graph::signed_quotient(Value biased, u64 divisor) {
  const Node& sum = nodes_[biased];
  if (sum.op != Op::add || !std::has_single_bit(divisor) || divisor >> (sum.width - 1) != 0) return no_value;
  for (const auto& [x, addend] : {std::pair{sum.a, sum.b}, std::pair{sum.b, sum.a}}) {
    const Node& bias = nodes_[addend];
    if (bias.op != Op::shr_u || !nodes_[bias.b].is(sum.width - std::countr_zero(divisor))) continue;
    const Node& sign = nodes_[bias.a];
    if ((divisor == 2 && bias.a == x) ||
        (sign.op == Op::shr_s && sign.a == x && nodes_[sign.b].is(sum.width - 1))) {
      return binary_with(Op::div_s, x, divisor);
    }
  }
  return no_value;
}

// It divides by any other constant by multiplying with 2^shift / divisor, rounded up, and shifting.
Value Graph::unsigned_quotient(Value product, u64 shift) {
  const Node& node = nodes_[product];
  if ((node.op != Op::mul && node.op != Op::mul_high_u) || !nodes_[node.b].is_constant() || shift >= 64)
    return no_value;
  const Node& x = nodes_[node.a];
  const u128 magic = nodes_[node.b].detail, largest = x.known.bits.high;
  const u128 scale = u128{1} << (shift + (node.op == Op::mul ? 0 : node.width));
  if (magic % 2 == 0 || (node.op == Op::mul && largest * magic > low_mask(node.width))) return no_value;
  const u128 divisor = (scale + magic - 1) / magic;
  const bool is_exact =
      divisor > 2 && divisor < largest && magic > 1 && (magic * divisor - scale) * largest < scale;
  if (!is_exact) return no_value;
  const Value narrow = x.op == Op::zero_extend ? x.a : node.a;
  return resize(binary_with(Op::div_u, narrow, static_cast<u64>(divisor)), node.width);
}

// For a signed x it takes the high half h of that product, and adds the sign: `(h >>> 31) + (h >> shift)`.
// A factor that is too large to be signed wraps, and x is added to h to make up for it.
Value Graph::signed_reciprocal(Value sign, Value shifted) {
  const int width = nodes_[sign].width;
  if (nodes_[sign].op != Op::shr_u || !nodes_[nodes_[sign].b].is(width - 1)) return no_value;
  const Value high = nodes_[sign].a;
  const Node& shift = nodes_[shifted];
  const bool is_shifted = shift.op == Op::shr_s && shift.a == high && nodes_[shift.b].is_constant();
  if (is_shifted ? nodes_[shift.b].detail >= static_cast<u64>(width) : shifted != high) return no_value;

  const bool wraps = nodes_[high].op == Op::add;
  const Node& product = nodes_[wraps ? nodes_[high].b : high];
  if (product.op != Op::mul_high_s || !nodes_[product.b].is_constant() ||
      (wraps && nodes_[high].a != product.a))
    return no_value;
  const u128 magic = nodes_[product.b].detail;
  if (magic < 2 || wraps != (magic >> (width - 1) != 0)) return no_value;
  const u128 scale = u128{1} << (width + (is_shifted ? nodes_[shift.b].detail : 0));
  const u128 divisor = (scale + magic - 1) / magic, error = magic * divisor - scale;
  const bool is_exact = error > 0 && error <= scale >> (width - 1) && divisor >> (width - 1) == 0;
  return is_exact ? binary_with(Op::div_s, product.a, static_cast<u64>(divisor)) : no_value;
}

// `x - x / k * k`, or `x + x / k * -k`.
Value Graph::remainder(Value dividend, Value product, bool is_subtracted) {
  const Node& node = nodes_[product];
  if (node.op != Op::mul || !nodes_[node.b].is_constant()) return no_value;
  const Node& quotient = nodes_[node.a];
  const u64 divisor = (is_subtracted ? nodes_[node.b].detail : -nodes_[node.b].detail) & low_mask(node.width);
  const bool matches =
      (quotient.op == Op::div_u || (quotient.op == Op::div_s && !std::has_single_bit(divisor))) &&
      quotient.a == dividend && divisor != 0 && nodes_[quotient.b].is(divisor);
  return matches ? binary(quotient.op == Op::div_u ? Op::rem_u : Op::rem_s, dividend, quotient.b) : no_value;
}

Value Graph::simplified(Op op, Value a, Value b) {
  const Node &x = nodes_[a], &y = nodes_[b];
  const int width = x.width;
  if (a == b) {
    if (op == Op::sub || op == Op::bit_xor) return constant(0, width);
    if (op == Op::bit_and || op == Op::bit_or) return a;
    if (is_comparison(op)) return truth(op == Op::equal);
  }
  if ((op == Op::bit_and || op == Op::bit_or) && (negated_in(a) == b || negated_in(b) == a)) {
    return truth(op == Op::bit_or);
  }
  for (const auto& [sign, shifted] : {std::pair{a, b}, std::pair{b, a}}) {
    const Value quotient = op == Op::add ? signed_reciprocal(sign, shifted) : no_value;
    if (quotient != no_value) return quotient;
  }
  // A branch on `p || q` is reached by `p | (!p & q)`.
  for (const auto& [first, second] : {std::pair{a, b}, std::pair{b, a}}) {
    const Node& both = nodes_[second];
    if (op != Op::bit_or || width != 1 || both.op != Op::bit_and) continue;
    const auto excludes = [&](Value test) { return negated_in(test) == first || negated_in(first) == test; };
    if (excludes(both.a)) return either(first, both.b);
    if (excludes(both.b)) return either(first, both.a);
  }
  if (!y.is_constant()) return op == Op::add || op == Op::sub ? remainder(a, b, op == Op::sub) : no_value;

  const u64 k = y.detail, all = low_mask(width);
  const bool chains = x.op == op && commutes(op) && op != Op::equal && nodes_[x.b].is_constant();
  if (chains) return binary_with(op, x.a, *apply(op, width, nodes_[x.b].detail, k));
  switch (op) {
    case Op::add:
      return k == 0 ? a : no_value;
    case Op::sub:
      return binary_with(Op::add, a, -k);
    case Op::mul:
    case Op::div_s:
      return k == 1 ? a : no_value;
    case Op::shl:
      return binary_with(Op::mul, a, k < 64 ? u64{1} << k : 0);
    case Op::div_u:
      return std::has_single_bit(k) ? binary_with(Op::shr_u, a, std::countr_zero(k)) : no_value;
    case Op::rem_u:
      return std::has_single_bit(k) ? binary_with(Op::bit_and, a, k - 1) : no_value;
    case Op::shr_u:
      return k == 0 ? a : unsigned_quotient(a, k);
    case Op::shr_s:
      return k == 0 ? a : k < 63 ? signed_quotient(a, u64{1} << k) : no_value;
    case Op::bit_or:
      if (k == 0) return a;
      return width > 1 && x.known.bits.is_disjoint_from(y.known.bits) ? binary(Op::add, a, b) : no_value;
    case Op::bit_xor:
      return k == 0 ? a : k == all && width > 1 ? binary(Op::sub, b, a) : no_value;
    case Op::bit_and: {
      if ((k | x.known.bits.zeros) == ~u64{0}) return a;
      // `4 * (x % 32)` is spelled `(4 * x) & 124` in one place and as it stands in another.
      const u64 scale = x.op == Op::mul && nodes_[x.b].is_constant() ? nodes_[x.b].detail : 0;
      if (std::has_single_bit(scale) && k < largest_index_mask && x.known.ingredients == from_thread)
        return binary_with(Op::mul, binary_with(Op::bit_and, x.a, k / scale), scale);
      const Value quotient = signed_quotient(a, -k & all);
      return quotient != no_value ? binary_with(Op::mul, quotient, -k) : no_value;
    }
    case Op::equal:
      if (x.op != Op::select || !nodes_[x.b].is_constant() || !nodes_[x.c].is_constant()) return no_value;
      return select(x.a, truth(x.b == b), truth(x.c == b));
    default:
      return no_value;
  }
}

Value Graph::binary(Op op, Value a, Value b) {
  const auto rank = [&](Value value) { return std::pair(nodes_[value].is_constant(), value); };
  if (commutes(op) && rank(a) > rank(b)) std::swap(a, b);
  if (const Value simpler = simplified(op, a, b); simpler != no_value) return simpler;
  return intern({.op = op, .width = is_comparison(op) ? 1 : nodes_[a].width, .a = a, .b = b});
}

Value Graph::select(Value condition, Value yes, Value no) {
  if (nodes_[condition].is(1) || yes == no) return yes;
  if (nodes_[condition].is(0)) return no;
  if (const Value opposite = negated_in(condition); opposite != no_value) return select(opposite, no, yes);
  if (nodes_[yes].width == 1) return either(both(condition, yes), both(negation(condition), no));
  return intern({.op = Op::select, .width = nodes_[yes].width, .a = condition, .b = yes, .c = no});
}

Value Graph::resize(Value a, int width, bool is_signed) {
  const Node& node = nodes_[a];
  if (width == node.width) return a;
  if (width > node.width) return unary(is_signed ? Op::sign_extend : Op::zero_extend, a, width);
  if (node.op == Op::zero_extend || node.op == Op::sign_extend || node.op == Op::truncate) {
    return resize(node.a, width, node.op == Op::sign_extend);
  }
  return unary(Op::truncate, a, width);
}

}  // namespace wideload::analysis
