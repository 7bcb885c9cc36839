// What one warp does at an access: the sectors that it touches, or the passes that shared memory takes.
#pragma once

#include <optional>

#include "analysis/context.h"
#include "analysis/families.h"

namespace wideload::analysis {

struct Observation {
  Pattern pattern;
  Scenario scenario;

  /// Touched over needed.
  double waste() const {
    return static_cast<double>(pattern.sectors + pattern.passes) /
           (pattern.sectors_needed + pattern.passes_needed);
  }
};

/// Looks at one access, in the width that SASS gives it.
class Observer {
 public:
  Observer(Context& context, const Access& access, Space space, int bytes)
      : context_(context), graph_(context.graph), access_(access), space_(space), bytes_(bytes) {}

  /// Of several block shapes and inputs the kindest, so that what it shows holds for all of them.
  /// Where every shape is one that is launched, that of the worst.
  std::optional<Observation> kindest();

  /// Nothing if an address of one of the lanes is not known, or lies outside its array.
  std::optional<Observation> observe(const Scenario& scenario, LaneMask lanes);

  /// Why nothing was seen.
  Reason obstacle() const { return obstacle_; }

 private:
  std::optional<Observation> observe_passing(const std::optional<Scenario>& scenario, Value guard);
  std::optional<Observation> under(const ptx::Dimensions& shape, Value guard);
  bool changes_with_iterations();

  Context& context_;
  Graph& graph_;
  const Access& access_;
  Space space_;
  int bytes_;
  Reason obstacle_ = Reason::not_reached;
};

/// Sets the pattern of a global or shared access, or says why it has none.
void judge_pattern(Context& context, const Families& families, int access, AccessFacts& facts);

}  // namespace wideload::analysis
