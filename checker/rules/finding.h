#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/location.h"

namespace wideload::rules {

enum class Severity { note, warning, error };

inline std::string_view name_of(Severity severity) {
  constexpr std::array names{"note", "warning", "error"};
  return names[static_cast<int>(severity)];
}

struct Finding {
  Severity severity = Severity::note;
  Location location{};
  std::string subject{};  ///< Tells apart the causes that share a rule and a line, such as two arrays.
  std::string message{};
  std::vector<std::string> evidence{};
  std::string fix{};
  std::string library_fix{};
  bool covers_template = false;  ///< Other lines of the template with the same message have the same cause.
  int access = -1;               ///< Set by the rules whose findings a launch can settle.
  std::string cause{};           ///< The same for all lines of a kernel that one change would mend.
  bool spans_kernels = false;    ///< The cause, such as a type, is the same in all kernels.
  double cost = 0;               ///< Of a note on speed: the transactions that a warp wastes, roughly.

  std::optional<SourceLine> launch{};
  bool is_met = false;  ///< By every launch that was followed.
  bool is_partly_tested =
      false;  ///< By its launcher, which makes it the likeliest of the notes to be a fault.

  // A rule leaves these to its caller.
  std::string_view rule{};
  std::string kernel{};
  std::string arch{};
  std::vector<std::string> other_kernels{};  ///< Those that have the same cause.
  std::vector<SourceLine> other_lines{};
};

using Findings = std::vector<Finding>;

/// One finding for each cause and architecture, the most severe, in the order of the source.
Findings one_per_cause(Findings findings);

}  // namespace wideload::rules
