#pragma once

#include <map>
#include <optional>

#include "analysis/context.h"

namespace wideload::analysis {

/// Finds bounds such as `i < n` over a store of the elements i to i + 3.
class TailJudge {
 public:
  explicit TailJudge(Context& context) : context_(context), graph_(context.graph) {}

  std::optional<Tail> judge(const Access& access);

 private:
  /// A comparison as `slack >= 0`.
  struct Bound {
    Polynomial slack;
    const ptx::Instruction* test;
  };
  const std::vector<Bound>& bounds_over(const Access& access);
  void add_bounds(Value guard, Value counter, std::vector<Bound>& bounds);
  bool holds_elements_of(const Access& access, i64 bytes) const;
  std::optional<Tail> judge(const Access& access, const Bound& bound);
  std::optional<Tail> find_witness(const Access& access, const Polynomial& room, const Polynomial& limit,
                                   int elements);

  Context& context_;
  Graph& graph_;
  std::map<std::pair<Value, int>, std::vector<Bound>> bounds_;
};

}  // namespace wideload::analysis
