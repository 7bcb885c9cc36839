// A compiler's command line, as a build system writes it.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "project/targets.h"

namespace wideload::project {

using Words = std::vector<std::string>;

/// Splits by the shell's rules for quotes and backslashes, and expands nothing.
Words split_words(std::string_view command);

/// Puts the words of each options file in its place. Their names are relative to `directory`.
Words with_options_files(const Words& flags, const std::filesystem::path& directory);

/// Makes the paths of include directories and forced headers absolute.
Words rooted_at(const Words& flags, const std::filesystem::path& directory);

struct BuildFlags {
  Words kept;  ///< Those that shape the code, and write no file.
  Targets targets;
  bool says_cuda = false;  ///< Whatever the file's extension.
};

/// Sorts the flags of nvcc or clang. `is_source` tells the file that is compiled from other words.
BuildFlags sort_flags(const Words& flags, const std::function<bool(const std::string&)>& is_source);

}  // namespace wideload::project
