#include "rules/verdict.h"

#include <algorithm>

#include "rules/launch/wording.h"
#include "rules/rules.h"

namespace wideload::rules {
namespace {

using analysis::Requirement;

std::vector<Requirement> requirements_of(const KernelFacts& kernel) {
  std::vector<Requirement> all;
  for (const AccessFacts& access : kernel.accesses) {
    for (const Requirement& need : access.alignment.needs) require(all, need);
  }
  for (const AccessFacts& access : kernel.accesses) {
    for (const Requirement& condition : access.alignment.conditions) require(all, condition);
    for (const Requirement& need : access.bounds.needs) require(all, need);
  }
  for (const analysis::Tail& tail : kernel.overrun_tails) require(all, tail.need);
  for (const analysis::Tail& tail : kernel.dropped_tails) require(all, tail.need);
  for (const Requirement& limit : kernel.index_limits) require(all, limit);
  return all;
}

}  // namespace

void Verdict::add(const KernelFacts& kernel, const Filter& filter) {
  kernels.push_back({kernel.name, kernel.symbol, kernel.arch, kernel.locate(kernel.site).source,
                     requirements_of(kernel), kernel.assumable, kernel.launches.kept,
                     kernel.launches.passed_on});
  using Scope = analysis::AtLaunches::Scope;
  Findings found, silenced;
  for (const Rule& rule : all_rules) {
    Findings of_the_rule = rule.check(kernel);
    weigh_launches(kernel, rule.name, of_the_rule);
    for (Finding& finding : of_the_rule) {
      finding.is_met &= kernel.launches.scope != Scope::some;
      if (finding.is_met)
        finding.evidence.emplace_back(
            "every launch in this unit meets that, but other units can launch the kernel too");
      finding.rule = rule.name;
      finding.kernel = kernel.name;
      finding.arch = kernel.arch;
      const Fate fate = filter ? filter(finding) : Fate::reported;
      if (fate != Fate::ignored) (fate == Fate::reported ? found : silenced).push_back(std::move(finding));
    }
  }
  suppressed += static_cast<int>(one_per_cause(std::move(silenced)).size());
  for (Finding& finding : one_per_cause(std::move(found))) {
    if (finding.severity == Severity::note && finding.location.library_line) {
      ++library_notes;
    } else {
      findings.push_back(std::move(finding));
    }
  }
  if (kernel.launches.scope == Scope::all) drop_met();

  accesses += static_cast<int>(std::ranges::count(kernel.accesses, false, &AccessFacts::is_next_row));
  for (const analysis::OpenQuestion& open : kernel.open_questions) ++gaps[{open.question, open.reason}];
}

void Verdict::drop_met() { met += static_cast<int>(std::erase_if(findings, std::mem_fn(&Finding::is_met))); }

int Verdict::count(Severity severity) const {
  return static_cast<int>(std::ranges::count(findings, severity, &Finding::severity));
}

Verdict combine(std::vector<Verdict> parts) {
  Verdict all;
  for (Verdict& part : parts) {
    std::ranges::move(part.kernels, std::back_inserter(all.kernels));
    std::ranges::move(part.findings, std::back_inserter(all.findings));
    all.accesses += part.accesses;
    all.launches += part.launches;
    all.met += part.met;
    all.library_notes += part.library_notes;
    all.suppressed += part.suppressed;
    all.known += part.known;
    for (const auto& [gap, count] : part.gaps) all.gaps[gap] += count;
  }
  all.findings = one_per_cause(std::move(all.findings));
  return all;
}

}  // namespace wideload::rules
