#include "rules/ranking.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "model/signature.h"

namespace wideload::rules {
namespace {

// A load and its store read better apart, each with its own line.
constexpr std::size_t least_lines_folded = 3;

Finding folded(Findings same) {
  std::swap(same.front(), *std::ranges::max_element(same, {}, &Finding::cost));
  Finding kept = std::move(same.front());
  std::set<SourceLine> lines;
  std::set<std::string> kernels(kept.other_kernels.begin(), kept.other_kernels.end());
  for (auto other = same.begin() + 1; other != same.end(); ++other) {
    lines.insert(other->location.source);
    kernels.insert(other->kernel);
    kernels.insert(other->other_kernels.begin(), other->other_kernels.end());
    kept.cost += other->cost;
  }
  lines.erase(kept.location.source);
  kernels.erase(kept.kernel);
  kept.other_lines.assign(lines.begin(), lines.end());
  kept.other_kernels.assign(kernels.begin(), kernels.end());
  return kept;
}

Findings one_per_decision(Findings findings) {
  std::map<std::tuple<std::string_view, Severity, std::string, std::string, std::string>, Findings> by_cause;
  Findings all;
  for (Finding& finding : findings) {
    const auto key =
        std::tuple(finding.rule, finding.severity, finding.arch,
                   finding.spans_kernels ? "" : analysis::family_of(finding.kernel), finding.cause);
    (finding.cause.empty() ? all : by_cause[key]).push_back(std::move(finding));
  }
  for (auto& [cause, same] : by_cause) {
    if (same.size() >= least_lines_folded) {
      all.push_back(folded(std::move(same)));
    } else {
      std::ranges::move(same, std::back_inserter(all));
    }
  }
  return all;
}

}  // namespace

Findings for_reading(Findings findings) {
  findings = one_per_decision(std::move(findings));
  // The architectures of one finding stay side by side.
  std::map<std::pair<SourceLine, std::string>, double> costs;
  for (const Finding& finding : findings) {
    double& cost = costs[{finding.location.source, finding.message}];
    cost = std::max(cost, finding.cost);
  }
  std::ranges::stable_sort(findings, {}, [&](const Finding& finding) {
    const Location& at = finding.location;
    return std::tuple_cat(
        std::tuple(-static_cast<int>(finding.severity), finding.cost > 0, !finding.is_partly_tested,
                   finding.covers_template, -costs[{at.source, finding.message}]),
        std::tie(at.source, at.library_line, finding.rule, finding.subject, finding.arch));
  });
  return findings;
}

}  // namespace wideload::rules
