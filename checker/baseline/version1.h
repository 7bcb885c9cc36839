// Version 1 kept a requirement's quantity as the text that displayed it.
#pragma once

#include <string_view>

#include "model/expression.h"

namespace wideload::baseline {

/// From such as "(c + (a * b))", "min(n, 4)" or "at[...]". Throws an Error for any other text.
analysis::Expression parse_version1_quantity(std::string_view text);

/// Whether a baseline of version 1 could hold findings of that rule.
bool was_rule_in_version1(std::string_view rule);

}  // namespace wideload::baseline
