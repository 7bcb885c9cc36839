#include "support/library_headers.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <regex>

#include "support/text.h"

namespace wideload {
namespace {

namespace fs = std::filesystem;

bool is_here(const fs::path& path) {
  std::error_code unreadable;
  return fs::exists(path, unreadable);
}

// The rest of `path` below the nearest directory that holds the file `landmark`.
std::optional<std::string> below(const fs::path& path, const char* landmark) {
  for (fs::path directory = path.parent_path(); directory.has_relative_path();
       directory = directory.parent_path()) {
    if (is_here(directory / landmark)) return path.lexically_relative(directory);
  }
  return std::nullopt;
}

// A binary may come from a machine whose toolkit is not here. nvcc names its headers relative to its own
// executable, and NVIDIA's installers have a fixed layout.
std::optional<std::string> below_absent_toolkit(const std::string& path) {
  static const std::regex directory(
      R"((/bin/\.\./+|^/usr/local/cuda(-[0-9.]+)?/|/nvidia/cu\w+/)include/|/targets/\w+-linux/include/)");
  std::smatch match;
  return std::regex_search(path, match, directory) ? std::optional(match.suffix().str()) : std::nullopt;
}

bool is_compilers_own(const std::string& path) {
  static const std::regex directory(R"(^/usr/include/|/include/c\+\+/|/lib(64)?/(clang|gcc)/)");
  return std::regex_search(path, directory);
}

}  // namespace

Author author_of(const std::string& path) {
  constexpr std::size_t longest_path = 4096;  // Linux's, and a bound on the regex's recursion.
  if (path.size() > longest_path) return Author::user;
  const fs::path normal = fs::path(path).lexically_normal();
  const bool is_present = is_here(path);
  if (is_present ? below(normal, "wideload/wideload.cuh").value_or("").starts_with("wideload/")
                 : contains(path, "include/wideload/"))
    return Author::template_library;

  std::optional<std::string> header =
      is_present ? below(normal, "cuda_runtime_api.h") : below_absent_toolkit(path);
  // CCCL is also installed by itself, by pip and in CuPy.
  if (!header && is_present && below(normal, "cuda/std/__cccl")) return Author::template_library;
  if (!header) return is_compilers_own(normal) ? Author::toolkit : Author::user;
  static constexpr std::array libraries{"cccl/", "cub/", "thrust/", "cuda/", "curand"};
  const bool chooses =
      std::ranges::any_of(libraries, [&](const char* name) { return header->starts_with(name); });
  return chooses ? Author::template_library : Author::toolkit;
}

}  // namespace wideload
