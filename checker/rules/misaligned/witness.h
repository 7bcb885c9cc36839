// Looks for threads that show an address to be off. No alignment finding is made without one.
//
// Families of inputs come first, since all accesses of a kernel share their warps. Where none of those gets
// to the access, as behind `bias == nullptr`, the solver finds choices that do, and they join each family.
#pragma once

#include <optional>

#include "analysis/context.h"

namespace wideload::analysis {

struct Sighting {
  Scenario scenario;
  int lane = 0;
  int excess = 0;                  ///< Bytes past a multiple of the alignment.
  bool threads_differ = false;     ///< Two threads are off by different amounts, so no pointer suits both.
  bool is_picked_by_data = false;  ///< Other data might let only the aligned threads through.
};

class WitnessSearch {
 public:
  /// Whether the address is proved to be off by one amount whenever it is used.
  enum class Excess { constant, varying };

  WitnessSearch(Context& context, const Access& access)
      : context_(context), graph_(context.graph), access_(access) {}

  /// A thread that is off under every block shape and every input tried that gets to the access.
  std::optional<Sighting> always_off(Excess excess);

  /// A thread that is off for some input with aligned pointers.
  std::optional<Sighting> sometimes_off();

  /// The same, by a search for it. That finds the block in which `blockIdx.x / blocks_each` is odd. The
  /// choices of `from` stay.
  std::optional<Sighting> solved_off(const Inputs& from);

  std::optional<Sighting> off_under(const Inputs& inputs);

  /// Whether a thread is sure to be off in the first launch tried, so that no proof need be looked for.
  bool is_plainly_off();

  /// Whether a thread is off for some pointers that their types allow.
  bool is_off_for_some_pointer();

  /// A thread that is off when one pointer parameter is a slice, and all other inputs are round.
  std::optional<Sighting> off_for_a_slice(Value sliced);

  /// Whether any input tried gets to the access.
  bool may_run();

  Witness describe(const Sighting& sighting, const std::vector<Value>& inputs);

 private:
  /// Which threads count: those that may pass the guard, or those that are sure to.
  enum class Passing { possible, certain };
  /// How many warps, blocks and iterations are looked at.
  enum class Effort { quick, thorough };
  struct Outcome {
    bool may_be_reached = false;
    std::optional<Sighting> off;
  };

  Lanes low_bits(Warp& warp);
  std::vector<Position> positions(const ptx::Dimensions& shape, Effort effort) const;
  Outcome run(const ptx::Dimensions& shape, Inputs inputs, Effort effort, Passing passing);
  Outcome always_off_in(const ptx::Dimensions& shape, Excess excess, Passing passing);
  bool follow(Value predicate, const Inputs& from, int freedoms = any_block);

  Context& context_;
  Graph& graph_;
  const Access& access_;
  std::optional<Scenario> route_;  // The solver's, once it was needed.
};

}  // namespace wideload::analysis
