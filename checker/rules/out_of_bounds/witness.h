// Looks for a thread that gets past its array, and says which inputs that hangs on.
#pragma once

#include <optional>
#include <span>

#include "analysis/context.h"

namespace wideload::analysis {

struct Stray {
  Scenario scenario;
  int lane = 0;
};

class StraySearch {
 public:
  /// Which threads may be witnesses. Every block has the first.
  enum class Threads { first, first_warp, all };

  StraySearch(Context& context, const Access& access, int bytes);

  /// Under round inputs, in the first and the last iterations.
  std::optional<Stray> find(const ptx::Dimensions& shape, Threads threads);

  /// By a search for inputs.
  std::optional<Stray> solve(const ptx::Dimensions& shape, Threads threads, const Inputs& from);

  /// Whether the address or the guard reads the size of the block or the grid.
  bool hangs_on_the_shape() const;

  /// Whether the same inputs let some thread stray in blocks of other shapes too.
  bool holds_for_any_shape(const Stray& stray);

  /// The parameters, loads, block indices and grid sizes whose values might keep the thread inside.
  std::vector<Value> limiting_leaves(const Stray& stray);

  /// Whether a huge input takes some access near this one far past the array, for all that can be seen.
  bool runs_away(const Stray& stray, Value leaf);

  /// Whether an input ends the loop that the thread strays in, and past some value no longer lengthens it.
  bool is_clamped(const Stray& stray, Value leaf);

 private:
  std::optional<Stray> look(const Scenario& scenario, Threads threads);
  bool some_warp_strays(Scenario scenario);
  std::span<const int> accesses_nearby() const;
  std::vector<StraySearch> copies_of_the_line();
  bool is_mere_gate(Literal test, const Stray& stray);

  Context& context_;
  Graph& graph_;
  const Access& access_;
  int bytes_;
  Value is_outside_;
};

}  // namespace wideload::analysis
