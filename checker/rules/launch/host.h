// A unit's launches, and the means of asking questions about their inputs.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "host/launches.h"
#include "simulate/solver.h"

namespace wideload::analysis {

class Host {
 public:
  /// Lowers any kernel of the unit, by its symbol.
  using Translate = std::function<Program(const std::string&)>;

  Host(host::Launches& found, Translate translate);

  /// Each with what its guard says put in: after `if (threads == 64)`, a block of `threads` is 64.
  const std::vector<host::Launch>& launches_of(std::string_view kernel) const;

  /// The shapes of a kernel's blocks, the largest first, with 0 for an extent that is not known.
  std::vector<ptx::Dimensions> shapes_of(std::string_view kernel);

  /// The value that a launch gives to a kernel's parameter or field.
  Value argument(const host::Launch& launch, const Program& kernel, Value parameter);

  /// The pointer or allocation that the argument for an access is an offset from, if there is just one.
  Value root_of(const host::Launch& launch, const Program& kernel, const Access& access);

  const Program& program_of(const std::string& kernel);

  /// Inputs near `from` under which a predicate holds. The choices of `fixed`, and all iterations, stay.
  std::optional<Inputs> solve(Value predicate, Inputs from, std::vector<Value> fixed = {});
  /// The same from round sizes, for a guard that many questions share.
  const std::optional<Inputs>& ordinary_inputs(Value guard);
  std::optional<u64> value_under(const Inputs& inputs, Value value);
  bool holds_under(const Inputs& inputs, Value predicate) { return value_under(inputs, predicate) == 1; }

  /// "cols = 1025"
  std::string describe_inputs(const Inputs& inputs, const std::vector<Value>& leaves);

  /// The tests of a remainder that go into a predicate, anywhere.
  std::vector<Value> remainder_tests_in(Value predicate) const;

  std::vector<Value> leaves_in(const std::vector<Value>& all) const { return values.leaves_in(all); }
  host::Source source_of(Value leaf) const { return values.about(leaf).source; }

  host::Launches& launches;
  host::Values& values;
  Graph& graph;
  Induction induction;

 private:
  Translate translate_;
  AssumedValues nothing_assumed_;
  Warps warps_;
  std::map<std::string, std::vector<host::Launch>, std::less<>> by_kernel_;
  std::map<std::string, std::unique_ptr<Program>> programs_;
  std::map<Value, std::optional<Inputs>> ordinary_;
};

}  // namespace wideload::analysis
