// What is kept of a kernel for comparing it later. Nothing that is saved depends on a line's number, the
// directory or a count of instructions.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/inventory.h"
#include "input/sources.h"
#include "rules/verdict.h"

namespace wideload::baseline {

inline constexpr int current_version = 2;

/// The widest access that one source line makes to one object.
struct Access {
  std::string kind;  ///< "store global"
  std::string object;
  std::string code;  ///< The line's text, if the source is at hand.
  int bytes = 0;
  Location location{};  ///< Not saved.
  /// What was judged for none of the line's instructions.
  std::map<analysis::Question, analysis::Reason> open{};
};

struct Finding {
  std::string code;
  rules::Finding finding;           ///< Only its rule, severity, subject and message are saved.
  bool is_beyond_version1 = false;  ///< Not saved.
};

struct Kernel {
  std::string name, arch, file;
  bool has_ptx = true, has_lines = true;
  std::vector<std::string> parameters;
  std::map<std::string, int> fields;  ///< The offsets of those that are named below.
  std::map<std::string, int> widest;  ///< For each kind of access, in the SASS that runs.
  std::vector<Access> accesses;
  std::vector<analysis::Requirement> requirements;
  bool has_launches = false;
  std::vector<analysis::Requirement> ensured;  ///< By all of them.
  std::vector<Finding> findings;
  int open_calls = 0;                                  ///< The lines with a call that was not followed.
  int copies = 1;                                      ///< How many units hold the same.
  SourceLine source;                                   ///< Not saved.
  int version = current_version;                       ///< Of the file that it was read from.
  std::vector<analysis::Requirement> beyond_version1;  ///< Those of kinds that it lacked. Not saved.
};

using Kernels = std::vector<Kernel>;

/// `verdict` is that of this kernel alone.
Kernel record_of(const analysis::KernelFacts& facts, const rules::Verdict& verdict, input::Sources& sources);

void add_widest(Kernel& kernel, const analysis::KernelInventory& inventory);

}  // namespace wideload::baseline
