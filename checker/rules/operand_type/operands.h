// Follows the data: each value knows whether it was made as an integer or as a float (ir/transfer.cpp), and
// lowering lists the operands whose registers do not say (lower/arithmetic.cpp).
#pragma once

#include "analysis/context.h"

namespace wideload::analysis {

std::vector<MixedOperand> find_mixed_operands(const Context& context);

}  // namespace wideload::analysis
