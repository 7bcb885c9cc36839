#include "report/open_lines.h"

#include "model/signature.h"
#include "report/excerpt.h"

namespace wideload::report {
namespace {

std::string noun_for(const analysis::AccessFacts& access) {
  if (access.object.empty()) return access.opcode;
  return fmt::format("{} {} {}", name_of(access.direction),
                     access.direction == Direction::load ? "from" : "to", access.object);
}

}  // namespace

OpenLines open_lines_of(const analysis::KernelFacts& kernel) {
  OpenLines lines;
  for (const analysis::OpenQuestion& open : kernel.open_questions) {
    const Location at = kernel.locate(open.site);
    const SourceLine& source = at.library_line.value_or(at.source);
    ++lines[{source, source.line == 0 ? analysis::family_of(kernel.name) : "",
             open.access < 0 ? "" : noun_for(kernel.accesses[open.access]), open.question, open.reason}];
  }
  return lines;
}

std::string open_lines_text(const OpenLines& lines, Style style) {
  std::string text;
  for (const auto& [line, count] : lines) {
    const std::string what = fmt::format("{}{}{}, {} ({})", wording_of(line.question).text,
                                         line.access.empty() ? "" : " of " + line.access,
                                         line.kernel.empty() ? "" : " in " + line.kernel,
                                         counted(count, "time"), wording_of(line.reason).text);
    text +=
        fmt::format("{} not judged: {}\n", style(Colour::bold, place_of(line.source) + ":"), printable(what));
  }
  return text.empty() ? text : text + "\n";
}

}  // namespace wideload::report
