#include "baseline/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "baseline/accepted.h"
#include "baseline/pair.h"
#include "model/signature.h"
#include "support/text.h"

namespace wideload::baseline {
namespace {

std::string noun_for(const Access& access) {
  const auto words = split(access.kind, ' ');
  if (access.object.empty()) return fmt::format("{} {}", words.back(), words.front());
  return fmt::format("{} {} {}", words.front(), words.front() == "load" ? "from" : "to", access.object);
}

rules::Finding lost_width(const WidthChange& change, const std::string& message, const Kernel& kernel) {
  const auto& [old, now] = change;
  rules::Finding finding{.severity = rules::Severity::error,
                         .location = now ? now->location : Location{kernel.source, {}},
                         .subject = message,
                         .message = message,
                         .fix = "restore the wide access, or accept the change with `wideload baseline`",
                         .library_fix = "wl::load and wl::store are one instruction, or do not compile",
                         .rule = now ? "narrowed" : "vanished"};
  if (!old.code.empty() && (!now || now->code != old.code)) finding.evidence.push_back("it was: " + old.code);
  return finding;
}

rules::Finding new_requirement(const analysis::Requirement& requirement, const Kernel& kernel) {
  return {.severity = rules::Severity::warning,
          .location = {kernel.source, {}},
          .subject = requirement.text(),
          .message = "callers now have to ensure " + requirement.text(),
          .fix =
              "test it in the kernel, or see that every caller meets it and accept it with `wideload "
              "baseline`",
          .rule = "new-requirement"};
}

rules::Finding lost_guard(const analysis::Requirement& requirement, const Kernel& kernel) {
  return {.severity = rules::Severity::warning,
          .location = {kernel.source, {}},
          .subject = requirement.text(),
          .message = "the launches no longer ensure " + requirement.text(),
          .fix = "test it before each launch again, or accept the change with `wideload baseline`",
          .rule = "lost-guard"};
}

rules::Finding unjudged(const std::string& what, Location at, analysis::Reason reason) {
  return {.severity = rules::Severity::warning,
          .location = std::move(at),
          .subject = what,
          .message = "no longer judged: " + what,
          .evidence = {fmt::format("Wideload does not judge {}", wording_of(reason).text)},
          .fix = "check it yourself, and accept the change with `wideload baseline`",
          .rule = "unjudged"};
}

rules::Findings lost_answers(const Pair& pair, const Kernel& before, const Kernel& after) {
  using enum analysis::Reason;
  const Location whole{after.source, {}};
  if (before.has_ptx && !after.has_ptx) return {unjudged("all but widths and local memory", whole, no_ptx)};
  rules::Findings findings;
  for (const auto& [access, question] : pair.lost_answers()) {
    findings.push_back(unjudged(fmt::format("{} of the {}", wording_of(question).text, noun_for(access)),
                                access.location, access.open.at(question)));
  }
  if (pair.hides_accesses_in_calls())
    findings.push_back(unjudged("accesses that went behind a call", whole, opaque_call));
  return findings;
}

// All but the rules' findings.
void compare_code(const Kernel& before, const Kernel& after, rules::Findings& worse,
                  std::vector<std::string>& better) {
  const Pair pair(before, after);
  for (const WidthChange& change : pair.width_changes()) {
    const auto& [old, now] = change;
    const std::string message =
        now ? fmt::format("{} went from {} to {} bytes", noun_for(*now), old.bytes, now->bytes)
            : fmt::format("{}-byte {} is gone", old.bytes, noun_for(old));
    if (now && now->bytes > old.bytes) {
      better.push_back(message);
    } else {
      worse.push_back(lost_width(change, message, after));
    }
  }
  for (const auto& requirement : pair.new_requirements())
    worse.push_back(new_requirement(requirement, after));
  for (const auto& requirement : pair.lost_guards()) worse.push_back(lost_guard(requirement, after));
  std::ranges::move(lost_answers(pair, before, after), std::back_inserter(worse));
  if (before.has_ptx != after.has_ptx) return;
  for (const auto& requirement : Pair(after, before).new_requirements())
    better.push_back("no longer needs " + requirement.text());
}

void compare_findings(const Kernel& before, const Kernel& after, rules::Findings& worse,
                      std::vector<std::string>& better) {
  if (before.has_ptx != after.has_ptx) return;
  for (Finding& added : Pair(before, after).new_findings()) worse.push_back(std::move(added.finding));
  for (const Finding& gone : Pair(after, before).new_findings())
    better.push_back("no longer found: " + gone.finding.message);
}

enum class Relation { same_kernel, other_instance };

void compare_pair(const Match& match, Relation relation, Comparison& comparison) {
  const Kernel &before = *match.before, &after = *match.after;
  rules::Findings worse;
  std::vector<std::string> better;
  compare_code(before, after, worse, better);
  if (relation == Relation::same_kernel) compare_findings(before, after, worse, better);
  for (rules::Finding& finding : worse) {
    if (relation == Relation::other_instance)
      finding.evidence.push_back("it takes the place of " + before.name);
    if (before.arch != after.arch) finding.evidence.push_back("compared with " + before.arch);
    finding.kernel = after.name;
    finding.arch = after.arch;
    comparison.regressions.push_back(std::move(finding));
  }
  for (std::string& text : better)
    comparison.improvements.push_back({after.name, after.arch, std::move(text)});
  ++comparison.compared;
}

}  // namespace

Comparison compare(const Kernels& before, const Kernels& after) {
  const Matching matching = match(before, after);
  Comparison comparison;
  comparison.compared = matching.unchanged;
  for (const Match& pair : matching.changed) compare_pair(pair, Relation::same_kernel, comparison);
  for (const Match& pair : matching.replaced) compare_pair(pair, Relation::other_instance, comparison);

  const Accepted accepted(before);
  for (const Kernel* kernel : matching.only_before)
    comparison.only_before.push_back({kernel->name, kernel->arch});
  for (const Kernel* kernel : matching.only_after) {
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

}  // namespace wideload::baseline
