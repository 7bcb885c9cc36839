#include "baseline/record.h"

#include <fmt/core.h>

#include <filesystem>
#include <tuple>

#include "model/signature.h"
#include "support/text.h"

namespace wideload::baseline {
namespace {

constexpr std::size_t longest_code = 160;

// Local and constant memory are left out: it is no loss when an access to them goes. Whether a pointer is
// known to be global varies with the compiler.
std::optional<std::string> kind_of(Direction direction, Space space) {
  if (space != Space::global && space != Space::generic && space != Space::shared) return std::nullopt;
  return fmt::format("{} {}", name_of(direction), name_of(space == Space::generic ? Space::global : space));
}

std::string code_at(const Location& at, input::Sources& sources) {
  return at.is_guessed ? ""
                       : printable(sources.line(at.library_line.value_or(at.source)).substr(0, longest_code));
}

std::vector<Access> accesses_of(const analysis::KernelFacts& facts, input::Sources& sources) {
  std::map<std::tuple<std::string, std::string, SourceLine, std::vector<SourceLine>>, Access> sites;
  for (const analysis::AccessFacts& access : facts.accesses) {
    const auto kind = kind_of(access.direction, access.known_space());
    if (!kind || access.sass_bytes == 0) continue;
    const Location at = facts.locate(access.site);
    Access& site = sites[{*kind, access.object,
                          at.is_guessed ? SourceLine{} : at.library_line.value_or(at.source), at.callers}];
    if (access.sass_bytes > site.bytes)
      site = {*kind, access.object, code_at(at, sources), access.sass_bytes, at};
  }
  std::vector<Access> accesses;
  accesses.reserve(sites.size());
  for (auto& [key, site] : sites) accesses.push_back(std::move(site));
  return accesses;
}

}  // namespace

Kernel record_of(const analysis::KernelFacts& facts, const rules::Verdict& verdict, input::Sources& sources) {
  const Location at = facts.locate(facts.site);
  Kernel kernel;
  kernel.name = analysis::stable_name(facts.symbol);
  kernel.arch = facts.arch;
  kernel.file = std::filesystem::path(at.library_line.value_or(at.source).file).filename();
  kernel.source = at.source;
  kernel.has_ptx = facts.has_ptx;
  kernel.has_lines = !at.is_guessed;
  for (const analysis::Parameter& parameter : facts.parameters) kernel.parameters.push_back(parameter.name);
  kernel.accesses = accesses_of(facts, sources);
  kernel.requirements = verdict.kernels.front().requirements;
  std::erase_if(kernel.requirements, [](const auto& requirement) {
    return requirement.follows_from_type || requirement.is_index_limit();
  });
  for (const rules::Finding& finding : verdict.findings)
    kernel.findings.push_back({code_at(finding.location, sources), finding});
  return kernel;
}

void add_widest(Kernel& kernel, const analysis::KernelInventory& inventory) {
  for (const analysis::ListedAccess& access : inventory.accesses) {
    if (const auto kind = kind_of(access.sass.direction, access.sass.space); kind && access.sass.bytes > 0)
      kernel.widest[*kind] = std::max(kernel.widest[*kind], access.sass.bytes);
  }
}

}  // namespace wideload::baseline
