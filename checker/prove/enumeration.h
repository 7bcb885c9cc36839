// Proofs by trying every remainder, for tests that no polynomial expresses.
//
// `min(widest(a), widest(b)) == 8`, where `widest(x)` is a chain of tests of `x % 8`, `x % 4` and `x % 2`,
// looks only at the low three bits of a and b. So 64 cases show that it implies `b % 8 == 0`.
#pragma once

#include "ir/graph.h"

namespace wideload::analysis {

/// Whether `claim` holds wherever `guard` does, for parameters that are not negative. False where that hangs
/// on too many of their bits.
bool holds_in_every_case(const Graph& graph, Value claim, Value guard);

}  // namespace wideload::analysis
