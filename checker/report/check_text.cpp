#include "report/check_text.h"

#include <algorithm>
#include <set>
#include <span>

#include "model/signature.h"
#include "report/excerpt.h"
#include "rules/phrases.h"

namespace wideload::report {
namespace {

using rules::Finding;
using rules::Severity;

std::string and_others(std::ptrdiff_t count) {
  return count > 0 ? " and " + counted(count, "other kernel") : "";
}

// `same` is one finding as several architectures have it.
std::string finding_text(std::span<const Finding> same, input::Sources& sources, Style style) {
  const Finding& finding = same.front();
  const Location& at = finding.location;
  constexpr std::array colours{Colour::cyan, Colour::magenta, Colour::red};
  std::string text = fmt::format(
      "{} {} {} [{}]\n", style(Colour::bold, place_of(at.source) + ":"),
      style(colours[static_cast<int>(finding.severity)], fmt::format("{}:", name_of(finding.severity))),
      style(Colour::bold, printable(finding.message)), finding.rule);
  text += quoted_line(at.source, sources);
  for (const std::string& line : finding.evidence) text += remark(line);
  if (!finding.other_lines.empty()) text += remark(same_cause_text(finding.other_lines, at.source.file));
  if (at.library_line) text += remark("in the library, at " + place_of(*at.library_line));
  for (const SourceLine& caller : at.callers) text += remark("inlined at " + place_of(caller));
  std::vector<std::string> archs;
  for (const Finding& other : same) archs.push_back(other.arch);
  text += remark(fmt::format("in {}{}, for {}", abridged(finding.kernel),
                             and_others(std::ssize(finding.other_kernels)), listed(archs)));
  if (!finding.fix.empty()) text += remark(finding.fix, style(Colour::green, "fix: "));
  if (!finding.library_fix.empty())
    text += remark(finding.library_fix, style(Colour::green, "with Wideload: "));
  return text + "\n";
}

std::string needs_text(const rules::KernelVerdict& kernel) {
  std::vector<analysis::Requirement> conditions;
  std::map<std::int64_t, std::vector<std::string>> arrays_by_limit;
  for (const analysis::Requirement& requirement : kernel.requirements) {
    if (requirement.is_index_limit()) {
      arrays_by_limit[requirement.limit].push_back(requirement.quantity.operands()[0].text());
    } else {
      conditions.push_back(requirement);
    }
  }
  std::string text;
  if (!conditions.empty()) text = fmt::format("  needs {}\n", printable(rules::conjunction(conditions)));
  std::erase_if(conditions,
                [&](const analysis::Requirement& condition) { return !implies(kernel.kept, condition); });
  if (!conditions.empty())
    text += fmt::format("  its launches ensure {}\n", printable(rules::conjunction(conditions)));
  for (const auto& [launcher, needs] : kernel.passed_on) {
    if (!needs.empty())
      text += printable(
                  fmt::format("  so {} needs {}", analysis::family_of(launcher), rules::conjunction(needs))) +
              "\n";
  }
  for (const auto& [limit, arrays] : arrays_by_limit)
    text += fmt::format("  indexes {} in 32 bits: at most {} elements\n", printable(listed(arrays)), limit);
  std::map<std::string, std::vector<std::string>> weaker;
  for (const analysis::Requirement& requirement : kernel.requirements) {
    if (!requirement.weaker_type.empty() && !implies(kernel.kept, requirement))
      weaker[requirement.weaker_type].push_back(requirement.quantity.text());
  }
  for (const auto& [type, names] : weaker) {
    text += printable(
                fmt::format("  the type of {}, {}, promises less: a slice may be off", listed(names), type)) +
            "\n";
  }
  return text;
}

// Architectures and the instances of a template mostly agree, and then share an entry.
std::string requirements_text(const std::vector<rules::KernelVerdict>& kernels, Style style) {
  using Key = std::pair<std::string, std::string>;
  std::map<Key, std::set<std::string>> names;
  std::vector<std::pair<Key, std::string>> firsts;
  for (const rules::KernelVerdict& kernel : kernels) {
    if (kernel.requirements.empty()) continue;
    const Key key{analysis::family_of(kernel.name), needs_text(kernel)};
    if (names[key].empty()) firsts.emplace_back(key, kernel.name);
    names[key].insert(kernel.name);
  }
  std::string text;
  for (const auto& [key, name] : firsts) {
    const auto others = std::ssize(names[key]) - 1;
    text += fmt::format("{}{}\n{}", style(Colour::bold, printable(abridged(name))), and_others(others),
                        key.second);
  }
  return text.empty() ? text : text + "\n";
}

// Where a report is too long to take in at once: its findings by rule and by file, the most first.
std::string summary_text(const rules::Findings& findings) {
  constexpr std::size_t least_findings = 10, most_files = 5;
  if (findings.size() < least_findings) return "";
  std::map<std::string, std::set<std::pair<SourceLine, std::string>>> by_rule, by_file;
  for (const Finding& finding : findings) {
    by_rule[std::string(finding.rule)].emplace(finding.location.source, finding.message);
    by_file[finding.location.source.file].emplace(finding.location.source, finding.message);
  }
  const auto largest = [](const auto& groups, std::size_t most) {
    std::multimap<std::size_t, std::string, std::greater<>> by_size;
    for (const auto& [name, members] : groups) by_size.emplace(members.size(), name);
    std::vector<std::string> parts;
    for (const auto& [size, name] : by_size) parts.push_back(fmt::format("{} {}", size, printable(name)));
    if (parts.size() > most) parts[most] = "...";
    parts.resize(std::min(parts.size(), most + 1));
    return join(parts, ", ");
  };
  const std::string text = fmt::format("by rule: {}\n", largest(by_rule, by_rule.size()));
  return by_file.size() == 1 ? text : fmt::format("{}by file: {}\n", text, largest(by_file, most_files));
}

std::string totals_text(const rules::Verdict& verdict, std::map<Severity, int> shown) {
  std::string text;
  for (const auto& [gap, count] : verdict.gaps)
    text += fmt::format("not judged: {}, {} ({})\n", wording_of(gap.question).text, counted(count, "time"),
                        wording_of(gap.reason).text);
  if (verdict.library_notes > 0)
    text += fmt::format("not shown: {} in libraries' own kernels\n", counted(verdict.library_notes, "note"));
  if (verdict.suppressed > 0)
    text += fmt::format("not shown: {} suppressed by comments\n", counted(verdict.suppressed, "finding"));
  if (verdict.known > 0)
    text += fmt::format("not shown: {} in the baseline\n", counted(verdict.known, "finding"));
  if (verdict.met > 0)
    text += fmt::format("not shown: {} that every launch meets\n", counted(verdict.met, "contract"));
  text += summary_text(verdict.findings);
  return text + fmt::format("{}, {}{}: {}, {}, {}\n", counted(std::ssize(verdict.kernels), "kernel"),
                            verdict.launches > 0 ? counted(verdict.launches, "launch") + ", " : "",
                            counted(verdict.accesses, "access"), counted(shown[Severity::error], "error"),
                            counted(shown[Severity::warning], "warning"),
                            counted(shown[Severity::note], "note"));
}

}  // namespace

std::string findings_text(const rules::Findings& findings, Style style, std::map<Severity, int>& shown) {
  input::Sources sources;
  std::string text;
  for (auto first = findings.begin(); first != findings.end();) {
    const auto last = std::find_if(first + 1, findings.end(), [&](const Finding& next) {
      return next.arch == first->arch || next.location.source != first->location.source ||
             next.message != first->message || next.severity != first->severity;
    });
    text += finding_text({first, last}, sources, style);
    ++shown[first->severity];
    first = last;
  }
  return text;
}

std::string check_text(const rules::Verdict& verdict, const OpenLines& open, Style style) {
  std::map<Severity, int> shown;
  std::string text = findings_text(verdict.findings, style, shown);
  text += requirements_text(verdict.kernels, style);
  return text + open_lines_text(open, style) + totals_text(verdict, std::move(shown));
}

}  // namespace wideload::report
