#include "rules/index_overflow/narrowings.h"

#include <limits>

namespace wideload::analysis {
namespace {

constexpr i64 most_signed = std::numeric_limits<std::int32_t>::max(),
              most_unsigned = std::numeric_limits<std::uint32_t>::max();
constexpr std::size_t max_nodes_visited = 48;
constexpr i64 largest_scale = 1 << 20;

class Walk {
 public:
  explicit Walk(Context& context) : graph_(context.graph), expansion_(context.expansion) {}

  void visit(Value value, i64 scale) {
    const Node& node = graph_[value];
    if (node.width != 64 || node.known.bits.high < most_signed || std::ranges::count(seen_, value) != 0)
      return;
    if (seen_.size() == max_nodes_visited) {
      found.has_wide_offset = true;
      return;
    }
    seen_.push_back(value);
    if (add_narrowing(value, scale)) return;
    if (node.op == Op::mul && graph_[node.b].is_constant() && graph_[node.b].detail <= largest_scale &&
        scale <= largest_scale)
      return visit(node.a, scale * static_cast<i64>(graph_[node.b].detail));

    const bool is_sum = node.op == Op::add || node.op == Op::sub || node.op == Op::loop_value;
    const bool passes_on = is_sum || node.op == Op::select || node.op == Op::after_loop;
    // A pointer that steps through a loop has no index at all.
    const bool steps = node.op == Op::loop_value && graph_[node.b].op != Op::sign_extend &&
                       graph_[node.b].op != Op::zero_extend;
    if (steps || (!passes_on && !node.known.origin.is_address() && !node.is_constant()))
      found.has_wide_offset = true;
    if (!passes_on && node.op != Op::mul) return;
    for (const Value operand : {node.a, node.b, node.c}) {
      if (operand != no_value) visit(operand, scale);
    }
  }

  Narrowings found;

 private:
  bool add_narrowing(Value value, i64 scale) {
    const Node& node = graph_[value];
    if (node.op == Op::sign_extend || node.op == Op::zero_extend) {
      const Node& narrow = graph_[node.a];
      if (narrow.width == 32 && narrow.known.bits.high > most_signed)
        found.all.push_back(
            {value, expansion_.of(node.a), node.op == Op::sign_extend ? most_signed : most_unsigned, scale});
      return true;
    }
    if (!is_binary(node.op) || !graph_[node.b].is_constant()) return false;
    const u64 constant = graph_[node.b].detail;
    if (node.op == Op::shr_s && constant <= 32 && constant > 16 &&
        graph_[node.a].known.bits.trailing_zeros() >= 32) {
      found.all.push_back(
          {value, expansion_.of(node.a).shifted_right(32), most_signed, scale << (32 - constant)});
      return true;
    }
    // A mask of 32 ones, which may have been moved up past a product with the element's size.
    const int shift = static_cast<int>(std::bit_width(constant)) - 32;
    if (node.op != Op::bit_and || shift < 0 || shift > 16) return false;
    const bool keeps_32_bits =
        ((constant | graph_[node.a].known.bits.zeros) & low_mask(32 + shift)) == low_mask(32 + shift);
    if (!keeps_32_bits || expansion_.of(node.a).trailing_zeros() < shift) return false;
    found.all.push_back({value, expansion_.of(node.a).shifted_right(shift), most_unsigned, scale << shift});
    return true;
  }

  const Graph& graph_;
  Expansion& expansion_;
  std::vector<Value> seen_;
};

}  // namespace

Narrowings narrowings_in(Context& context, Value value) {
  Walk walk(context);
  walk.visit(value, 1);
  return std::move(walk.found);
}

std::vector<Narrowing> narrowings_in_test(Context& context, Value test) {
  const Node& node = context.graph[test];
  Walk walk(context);
  for (const Value operand : {node.a, node.b}) {
    walk.visit(operand, 1);
    if (context.graph[operand].width == 32 && context.graph[operand].known.bits.high > most_signed)
      walk.found.all.push_back(
          {operand, context.expansion.of(operand), node.op == Op::less_s ? most_signed : most_unsigned});
  }
  return std::move(walk.found.all);
}

}  // namespace wideload::analysis
