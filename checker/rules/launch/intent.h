// What a launcher's own code shows of the inputs that its author expects.
//
//   if (cols % 4 == 0) wide<<<rows, 128>>>(m, cols, pitch);   // needs pitch % 4 == 0 too
//   else narrow<<<rows, 128>>>(m, cols, pitch);
//
// The second launch shows that any size may come. After `assert(cols % 4 == 0)` alone, the pitch would be
// the callers' affair.
#pragma once

#include <optional>

#include "rules/launch/binding.h"

namespace wideload::analysis {

class LauncherIntent {
 public:
  /// `ordinary` are inputs that get to the access.
  LauncherIntent(Host& host, Binding& binding, Context& kernel, const Access& access, Inputs ordinary);

  /// The tests of remainders on the way to the access that say something of the launch's arguments.
  const std::vector<Value>& tests() const { return tests_; }

  /// One of them that chooses between the access and narrower ones, where no caller's flag does so too.
  std::optional<Value> choosing_test();

  /// Another launch on the same array that runs for these inputs beside this one.
  const host::Launch* companion(const Inputs& inputs);

  /// The same, where a test of a remainder keeps it from running for ordinary inputs.
  const host::Launch* ragged_companion(const Inputs& inputs);

 private:
  // The widest access of a launch to the array, in bytes.
  int widest_access(const host::Launch& other);
  std::vector<Value> narrower_ways();
  bool switches_to(const std::vector<Value>& ways, Value test);

  Host& host_;
  Binding& binding_;
  Context& kernel_;
  const Access& access_;
  const Inputs ordinary_;
  const Value guard_, root_;
  std::vector<Value> tests_;
};

}  // namespace wideload::analysis
