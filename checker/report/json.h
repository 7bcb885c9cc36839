#pragma once

#include <string>
#include <vector>

#include "analysis/inventory.h"
#include "analysis/warp_view.h"
#include "baseline/compare.h"
#include "report/open_lines.h"
#include "rules/verdict.h"

namespace wideload::report {

// `errors` are the reasons for exit status 2, so that the report alone shows that it is not complete.
std::string inventory_json(const std::vector<analysis::KernelInventory>& kernels,
                           const std::vector<std::string>& errors);
std::string views_json(const std::vector<analysis::WarpView>& views, const std::vector<std::string>& errors);
std::string check_json(const rules::Verdict& verdict, const OpenLines& open,
                       const std::vector<std::string>& errors);
std::string diff_json(const baseline::Comparison& comparison, const std::vector<std::string>& errors);

}  // namespace wideload::report
