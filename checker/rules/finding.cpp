#include "rules/finding.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "model/signature.h"

namespace wideload::rules {
namespace {

using Cause = std::tuple<SourceLine, std::optional<SourceLine>, std::string_view, std::string, std::string>;

Cause cause_by_line(const Finding& finding) {
  const Location& at = finding.location;
  if (!at.is_guessed && (at.source.line > 0 || at.library_line))
    return {at.source, at.library_line, finding.rule, finding.subject, finding.arch};
  // Without lines, one object in one template stands for a cause.
  const std::string subject = analysis::family_of(finding.kernel) + " " + finding.subject;
  return {{at.source.file}, at.library_line, finding.rule, subject, finding.arch};
}

Cause cause_by_template(const Finding& finding) {
  if (!finding.covers_template || finding.location.is_guessed) return cause_by_line(finding);
  return {{}, {}, finding.rule, analysis::family_of(finding.kernel) + " " + finding.message, finding.arch};
}

Findings folded(Findings findings, Cause (*cause_of)(const Finding&)) {
  std::map<Cause, std::pair<Finding, std::set<std::string>>> causes;
  for (Finding& finding : findings) {
    const auto [entry, added] = causes.try_emplace(cause_of(finding));
    auto& [kept, kernels] = entry->second;
    kernels.insert(finding.kernel);
    kernels.insert(finding.other_kernels.begin(), finding.other_kernels.end());
    const double cost =
        finding.kernel == kept.kernel ? finding.cost + kept.cost : std::max(finding.cost, kept.cost);
    const auto weight = [](const Finding& one) {
      return std::tuple(!one.is_met, one.severity, one.is_partly_tested);
    };
    if (added || weight(finding) > weight(kept)) kept = std::move(finding);
    kept.cost = cost;
  }
  findings.clear();
  for (auto& [cause, found] : causes) {
    auto& [kept, kernels] = found;
    kernels.erase(kept.kernel);
    kept.other_kernels.assign(kernels.begin(), kernels.end());
    findings.push_back(std::move(kept));
  }
  return findings;
}

}  // namespace

Findings one_per_cause(Findings findings) {
  findings = folded(folded(std::move(findings), cause_by_line), cause_by_template);
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    return std::tie(finding.location.source, finding.location.library_line, finding.rule, finding.subject);
  });
  return findings;
}

}  // namespace wideload::rules
