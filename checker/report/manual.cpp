#include "report/manual.h"

#include "rules/rules.h"
#include "support/error.h"
#include "support/text.h"

namespace wideload::report {
namespace {

constexpr std::string_view manual =
#include "rules.md.inc"
    ;

constexpr std::size_t longest_description = 1024;  // GitHub's limit.

std::string_view body_of(std::string_view name) {
  const std::string heading = fmt::format("\n## {}\n", name);
  const std::string_view rest = manual.substr(manual.find(heading) + heading.size());
  return trim(rest.substr(0, rest.find("\n## ")));
}

}  // namespace

std::string_view rule_summary(std::string_view name) { return split(body_of(name), '\n').front(); }

std::string rule_description(std::string_view name) {
  std::string prose;
  const std::string_view body = body_of(name);
  for (const std::string_view line : split(body, '\n')) {
    const bool ends_prose = line.starts_with("```") || line.starts_with('|') || line.starts_with("- ");
    if (ends_prose || prose.size() + line.size() >= longest_description) break;
    if (!line.empty()) prose += fmt::format("{}{}", prose.empty() ? "" : " ", line);
  }
  return prose.substr(0, prose.rfind('.') + 1);
}

std::string rule_list() {
  std::string text;
  for (const rules::Rule& rule : rules::all_rules) {
    text += fmt::format("{:<20}{}\n", rule.name, rule_summary(rule.name));
  }
  return text;
}

std::string rule_section(std::string_view name) {
  std::vector<std::string> names;
  for (const rules::Rule& rule : rules::all_rules) {
    if (rule.name == name) return fmt::format("## {}\n\n{}\n", name, body_of(name));
    names.emplace_back(rule.name);
  }
  throw Error("there is no rule '{}'; the rules are {}", name, listed(names));
}

}  // namespace wideload::report
