#include "prove/enumeration.h"

#include <map>

#include "prove/guard.h"

namespace wideload::analysis {
namespace {

constexpr int max_bits = 14;
constexpr std::size_t max_nodes = 400;

// For each node, how many of its low bits matter. Operands come before their uses.
using Demands = std::map<Value, int>;

// The bits of an operand that `bits` of the result hang on.
int bits_of_operands(const Graph& graph, const Node& node, int bits) {
  constexpr int all = 64;
  if (!is_binary(node.op)) return bits;
  if (node.op <= Op::mul || (node.op >= Op::bit_and && node.op <= Op::bit_xor)) return bits;
  const Node& right = graph[node.b];
  if (!right.is_constant() || right.detail > 1 << max_bits) return all;
  if (node.op == Op::shr_u || node.op == Op::shr_s) return bits + static_cast<int>(right.detail);
  if (!std::has_single_bit(right.detail)) return all;
  if (node.op == Op::rem_s) return std::countr_zero(right.detail);
  return node.op == Op::div_s ? bits + std::countr_zero(right.detail) : all;
}

// Returns false if something else than arithmetic on parameters goes into the value.
bool demand(const Graph& graph, Value value, int bits, Demands& demands) {
  const Node& node = graph[value];
  bits = std::min(bits, static_cast<int>(std::bit_width(node.known.bits.high)));
  const auto [known, added] = demands.try_emplace(value, bits);
  if (!added && known->second >= bits) return true;
  known->second = bits;
  if (node.op == Op::constant || node.op == Op::parameter) return true;
  if (demands.size() > max_nodes || node.op < Op::zero_extend ||
      (node.op > Op::select && !is_binary(node.op)))
    return false;
  if (node.op == Op::select)
    return demand(graph, node.a, 1, demands) && demand(graph, node.b, bits, demands) &&
           demand(graph, node.c, bits, demands);
  bits = bits_of_operands(graph, node, bits);
  return demand(graph, node.a, bits, demands) && (node.b == no_value || demand(graph, node.b, bits, demands));
}

int free_bits(const Graph& graph, const Demands& demands) {
  int sum = 0;
  for (const auto& [value, bits] : demands) sum += graph[value].op == Op::parameter ? bits : 0;
  return sum;
}

// The demanded nodes, each with the places of its operands among them.
class Evaluator {
 public:
  Evaluator(const Graph& graph, const Demands& demands) : values_(demands.size()) {
    for (const auto& [value, bits] : demands) {
      const Node& node = graph[value];
      places_[value] = steps_.size();
      steps_.push_back({&node, bits, node.a == no_value ? 0 : graph[node.a].width, places_[node.a],
                        places_[node.b], places_[node.c]});
    }
  }

  bool holds(Value predicate) const { return values_[places_.at(predicate)] != 0; }

  // `choice` has the bits of all parameters, one after another. Returns false for a division by zero.
  bool run(u64 choice) {
    for (std::size_t at = 0; at < steps_.size(); ++at) {
      const auto& [node, bits, operand_width, a, b, c] = steps_[at];
      std::optional<u64> result = node->detail;
      if (node->op == Op::parameter) {
        result = choice & low_mask(bits);
        choice >>= bits;
      } else if (node->op == Op::select) {
        result = values_[values_[a] != 0 ? b : c];
      } else if (is_binary(node->op)) {
        result = apply(node->op, operand_width, values_[a], values_[b]);
      } else if (node->op != Op::constant) {
        result = (node->op == Op::sign_extend ? as_signed(values_[a], operand_width) : values_[a]) &
                 low_mask(node->width);
      }
      if (!result) return false;
      values_[at] = *result;
    }
    return true;
  }

 private:
  struct Step {
    const Node* node;
    int bits, operand_width;
    std::size_t a, b, c;
  };
  std::vector<Step> steps_;
  std::map<Value, std::size_t> places_;
  std::vector<u64> values_;
};

}  // namespace

bool holds_in_every_case(const Graph& graph, Value claim, Value guard) {
  Demands demands;
  if (!demand(graph, claim, 1, demands) || free_bits(graph, demands) > max_bits) return false;
  const Demands of_the_claim = demands;
  std::vector<Literal> tests;
  for (const Literal& test : literals_of(graph, guard, from_remainder)) {
    Demands own, with_it = demands;
    const auto is_claimed = [&](const auto& part) {
      return graph[part.first].op == Op::parameter && of_the_claim.contains(part.first);
    };
    if (!demand(graph, test.condition, 1, own) || std::ranges::none_of(own, is_claimed)) continue;
    if (!demand(graph, test.condition, 1, with_it) || free_bits(graph, with_it) > max_bits) continue;
    demands = std::move(with_it);
    tests.push_back(test);
  }
  Evaluator evaluator(graph, demands);
  const auto holds = [&](const Literal& test) { return evaluator.holds(test.condition) == test.holds; };
  for (u64 choice = 0, cases = u64{1} << free_bits(graph, demands); choice < cases; ++choice) {
    if (!evaluator.run(choice) || (!evaluator.holds(claim) && std::ranges::all_of(tests, holds)))
      return false;
  }
  return true;
}

}  // namespace wideload::analysis
