#include "project/filter.h"

#include <fmt/core.h>

#include "rules/rules.h"
#include "support/text.h"

namespace wideload::project {
namespace {

// Where the line's first comment starts, outside string literals.
std::string_view comment_of(std::string_view line) {
  bool in_string = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::string_view rest = line.substr(at);
    if (rest.starts_with('\\') || (!in_string && rest.starts_with("'\""))) {
      ++at;
    } else if (rest.starts_with('"')) {
      in_string = !in_string;
    } else if (!in_string && (rest.starts_with("//") || rest.starts_with("/*"))) {
      return rest;
    }
  }
  return {};
}

std::vector<std::string_view> rules_named(std::string_view line, std::string_view verb) {
  const std::string mark = fmt::format("wideload: {}(", verb);
  std::string_view list = comment_of(line);
  const std::size_t start = list.find(mark);
  if (start == list.npos) return {};
  list.remove_prefix(start + mark.size());
  return split(list.substr(0, list.find(')')), ',');
}

// From the end of whatever stands above a kernel to the brace that opens it.
std::vector<SourceLine> head_of(const SourceLine& kernel, input::Sources& sources) {
  constexpr int most_lines = 64;
  const auto code_on = [&](int number) {
    const std::string_view line = sources.line({kernel.file, number});
    return trim(line.substr(0, line.size() - comment_of(line).size()));
  };
  const auto ends_another = [&](int number) {
    return sources.line({kernel.file, number}).empty() || code_on(number).ends_with('}') ||
           code_on(number).ends_with(';');
  };
  int first = kernel.line, last = kernel.line;
  while (kernel.line - first < most_lines && !ends_another(first - 1)) --first;
  while (last - kernel.line < most_lines && !contains(code_on(last), "{")) ++last;
  std::vector<SourceLine> head;
  for (int number = first; number <= last && kernel.line > 0; ++number) head.push_back({kernel.file, number});
  return head;
}

}  // namespace

rules::Verdict::Fate fate_of(rules::Finding& finding, const SourceLine& kernel, const Config& config,
                             input::Sources& sources) {
  using enum rules::Verdict::Fate;
  const Location& at = finding.location;
  if (!config.runs(finding.rule) || config.excludes(at.source.file)) return ignored;
  std::vector<SourceLine> lines = at.callers;
  if (at.source.line > 0) lines.push_back(at.source);
  if (finding.launch) lines.push_back(*finding.launch);
  std::vector<std::pair<SourceLine, std::string_view>> comments;
  for (const SourceLine& line : lines)
    comments.insert(comments.end(), {{line, "ignore"}, {{line.file, line.line - 1}, "ignore-next-line"}});
  for (const SourceLine& line : head_of(kernel, sources)) comments.emplace_back(line, "ignore-kernel");
  for (const auto& [line, verb] : comments) {
    for (const std::string_view name : rules_named(sources.line(line), verb)) {
      if (trim(name) == finding.rule) return suppressed;
      if (!rules::is_rule(trim(name)))
        finding.evidence.push_back(
            fmt::format("the comment on line {} names '{}', which is no rule", line.line, trim(name)));
    }
  }
  return reported;
}

}  // namespace wideload::project
