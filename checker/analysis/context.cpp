#include "analysis/context.h"

#include "analysis/naming.h"
#include "prove/prover.h"

namespace wideload::analysis {

Context::Context(Program translated, const Launch& launch)
    : program(std::move(translated)),
      graph(program.graph),
      induction(graph),
      expansion(graph, induction),
      unassumed(graph, induction),
      given(graph, induction),
      warps(program, induction, assumed),
      reach(warps),
      solver(warps),
      shapes(shapes_to_try(program)) {
  for (int index = 0; index < std::ssize(program.accesses); ++index) {
    const Value address = program.accesses[index].address;
    if (address != no_value && graph[address].known.origin.root != no_value)
      accesses_by_root_[graph[address].known.origin.root].push_back(index);
  }
  for (Value value = 0, end = graph.size(); value < end; ++value) {
    if (graph[value].op != Op::parameter) continue;
    parameters.push_back(value);
    if (launch.assumptions.empty()) continue;
    const auto fact = std::ranges::find(launch.assumptions, describe(program, value), &Assumption::name);
    if (fact == launch.assumptions.end()) continue;
    assumed[value] = *fact;
    given.assume_ending(value, fact->value, std::countr_zero(static_cast<u64>(fact->modulus)));
  }
}

const std::vector<int>& Context::accesses_to(Value root) const {
  static const std::vector<int> none;
  const auto found = accesses_by_root_.find(root);
  return found == accesses_by_root_.end() ? none : found->second;
}

Value Context::is_inside_its_array(Value address, int bytes) {
  const Value root = graph[address].known.origin.root;
  const Value offset = graph.binary(Op::sub, address, graph.resize(root, graph[address].width));
  return graph.binary_with(Op::less_u, offset, std::max<i64>(program.bytes_of_variable(root) - bytes + 1, 0));
}

Congruences& Context::with_aligned(const std::vector<Value>& bases, int bits) {
  const auto [entry, added] = aligned_.try_emplace({bases, bits}, given.branch());
  if (!added) return entry->second;
  for (const Value base : bases) {
    Congruences attempt = entry->second.branch();
    attempt.assume_ending(base, 0, bits);
    if (!attempt.is_contradictory()) entry->second = std::move(attempt);
  }
  return entry->second;
}

Congruences& Context::under(Congruences& facts, Value guard) {
  const auto key = std::pair(&facts, literals_of(graph, guard, from_congruence));
  if (key.second.empty()) return facts;
  if (const auto known = guarded_.find(key); known != guarded_.end()) return known->second;
  return guarded_.emplace(key, under_guard(graph, facts, guard)).first->second;
}

}  // namespace wideload::analysis
