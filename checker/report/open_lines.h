// The questions that were left open, by source line.
#pragma once

#include <map>
#include <string>

#include "model/facts.h"
#include "report/style.h"

namespace wideload::report {

struct OpenLine {
  SourceLine source;
  std::string kernel;  ///< Only where there is no line to tell.
  std::string access;  ///< "load from in", or empty for a call or a whole kernel.
  analysis::Question question;
  analysis::Reason reason;

  auto operator<=>(const OpenLine&) const = default;
};

/// How many instructions each stands for.
using OpenLines = std::map<OpenLine, int>;

OpenLines open_lines_of(const analysis::KernelFacts& kernel);

std::string open_lines_text(const OpenLines& lines, Style style);

}  // namespace wideload::report
