// Which old kernel became which new one.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "baseline/record.h"

namespace wideload::baseline {

/// Ways to tell that two kernels are one, the surest first.
using Identity = std::string (*)(const Kernel&);
extern const std::array<Identity, 6> identities;

/// The same for two kernels only if there is nothing to tell between them.
std::string whole_identity(const Kernel& kernel);

struct Match {
  const Kernel *before, *after;
};

struct Matching {
  int unchanged = 0;
  std::vector<Match> changed;
  std::vector<Match> replaced;  ///< Instances of one template, of which one went and the other came.
  std::vector<const Kernel*> only_before, only_after;  ///< With those in `replaced`.
};

/// Refers to both lists. Takes time in proportion to their lengths, but for sorting.
Matching match(const Kernels& before, const Kernels& after);

}  // namespace wideload::baseline
