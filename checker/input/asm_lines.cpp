#include "input/asm_lines.h"

#include <algorithm>
#include <map>

#include "input/sources.h"
#include "support/text.h"

namespace wideload::input {
namespace {

constexpr int longest_statement = 200;  // In lines.

bool is_keyword(std::string_view word) { return word == "asm" || word == "__asm" || word == "__asm__"; }

// Nothing if the line is in another kind of statement.
std::optional<int> line_of_keyword(Sources& sources, const SourceLine& inside) {
  for (int line = inside.line; line > std::max(inside.line - longest_statement, 0); --line) {
    std::string_view code = sources.line({inside.file, line});
    code = trim(code.substr(0, code.find("//")));
    const bool ends_another = code.ends_with(';') || code.ends_with('{') || code.ends_with('}');
    if (line < inside.line && ends_another) break;
    if (std::ranges::any_of(words_of(code), is_keyword)) return line;
  }
  return std::nullopt;
}

int moved(LineTable& lines, Sources& sources, int source) {
  std::vector<SourceLine> trace = lines.trace(source);
  const auto line = line_of_keyword(sources, trace.front());
  if (!line || *line == trace.front().line) return source;
  trace.front().line = *line;
  int caller = -1;
  for (auto frame = trace.rbegin(); frame != trace.rend(); ++frame)
    caller = lines.add(lines.add_file(frame->file), frame->line, caller);
  return caller;
}

}  // namespace

void move_asm_to_its_keyword(ptx::Module& module) {
  Sources sources;
  std::map<int, int> new_sources;
  for (ptx::Function& function : module.functions) {
    for (ptx::Instruction& instruction : function.body) {
      if (!instruction.inline_asm || instruction.source < 0 || module.lines.is_in_library(instruction.source))
        continue;
      const auto [entry, added] = new_sources.try_emplace(instruction.source);
      if (added) entry->second = moved(module.lines, sources, instruction.source);
      instruction.source = entry->second;
    }
  }
}

}  // namespace wideload::input
