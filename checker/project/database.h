#pragma once

#include <string>
#include <vector>

#include "project/plan.h"

namespace wideload::project {

inline constexpr const char* database_name = "compile_commands.json";

/// Adds the CUDA units of a build directory, or of a database that is named itself. A `selection` of files
/// and directories narrows them.
/// `build` is what messages call it.
void add_database(const std::filesystem::path& database, const std::string& build,
                  const std::vector<std::string>& selection, const Request& request, const Config& config,
                  Plan& plan);

}  // namespace wideload::project
