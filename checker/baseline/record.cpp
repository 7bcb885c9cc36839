#include "baseline/record.h"

#include <fmt/core.h>

#include <filesystem>
#include <functional>
#include <set>
#include <tuple>

#include "baseline/version1.h"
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

// The instructions of one line for one object. Unrolling makes more of them, so a question counts as open
// only where it is open for all.
struct Line {
  Access widest;
  int instructions = 0;
  std::map<analysis::Question, std::pair<analysis::Reason, int>> open;
};

std::vector<Access> accesses_of(const analysis::KernelFacts& facts, input::Sources& sources) {
  std::map<std::tuple<std::string, std::string, SourceLine, std::vector<SourceLine>>, Line> lines;
  std::vector<Line*> line_of(facts.accesses.size());
  for (std::size_t index = 0; index < facts.accesses.size(); ++index) {
    const analysis::AccessFacts& access = facts.accesses[index];
    const auto kind = kind_of(access.direction, access.known_space());
    if (!kind || access.sass_bytes == 0 || access.is_next_row) continue;
    const Location at = facts.locate(access.site);
    Line& line = lines[{*kind, access.object,
                        at.is_guessed ? SourceLine{} : at.library_line.value_or(at.source), at.callers}];
    line_of[index] = &line;
    ++line.instructions;
    if (access.sass_bytes > line.widest.bytes)
      line.widest = {*kind, access.object, code_at(at, sources), access.sass_bytes, at};
  }
  for (const analysis::OpenQuestion& open : facts.open_questions) {
    if (open.access >= 0 && line_of[open.access] != nullptr)
      ++line_of[open.access]->open.try_emplace(open.question, open.reason, 0).first->second.second;
  }
  std::vector<Access> accesses;
  accesses.reserve(lines.size());
  for (auto& [key, line] : lines) {
    for (const auto& [question, why] : line.open) {
      if (why.second >= line.instructions) line.widest.open.emplace(question, why.first);
    }
    accesses.push_back(std::move(line.widest));
  }
  return accesses;
}

int open_calls_of(const analysis::KernelFacts& facts) {
  std::set<SourceLine> lines;
  for (const analysis::OpenQuestion& open : facts.open_questions) {
    if (open.question == analysis::Question::calls) lines.insert(facts.locate(open.site).source);
  }
  return static_cast<int>(lines.size());
}

std::map<std::string, int> fields_named_in(const Kernel& kernel,
                                           const std::vector<analysis::Parameter>& parameters) {
  std::set<std::string> names;
  for (const Access& access : kernel.accesses) names.insert(access.object);
  for (const Finding& known : kernel.findings) names.insert(known.finding.subject);
  for (const analysis::Requirement& requirement : kernel.requirements)
    std::ranges::move(requirement.quantity.symbols(), std::inserter(names, names.end()));
  std::map<std::string, int> offsets;
  for (const analysis::Parameter& parameter : parameters) {
    for (const analysis::Parameter& field : parameter.fields) {
      if (names.contains(field.name)) offsets[field.name] = field.offset;
    }
  }
  return offsets;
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
  // Nearly every array has one, and any edit of an index may move it. A cut from 64 bits is a finding.
  std::erase_if(kernel.requirements, std::mem_fn(&analysis::Requirement::is_index_limit));
  kernel.has_launches = facts.launches.scope != analysis::AtLaunches::Scope::none;
  std::ranges::copy_if(kernel.requirements, std::back_inserter(kernel.ensured),
                       [&](const analysis::Requirement& need) { return implies(facts.launches.kept, need); });
  kernel.open_calls = open_calls_of(facts);
  for (const rules::Finding& finding : verdict.findings)
    kernel.findings.push_back({code_at(finding.location, sources), finding});
  kernel.fields = fields_named_in(kernel, facts.parameters);
  mark_beyond_version1(kernel, facts);
  return kernel;
}

void add_widest(Kernel& kernel, const analysis::KernelInventory& inventory) {
  for (const analysis::ListedAccess& access : inventory.accesses) {
    if (const auto kind = kind_of(access.sass.direction, access.sass.space); kind && access.sass.bytes > 0)
      kernel.widest[*kind] = std::max(kernel.widest[*kind], access.sass.bytes);
  }
}

}  // namespace wideload::baseline
