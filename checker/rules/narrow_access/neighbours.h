#pragma once

#include <vector>

#include "analysis/context.h"
#include "analysis/families.h"

namespace wideload::analysis {

/// The runs of accesses that one vector access could replace if the kernel's pointers are aligned.
std::vector<Neighbours> find_neighbours(Context& context, const Families& families,
                                        const std::vector<AccessFacts>& accesses);

}  // namespace wideload::analysis
