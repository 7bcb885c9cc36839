#pragma once

#include "lower/frame.h"
#include "lower/registers.h"

namespace wideload::analysis {

/// Records the accesses of an instruction that runs where `reached && condition`, and writes what it loads.
/// Returns false if it touches neither memory nor a parameter.
bool translate_memory(Frame& frame, const RegisterFlow& registers, const ptx::Instruction& instruction,
                      Value reached, Value condition);

/// Takes the 64-bit parameter or loaded value that an address is an offset from for a pointer.
void mark_pointers(Program& program);

}  // namespace wideload::analysis
