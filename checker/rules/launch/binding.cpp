#include "rules/launch/binding.h"

#include <unordered_set>

#include "analysis/naming.h"
#include "prove/enumeration.h"
#include "prove/prover.h"

namespace wideload::analysis {
namespace {

using Kind = Expression::Kind;
using host::Source;

constexpr int callers_alignment_bits = 8;
constexpr u64 most_shared_bytes = 227 << 10;
constexpr std::size_t max_loops_probed = 3;

std::optional<Op> operation_of(Kind kind) {
  static const std::map<Kind, Op> operations{
      {Kind::sum, Op::add},         {Kind::product, Op::mul},    {Kind::quotient, Op::div_s},
      {Kind::remainder, Op::rem_s}, {Kind::shift_left, Op::shl}, {Kind::shift_right, Op::shr_s},
      {Kind::bit_and, Op::bit_and}, {Kind::bit_or, Op::bit_or},  {Kind::bit_xor, Op::bit_xor}};
  const auto found = operations.find(kind);
  return found == operations.end() ? std::nullopt : std::optional(found->second);
}

// None for a bound, and for a modulus that is no power of two.
std::optional<int> bits_of(const Requirement& requirement) {
  const auto modulus = static_cast<u64>(requirement.modulus);
  const bool fits = requirement.kind == Requirement::Kind::congruence && std::has_single_bit(modulus) &&
                    modulus <= 1 << Congruences::max_bits;
  return fits ? std::optional(std::countr_zero(modulus)) : std::nullopt;
}

// The largest number up to `most` for which a test holds, if it holds for the first ones alone.
template <class Holds>
u64 last_where(u64 most, Holds holds) {
  if (holds(most)) return most;
  u64 low = 0;
  while (low + 1 < most) {
    const u64 middle = low + (most - low) / 2;
    (holds(middle) ? low : most) = middle;
  }
  return low;
}

}  // namespace

Binding::Binding(Host& unit, const host::Launch& bound, Context& kernel)
    : launch(bound), host_(unit), graph_(unit.graph), kernel_(kernel) {
  for (const Value parameter : kernel.parameters)
    parameters_.emplace(analysis::describe(kernel.program, parameter), parameter);
}

Value Binding::argument(Value parameter) {
  const auto [known, added] = arguments_.try_emplace(parameter);
  if (added) known->second = host_.argument(launch, kernel_.program, parameter);
  return known->second;
}

Value Binding::symbol(const std::string& name) {
  if (const auto found = parameters_.find(name); found != parameters_.end()) return argument(found->second);
  for (int axis = 0; axis < 3; ++axis) {
    if (name == std::string("blockDim.") + "xyz"[axis]) return launch.block[axis];
    if (name == std::string("gridDim.") + "xyz"[axis]) return launch.grid[axis];
  }
  return no_value;
}

Value Binding::lowered(const Expression& quantity) {
  if (quantity.kind() == Kind::constant) return graph_.constant(quantity.value(), 64);
  if (quantity.kind() == Kind::symbol) return symbol(quantity.name());
  const auto op = operation_of(quantity.kind());
  if (!op && quantity.kind() != Kind::minimum && quantity.kind() != Kind::maximum) return no_value;
  Value result = no_value;
  for (const Expression& operand : quantity.operands()) {
    const Value next = lowered(operand);
    if (next == no_value) return no_value;
    if (result == no_value || op) {
      result = result == no_value ? next : graph_.binary(*op, result, next);
    } else {
      const Value is_less = graph_.binary(Op::less_s, result, next);
      result = quantity.kind() == Kind::minimum ? graph_.select(is_less, result, next)
                                                : graph_.select(is_less, next, result);
    }
  }
  return result;
}

Value Binding::is_met(const Requirement& requirement) {
  const Value quantity = lowered(requirement.quantity);
  if (quantity == no_value) return no_value;
  host::Values& values = host_.values;
  if (requirement.kind == Requirement::Kind::bound)
    return graph_.negation(values.compare(Op::less_s, values.constant(requirement.limit), quantity));
  const Value excess = graph_.binary_with(Op::sub, quantity, requirement.remainder);
  return values.compare(Op::equal, graph_.binary_with(Op::rem_u, excess, requirement.modulus),
                        values.constant(0));
}

Value Binding::imported(Value value) {
  const Node& node = kernel_.graph[value];
  if (node.is_constant()) return graph_.constant(node.detail, node.width);
  if (node.has(from_position | from_data)) return no_value;
  if (const auto known = imported_.find(value); known != imported_.end()) return known->second;
  if (node.op == Op::parameter) {
    const Value passed = argument(value);
    // The prover takes a flag apart where it is a select.
    const bool is_a_flag = graph_[passed].known.bits.high == 1;
    return imported_[value] = is_a_flag
                                  ? graph_.select(host_.values.truth(passed), graph_.constant(1, node.width),
                                                  graph_.constant(0, node.width))
                                  : graph_.resize(passed, node.width);
  }
  if (node.op == Op::special && node.has(from_shape)) {
    const auto& extents = node.detail >= grid_size ? launch.grid : launch.block;
    return graph_.resize(extents[node.detail % 3], node.width);
  }
  std::array operands{node.a, node.b, node.c};
  for (Value& operand : operands) {
    if (operand == no_value) continue;
    operand = imported(operand);
    if (operand == no_value) return imported_[value] = no_value;
  }
  const auto [a, b, c] = operands;
  if (is_binary(node.op)) return imported_[value] = graph_.binary(node.op, a, b);
  if (node.op == Op::select) return imported_[value] = graph_.select(a, b, c);
  const bool is_the_same_number = keeps_low_bits(node.op) && node.op >= Op::to_generic;
  return imported_[value] =
             is_the_same_number ? graph_.resize(a, node.width, node.op == Op::sign_extend) : no_value;
}

Value Binding::guard_of(const Access& access) {
  const auto [known, added] = guards_.try_emplace(access.guard, launch.guard);
  if (!added) return known->second;
  for (const auto& [condition, holds] : literals_of(kernel_.graph, access.guard)) {
    if (const Value test = imported(condition); test != no_value)
      known->second = graph_.both(known->second, holds ? test : graph_.negation(test));
  }
  return known->second;
}

std::vector<Value> Binding::sources_of(const Access& access, std::vector<Value> pending) {
  const Graph& graph = kernel_.graph;
  pending.push_back(access.guard);
  std::vector<Value> passed;
  std::unordered_set<Value> seen;
  while (!pending.empty()) {
    const Value next = pending.back();
    pending.pop_back();
    if (next == no_value || !seen.insert(next).second) continue;
    const Node& node = graph[next];
    if (node.op == Op::parameter) passed.push_back(argument(next));
    if (node.op == Op::special && node.detail < lane_index)
      passed.push_back((node.detail >= block_index ? launch.grid : launch.block)[node.detail % 3]);
    if (node.op == Op::loop_value || node.op == Op::counter)
      pending.push_back(graph.loops[node.loop].continues);
    pending.insert(pending.end(), {node.a, node.b, node.c});
  }
  return host_.leaves_in(passed);
}

bool Binding::may_hide_a_test(const std::vector<Value>& leaves) const {
  return std::ranges::any_of(leaves, [&](Value leaf) {
    const Source source = host_.source_of(leaf);
    if (source != Source::iteration) return source == Source::opaque;
    // Only a test on the way says that the loop has such an iteration.
    return std::ranges::count(launch.iterations, leaf) == 0 ||
           std::ranges::count(host_.leaves_in({launch.guard}), leaf) == 0;
  });
}

bool Binding::may_have_been_set(const std::vector<Value>& leaves) const {
  return std::ranges::any_of(leaves, [&](Value leaf) {
    return std::ranges::any_of(launch.lent,
                               [&](Value pointer) { return host_.values.lies_behind(leaf, pointer); });
  });
}

bool Binding::are_known(const std::vector<Value>& leaves) const {
  return !may_hide_a_test(leaves) &&
         std::ranges::none_of(leaves, [&](Value leaf) { return host_.source_of(leaf) == Source::setting; });
}

Congruences Binding::facts_about(Value value, Pointers pointers) {
  Congruences facts(graph_, host_.induction);
  for (const Value leaf : pointers == Pointers::aligned ? host_.leaves_in({value}) : std::vector<Value>{}) {
    if (graph_[leaf].has(from_pointer)) facts.assume_ending(leaf, 0, callers_alignment_bits);
  }
  return facts;
}

// Sizes are not negative.
Range Binding::range_of(Value value, Value guard) {
  Premises premises;
  for (const Value leaf : host_.leaves_in({value})) {
    if (graph_[leaf].width >= 32 && !graph_[leaf].has(from_pointer))
      premises.ranges[leaf] = {0, low_mask(graph_[leaf].width - 1)};
  }
  const auto under = [&](Value of, Value condition) {
    return Inequalities(graph_, host_.induction, condition, premises).range_of(of);
  };
  const Range whole = under(value, guard);
  // `std::min(n, 1024)` compares in another width than it chooses in, so each arm is taken by itself.
  Value inner = value;
  while (keeps_low_bits(graph_[inner].op) && graph_[inner].width >= 32) inner = graph_[inner].a;
  if (graph_[inner].op != Op::select) return whole;
  Range arms{whole.high, 0};
  for (const auto& [condition, arm] : host_.values.cases_of(inner)) {
    const Range range = under(arm, graph_.both(guard, condition));
    arms = {std::min(arms.low, range.low), std::max(arms.high, range.high)};
  }
  return arms.is_within({0, low_mask(31)}) && arms.high < whole.high ? arms : whole;
}

bool Binding::proves(const Requirement& requirement, Value guard, Pointers pointers) {
  const Value met = is_met(requirement);
  if (met == no_value) return false;
  if (graph_[met].is(1) || (!graph_[met].is(0) && implies(graph_, guard, met))) return true;
  const Value quantity = lowered(requirement.quantity);
  if (requirement.kind == Requirement::Kind::bound)
    return range_of(quantity, guard).high <= requirement.limit;
  const auto bits = bits_of(requirement);
  if (!bits) return false;
  // A guard that only unaligned pointers pass proves nothing by contradicting them.
  Congruences facts = facts_about(quantity, pointers);
  if (pointers == Pointers::aligned && under_guard(graph_, facts, guard).is_contradictory()) return false;
  for (const Literal& test : literals_of(graph_, guard)) {
    if (test.holds && graph_[test.condition].op == Op::equal &&
        !graph_[test.condition].has(from_congruence) && !graph_[graph_[test.condition].b].is_constant())
      facts.assume(test);
  }
  return proves_multiple(graph_, facts, graph_.binary_with(Op::sub, quantity, requirement.remainder), *bits,
                         guard) ||
         holds_in_every_case(graph_, met, guard);
}

Polynomial Binding::residue(const Requirement& requirement, Value guard, Pointers pointers) {
  const Value excess = graph_.binary_with(Op::sub, lowered(requirement.quantity), requirement.remainder);
  const auto bits = bits_of(requirement);
  if (!bits) return Polynomial::atom(excess);
  return under_guard(graph_, facts_about(excess, pointers), guard).residue(excess, *bits);
}

std::vector<Requirement> Binding::restated(const Requirement& requirement) {
  const Value quantity = lowered(requirement.quantity);
  if (quantity == no_value) return {};
  for (const Value leaf : host_.leaves_in({quantity})) {
    if (host_.source_of(leaf) == Source::setting || host_.source_of(leaf) == Source::opaque) return {};
  }
  const Program& program = host_.values.program;
  std::vector<Requirement> all;
  // What holds for one step of a loop holds for all.
  std::unordered_map<Value, Value> replaced;
  for (const Value iteration : launch.iterations) replaced[iteration] = graph_.constant(1, 64);
  if (const Value root = graph_[quantity].known.origin.root; root != no_value && bits_of(requirement)) {
    if (host_.source_of(root) != Source::allocation)
      all.push_back(Requirement::congruence(express(program, root), requirement.modulus));
    replaced[root] = graph_.constant(0, 64);
  }
  const Expression stated = express(program, host_.values.rebuilt(quantity, replaced));
  const Requirement own = requirement.kind == Requirement::Kind::bound
                              ? Requirement::bound(stated, requirement.limit)
                              : Requirement::congruence(stated, requirement.modulus, requirement.remainder);
  if (!own.quantity.symbols().empty() || own.quantity.has(Kind::unknown)) all.push_back(own);
  const auto is_vague = [](const Requirement& one) { return one.text().find("...") != std::string::npos; };
  return std::ranges::any_of(all, is_vague) ? std::vector<Requirement>{} : all;
}

Value Binding::is_valid() {
  host::Values& values = host_.values;
  Value valid = graph_.truth(true), threads = values.constant(1);
  const auto limit = [&](Value value, u64 least, u64 most) {
    valid = graph_.both(
        valid, graph_.negation(values.compare(Op::less_s, value, values.constant(static_cast<i64>(least)))));
    valid = graph_.both(
        valid, graph_.negation(values.compare(Op::less_s, values.constant(static_cast<i64>(most)), value)));
  };
  for (int axis = 0; axis < 3; ++axis) {
    limit(launch.grid[axis], 1, low_mask(axis == 0 ? 31 : 16));
    const auto& given = kernel_.program.setting.block;
    limit(launch.block[axis], given ? (*given)[axis] : 1, given ? (*given)[axis] : Target::max_threads);
    threads = graph_.binary(Op::mul, threads, launch.block[axis]);
  }
  const auto& largest = kernel_.program.kernel.largest_block;
  limit(threads, 1, largest ? largest->volume() : Target::max_threads);
  limit(launch.shared_bytes, 0, most_shared_bytes);
  return valid;
}

std::optional<Scenario> Binding::in_kernel(const Inputs& inputs) {
  if (!host_.holds_under(inputs, is_valid())) return std::nullopt;
  const auto value = [&](Value of) { return host_.value_under(inputs, of).value_or(1); };
  const auto extent = [&](int axis) { return static_cast<int>(value(launch.block[axis])); };
  Scenario scenario{{extent(0), extent(1), extent(2)}, {}, {}, Purpose::witness};
  for (const Value parameter : kernel_.parameters)
    scenario.inputs = scenario.inputs.with(
        parameter, value(argument(parameter)) & low_mask(kernel_.graph[parameter].width));
  for (int axis = 0; axis < 3; ++axis) {
    if (const Value blocks = kernel_.warps.chooser.special(grid_size + axis); blocks != no_value)
      scenario.inputs = scenario.inputs.with(blocks, value(launch.grid[axis]));
  }
  return scenario;
}

Scenario Binding::in_block(Scenario scenario, int axis, u64 index) const {
  if (const Value block = kernel_.warps.chooser.special(block_index + axis); block != no_value && index != 0)
    scenario.inputs = scenario.inputs.with(block, index);
  return scenario;
}

LaneMask Binding::passing(const Scenario& scenario, const Access& access) {
  return kernel_.warps[scenario].passing(access.guard);
}

std::vector<Scenario> Binding::probes(const Inputs& inputs, const Access& access) {
  const auto first = in_kernel(inputs);
  if (!first) return {};
  Scenario second = *first, last = *first;
  for (int axis = 0; axis < 3; ++axis) {
    const u64 blocks = host_.value_under(inputs, launch.grid[axis]).value_or(1);
    second = in_block(second, axis, std::min<u64>(blocks - 1, 1));
    last = in_block(last, axis, last_where(blocks - 1, [&](u64 index) {
                      return passing(in_block(last, axis, index), access) != 0;
                    }));
  }
  std::vector<Scenario> all;
  const auto add = [&](const Scenario& scenario) {
    if (std::ranges::count(all, scenario) == 0 && passing(scenario, access) != 0) all.push_back(scenario);
  };
  for (Scenario scenario : {*first, second, last}) {
    add(scenario);
    scenario.position.warp = static_cast<int>(last_where(scenario.last_warp(), [&](u64 warp) {
      return passing({scenario.shape, scenario.inputs, {static_cast<int>(warp)}, Purpose::witness}, access) !=
             0;
    }));
    add(scenario);
  }
  const std::vector<Scenario> at_the_start = all;
  const Graph& graph = kernel_.graph;
  std::size_t loops = 0;
  for (int loop = access.loop; loop >= 0 && ++loops <= max_loops_probed; loop = graph.loops[loop].outer) {
    if (graph[graph.loops[loop].continues].has(from_data)) continue;
    for (Scenario scenario : at_the_start) {
      for (const int iteration : {1, Position::last_iteration}) {
        scenario.position.loop = loop;
        scenario.position.iteration = iteration;
        add(scenario);
      }
    }
  }
  return all;
}

std::optional<Binding::Thread> Binding::probe_for(const Inputs& inputs, const Access& access,
                                                  Value predicate) {
  for (const Scenario& scenario : probes(inputs, access)) {
    const LaneMask lanes = passing(scenario, access) & kernel_.warps[scenario].passing(predicate);
    if (lanes != 0) return Thread{scenario, first_lane(lanes)};
  }
  return std::nullopt;
}

std::optional<Binding::Thread> Binding::search_for(const Inputs& inputs, const Access& access,
                                                   Value predicate) {
  if (auto thread = probe_for(inputs, access, predicate)) return thread;
  const auto start = in_kernel(inputs);
  if (!start) return std::nullopt;
  Graph& graph = kernel_.graph;
  Aim aim{.predicate = graph.both(access.guard, predicate), .loop = access.loop};
  for (const Choice& choice : start->inputs.choices) aim.fixed.push_back(choice.leaf);
  for (int axis = 0; axis < 3; ++axis) {
    if (const Value block = kernel_.warps.chooser.special(block_index + axis); block != no_value) {
      const u64 blocks = host_.value_under(inputs, launch.grid[axis]).value_or(1);
      aim.predicate = graph.both(aim.predicate, graph.binary_with(Op::less_u, block, blocks));
    }
  }
  const auto found = Solver(kernel_.warps).solve(aim, {*start});
  const LaneMask lanes = found ? kernel_.warps[*found].passing(aim.predicate) : 0;
  return lanes == 0 ? std::nullopt : std::optional(Thread{*found, first_lane(lanes)});
}

Witness Binding::describe(const Access& access, const Thread& thread) {
  Witness witness =
      describe_witness(kernel_.program, access, kernel_.warps[thread.scenario], thread.lane, {});
  witness.inputs.clear();  // They are told in the launcher's names.
  return witness;
}

}  // namespace wideload::analysis
