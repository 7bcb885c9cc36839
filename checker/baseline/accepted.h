#pragma once

#include <array>
#include <map>
#include <string>
#include <tuple>

#include "baseline/match.h"

namespace wideload::baseline {

/// The findings that a baseline has accepted.
class Accepted {
 public:
  /// Refers to `kernels`.
  explicit Accepted(const Kernels& kernels);

  rules::Findings new_findings(const Kernel& kernel) const;

 private:
  using Line = std::tuple<std::string, std::string, std::string_view>;  ///< A template, its code and a rule.

  std::array<std::multimap<std::string, const Kernel*>, std::tuple_size_v<decltype(identities)>> by_identity_;
  std::map<Line, rules::Severity> worst_on_line_;
};

}  // namespace wideload::baseline
