#include <array>
#include <cstdlib>
#include <filesystem>

#include "report/annotations.h"
#include "report/excerpt.h"

namespace wideload::report {
namespace {

namespace fs = std::filesystem;

std::string escaped(std::string_view text, std::string_view special) {
  std::string safe;
  for (const char c : text)
    safe += contains(special, {&c, 1}) ? fmt::format("%{:02X}", c) : std::string(1, c);
  return printable(safe);
}

std::string body(std::string_view text) { return escaped(text, "%\r\n"); }
std::string property(std::string_view text) { return escaped(text, "%\r\n:,"); }

// GitHub wants paths from the repository's root, wherever the step runs.
std::string from_workspace(const std::string& file) {
  const char* workspace = std::getenv("GITHUB_WORKSPACE");
  if (workspace == nullptr || file.empty()) return file;
  const fs::path relative = fs::absolute(file).lexically_normal().lexically_relative(workspace);
  return relative.empty() || *relative.begin() == ".." ? file : relative.string();
}

}  // namespace

std::string details_of(const rules::Finding& finding) {
  std::vector<std::string> lines = finding.evidence;
  if (!finding.other_lines.empty())
    lines.push_back(same_cause_text(finding.other_lines, finding.location.source.file));
  for (const SourceLine& caller : finding.location.callers) lines.push_back("inlined at " + place_of(caller));
  lines.push_back(fmt::format("in {}, for {}", abridged(finding.kernel), finding.arch));
  if (!finding.fix.empty()) lines.push_back("fix: " + finding.fix);
  return join(lines, "\n");
}

std::string github(const rules::Findings& findings, const std::vector<std::string>& errors,
                   const std::vector<std::string>& remarks) {
  constexpr std::array commands{"notice", "warning", "error"};
  std::string text;
  for (const rules::Finding& finding : findings) {
    const SourceLine& at = finding.location.source;
    text +=
        fmt::format("::{} file={}{},title={}::{}\n", commands[static_cast<int>(finding.severity)],
                    property(from_workspace(at.file)), at.line > 0 ? fmt::format(",line={}", at.line) : "",
                    property(finding.rule), body(finding.message + "\n" + details_of(finding)));
  }
  for (const std::string& remark : remarks)
    text += fmt::format("::notice title=wideload::{}\n", body(remark));
  for (const std::string& error : errors) text += fmt::format("::error title=wideload::{}\n", body(error));
  return text;
}

}  // namespace wideload::report
