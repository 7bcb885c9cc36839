// wideload.toml. A key keeps its meaning in every later release.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/launch.h"

namespace wideload::project {

struct KernelSettings {
  std::string pattern;
  analysis::Launch launch;

  bool applies_to(std::string_view symbol) const;
};

struct Config {
  std::filesystem::path file;  ///< Empty where there is none.
  std::vector<std::string> flags, archs, excluded, ignored_rules;
  std::optional<std::vector<std::string>> selected_rules;
  std::vector<KernelSettings> kernels;
  std::string baseline;
  bool strict = false;

  bool excludes(const std::filesystem::path& path) const;
  bool runs(std::string_view rule) const;

  /// Later tables override earlier ones, and `given`, from the command line, overrides them all.
  analysis::Launch launch_of(std::string_view symbol, const analysis::Launch& given) const;
};

/// Whether `file` is `directory`, or lies below it.
bool is_within(const std::filesystem::path& file, const std::filesystem::path& directory);

/// The nearest wideload.toml at or above `start`, or else at or above the working directory.
std::optional<std::filesystem::path> find_config(const std::filesystem::path& start);

/// Throws an Error that names the file, the line and the key.
Config read_config(const std::filesystem::path& file);

}  // namespace wideload::project
