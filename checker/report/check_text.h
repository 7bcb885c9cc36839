#pragma once

#include <string>

#include "report/open_lines.h"
#include "report/style.h"
#include "rules/verdict.h"

namespace wideload::report {

/// Findings as a compiler would print them. Those that several architectures share count once in `shown`.
std::string findings_text(const rules::Findings& findings, Style style,
                          std::map<rules::Severity, int>& shown);

/// The findings, then each kernel's requirements, then the open lines and the totals.
std::string check_text(const rules::Verdict& verdict, const OpenLines& open, Style style);

}  // namespace wideload::report
