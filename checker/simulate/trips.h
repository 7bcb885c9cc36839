// How long each lane stays in a loop, without running it.
//
// In `for (i = lane; i < 100; i += 32)`, lane 3 tests 35 < 100 after iteration 0 and 67 < 100 after
// iteration 1. The room left, 64, shrinks by 32 each time, so the test first fails after iteration 3.
#pragma once

#include <array>

#include "simulate/warp.h"

namespace wideload::analysis {

struct LastIterations {
  std::array<i64, warp_size> of_lane{};
  LaneMask known = 0;
};

/// Known where the loop goes on by tests of values that move in even steps. `first` is in iteration 0.
LastIterations last_iterations(const Graph& graph, Induction& induction, int loop, Warp& first);

}  // namespace wideload::analysis
