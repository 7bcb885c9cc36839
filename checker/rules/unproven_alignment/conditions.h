#pragma once

#include <vector>

#include "analysis/context.h"

namespace wideload::analysis {

/// Conditions on run-time values that together make `residue` zero modulo 2^bits for every thread: of
/// `4 * pitch * blockIdx.x` modulo 16 it makes `pitch % 4 == 0`. Empty if there are none.
std::vector<Requirement> requirements_for(Context& context, Polynomial residue, int bits);

/// Whether some term depends on the thread alone, or on nothing, and no run-time value could cancel it.
bool has_fixed_term(const Graph& graph, const Polynomial& residue);

}  // namespace wideload::analysis
