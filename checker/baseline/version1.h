// Version 1 kept a requirement's quantity as the text that displayed it. It had no bounds, no open questions,
// and of tails only those of stores.
#pragma once

#include <string_view>

#include "baseline/record.h"

namespace wideload::baseline {

/// From such as "(c + (a * b))", "min(n, 4)" or "at[...]". Throws an Error for any other text.
analysis::Expression parse_version1_quantity(std::string_view text);

/// Marks the notes and requirements that version 1 could not hold, and whose absence from it says nothing.
void mark_beyond_version1(Kernel& kernel, const analysis::KernelFacts& facts);

}  // namespace wideload::baseline
