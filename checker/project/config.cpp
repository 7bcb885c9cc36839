#include "project/config.h"

#include <fnmatch.h>

#include <algorithm>

#include "model/signature.h"

namespace wideload::project {

namespace fs = std::filesystem;

bool KernelSettings::applies_to(std::string_view symbol) const {
  const std::string name = analysis::stable_name(symbol);
  const std::vector<std::string> spellings{analysis::short_name(symbol), analysis::family_of(name), name,
                                           std::string(symbol)};
  return std::ranges::any_of(spellings, [&](const std::string& spelling) {
    return spelling == pattern || fnmatch(pattern.c_str(), spelling.c_str(), 0) == 0;
  });
}

bool Config::excludes(const fs::path& path) const {
  if (excluded.empty() || path.empty()) return false;
  const fs::path whole = fs::weakly_canonical(fs::absolute(path));
  const fs::path relative = whole.lexically_relative(fs::weakly_canonical(file.parent_path()));
  return std::ranges::any_of(excluded, [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), (pattern.starts_with('/') ? whole : relative).c_str(), FNM_LEADING_DIR) ==
           0;
  });
}

bool Config::runs(std::string_view rule) const {
  return (!selected_rules || std::ranges::count(*selected_rules, rule) != 0) &&
         std::ranges::count(ignored_rules, rule) == 0;
}

analysis::Launch Config::launch_of(std::string_view symbol, const analysis::Launch& given) const {
  analysis::Launch launch;
  const auto apply = [&](const analysis::Launch& later) {
    if (later.block) launch.block = later.block;
    for (const analysis::Assumption& fact : later.assumptions) {
      std::erase_if(launch.assumptions, [&](const auto& earlier) { return earlier.name == fact.name; });
      launch.assumptions.push_back(fact);
    }
  };
  for (const KernelSettings& settings : kernels) {
    if (settings.applies_to(symbol)) apply(settings.launch);
  }
  apply(given);
  return launch;
}

bool is_within(const fs::path& file, const fs::path& directory) {
  const fs::path relative =
      fs::weakly_canonical(file).lexically_relative(fs::weakly_canonical(fs::absolute(directory)));
  return !relative.empty() && *relative.begin() != "..";
}

std::optional<fs::path> find_config(const fs::path& start) {
  for (fs::path directory : {(fs::current_path() / start).lexically_normal(), fs::current_path()}) {
    for (fs::path below; directory != below; directory = directory.parent_path()) {
      std::error_code unreadable;
      if (fs::exists(directory / "wideload.toml", unreadable)) return directory / "wideload.toml";
      below = directory;
    }
  }
  return std::nullopt;
}

}  // namespace wideload::project
