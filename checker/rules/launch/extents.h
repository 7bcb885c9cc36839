// The sizes that only a launch tells: of dynamic shared memory, of an allocation, and of what an index
// counts.
//
// The kernel is run at the launch's own numbers, in its first and last threads. Where the launcher takes
// inputs, an access is an error only if it is outside for all that are tried, and else at most a note.
#pragma once

#include <set>

#include "rules/launch/binding.h"

namespace wideload::analysis {

/// Adds the breaches of dynamic shared memory, of allocations and of 32-bit indices at one launch. Returns
/// the accesses that stay inside their arrays at the largest inputs which the launcher admits.
std::set<int> judge_extents(Host& host, Binding& binding, Context& context, KernelFacts& kernel);

}  // namespace wideload::analysis
