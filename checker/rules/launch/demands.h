// What the other rules found that a kernel needs, in one form for judging it at a launch.
#pragma once

#include "analysis/context.h"

namespace wideload::analysis {

/// What one access needs in one respect.
struct Demand {
  Breach::Topic topic;
  int access;
  std::vector<Requirement> conditions;     ///< A rule reports these.
  std::vector<Requirement> of_pointers{};  ///< These go without saying while the pointers are the callers'.
  Value goes_wrong = no_value;             ///< For a thread. None where no thread can show it.
};

std::vector<Demand> demands_of(Context& context, const KernelFacts& kernel);

}  // namespace wideload::analysis
