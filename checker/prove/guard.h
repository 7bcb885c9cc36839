#pragma once

#include <vector>

#include "ir/graph.h"

namespace wideload::analysis {

struct Literal {
  Value condition;
  bool holds;

  auto operator<=>(const Literal&) const = default;
};

/// The conditions that a guard is the conjunction of, the nearest first. Those that have none of
/// `ingredients` are left out, unless that is zero.
std::vector<Literal> literals_of(const Graph& graph, Value guard, int ingredients = 0);

/// Whether every literal of `weaker` is one of `stronger`.
bool implies(const Graph& graph, Value stronger, Value weaker);

}  // namespace wideload::analysis
