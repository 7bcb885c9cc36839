#include "prove/prover.h"

#include <unordered_set>

namespace wideload::analysis {
namespace {

constexpr int max_cases = 40;
constexpr int max_visits = 20'000;

class Prover {
 public:
  Prover(Graph& graph, const Congruences& facts, int bits) : graph_(graph), facts_(facts), bits_(bits) {}

  bool prove(Value value, Value guard) {
    if (graph_[guard].known.bits.high == 0) return true;
    if (++cases_ > max_cases || visits_ > max_visits) return false;
    Congruences facts = under_guard(graph_, facts_, guard);
    const Polynomial residue = facts.residue(value, bits_);
    if (facts.is_contradictory() || residue.is_zero()) return true;

    const Value condition = undecided(residue, guard);
    if (condition == no_value) return false;
    for (const bool holds : {false, true}) {
      std::unordered_map<Value, Value> rebuilt{{condition, graph_.truth(holds)}};
      const Value assumed = holds ? condition : graph_.negation(condition);
      const Value narrower = graph_.both(rebuild(guard, condition, rebuilt), assumed);
      if (!prove(rebuild(value, condition, rebuilt), narrower)) return false;
    }
    return true;
  }

 private:
  Value undecided(const Polynomial& residue, Value guard) {
    std::unordered_set<Value> seen;
    for (const Term& term : residue.terms()) {
      for (const Value atom : term.monomial.atoms()) {
        if (graph_[atom].width == 1 && !decided(atom, guard)) return first_test(atom);
      }
    }
    for (const Literal& literal : literals_of(graph_, guard, from_congruence)) {
      const Op op = graph_[literal.condition].op;
      if (op == Op::bit_and || op == Op::bit_or) return first_test(literal.condition);
      if (const Value found = select_in(literal.condition, seen); found != no_value) return first_test(found);
    }
    return no_value;
  }

  // A select inside a loop value outlives the substitution of its condition.
  bool decided(Value condition, Value guard) {
    const Value test = first_test(condition);
    return std::ranges::any_of(literals_of(graph_, guard),
                               [&](Literal literal) { return literal.condition == test; });
  }

  Value first_test(Value condition) const {
    const Node& node = graph_[condition];
    if (node.op < Op::bit_and || node.op > Op::bit_xor) return condition;
    const bool prefers_b = graph_[node.b].has(from_congruence) && !graph_[node.a].has(from_congruence);
    return first_test(prefers_b ? node.b : node.a);
  }

  Value select_in(Value value, std::unordered_set<Value>& seen) {
    if (value == no_value || !graph_[value].has(from_congruence) || !seen.insert(value).second)
      return no_value;
    const Node& node = graph_[value];
    if (node.op < Op::after_loop || ++visits_ > max_visits) return no_value;
    if (node.op == Op::select) return node.a;
    const Value found = select_in(node.a, seen);
    return found != no_value ? found : select_in(node.b, seen);
  }

  Value rebuild(Value value, Value oldest, std::unordered_map<Value, Value>& rebuilt) {
    if (value < oldest) return value;
    if (const auto known = rebuilt.find(value); known != rebuilt.end()) return known->second;
    const Node& node = graph_[value];
    if (++visits_ > max_visits) return value;
    const auto part = [&](Value operand) { return rebuild(operand, oldest, rebuilt); };
    Value result = value;
    if (node.op == Op::loop_value) {
      const Value form = facts_.induction().closed_form(value);
      if (form != no_value) result = part(form);
    } else if (node.op == Op::select) {
      result = graph_.select(part(node.a), part(node.b), part(node.c));
    } else if (is_binary(node.op)) {
      result = graph_.binary(node.op, part(node.a), part(node.b));
    } else if (node.op >= Op::after_loop) {
      result = graph_.unary(node.op, part(node.a), node.width, node.detail);
    }
    return rebuilt[value] = result;
  }

  Graph& graph_;
  const Congruences& facts_;
  int bits_;
  int cases_ = 0, visits_ = 0;
};

}  // namespace

Congruences under_guard(const Graph& graph, const Congruences& facts, Value guard) {
  Congruences all = facts.branch();
  const std::vector<Literal> literals = literals_of(graph, guard, from_congruence);
  for (auto literal = literals.rbegin(); literal != literals.rend(); ++literal) all.assume(*literal);
  return all;
}

bool proves_multiple(Graph& graph, const Congruences& facts, Value value, int bits, Value guard) {
  return Prover(graph, facts, bits).prove(value, guard);
}

}  // namespace wideload::analysis
