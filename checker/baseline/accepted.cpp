#include "baseline/accepted.h"

#include <algorithm>
#include <set>

#include "baseline/pair.h"
#include "model/signature.h"

namespace wideload::baseline {

Accepted::Accepted(const Kernels& kernels) {
  std::set<std::string> seen;
  for (const Kernel& kernel : kernels) {
    if (!seen.insert(whole_identity(kernel)).second) continue;
    for (std::size_t way = 0; way < identities.size(); ++way)
      by_identity_[way].emplace(identities[way](kernel), &kernel);
    const std::string family = analysis::family_of(kernel.name);
    for (const Finding& known : kernel.findings) {
      rules::Severity& worst = worst_on_line_[{family, known.code, known.finding.rule}];
      worst = std::max(worst, known.finding.severity);
    }
  }
}

rules::Findings Accepted::new_findings(const Kernel& kernel) const {
  if (kernel.findings.empty()) return {};
  std::optional<std::vector<Finding>> fewest;
  for (std::size_t way = 0; way < identities.size() && !fewest; ++way) {
    for (auto [at, end] = by_identity_[way].equal_range(identities[way](kernel)); at != end; ++at) {
      std::vector<Finding> added = Pair(*at->second, kernel).new_findings();
      if (!fewest || added.size() < fewest->size()) fewest = std::move(added);
    }
  }
  // A new instance of a template brings the findings of its old lines.
  const std::string family = analysis::family_of(kernel.name);
  const auto is_in_family = [&](const Finding& now) {
    const auto old = worst_on_line_.find({family, now.code, now.finding.rule});
    return !now.code.empty() && old != worst_on_line_.end() && old->second >= now.finding.severity;
  };
  rules::Findings findings;
  for (const Finding& now : fewest.value_or(kernel.findings)) {
    if (fewest || !is_in_family(now)) findings.push_back(now.finding);
  }
  return findings;
}

}  // namespace wideload::baseline
