// Finds arrays that are only ever accessed in whole vectors, under a bound such as `i < n / 4`.
#pragma once

#include "rules/tail_overrun/vector_bounds.h"

namespace wideload::analysis {

/// Of the arrays that are stored to, or if none of those is short, of the arrays that are loaded from.
std::vector<Tail> find_dropped_tails(Context& context, VectorBounds& bounds);

}  // namespace wideload::analysis
