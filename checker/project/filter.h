#pragma once

#include "input/sources.h"
#include "project/config.h"
#include "rules/verdict.h"

namespace wideload::project {

/// Applies the selection of rules, the excluded paths, and comments. `// wideload: ignore(misaligned)` stands
/// on the finding's line, on a call that inlined it or on its launch, `ignore-next-line` above one of those,
/// and `ignore-kernel` at the head of the kernel that starts at `kernel`.
rules::Verdict::Fate fate_of(rules::Finding& finding, const SourceLine& kernel, const Config& config,
                             input::Sources& sources);

}  // namespace wideload::project
