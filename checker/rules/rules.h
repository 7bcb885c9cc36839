// The rules. Each has a folder here, with its detection beside its wording, and a section in docs/rules.md.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "model/facts.h"
#include "rules/finding.h"

namespace wideload::rules {

using analysis::AccessFacts;
using analysis::KernelFacts;

Findings misaligned(const KernelFacts& kernel);
Findings unproven_alignment(const KernelFacts& kernel);
Findings tail_overrun(const KernelFacts& kernel);
Findings dropped_tail(const KernelFacts& kernel);
Findings out_of_bounds(const KernelFacts& kernel);
Findings index_overflow(const KernelFacts& kernel);
Findings wrong_space(const KernelFacts& kernel);
Findings operand_type(const KernelFacts& kernel);
Findings undefined_operand(const KernelFacts& kernel);
Findings narrow_access(const KernelFacts& kernel);
Findings uncoalesced(const KernelFacts& kernel);
Findings bank_conflict(const KernelFacts& kernel);
Findings local_memory(const KernelFacts& kernel);

struct Rule {
  std::string_view name;
  Findings (*check)(const KernelFacts&);
};

inline constexpr std::array all_rules{Rule{"misaligned", misaligned},
                                      Rule{"unproven-alignment", unproven_alignment},
                                      Rule{"tail-overrun", tail_overrun},
                                      Rule{"dropped-tail", dropped_tail},
                                      Rule{"out-of-bounds", out_of_bounds},
                                      Rule{"index-overflow", index_overflow},
                                      Rule{"wrong-space", wrong_space},
                                      Rule{"operand-type", operand_type},
                                      Rule{"undefined-operand", undefined_operand},
                                      Rule{"narrow-access", narrow_access},
                                      Rule{"uncoalesced", uncoalesced},
                                      Rule{"bank-conflict", bank_conflict},
                                      Rule{"local-memory", local_memory}};

inline bool is_rule(std::string_view name) { return std::ranges::count(all_rules, name, &Rule::name) != 0; }

}  // namespace wideload::rules
