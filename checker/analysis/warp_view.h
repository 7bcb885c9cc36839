#pragma once

#include <string>
#include <vector>

#include "model/facts.h"

namespace wideload::analysis {

/// What one warp does at one access, for `inspect --line`.
struct WarpView {
  std::string kernel, arch;
  SourceLine source;
  AccessFacts access;
};

/// The global and shared accesses on a source line, or inlined there. Copies that unrolling made are left
/// out.
std::vector<WarpView> views_of_line(const KernelFacts& kernel, int line);

}  // namespace wideload::analysis
