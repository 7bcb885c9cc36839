// Finds bounds such as `i < n` over an access to the elements i to i + 3.
#pragma once

#include "rules/tail_overrun/vector_bounds.h"

namespace wideload::analysis {

/// Stores, and the loads whose extra elements are used where no store shows the same fault.
std::vector<Tail> find_overrun_tails(Context& context, VectorBounds& bounds);

}  // namespace wideload::analysis
