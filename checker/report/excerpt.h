// The parts of a compiler-style message. All text is made printable here.
#pragma once

#include <fmt/core.h>

#include <string>

#include "input/sources.h"
#include "report/style.h"
#include "support/text.h"

namespace wideload::report {

inline std::string place_of(const SourceLine& at) {
  return printable(at.line > 0 ? fmt::format("{}:{}", at.file, at.line) : at.file);
}

/// "the same cause is on lines 12, 14 and 19"
inline std::string same_cause_text(const std::vector<SourceLine>& lines, const std::string& file) {
  constexpr std::ptrdiff_t most = 8;
  std::vector<std::string> places;
  for (const SourceLine& at : lines) {
    if (std::ssize(places) < most) places.push_back(at.file == file ? std::to_string(at.line) : place_of(at));
  }
  if (std::ssize(lines) > most) places.push_back(fmt::format("{} more", std::ssize(lines) - most));
  return fmt::format("the same cause is on line{} {}", lines.size() > 1 ? "s" : "", listed(places));
}

/// Template libraries make names of thousands of characters. JSON has them whole.
inline std::string abridged(const std::string& name) {
  constexpr std::size_t longest = 160;
  return name.size() <= longest ? name : name.substr(0, longest) + "...";
}

/// The numbered source line, if its file is at hand.
inline std::string quoted_line(const SourceLine& at, input::Sources& sources) {
  constexpr std::size_t longest = 200;
  const std::string_view line = sources.line(at);
  if (line.empty()) return "";
  return fmt::format("{:>5} |     {}{}\n", at.line, printable(line.substr(0, longest)),
                     line.size() > longest ? "..." : "");
}

/// A line under the quoted one. `label` may have colour.
inline std::string remark(std::string_view text, std::string_view label = "") {
  return fmt::format("      | {}{}\n", label, printable(text));
}

}  // namespace wideload::report
