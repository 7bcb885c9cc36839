// Bounds that no single test shows. The compiler turns `for (i = 0; i < n / 4; ++i)` into loops that count
// down, and `i < rows * (n / 4)` bounds no index of a row. What remains to be seen is that a vector of 4
// elements runs under tests which use n / 4, and never the low bits of n.
#pragma once

#include "rules/tail_overrun/vector_bounds.h"

namespace wideload::analysis {

std::optional<VectorBound> bound_by_a_quotient(const Context& context, const Access& access);

}  // namespace wideload::analysis
