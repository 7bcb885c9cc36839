// What is said about a kernel. Unlike its facts, this is plain data that outlives the unit.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "model/facts.h"
#include "rules/finding.h"

namespace wideload::rules {

struct KernelVerdict {
  std::string name, symbol, arch;
  SourceLine source;
  std::vector<analysis::Requirement> requirements;
  std::vector<std::string> assumable;
  std::vector<analysis::Requirement> kept;  ///< By every launch that was followed.
  std::map<std::string, std::vector<analysis::Requirement>> passed_on;
};

/// A kind of question that was left open.
struct Gap {
  analysis::Question question;
  analysis::Reason reason;

  auto operator<=>(const Gap&) const = default;
};

struct Verdict {
  std::vector<KernelVerdict> kernels;
  Findings findings;
  int accesses = 0;
  int launches = 0;       ///< The places from which one was followed.
  int met = 0;            ///< Left out, since every launch meets them.
  int library_notes = 0;  ///< Left out, since they are in kernels that the user did not write.
  int suppressed = 0;     ///< By comments in the source.
  int known = 0;          ///< Left out, since the baseline has them.
  std::map<Gap, int> gaps;

  /// What becomes of a finding, before those of one cause are folded.
  enum class Fate { reported, ignored, suppressed };
  using Filter = std::function<Fate(Finding&)>;

  /// Runs every rule on a kernel.
  void add(const analysis::KernelFacts& kernel, const Filter& filter = {});

  /// Drops the findings that every launch of their unit meets, once no other unit is known to have any.
  void drop_met();
  int count(Severity severity) const;
};

/// The verdicts of several units, with one finding for each cause.
Verdict combine(std::vector<Verdict> parts);

}  // namespace wideload::rules
