#include "project/plan.h"

#include <algorithm>
#include <optional>
#include <set>

#include "input/elf.h"
#include "project/binary.h"
#include "project/database.h"
#include "project/flags.h"
#include "project/torch_build.h"
#include "support/error.h"
#include "support/text.h"

namespace wideload::project {
namespace {

namespace fs = std::filesystem;
using Kind = input::Origin::Kind;

std::optional<Kind> kind_by_name(const fs::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".cu" || extension == ".cuh") return Kind::source;
  if (extension == ".ptx") return Kind::ptx;
  if (extension == ".cubin") return Kind::cubin;
  return std::nullopt;
}

// Whatever is in it, a file of such a name should have been code.
bool is_named_as_binary(const fs::path& path) {
  const std::string extension = extension_of(path);
  return extension == ".o" || extension == ".a" || extension == ".fatbin";
}

class Planner {
 public:
  Planner(const Request& request, const Config& config) : request_(request), config_(config) {}

  Plan make() {
    std::vector<std::string> selection;
    for (const std::string& path : request_.inputs) {
      attempt(path, [&] {
        if (!request_.build.empty() && selects_from_build(path)) return selection.push_back(path);
        if (fs::is_directory(path)) return add_directory(path);
        if (fs::path(path).filename() == database_name) return add_build(path, {});
        add_file(path, false);
      });
    }
    if (!request_.build.empty()) attempt(request_.build, [&] { add_build(request_.build, selection); });
    return std::move(plan_);
  }

 private:
  template <class Step>
  void attempt(const std::string& path, Step step) try {
    step();
  } catch (const std::exception& error) {
    plan_.errors.push_back({path, error.what()});
  }

  static bool selects_from_build(const std::string& path) {
    const auto kind = kind_by_name(path);
    return kind ? kind == Kind::source
                : fs::is_directory(path) || !input::is_binary(MappedFile(path).bytes());
  }

  void add_build(const std::string& build, const std::vector<std::string>& selection) {
    if (extension_of(build) == ".py") return add_torch_build(build, selection, request_, config_, plan_);
    add_database(fs::is_regular_file(build) ? fs::path(build) : fs::path(build) / database_name, build,
                 selection, request_, config_, plan_);
  }

  void add_file(const std::string& path, bool was_found) {
    if (config_.excludes(path))
      return plan_.remarks.push_back({path, "is excluded by " + shown_path(config_.file)});
    if (const auto kind = kind_by_name(path)) return add_units(path, *kind, was_found);
    const MappedFile file(path);
    if (input::is_cubin(file.bytes())) return add_units(path, Kind::cubin, was_found);
    // In `*.o` some objects are the host's alone.
    const bool may_be_host = was_found || (request_.inputs.size() > 1 && extension_of(path) == ".o");
    if (input::is_binary(file.bytes())) return add_binary(path, file.bytes(), may_be_host, request_, plan_);
    if (file.bytes().starts_with("!<thin>\n"))
      throw Error("is a thin archive, which only names its members; give those objects instead");
    if (was_found && !is_named_as_binary(path)) return;
    if (file.bytes().empty()) throw Error("is empty");
    throw Error("is not a .cu, .ptx or .cubin file, nor an object, a library, an executable or a fatbin");
  }

  void add_units(const std::string& path, Kind kind, bool was_found) {
    const BuildFlags flags = given_flags(request_);
    Targets built = kind == Kind::cubin ? Targets{} : flags.targets;
    const bool asks_compiler = std::ranges::count(flags.kept, "-arch=native") != 0;
    if (built.empty() && kind == Kind::source && !asks_compiler) built = targets_of(input::default_arch, "");
    const Targets chosen = choose_targets(built, request_.archs);
    if (request_.archs.empty() && built.size() > 1)
      plan_.remarks.push_back({path, choice_among(built, chosen)});
    std::error_code missing;  // Loading it will say so.
    const std::uintmax_t bytes = fs::file_size(path, missing);
    for (const Target& target : chosen) {
      plan_.units.push_back({.path = path,
                             .kind = kind,
                             .options = {target.arch, target.virtual_arch, flags.kept, compiler_of(request_)},
                             .ptx_bytes = kind == Kind::ptx && !missing ? bytes : 0,
                             .was_found = was_found});
    }
  }

  void add_directory(const std::string& path) {
    if (fs::exists(fs::path(path) / database_name)) {
      plan_.remarks.push_back({path, fmt::format("is read as a build, from its {}", database_name)});
      return add_build(path, {});
    }
    std::vector<std::string> files;
    for (auto entry = fs::recursive_directory_iterator(path); entry != fs::end(entry); ++entry) {
      const fs::path& found = entry->path();
      const std::string name = found.filename();
      if (name.starts_with('.') || entry->is_symlink() || config_.excludes(found)) {
        entry.disable_recursion_pending();
      } else if (entry->is_directory()) {
        // A build tree repeats the sources' kernels, and CMake's probe of the compiler is nobody's code.
        if (fs::exists(found / "CMakeCache.txt") || name == "CompilerIdCUDA")
          entry.disable_recursion_pending();
      } else if (entry->is_regular_file() && extension_of(found) != ".cuh") {
        files.push_back(found);
      }
    }
    std::ranges::sort(files);
    const std::size_t before = plan_.units.size() + plan_.errors.size();
    for (const std::string& file : files) attempt(file, [&] { add_file(file, true); });
    if (plan_.units.size() + plan_.errors.size() == before)
      throw Error("holds no CUDA source, PTX or device code");
  }

  const Request& request_;
  const Config& config_;
  Plan plan_;
};

}  // namespace

Plan make_plan(const Request& request, const Config& config) { return Planner(request, config).make(); }

std::string compiler_of(const Request& request) {
  if (request.compiler.empty()) return input::CompileOptions{}.compiler;
  return contains(request.compiler, "/") ? fs::absolute(request.compiler).string() : request.compiler;
}

BuildFlags given_flags(const Request& request) {
  const fs::path here = fs::current_path();
  return sort_flags(rooted_at(with_options_files(request.flags, here), here),
                    [](const std::string&) { return false; });
}

std::string choice_among(const Targets& built, const Targets& chosen) {
  const auto name_of = [](const Target& target) {
    if (target.arch.empty()) return std::string("the compiler's default architecture");
    if (target.arch == target.virtual_arch) return target.arch;
    return fmt::format("{} from compute{}", target.arch,
                       target.virtual_arch.substr(target.virtual_arch.find('_')));
  };
  std::set<std::string> checked, others;
  for (const Target& target : chosen) checked.insert(name_of(target));
  for (const Target& target : built) {
    if (!checked.contains(name_of(target))) others.insert(name_of(target));
  }
  std::string choice = "compiling for " + listed({checked.begin(), checked.end()});
  if (others.empty()) return choice;
  return fmt::format("{}; `--arch all` also checks the code for {}", choice,
                     listed({others.begin(), others.end()}));
}

}  // namespace wideload::project
