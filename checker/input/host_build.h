// Builds both sides of a unit by nvcc's own commands, with one step between them: the host's code is pruned
// before nvcc's front end and g++ read it. Where they refuse what is left, they get the whole of it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace wideload::input {

/// `dry_run` is what `nvcc -dryrun -c --keep` printed for `scratch`/input.cu. Its commands run in
/// `directory`. Returns the headers that they read, and throws an Error if one fails.
std::vector<std::filesystem::path> build_both_sides(std::string_view dry_run,
                                                    const std::filesystem::path& scratch,
                                                    const std::string& directory);

}  // namespace wideload::input
