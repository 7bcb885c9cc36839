#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "rules/phrases.h"
#include "rules/rules.h"

namespace wideload::rules {
namespace {

using analysis::Alignment;

constexpr int widest_element = 4;

// The kernel's requirements list them all.
std::string first_few(std::vector<analysis::Requirement> conditions) {
  constexpr std::size_t most = 4;
  if (conditions.size() <= most) return conjunction(conditions);
  std::ranges::sort(conditions, {}, [](const auto& condition) {
    return std::pair(condition.text().size(), condition.text());
  });
  return fmt::format("{}, among {} conditions", conjunction({conditions.begin(), conditions.begin() + most}),
                     conditions.size());
}

Finding underaligned_variable(const KernelFacts& kernel, const AccessFacts& access) {
  return {
      .location = kernel.locate(access.site),
      .subject = access.object,
      .message = fmt::format("{} needs {}", noun_with_object(access), conjunction(access.alignment.needs)),
      .evidence = {fmt::format(
          "the declaration of {} promises less, so it depends on the variables before it", access.object)},
      .fix = fmt::format("declare {} with alignas({})", access.object, access.alignment_needed),
      .library_fix = any_alignment_fix(access)};
}

Finding run_time_condition(const KernelFacts& kernel, const AccessFacts& access, const std::string& needs) {
  const Alignment& alignment = access.alignment;
  Finding finding{.location = kernel.locate(access.site),
                  .subject = access.object,
                  .message = noun_with_object(access) +
                             (needs.empty() ? " is aligned only for some inputs" : " needs " + needs),
                  .evidence = {witness_sentence(access)},
                  .fix = fmt::format("test the address, and use narrower accesses unless it is a multiple of "
                                     "{}; or state what callers guarantee with --assume",
                                     access.alignment_needed),
                  .library_fix = any_alignment_fix(access)};
  if (alignment.is_expected) finding.severity = Severity::warning;
  if (alignment.peel) {
    finding.evidence.push_back(
        fmt::format("{} takes the low bits of {} into the offset, so the kernel expects slices",
                    line_of(kernel, *alignment.peel, access.site), access.object));
    finding.fix = fmt::format("skip (-address % {}) / sizeof(element) elements", access.alignment_needed);
  } else if (alignment.guard) {
    const std::string test = "the alignment test on " + line_of(kernel, *alignment.guard, access.site);
    finding.evidence.push_back(test + " lets that through");
    finding.fix = "add this address to " + test;
  } else if (alignment.ragged_arm) {
    finding.evidence.push_back(
        fmt::format("{} runs only for sizes that break this, so the kernel expects them",
                    line_of(kernel, *alignment.ragged_arm, access.site)));
    finding.fix = fmt::format("take the narrow path for whole rows unless {}", needs);
  } else if (alignment.size_test) {
    const std::string test = "the test on " + line_of(kernel, *alignment.size_test, access.site);
    finding.evidence.push_back(test + " chooses this path by sizes alone, and a slice of an array passes it");
    finding.fix = "add the pointer to " + test;
  }
  if (!alignment.is_expected && (alignment.guard || alignment.ragged_arm))
    finding.evidence.emplace_back("a flag turns this path off, so callers may see to it");
  // A pitch in bytes puts one condition on every element that is read through it.
  finding.covers_template =
      finding.severity == Severity::note && access.bytes <= widest_element && !access.object.empty();
  return finding;
}

}  // namespace

Findings unproven_alignment(const KernelFacts& kernel) {
  // The copies of an unrolled access may each need something else, and some may be past help.
  std::set<std::pair<SourceLine, std::string>> certain;
  std::map<std::pair<SourceLine, std::string>, std::vector<analysis::Requirement>> conditions;
  std::vector<std::pair<const AccessFacts*, const std::vector<analysis::Requirement>*>> unproven;
  for (const AccessFacts& access : kernel.accesses) {
    if (access.alignment.verdict == Alignment::Verdict::misaligned)
      certain.emplace(kernel.locate(access.site).source, access.object);
    if (access.alignment.verdict != Alignment::Verdict::unproven) continue;
    auto& needs = conditions[{kernel.locate(access.site).source, access.object}];
    for (const auto& condition : access.alignment.conditions) require(needs, condition);
    unproven.emplace_back(&access, &needs);
  }
  Findings findings;
  for (const auto& [access, needs] : unproven) {
    findings.push_back(access->alignment.object_is_underaligned
                           ? underaligned_variable(kernel, *access)
                           : run_time_condition(kernel, *access, first_few(*needs)));
    findings.back().access = static_cast<int>(access - kernel.accesses.data());
    findings.back().cause = needs->empty() ? access->object : conjunction(*needs);
  }
  std::erase_if(findings, [&](const Finding& finding) {
    return certain.contains({finding.location.source, finding.subject});
  });
  return findings;
}

}  // namespace wideload::rules
