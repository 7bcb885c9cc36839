// The compiler gives inline PTX the line of whichever operand it computed last. Readers look for it, and
// suppress it, at the keyword.
#pragma once

#include "ptx/module.h"

namespace wideload::input {

/// Where the source is at hand, puts each instruction of inline PTX on the first line of its statement.
void move_asm_to_its_keyword(ptx::Module& module);

}  // namespace wideload::input
