// Finds inputs under which a predicate holds: the guard of an access, or that and "its address is off".
//
// It repairs a scenario one test at a time. Take `blockIdx.x * 32 - halo + threadIdx.x >= 0 && bias == null`
// with all sizes 1024. The first test fails by 1024. Adding 1 to `halo` shows how the gap moves with it,
// which suggests halo = 0; adding 1 to blockIdx.x suggests block 32. The change that leaves the fewest tests
// unmet is kept, and the next round sets `bias`. Where no change helps, the tests that fail count for more,
// so that a change which breaks another test for them is taken, and that one is repaired in turn.
#pragma once

#include <optional>

#include "prove/guard.h"
#include "simulate/warp.h"

namespace wideload::analysis {

/// A set of these says what a search may change, besides numbers, loaded data, the warp and the iteration.
enum Freedom : std::uint8_t {
  any_block = 1 << 0,      ///< Its index, and the size of the grid.
  any_shape = 1 << 1,      ///< Unless it is given.
  any_alignment = 1 << 2,  ///< As far as a pointer's type allows. Any pointer may be null.
};

struct Aim {
  Value predicate = no_value;  ///< A lane in which it is unknown counts as meeting it.
  int loop = -1;               ///< The innermost loop whose iteration may change.
  int lanes = 1;               ///< So many are enough; fewer will do if no more are found.
  int freedoms = any_block;
  std::vector<Value> fixed{};  ///< Leaves that keep their values.
};

class Solver {
 public:
  /// All searches together evaluate a number of values that is proportional to the size of the kernel.
  explicit Solver(Warps& warps);

  /// Starts from the best of `starts`, the earliest of equals. They share their shape and purpose.
  std::optional<Scenario> solve(const Aim& aim, const std::vector<Scenario>& starts);

 private:
  class Search;

  Warps& warps_;
  std::size_t work_left_;
};

}  // namespace wideload::analysis
