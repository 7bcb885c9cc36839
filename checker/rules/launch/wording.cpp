#include "rules/launch/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "rules/phrases.h"
#include "support/text.h"

namespace wideload::rules {
namespace {

using analysis::AccessFacts;
using analysis::Breach;
using analysis::KernelFacts;
using Cause = Breach::Cause;
using Topic = Breach::Topic;

// In the order of the topics.
constexpr std::array<std::string_view, 5> rules_of_contracts{
    "unproven-alignment", "tail-overrun", "dropped-tail", "out-of-bounds", "index-overflow"};

std::string_view rule_of(const Breach& breach) {
  const bool is_misaligned = breach.topic == Topic::alignment && breach.cause == Cause::certain;
  return is_misaligned ? "misaligned" : rules_of_contracts[static_cast<int>(breach.topic)];
}

class Wording {
 public:
  Wording(const KernelFacts& kernel, const Breach& breach)
      : breach_(breach), access_(kernel.accesses[breach.access]), location_(kernel.locate(access_.site)) {}

  // For a line on which the kernel alone shows nothing.
  Finding finding() const {
    Finding finding{.location = location_,
                    .subject = breach_.topic == Topic::index_width ? "" : access_.object,
                    .message = message()};
    if (breach_.topic == Topic::alignment) finding.library_fix = any_alignment_fix(access_);
    return finding;
  }

  void amend(Finding& finding) const {
    finding.launch = breach_.launch;
    finding.is_met = false;
    if (!breach_.witness.thread.empty()) {
      finding.evidence.clear();
      if (breach_.cause != Cause::sliced) finding.evidence = {witness()};
      if (breach_.cause == Cause::certain) finding.message = message();
    }
    finding.evidence.push_back(launch());
    if (const std::string why = reason(); !why.empty()) finding.evidence.push_back(why);
    if (finding.severity == Severity::note || breach_.cause >= Cause::admitted) finding.fix = fix();
    finding.is_partly_tested = breach_.cause == Cause::partly_tested;
    if (breach_.cause >= Cause::admitted) {
      finding.severity =
          std::max(finding.severity, breach_.cause == Cause::certain ? Severity::error : Severity::warning);
      finding.covers_template = false;
    }
    if (breach_.cause == Cause::sliced)
      finding.cause = place(breach_.test);
    else if (breach_.cause > Cause::passed_on || !breach_.missing)
      finding.cause =
          fmt::format("{} {}", place(breach_.launch), breach_.missing ? condition() : access_.object);
  }

 private:
  std::string place(const SourceLine& at) const {
    return at.file == location_.source.file ? fmt::format("line {}", at.line)
                                            : fmt::format("{}:{}", at.file, at.line);
  }

  std::string condition() const {
    std::vector<analysis::Requirement> stated = breach_.in_launchers_names;
    if (stated.size() > 1 && !breach_.witness.thread.empty())
      stated.erase(stated.begin());  // The pointer itself.
    return stated.empty() ? breach_.missing->text() : conjunction(stated);
  }

  std::string message() const {
    const std::string noun = noun_with_object(access_);
    const bool is_certain = breach_.cause == Cause::certain;
    if (breach_.topic == Topic::index_width)
      return fmt::format("the index of the {} wraps around in 32 bits", noun);
    if (breach_.topic == Topic::alignment)
      return is_certain ? noun + " is misaligned" : fmt::format("{} needs {}", noun, breach_.missing->text());
    if (breach_.topic == Topic::dropped_tail)
      return fmt::format("{} leaves a remainder alone: needs {}", noun, breach_.missing->text());
    if (breach_.topic != Topic::bounds)
      return fmt::format("{} passes its bound: needs {}", noun, breach_.missing->text());
    constexpr std::array arrays{"the array", "dynamic shared memory", "its allocation"};
    return fmt::format("{} {} {} {}", noun, is_certain ? "is" : "can be",
                       breach_.witness.offset.value_or(0) < 0 ? "before" : "past",
                       arrays[static_cast<int>(breach_.array)]);
  }

  std::string witness() const {
    const analysis::Witness& seen = breach_.witness;
    switch (breach_.topic) {
      case Topic::alignment: {
        AccessFacts access = access_;
        access.alignment.witness = seen;
        return witness_sentence(access);
      }
      case Topic::bounds:
        return fmt::format("{} and {} has {} bytes", witness_clause(access_, seen), access_.object,
                           breach_.array_bytes);
      case Topic::index_width:
        return fmt::format("{} needs it to be {}", witness_subject(seen), breach_.passed);
      case Topic::overrun_tail:
        return witness_clause(access_, seen) + " where only a part of its vector is below the bound";
      case Topic::dropped_tail:
        break;
    }
    return fmt::format("with {}, no thread gets to the remainder", seen.inputs);
  }

  std::string launch() const {
    std::string text = fmt::format("launched on {}, from {}", place(breach_.launch), breach_.launcher);
    if (!breach_.missing) return text;
    const std::string quantity = breach_.missing->quantity.text();
    if (breach_.cause == Cause::sliced)
      return fmt::format("{}, with {} at {} bytes past a multiple of {}", text, breach_.base,
                         breach_.missing->modulus / 2, breach_.missing->modulus);
    if (!breach_.base.empty())
      return fmt::format("{}, which passes {} + {} bytes as {}", text, breach_.base, breach_.passed,
                         quantity);
    if (!breach_.witness.thread.empty())
      return fmt::format("{}, with {} = {}", text, quantity, breach_.passed);
    return breach_.in_launchers_names.empty() ? text
                                              : fmt::format("{}, which does not test {}", text, condition());
  }

  std::string reason() const {
    switch (breach_.cause) {
      case Cause::partly_tested:
        return fmt::format("the launcher tests {}, from {} on; its callers may see to the rest",
                           listed(breach_.tested), place(breach_.test));
      case Cause::divided:
        return fmt::format("the launcher divides {} by {}, and the kernel gets only the quotient",
                           breach_.missing->quantity.text(), breach_.missing->modulus);
      case Cause::sliced:
        return fmt::format(
            "the test on {} chooses this path by sizes alone, and a slice of an array passes it",
            place(breach_.test));
      case Cause::admitted:
        return "the launcher's own test admits that value";
      case Cause::carved:
      case Cause::computed_pointer:
        return fmt::format("the launcher computes that {} itself",
                           breach_.base.empty() ? "value" : "pointer");
      case Cause::ragged_launch:
        return fmt::format(
            "the launch on {} runs only for sizes that break this, so the launcher expects them",
            place(breach_.test));
      case Cause::missed_by_the_test:
        return fmt::format("the test on {} chooses between this and a narrower path, and lets that through",
                           place(breach_.test));
      default:
        return "";
    }
  }

  std::string fix() const {
    if (breach_.topic == Topic::index_width)
      return "cast to size_t before the first product, and keep the index in 64 bits";
    if (!breach_.missing)
      return breach_.cause == Cause::admitted
                 ? "lower the limit in the launcher's test, or make the array larger"
                 : "test the index, or make the array larger";
    if (breach_.cause == Cause::sliced) return "add the pointers to the test on " + place(breach_.test);
    if (breach_.cause == Cause::missed_by_the_test || breach_.cause == Cause::partly_tested)
      return fmt::format("add {} to the test on {}", condition(), place(breach_.test));
    if (!breach_.base.empty() && (breach_.cause == Cause::certain || breach_.in_launchers_names.size() < 2))
      return fmt::format("round the offset up to a multiple of {} bytes, or launch a narrower kernel",
                         breach_.missing->modulus);
    if (breach_.cause == Cause::certain)
      return fmt::format("launch it with {}, or make the kernel take any", breach_.missing->text());
    return fmt::format("test {} before the launch, and refuse other inputs or give them another path",
                       condition());
  }

  const Breach& breach_;
  const AccessFacts& access_;
  const Location location_;
};

}  // namespace

void weigh_launches(const KernelFacts& kernel, std::string_view rule, Findings& findings) {
  const analysis::AtLaunches& launches = kernel.launches;
  const auto topic =
      static_cast<Topic>(std::ranges::find(rules_of_contracts, rule) - rules_of_contracts.begin());
  for (Finding& finding : findings)
    finding.is_met = finding.severity != Severity::error && launches.met.contains({topic, finding.access});

  // The worst for each line and array.
  std::map<std::pair<SourceLine, std::string>, const Breach*> worst;
  const auto line_of = [&](int access) {
    return std::pair(kernel.locate(kernel.accesses[access].site).source, kernel.accesses[access].object);
  };
  for (const Breach& breach : launches.breaches) {
    if (breach.topic != (rule == "misaligned" ? Topic::alignment : topic)) continue;
    const Breach*& kept = worst[line_of(breach.access)];
    if (kept == nullptr || breach.cause > kept->cause) kept = &breach;
  }
  for (const auto& [line, breach] : worst) {
    const auto is_here = [&, &at = line](const Finding& finding) {
      return finding.access >= 0 && line_of(finding.access) == at;
    };
    if (rule_of(*breach) != rule) {
      if (rule != "misaligned") std::erase_if(findings, is_here);
      continue;
    }
    const Wording wording(kernel, *breach);
    bool is_told = false;
    for (Finding& finding : findings) {
      if (!is_here(finding) || (finding.is_met && breach->cause < Cause::admitted)) continue;
      is_told = true;
      if (breach->cause == Cause::made_up_for) {
        finding.is_met = true;
      } else if (finding.severity != Severity::error) {
        wording.amend(finding);
      }
    }
    if (!is_told && (breach->cause >= Cause::carved || !breach->missing))
      wording.amend(findings.emplace_back(wording.finding()));
  }
}

}  // namespace wideload::rules
