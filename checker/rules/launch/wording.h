#pragma once

#include <string_view>

#include "model/facts.h"
#include "rules/finding.h"

namespace wideload::rules {

/// Marks those of one rule's findings that every launch meets, says of the others where they are launched,
/// and adds those that only a launch shows.
void weigh_launches(const analysis::KernelFacts& kernel, std::string_view rule, Findings& findings);

}  // namespace wideload::rules
