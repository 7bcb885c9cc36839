#include "ir/transfer.h"

#include "ir/graph.h"

namespace wideload::analysis {
namespace {

constexpr Origin unclear{Origin::Kind::unclear};

// Each space is a window of generic addresses that starts at a multiple of at least this many bits.
constexpr int window_alignment_bits = 16;

Origin join(const Origin& a, const Origin& b) {
  if (a.kind != b.kind || a.is_generic != b.is_generic) return unclear;
  return {a.kind, a.is_generic, a.space == b.space ? a.space : Space::generic,
          a.root == b.root ? a.root : no_value};
}

Content join(Content a, Content b) { return a == b ? a : Content::crafted; }

Origin origin_of_binary(Op op, const Node& a, const Node& b) {
  constexpr Origin::Kind number = Origin::Kind::number;
  const Origin &left = a.known.origin, &right = b.known.origin;
  if (left.kind == number && right.kind == number) return {};
  switch (op) {
    case Op::add:
    case Op::bit_or:
    case Op::bit_xor:
      return right.kind == number ? left : left.kind == number ? right : unclear;
    case Op::sub:
      if (left.is_address() && left == right) return {};
      return right.kind == number ? left : unclear;
    case Op::bit_and:
      if (!b.is_constant()) return unclear;
      return b.detail < 4096 ? Origin{} : b.detail >> (b.width - 1) != 0 ? left : unclear;
    case Op::rem_u:
    case Op::rem_s:
      return {};
    default:
      return is_comparison(op) ? Origin{} : unclear;
  }
}

Origin converted(const Node& node, Origin from) {
  const auto space = static_cast<Space>(node.detail);
  const bool to_generic = node.op == Op::to_generic;
  if (!from.is_address() || from.space == Space::generic)
    return {Origin::Kind::address, to_generic, space, from.root};
  if (from.is_generic == to_generic) return unclear;
  // A pointer into another space stays what it was, so that its use can be reported.
  if (from.space != space) return to_generic ? unclear : from;
  from.is_generic = to_generic;
  return from;
}

// Integers that are shifted up to an exponent, or mixed with a large constant, are being made into floats.
Content content_of_binary(Op op, const Node& a, const Node& b) {
  using enum Content;
  const Content left = a.known.content, right = b.known.content;
  if (left == floating || left == crafted || right == floating || right == crafted) return crafted;
  const i64 large = i64{1} << std::max(a.width / 2 - 1, 0);
  const auto is_large = [&](const Node& node) {
    const i64 value = as_signed(node.detail, node.width);
    return node.is_constant() && (value >= large || value <= -large);
  };
  // Dividing by a constant is multiplying by a large one.
  const bool is_reciprocal =
      op >= Op::mul && op <= Op::mul_high_s && b.is_constant() && !std::has_single_bit(b.detail);
  if (is_large(a) || (is_large(b) && !is_reciprocal) || op == Op::shl) return crafted;
  const bool is_bitwise = op >= Op::shl && op <= Op::bit_xor;
  return is_bitwise && left != integer ? crafted : integer;
}

Known binary(Op op, const Node& a, const Node& b) {
  Known known{combine(op, a.width, a.known.bits, b.known.bits), origin_of_binary(op, a, b),
              content_of_binary(op, a, b), a.known.ingredients | b.known.ingredients};
  const bool masks = op == Op::bit_and && a.width > 1 && b.is_constant() && (b.detail & 0xff) != 0xff;
  if (masks || (op >= Op::mul_high_u && op <= Op::rem_s)) known.ingredients |= from_remainder;
  // `x & 255` mostly picks a byte, but tests a multiple of 256 if it is compared with zero.
  const bool tests_low_bytes = op == Op::equal && a.op == Op::bit_and && b.is(0) && !a.has(from_data) &&
                               a.known.bits.high < 1 << 16 && a.width > 1 &&
                               a.has(from_parameter | from_pointer);
  if (tests_low_bytes) known.ingredients |= from_remainder;
  if (op == Op::equal && (known.ingredients & from_remainder) != 0) known.ingredients |= from_congruence;
  return known;
}

// The position of a size's lowest bit is a test of its alignment that no congruence shows.
Known of_bits_counted(const Node& node, const Node& a) {
  const bool is_count = node.op != Op::reverse_bits;
  const Bits any = is_count ? Bits::between(0, a.width) : Bits::any(node.width);
  return {a.is_constant() ? Bits::exactly(apply_unary(node.op, a.width, a.detail)) : any,
          {},
          is_count ? Content::integer : Content::crafted,
          obscured(a.known.ingredients) | (a.has(from_parameter) ? from_hidden_test : 0)};
}

Known selected(const Node& condition, const Node& yes, const Node& no) {
  Known known = join(yes.known, no.known);
  if (yes.is_constant() != no.is_constant()) {  // Clamping keeps an integer, and null is no other object.
    const Node &literal = yes.is_constant() ? yes : no, &other = yes.is_constant() ? no : yes;
    if (literal.detail < 4096) known.content = other.known.content;
    if (literal.is(0)) known.origin = other.known.origin;
  }
  if (condition.known.bits.is_constant()) known = condition.known.bits.low != 0 ? yes.known : no.known;
  known.ingredients |= condition.known.ingredients;
  return known;
}

}  // namespace

Known join(const Known& a, const Known& b) {
  return {join(a.bits, b.bits), join(a.origin, b.origin), join(a.content, b.content),
          a.ingredients | b.ingredients};
}

int obscured(int ingredients) {
  const bool may_test = (ingredients & (from_pointer | from_congruence)) != 0;
  return (ingredients & ~(from_congruence | from_remainder)) | (may_test ? from_hidden_test : 0);
}

Known transfer(const Graph& graph, const Node& node) {
  if (node.a == no_value || node.op == Op::loop_value) return node.known;
  const Node& a = graph[node.a];
  if (is_binary(node.op)) return binary(node.op, a, graph[node.b]);
  Known known = a.known;
  switch (node.op) {
    case Op::select:
      return selected(a, graph[node.b], graph[node.c]);
    case Op::load:
      known = node.known;
      known.ingredients = (known.ingredients & (from_pointer | from_hidden_test | from_own_memory)) |
                          from_data | (a.known.ingredients & from_position);
      if (node.b != no_value) known.ingredients |= from_thread;
      if ((known.ingredients & from_thread) != 0) known.ingredients |= from_lane_data;
      break;
    case Op::shuffle:
      known.ingredients |= obscured(a.known.ingredients) | graph[node.b].known.ingredients;
      break;
    case Op::zero_extend:
    case Op::sign_extend:
    case Op::truncate:
      known.bits = resize(a.known.bits, a.width, node.width, node.op == Op::sign_extend);
      // A float fills its register.
      if (a.width < 32 && node.width >= 32 && known.content == Content::data)
        known.content = Content::integer;
      break;
    case Op::count_ones:
    case Op::leading_zeros:
    case Op::reverse_bits:
      return of_bits_counted(node, a);
    case Op::to_generic:
    case Op::from_generic:
      known.bits = Bits::ending_in(
          a.known.bits.ones, std::min(a.known.bits.known_low_bits(), window_alignment_bits), node.width);
      known.origin = converted(node, a.known.origin);
      break;
    case Op::is_space: {
      const Origin& origin = a.known.origin;
      const bool decided = origin.is_address() && origin.is_generic && origin.space != Space::generic;
      known = {decided ? Bits::exactly(origin.space == static_cast<Space>(node.detail)) : Bits::any(1)};
      break;
    }
    default:
      break;
  }
  return known;
}

}  // namespace wideload::analysis
