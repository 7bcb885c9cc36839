// The places where an address or a bound passes through 32 bits.
//
// `table[at]` with `int at = key * width + column` is `table + 4 * sign_extend(truncate(key * width +
// column))`, or the same with a shift up by 32 and down by 30. Either way the narrowing has the index as the
// programmer means it, `key * width + column`, and the most that 32 bits hold of it.
#pragma once

#include <vector>

#include "analysis/context.h"

namespace wideload::analysis {

struct Narrowing {
  Value node = no_value;
  Polynomial index;
  i64 most = 0;
  i64 scale = 1;  ///< Bytes of the address for each unit of the index.
};

struct Narrowings {
  std::vector<Narrowing> all;
  bool has_wide_offset = false;  ///< Some other part of the address may pass 32 bits unharmed.
};

/// Of a 64-bit address or bound. Indices that are known to be small are left out.
Narrowings narrowings_in(Context& context, Value value);

/// Of the operands of a comparison.
std::vector<Narrowing> narrowings_in_test(Context& context, Value test);

}  // namespace wideload::analysis
