#pragma once

#include <unordered_map>

#include "ir/graph.h"

namespace wideload::analysis {

/// Writes loop values without their recurrence: `p += step` is `p0 + step * counter`. A value that moves by
/// several steps, or only sometimes, gets a counter of its own for each step.
class Induction {
 public:
  explicit Induction(Graph& graph) : graph_(graph) {}

  /// Nothing if the value is not always its start plus something.
  Value closed_form(Value loop_value);

  /// Whether every iteration of `loop` adds the same to a value, as long as nothing wraps.
  bool moves_evenly(Value value, int loop);

 private:
  struct Walk;
  bool leads_back(Value from, Value target, Walk& walk);

  Graph& graph_;
  std::unordered_map<Value, Value> forms_;
  std::unordered_map<Value, bool> even_;
};

}  // namespace wideload::analysis
