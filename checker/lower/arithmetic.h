#pragma once

#include "lower/frame.h"

namespace wideload::analysis {

/// Writes the results of an instruction that touches no memory. Those of one that is not modelled are
/// unknown.
void translate_arithmetic(Frame& frame, const ptx::Instruction& instruction, Value condition);

}  // namespace wideload::analysis
