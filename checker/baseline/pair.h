// Two versions of one kernel.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "baseline/record.h"

namespace wideload::baseline {

/// An access that changed its width. One that vanished has no `after`.
struct WidthChange {
  Access before;
  std::optional<Access> after;
};

/// An access of which a question was answered, and is now left open.
struct LostAnswer {
  Access access;
  analysis::Question question;
};

class Pair {
 public:
  Pair(const Kernel& before, const Kernel& after);

  std::vector<WidthChange> width_changes() const;
  std::vector<analysis::Requirement> new_requirements() const;
  /// What every launch ensured, and some launch no longer does.
  std::vector<analysis::Requirement> lost_guards() const;
  std::vector<Finding> new_findings() const;
  std::vector<LostAnswer> lost_answers() const;

  /// Whether accesses went where more calls are not followed.
  bool hides_accesses_in_calls() const;

 private:
  /// As when a binary is compared with its source. What the launches settled then comes back.
  bool has_lost_its_launches() const { return before_.has_launches && !after_.has_launches; }
  bool is_same_object(const std::string& before, const std::string& after) const;
  std::vector<WidthChange> changes_by_line() const;
  bool was_required(const analysis::Requirement& now) const;
  bool is_compiled_alike(const std::string& code) const;

  Kernel before_;  ///< With its parameters renamed to those of `after_`.
  const Kernel& after_;
  std::set<std::string> objects_before_, objects_after_;
};

}  // namespace wideload::baseline
