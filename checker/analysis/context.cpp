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
      warps(program, assumed),
      shapes(shapes_to_try(program)) {
  for (Value value = 0, end = graph.size(); value < end && !launch.assumptions.empty(); ++value) {
    if (graph[value].op != Op::parameter) continue;
    const auto fact = std::ranges::find(launch.assumptions, describe(program, value), &Assumption::name);
    if (fact == launch.assumptions.end()) continue;
    assumed[value] = *fact;
    given.assume_ending(value, fact->value, std::countr_zero(static_cast<u64>(fact->modulus)));
  }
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
