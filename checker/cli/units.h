#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/inventory.h"
#include "analysis/warp_view.h"
#include "baseline/record.h"
#include "project/plan.h"
#include "report/open_lines.h"

namespace wideload::cli {

/// What a command keeps of one kernel. Each command fills only the parts that it reads.
struct Examined {
  std::string symbol;
  analysis::KernelInventory inventory{};
  std::vector<analysis::WarpView> views{};
  rules::Verdict verdict{};
  baseline::Kernel record{};
  report::OpenLines open{};
};

struct Survey {
  std::vector<Examined> kernels;                    ///< In the order of the command line.
  std::vector<std::string> remarks, errors;         ///< Each names its input.
  std::map<std::string, std::int64_t> without_ptx;  ///< How many kernels lack it, by input or member.
  /// If the host code of a whole build was read, the symbols that its units take from elsewhere.
  std::optional<std::set<std::string>> foreign;
};

using Examine = std::function<std::vector<Examined>(const input::Unit&)>;

/// Loads and examines every unit, in parallel. A failure stops no other unit, and to find no kernel is one.
Survey survey(const project::Request& request, const project::Config& config, input::Needs needs,
              const Examine& examine);

}  // namespace wideload::cli
