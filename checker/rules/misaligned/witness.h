// Looks for threads that show an address to be off. No alignment finding is made without one.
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
  WitnessSearch(Context& context, const Access& access) : context_(context), access_(access) {}

  /// A thread that is off under every block shape and every input tried that gets to the access.
  /// `same_for_all` says that the address is proved to be off by one amount whenever it is used.
  std::optional<Sighting> always_off(bool same_for_all);

  /// A thread that is off for some input with aligned pointers.
  std::optional<Sighting> sometimes_off();

  /// Whether a thread is off for a pointer that is as aligned as its elements.
  bool is_off_for_some_pointer();

  /// A thread that is off when one pointer parameter is a slice, and all other inputs are round.
  std::optional<Sighting> off_for_a_slice(Value sliced);

  /// Whether any input tried gets to the access.
  bool may_run();

  Witness describe(const Sighting& sighting, const std::vector<Value>& inputs);

 private:
  struct Outcome {
    bool may_be_reached = false;
    std::optional<Sighting> off;
  };
  Lanes low_bits(Warp& warp);
  Outcome run(const ptx::Dimensions& shape, const Inputs& inputs, bool thorough, bool needs_certainty);
  std::vector<Position> positions(const ptx::Dimensions& shape, bool thorough) const;

  Context& context_;
  const Access& access_;
};

}  // namespace wideload::analysis
