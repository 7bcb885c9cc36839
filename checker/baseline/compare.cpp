#include "baseline/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "baseline/pair.h"
#include "model/signature.h"
#include "support/demangle.h"
#include "support/text.h"

namespace wideload::baseline {
namespace {

// Ways to tell that two kernels are one, the surest first.
using Identity = std::string (*)(const Kernel&);
constexpr std::array<Identity, 6> identities{
    [](const Kernel& kernel) { return join({kernel.name, kernel.arch, kernel.file}, "\n"); },
    [](const Kernel& kernel) { return join({kernel.name, kernel.arch}, "\n"); },
    [](const Kernel& kernel) {
      return join({std::string(without_parameters(kernel.name)), kernel.arch}, "\n");
    },
    [](const Kernel& kernel) { return join({kernel.name, kernel.file}, "\n"); },
    [](const Kernel& kernel) { return kernel.name; },
    [](const Kernel& kernel) { return std::string(without_parameters(kernel.name)); }};

std::string contents_of(const Kernel& kernel) {
  std::multiset<std::string> facts;
  for (const auto& [kind, bytes] : kernel.widest) facts.insert(fmt::format("{} {}", kind, bytes));
  for (const Access& access : kernel.accesses)
    facts.insert(fmt::format("{} {} {} {}", access.kind, access.object, access.code, access.bytes));
  for (const auto& requirement : kernel.requirements) facts.insert(requirement.text());
  for (const Finding& known : kernel.findings) facts.insert(known.finding.message);
  return join({facts.begin(), facts.end()}, "\n");
}

std::string whole_identity(const Kernel& kernel) {
  return identities[0](kernel) + "\n" + contents_of(kernel);
}

using Unmatched = std::vector<const Kernel*>;

// A template is often compiled into many units.
Unmatched distinct(const Kernels& kernels) {
  std::set<std::string> seen;
  Unmatched all;
  for (const Kernel& kernel : kernels) {
    if (seen.insert(whole_identity(kernel)).second) all.push_back(&kernel);
  }
  return all;
}

std::string noun_for(const Access& access) {
  const auto words = split(access.kind, ' ');
  if (access.object.empty()) return fmt::format("{} {}", words.back(), words.front());
  return fmt::format("{} {} {}", words.front(), words.front() == "load" ? "from" : "to", access.object);
}

void compare_pair(const Kernel& before, const Kernel& after, Comparison& comparison) {
  const auto add = [&](rules::Finding finding) {
    if (before.arch != after.arch) finding.evidence.push_back("compared with " + before.arch);
    finding.kernel = after.name;
    finding.arch = after.arch;
    comparison.regressions.push_back(std::move(finding));
  };
  const auto improve = [&](std::string text) {
    comparison.improvements.push_back({after.name, after.arch, std::move(text)});
  };
  const Pair pair(before, after);
  for (const auto& [old, now] : pair.width_changes()) {
    const std::string message =
        now ? fmt::format("{} went from {} to {} bytes", noun_for(*now), old.bytes, now->bytes)
            : fmt::format("{}-byte {} is gone", old.bytes, noun_for(old));
    if (now && now->bytes > old.bytes) {
      improve(message);
      continue;
    }
    rules::Finding finding{.severity = rules::Severity::error,
                           .location = now ? now->location : Location{after.source, {}},
                           .subject = message,
                           .message = message,
                           .fix = "restore the wide access, or accept the change with `wideload baseline`",
                           .library_fix = "wl::load and wl::store are one instruction, or do not compile",
                           .rule = now ? "narrowed" : "vanished"};
    if (!old.code.empty() && (!now || now->code != old.code))
      finding.evidence.push_back("it was: " + old.code);
    add(std::move(finding));
  }
  for (const analysis::Requirement& requirement : pair.new_requirements()) {
    add({.severity = rules::Severity::warning,
         .location = {after.source, {}},
         .subject = requirement.text(),
         .message = "callers now have to ensure " + requirement.text(),
         .fix = "test it in the kernel, or see that every caller meets it and accept it with `wideload "
                "baseline`",
         .rule = "new-requirement"});
  }
  if (before.has_ptx != after.has_ptx) return;
  for (Finding& added : pair.new_findings()) add(std::move(added.finding));
  const Pair reversed(after, before);
  for (const auto& requirement : reversed.new_requirements())
    improve("no longer needs " + requirement.text());
  for (const Finding& gone : reversed.new_findings()) improve("no longer found: " + gone.finding.message);
}

void compare_matches(Identity identity, Unmatched& before, Unmatched& after, Comparison& comparison) {
  std::multimap<std::string, const Kernel**> candidates;
  for (const Kernel*& kernel : before) candidates.emplace(identity(*kernel), &kernel);
  for (const Kernel*& kernel : after) {
    const std::string key = identity(*kernel);
    const auto match = candidates.lower_bound(key);
    if (match == candidates.end() || match->first != key) continue;
    compare_pair(**match->second, *kernel, comparison);
    ++comparison.compared;
    kernel = *match->second = nullptr;
    candidates.erase(match);
  }
  std::erase(before, nullptr);
  std::erase(after, nullptr);
}

}  // namespace

Comparison compare(const Kernels& before, const Kernels& after) {
  Comparison comparison;
  Unmatched old = distinct(before), now = distinct(after);
  compare_matches(whole_identity, old, now, comparison);
  for (const Identity identity : identities) compare_matches(identity, old, now, comparison);

  const Accepted accepted(before);
  for (const Kernel* kernel : old) comparison.only_before.push_back({kernel->name, kernel->arch});
  for (const Kernel* kernel : now) {
    comparison.only_after.push_back({kernel->name, kernel->arch});
    std::ranges::move(accepted.new_findings(*kernel), std::back_inserter(comparison.regressions));
  }
  comparison.regressions = rules::one_per_cause(std::move(comparison.regressions));
  std::set<KernelNote> told;  // The instances of a template mostly improve alike.
  std::erase_if(comparison.improvements, [&](const KernelNote& note) {
    return !told.insert({analysis::family_of(note.kernel), note.arch, note.text}).second;
  });
  return comparison;
}

Accepted::Accepted(const Kernels& kernels) {
  for (const Kernel& kernel : kernels) by_family_.emplace(analysis::family_of(kernel.name), &kernel);
}

rules::Findings Accepted::new_findings(const Kernel& kernel) const {
  if (kernel.findings.empty()) return {};
  const auto [first, last] = by_family_.equal_range(analysis::family_of(kernel.name));
  std::optional<std::vector<Finding>> fewest;
  for (const Identity identity : identities) {
    const std::string key = identity(kernel);
    for (auto at = first; at != last; ++at) {
      if (identity(*at->second) != key) continue;
      std::vector<Finding> added = Pair(*at->second, kernel).new_findings();
      if (!fewest || added.size() < fewest->size()) fewest = std::move(added);
    }
    if (fewest) break;
  }
  // A new instance of a template brings the findings of its old lines.
  const auto is_in_family = [&](const Finding& now) {
    return !now.code.empty() && std::any_of(first, last, [&](const auto& relative) {
      return std::ranges::any_of(relative.second->findings, [&](const Finding& old) {
        return old.code == now.code && old.finding.rule == now.finding.rule &&
               old.finding.severity >= now.finding.severity;
      });
    });
  };
  rules::Findings findings;
  for (const Finding& now : fewest.value_or(kernel.findings)) {
    if (fewest || !is_in_family(now)) findings.push_back(now.finding);
  }
  return findings;
}

}  // namespace wideload::baseline
