#pragma once

#include <string>
#include <vector>

#include "project/plan.h"

namespace wideload::project {

/// As add_database, for the PyTorch extensions that a Python script builds. This runs the script.
void add_torch_build(const std::string& script, const std::vector<std::string>& selection,
                     const Request& request, const Config& config, Plan& plan);

}  // namespace wideload::project
