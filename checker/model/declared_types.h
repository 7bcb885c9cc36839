// A kernel's parameters as the compiler's debug information describes them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/signature.h"
#include "ptx/debug_info.h"

namespace wideload::analysis {

class DeclaredTypes {
 public:
  explicit DeclaredTypes(ptx::DebugInfo info);

  /// Gives each parameter its name, its fields and the type of its data, if the kernel is described.
  /// Debug information leaves out `alignas`, so `pointee_alignments` has that for each, or zero, or is empty.
  void describe(std::string_view symbol, std::vector<Parameter>& parameters,
                std::span<const int> pointee_alignments) const;

 private:
  ptx::DebugInfo info_;
  std::map<std::string, const ptx::DebugEntry*> functions_;  ///< By stable name.
};

}  // namespace wideload::analysis
