#include "project/database.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "project/flags.h"
#include "support/error.h"
#include "support/location.h"
#include "support/text.h"

namespace wideload::project {
namespace {

namespace fs = std::filesystem;

struct Entry {
  fs::path directory, file;
  Words arguments;
  std::string command;  ///< If there are no arguments.
};

std::vector<Entry> read_entries(const fs::path& database) {
  if (!fs::exists(database))
    throw Error("has no {}; configure it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON", database_name);
  std::vector<Entry> entries;
  try {
    const auto document = nlohmann::json::parse(read_file(database));
    for (const auto& entry : document.get_ref<const nlohmann::json::array_t&>()) {
      const fs::path directory =
          fs::absolute(database).parent_path() / entry.at("directory").get<std::string>();
      const bool is_split = entry.contains("arguments");
      entries.push_back({directory, directory / entry.at("file").get<std::string>(),
                         is_split ? entry.at("arguments").get<Words>() : Words{},
                         is_split ? "" : entry.at("command").get<std::string>()});
    }
  } catch (const nlohmann::json::exception& error) {
    throw Error("is not a compilation database: {}", error.what());
  }
  return entries;
}

bool is_compiler(const std::string& word) {
  const std::string name = fs::path(word).filename();
  return !word.starts_with('-') && !contains(word, "=") &&
         (name.starts_with("nvcc") || name.starts_with("clang"));
}

// Ninja lists link steps too, under the name of their first input.
bool is_link(const Entry& entry) {
  const std::string extension = extension_of(entry.file);
  return extension == ".o" || extension == ".a" || extension == ".so";
}

struct Compilation {
  std::string compiler;
  BuildFlags flags;
};

// Nothing for an entry that does not compile CUDA. Launchers such as ccache come before the compiler.
std::optional<Compilation> compilation_of(const Entry& entry) {
  const Words words = entry.arguments.empty() ? split_words(entry.command) : entry.arguments;
  const bool is_cu = extension_of(entry.file) == ".cu";
  const auto compiler = std::ranges::find_if(words, is_compiler);
  if (compiler == words.end()) {
    const bool says_cuda = std::ranges::count(words, "-cuda") != 0;  // NVIDIA's HPC compilers.
    if ((is_cu && !words.empty()) || (says_cuda && !is_link(entry)))
      throw Error("is compiled by neither nvcc nor clang");
    return std::nullopt;
  }
  const auto end = std::find(compiler, words.end(), "&&");
  BuildFlags flags =
      sort_flags(with_options_files({compiler + 1, end}, entry.directory), [&](const std::string& word) {
        return !word.starts_with('-') &&
               (entry.directory / word).lexically_normal() == entry.file.lexically_normal();
      });
  // Kokkos's wrapper compiles every source as CUDA.
  flags.says_cuda |= fs::path(*compiler).filename() == "nvcc_wrapper";
  if (!is_cu && (!flags.says_cuda || is_link(entry))) return std::nullopt;
  return Compilation{contains(*compiler, "/") ? (entry.directory / *compiler).string() : *compiler,
                     std::move(flags)};
}

}  // namespace

void add_database(const fs::path& database, const std::string& build,
                  const std::vector<std::string>& selection, const Request& request, const Config& config,
                  Plan& plan) {
  std::set<std::string> unused(selection.begin(), selection.end());
  const BuildFlags given = given_flags(request);
  Targets all_built, all_chosen;
  std::set<std::tuple<std::string, std::string, std::string, Words>>
      seen;  // Two libraries may share sources.
  bool has_cuda = false, is_whole = selection.empty();
  for (const Entry& entry : read_entries(database)) {
    Words selecting = selection;
    std::erase_if(selecting, [&](const std::string& selected) { return !is_within(entry.file, selected); });
    if (selecting.empty() && !selection.empty()) continue;
    const std::string path = shown_path(entry.file);
    std::optional<Compilation> compilation;
    try {
      compilation = compilation_of(entry);
      if (!compilation) continue;
    } catch (const Error& error) {
      if (!config.excludes(path)) plan.errors.push_back({path, error.what()});
    }
    has_cuda = true;
    for (const std::string& selected : selecting) unused.erase(selected);
    is_whole &= compilation && !config.excludes(path);
    if (!compilation || config.excludes(path)) continue;

    Words flags = compilation->flags.kept;
    flags.insert(flags.end(), given.kept.begin(), given.kept.end());
    const std::string compiler = request.compiler.empty() ? compilation->compiler : compiler_of(request);
    const Targets& built = given.targets.empty() ? compilation->flags.targets : given.targets;
    all_built.insert(all_built.end(), built.begin(), built.end());
    for (const Target& target : choose_targets(built, request.archs)) {
      if (!seen.emplace(path, target.arch, target.virtual_arch, flags).second) continue;
      all_chosen.push_back(target);
      plan.units.push_back({.path = path,
                            .options = {target.arch, target.virtual_arch, flags, compiler, entry.directory},
                            .was_found = true});
    }
  }
  for (const std::string& path : unused) plan.errors.push_back({path, "is not compiled as CUDA in " + build});
  if (!has_cuda && selection.empty()) throw Error("compiles no CUDA source");
  plan.has_a_whole_build = is_whole;
  if (request.archs.empty() && !all_chosen.empty())
    plan.remarks.push_back({build, choice_among(all_built, all_chosen)});
}

}  // namespace wideload::project
