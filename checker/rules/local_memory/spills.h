// Tells the uses of local memory apart: the kernel's arrays, the math library's, and spilled registers.
#pragma once

#include <unordered_map>

#include "analysis/context.h"
#include "sass/access.h"

namespace wideload::analysis {

/// A kernel's accesses in SASS, by the line of the PTX that they came from.
using SassByLine = std::unordered_multimap<int, const sass::Access*>;

/// The local accesses in SASS that no local access in PTX explains.
std::optional<Spills> find_spills(const Program& program, const SassByLine& sass);

void mark_math_library(std::vector<AccessFacts>& accesses);

}  // namespace wideload::analysis
