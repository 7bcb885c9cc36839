// Looks for a thread that gets past its array, and says which inputs that hangs on.
#pragma once

#include <optional>
#include <span>

#include "analysis/context.h"

namespace wideload::analysis {

struct Stray {
  Scenario scenario;
  int lane = 0;

  int thread() const { return scenario.position.warp * warp_size + lane; }
};

/// The threads that may be witnesses: the first so many of a block.
struct Crew {
  ptx::Dimensions shape;
  int threads = Target::max_threads;
  int likely_thread = 0;  ///< Its warp is looked at, beside the first and the last.
};

/// The indices of an access and of those to the same array that come shortly before or after it.
std::span<const int> accesses_near(const Context& context, const Access& access);

class StraySearch {
 public:
  StraySearch(Context& context, const Access& access);

  /// Under round inputs with these choices, in the first and the last iterations, and in a later block.
  std::optional<Stray> find(const Crew& crew, const Inputs& inputs);

  /// By a search for inputs.
  std::optional<Stray> solve(const Crew& crew, const Inputs& from);

  i64 offset_of(const Stray& stray);

  /// Whether the address or the guard reads the size of the block or the grid.
  bool hangs_on_the_shape() const;

  /// Whether the same inputs let some thread stray in blocks of other shapes too.
  bool holds_for_any_shape(const Stray& stray);

  /// The inputs, block indices and grid sizes whose values might keep the thread inside.
  std::vector<Value> limiting_leaves(const Stray& stray);

  /// Whether an input goes into the test of the access's loop.
  bool ends_its_loop(Value leaf) const;

  /// Whether a huge input takes some access near this one far past the array, for all that can be seen.
  bool runs_away(const Stray& stray, Value leaf);

  /// Whether an input ends the loop that the thread strays in, and past some value no longer lengthens it.
  bool is_clamped(const Stray& stray, Value leaf);

 private:
  std::vector<Position> positions() const;
  std::optional<Stray> look(const Scenario& scenario, int threads = Target::max_threads);
  bool some_warp_strays(Scenario scenario);
  std::vector<StraySearch> copies_of_the_line();
  bool is_mere_gate(Literal test, const Stray& stray);

  Context& context_;
  Graph& graph_;
  const Access& access_;
  Value root_;
  Value is_outside_;
};

}  // namespace wideload::analysis
