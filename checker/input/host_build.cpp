#include "input/host_build.h"

#include <algorithm>
#include <set>

#include "input/pruning/markers.h"
#include "input/pruning/prune.h"
#include "support/error.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

namespace wideload::input {
namespace {

namespace fs = std::filesystem;

class Steps {
 public:
  Steps(std::string_view dry_run, std::string directory) : directory_(std::move(directory)) {
    for (std::string_view line : split(dry_run, '\n')) {
      if (!line.starts_with("#$ ") || line.starts_with("#$ --")) continue;
      line.remove_prefix(3);
      const bool is_a_setting = std::ranges::all_of(line.substr(0, line.find('=')), is_word);
      (is_a_setting ? environment_ : device_).emplace_back(line);
    }
    front_end_ = take_the_step_with("cudafe++ ");
    host_compiler_ = take_the_step_with(".cudafe1.cpp");
    // The first to run names the module. That has to be the device's compiler, whose stubs the pruning needs.
    constexpr std::string_view names_the_module = " --gen_module_id_file";
    const auto device_compiler = std::ranges::find_if(
        device_, [](const std::string& step) { return contains(step, "--module_id_file_name"); });
    const std::size_t option = front_end_.find(names_the_module);
    if (option == front_end_.npos || device_compiler == device_.end()) return;
    front_end_.erase(option, names_the_module.size());
    *device_compiler += names_the_module;
  }

  // It also preprocesses the host's code.
  void build_the_device_side() const {
    for (const std::string& step : device_) run(step);
  }

  void build_the_host_side(std::string_view host_flags) const {
    run(front_end_);
    run(host_compiler_ + std::string(host_flags));
  }

 private:
  std::string take_the_step_with(std::string_view word) {
    const auto found =
        std::ranges::find_if(device_, [&](const std::string& step) { return contains(step, word); });
    if (found == device_.end()) throw Error("nvcc builds it in steps that are not known");
    std::string step = std::move(*found);
    device_.erase(found);
    return step;
  }

  // By the shell, as nvcc does.
  void run(const std::string& step) const {
    std::vector<std::string> command = environment_;
    command.insert(command.end(), {"/bin/sh", "-c", step});
    const ProcessResult result = run_process(command, directory_);
    if (result.status != 0)
      throw Error("its host code does not compile; nvcc says:\n{}", trim(result.err + result.out));
  }

  std::string directory_;
  std::vector<std::string> environment_{"/usr/bin/env"}, device_;
  std::string front_end_, host_compiler_;
};

}  // namespace

std::vector<fs::path> build_both_sides(std::string_view dry_run, const fs::path& scratch,
                                       const std::string& directory) {
  const Steps steps(dry_run, directory);
  steps.build_the_device_side();
  const fs::path host_file = scratch / "input.cpp4.ii";
  const std::string host = read_file(host_file), device = read_file(scratch / "input.cpp1.ii");
  try {
    write_file(host_file, pruned(host, read_file(scratch / "input.cudafe1.stub.c")));
    // The stubs include the host's forms of CUDA's math functions, which call what may be gone.
    steps.build_the_host_side(" -D__MATH_FUNCTIONS_HPP__");
  } catch (const Error&) {
    write_file(host_file, host);
    steps.build_the_host_side("");
  }
  std::set<fs::path> headers;
  for (const std::string* side : {&host, &device}) {
    for (const Marker& marker : markers_in(*side)) {
      if (marker.is_entered && !marker.file.starts_with('<'))
        headers.insert(fs::absolute(fs::path(directory) / marker.file));
    }
  }
  return {headers.begin(), headers.end()};
}

}  // namespace wideload::input
