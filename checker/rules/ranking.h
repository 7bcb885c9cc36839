// The order in which a maintainer should read the findings.
#pragma once

#include "rules/finding.h"

namespace wideload::rules {

/// Makes one finding of three or more lines that have the same cause, such as one layout. Then
/// sorts: errors, warnings, notes on faults, and last the notes on speed, the dearest first.
Findings for_reading(Findings findings);

}  // namespace wideload::rules
