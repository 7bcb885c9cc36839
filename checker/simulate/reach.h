// The ordinary launches that get to a kernel's accesses.
#pragma once

#include <map>
#include <optional>

#include "simulate/solver.h"

namespace wideload::analysis {

class Reach {
 public:
  explicit Reach(Warps& warps) : warps_(warps), graph_(warps.program.graph), solver_(warps) {}

  /// A scenario in which as many lanes of one warp as could be found pass a guard in a loop. It has round
  /// sizes and aligned pointers wherever those get there, and `shape` unless only another does.
  const std::optional<Scenario>& scenario_for(Value guard, int loop, const ptx::Dimensions& shape);

  /// Whether the scenario gets there only by a size with a remainder or by a pointer that is off: the
  /// access is then in the scalar arm of a test, or in the remainder of a loop.
  bool is_fallback(const Access& access, const Scenario& scenario);

 private:
  Warps& warps_;
  const Graph& graph_;
  Solver solver_;
  std::vector<Scenario> recent_;  // A guard mostly adds a test to one that was just solved.
  std::map<std::pair<Value, ptx::Dimensions>, std::optional<Scenario>> found_;
};

}  // namespace wideload::analysis
