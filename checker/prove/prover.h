#pragma once

#include "prove/congruences.h"

namespace wideload::analysis {

/// `facts`, and those that a guard adds to them.
Congruences under_guard(const Graph& graph, const Congruences& facts, Value guard);

/// Whether `value` ends in `bits` zeros whenever `guard` holds. Takes selects and alternatives case by case,
/// and so sees that `count = aligned ? n : 0` guards the loop over `count`.
bool proves_multiple(Graph& graph, const Congruences& facts, Value value, int bits, Value guard);

}  // namespace wideload::analysis
