#include "project/torch_build.h"

#include <cstdlib>

#include "project/database.h"
#include "support/error.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

namespace wideload::project {
namespace {

constexpr std::string_view recorder =
#include "torch_build.py.inc"
    ;

}  // namespace

void add_torch_build(const std::string& script, const std::vector<std::string>& selection,
                     const Request& request, const Config& config, Plan& plan) {
  read_file(script);  // Says why it cannot be read, before PyTorch takes its time to start.
  const TemporaryDirectory scratch;
  write_file(scratch / "torch_build.py", recorder);
  const char* chosen = std::getenv("PYTHON");
  const std::string python = chosen != nullptr && *chosen != 0 ? chosen : "python3";
  const ProcessResult result =
      run_process({python, "-B", scratch / "torch_build.py", script, scratch / "commands.json"});
  if (result.status != 0) {
    throw Error("cannot be run by {}, which needs PyTorch; $PYTHON names another. It says: {}", python,
                split(trim(result.err), '\n').back());
  }
  if (std::filesystem::exists(scratch / "commands.stop")) {
    plan.remarks.push_back(
        {script, "was read as far as this, and may build more: " +
                     std::string(split(read_file(scratch / "commands.stop"), '\n').front())});
  }
  add_database(scratch / "commands.json", script, selection, request, config, plan);
}

}  // namespace wideload::project
