#include "ir/induction.h"

#include <map>
#include <set>

namespace wideload::analysis {

namespace {

constexpr int max_nodes_walked = 20'000;
constexpr std::size_t max_steps_kept = 8, max_steps_in_a_form = 48;

// Any multiple of `6 * x` or of `20 * x` is one of `2 * x`, so the steps of a long switch come to a few.
std::vector<Value> common_steps(Graph& graph, const std::vector<Value>& steps, int width) {
  std::map<Value, u64> factors;  // By what they multiply; all their bits.
  for (const Value step : steps) {
    const Node& node = graph[step];
    if (node.is_constant()) {
      factors[graph.constant(1, width)] |= node.detail;
    } else if (node.op == Op::mul && graph[node.b].is_constant()) {
      factors[node.a] |= graph[node.b].detail;
    } else {
      factors[step] |= 1;
    }
  }
  std::vector<Value> common;
  common.reserve(factors.size());
  for (const auto& [unit, bits] : factors) common.push_back(graph.binary_with(Op::mul, unit, bits & -bits));
  return common;
}

}  // namespace

struct Induction::Walk {
  std::vector<Value> steps;
  bool every_iteration = true;  // Each step is taken exactly once.
  int budget = max_nodes_walked;
  std::set<std::pair<Value, Value>> selects{};  // With the target that they are known to lead back to.
};

bool Induction::leads_back(Value from, Value target, Walk& walk) {
  if (from == target) return true;
  const Node& node = graph_[from];
  const int loop = graph_[target].loop;
  if (node.loop < loop || --walk.budget < 0) return false;

  // Of a step that changes, all that can be kept is the power of two that divides it.
  const auto grain_of = [&](Value step) {
    return graph_.constant(u64{1} << std::min(graph_[step].known.bits.trailing_zeros(), 63), node.width);
  };
  const auto through = [&](Value rest, Value step, bool subtracts) {
    // A walk that fails leaves steps only behind a branch, where one too many does no harm.
    if (!leads_back(rest, target, walk)) return false;
    if (graph_[step].loop >= loop || node.op == Op::bit_xor) {
      step = grain_of(step);
      walk.every_iteration = false;
    }
    walk.steps.push_back(subtracts ? graph_.binary_with(Op::mul, step, -1) : step);
    return true;
  };
  switch (node.op) {
    case Op::add:
    case Op::bit_xor:
      return through(node.a, node.b, false) || through(node.b, node.a, false);
    case Op::sub:
      return through(node.a, node.b, true);
    case Op::after_loop:
      return leads_back(node.a, target, walk);
    case Op::select:
      walk.every_iteration = false;
      if (walk.selects.contains({from, target})) return true;
      return leads_back(node.b, target, walk) && leads_back(node.c, target, walk) &&
             walk.selects.emplace(from, target).second;
    case Op::loop_value: {
      walk.every_iteration = false;
      const std::size_t before = walk.steps.size();
      const bool steps_itself = node.loop != loop && leads_back(node.b, from, walk);
      for (std::size_t at = before; at < walk.steps.size(); ++at) {
        if (graph_[walk.steps[at]].loop >= loop) walk.steps[at] = grain_of(walk.steps[at]);
      }
      return steps_itself && leads_back(node.a, target, walk);
    }
    default:
      return false;
  }
}

Value Induction::closed_form(Value loop_value) {
  const auto [entry, added] = forms_.try_emplace(loop_value, no_value);
  const Node& node = graph_[loop_value];
  Walk walk;
  if (!added || !leads_back(node.b, loop_value, walk)) return entry->second;

  if (!walk.every_iteration) {
    std::ranges::sort(walk.steps);
    walk.steps.erase(std::unique(walk.steps.begin(), walk.steps.end()), walk.steps.end());
    if (walk.steps.size() > max_steps_kept) walk.steps = common_steps(graph_, walk.steps, node.width);
    if (walk.steps.size() > max_steps_in_a_form) return no_value;
  }
  graph_.current_loop = node.loop;
  Value sum = node.a;
  for (const Value step : walk.steps) {
    const Value count = walk.every_iteration ? graph_.resize(graph_.loops[node.loop].counter, node.width)
                                             : graph_.fresh(Op::counter, node.width,
                                                            {Bits::any(node.width), {}, {}, from_iteration});
    sum = graph_.binary(Op::add, sum, graph_.binary(Op::mul, step, count));
  }
  even_[loop_value] = walk.every_iteration;
  return entry->second = sum;
}

bool Induction::moves_evenly(Value value, int loop) {
  const Node& node = graph_[value];
  if (node.loop != loop) return node.loop < loop;
  if (node.op == Op::loop_value) return closed_form(value) != no_value && even_[value];
  if (const auto known = even_.find(value); known != even_.end()) return known->second;
  const bool is_sum = node.op == Op::add || node.op == Op::sub;
  const bool is_scaled = node.op == Op::mul && std::min(graph_[node.a].loop, graph_[node.b].loop) < loop;
  const bool is_conversion =
      keeps_low_bits(node.op) && node.op >= Op::to_generic && node.width >= 32 && graph_[node.a].width >= 32;
  return even_[value] = is_conversion ? moves_evenly(node.a, loop)
                                      : (is_sum || is_scaled) && moves_evenly(node.a, loop) &&
                                            moves_evenly(node.b, loop);
}

}  // namespace wideload::analysis
