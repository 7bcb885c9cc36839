#pragma once

#include <map>
#include <string>
#include <vector>

#include "baseline/record.h"

namespace wideload::baseline {

struct KernelNote {
  std::string kernel, arch, text{};

  auto operator<=>(const KernelNote&) const = default;
};

struct Comparison {
  int compared = 0;
  rules::Findings regressions;
  std::vector<KernelNote> improvements, only_before, only_after;
};

/// What a regression is called unless it is a rule's finding, and what it means.
inline const std::map<std::string_view, std::string_view> regression_kinds{
    {"narrowed", "An access that is narrower than it was."},
    {"vanished", "A wide access that is no longer there."},
    {"unjudged", "An access that was judged, and no longer is."},
    {"lost-guard", "A condition that every launch ensured, and some launch no longer does."},
    {"new-requirement", "A condition that callers did not have to meet before."}};

Comparison compare(const Kernels& before, const Kernels& after);

}  // namespace wideload::baseline
