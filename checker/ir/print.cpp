#include "ir/print.h"

#include <fmt/core.h>

#include <array>

#include "support/text.h"

namespace wideload::analysis {
namespace {

constexpr std::array op_names{
    "constant",    "parameter",   "special",    "variable",   "unknown",    "load",          "shuffle",
    "loop_value",  "counter",     "after_loop", "loop_exit",  "to_generic", "from_generic",  "is_space",
    "zero_extend", "sign_extend", "truncate",   "select",     "count_ones", "leading_zeros", "reverse_bits",
    "add",         "sub",         "mul",        "mul_high_u", "mul_high_s", "div_u",         "div_s",
    "rem_u",       "rem_s",       "shl",        "shr_u",      "shr_s",      "and",           "or",
    "xor",         "equal",       "less_u",     "less_s"};
static_assert(op_names.size() == static_cast<std::size_t>(Op::less_s) + 1);

constexpr std::array ingredient_names{"thread",    "block",      "shape",       "iteration",
                                      "parameter", "pointer",    "data",        "lane-data",
                                      "remainder", "congruence", "hidden-test", "own-memory"};
static_assert(1 << (ingredient_names.size() - 1) == from_own_memory);

std::vector<std::string> what_is_known(const Node& node) {
  const Known& known = node.known;
  std::vector<std::string> parts;
  if (known.bits.low != 0 || known.bits.high < low_mask(node.width) >> 1)
    parts.push_back(fmt::format("{}..{}", known.bits.low, known.bits.high));
  if (const int bits = std::min(known.bits.known_low_bits(), node.width); bits > 0)
    parts.push_back(fmt::format("ends in {:0{}b}", known.bits.ones & low_mask(bits), bits));
  if (known.origin.is_address())
    parts.push_back(
        fmt::format("{} address{}", name_of(known.origin.space),
                    known.origin.root == no_value ? "" : fmt::format(" in %{}", known.origin.root)));
  if (node.loop >= 0) parts.push_back(fmt::format("loop {}", node.loop));
  for (std::size_t bit = 0; bit < ingredient_names.size(); ++bit) {
    if (node.has(1 << bit)) parts.emplace_back(ingredient_names[bit]);
  }
  return parts;
}

}  // namespace

std::string print_operand(const Graph& graph, Value value) {
  const Node& node = graph[value];
  return node.is_constant() ? std::to_string(as_signed(node.detail, std::max(node.width, 2)))
                            : fmt::format("%{}", value);
}

std::string print(const Graph& graph, Value value) {
  const Node& node = graph[value];
  std::vector<std::string> operands;
  for (const Value operand : {node.a, node.b, node.c}) {
    if (operand != no_value) operands.push_back(print_operand(graph, operand));
  }
  std::string text = fmt::format("%{} = {}.{}", value, op_names[static_cast<int>(node.op)], node.width);
  if (!operands.empty()) text += " " + wideload::join(operands, ", ");
  const std::vector<std::string> known = what_is_known(node);
  return known.empty() ? text : text + "  ; " + wideload::join(known, ", ");
}

}  // namespace wideload::analysis
