// One kernel at one launch: its parameters stand for the launcher's values.
//
// With `scale<<<rows, 128>>>(m + first, cols)`, the kernel's `row % 16 == 0` becomes a predicate on
// `m + 4 * first`, which the provers try under the launcher's guard. The other way round, inputs of the
// launcher give values to the parameters, the grid and the block, and the kernel's warps are run with those.
#pragma once

#include <map>
#include <optional>

#include "analysis/context.h"
#include "prove/inequalities.h"
#include "rules/launch/host.h"

namespace wideload::analysis {

/// A launcher's limit on an input that is no lower is not about the size of an array on the chip.
inline constexpr i64 largest_cap = 1 << 17;

/// Whether the pointers that a launcher is given count as aligned.
enum class Pointers { unknown, aligned };

class Binding {
 public:
  Binding(Host& unit, const host::Launch& bound, Context& kernel);

  // From the kernel to the launcher.

  Value argument(Value parameter);

  /// None for a quantity that the launch does not settle, such as loaded data.
  Value lowered(const Expression& quantity);
  Value is_met(const Requirement& requirement);

  /// The launch's guard, and those of an access's tests that only the arguments go into.
  Value guard_of(const Access& access);

  /// The launcher's values that go into some of the kernel's, or into whether they are computed.
  std::vector<Value> sources_of(const Access& access, std::vector<Value> kernel_values);

  /// Whether they all are a caller's to choose, or fixed.
  bool are_known(const std::vector<Value>& leaves) const;
  /// Whether one may be the outcome of a test that was not read.
  bool may_hide_a_test(const std::vector<Value>& leaves) const;
  /// Whether one is a field that such code may have set, so that no caller chooses it.
  bool may_have_been_set(const std::vector<Value>& leaves) const;

  bool proves(const Requirement& requirement, Value guard, Pointers pointers);

  /// What is left of a congruence's quantity, less its remainder.
  Polynomial residue(const Requirement& requirement, Value guard, Pointers pointers);
  Range range_of(Value value, Value guard);

  /// In the launcher's names. Empty if they do not tell it.
  std::vector<Requirement> restated(const Requirement& requirement);

  // From the launcher to the kernel.

  /// That the card takes the launch, and that the kernel's launch bounds do.
  Value is_valid();

  /// Some warps that get to an access: the first, the last, and the last that its tests let through.
  std::vector<Scenario> probes(const Inputs& inputs, const Access& access);

  struct Thread {
    Scenario scenario;
    int lane = 0;
  };
  /// Among the probes, one for which a predicate of the kernel holds.
  std::optional<Thread> probe_for(const Inputs& inputs, const Access& access, Value predicate);
  /// The same, or else by a search over the grid.
  std::optional<Thread> search_for(const Inputs& inputs, const Access& access, Value predicate);

  Witness describe(const Access& access, const Thread& thread);

  const host::Launch& launch;

 private:
  Value imported(Value value);
  Value symbol(const std::string& name);
  Congruences facts_about(Value value, Pointers pointers);
  std::optional<Scenario> in_kernel(const Inputs& inputs);
  Scenario in_block(Scenario scenario, int axis, u64 index) const;
  LaneMask passing(const Scenario& scenario, const Access& access);

  Host& host_;
  Graph& graph_;  // The host's.
  Context& kernel_;
  std::map<std::string, Value> parameters_;  // The kernel's, by name.
  std::unordered_map<Value, Value> arguments_, imported_, guards_;
};

}  // namespace wideload::analysis
