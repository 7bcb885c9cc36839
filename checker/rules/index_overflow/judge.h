// Judges each narrowing on the way to a global address or to a bound over it:
//   - it wraps, if the sizes that --assume fixes let a thread take it past 32 bits;
//   - it is a cut, if a 64-bit input goes into it and no test keeps that small;
//   - it falls short, if it counts the whole grid up to a 64-bit size;
//   - and if it is all of the array's offset, it limits the array's length.
#pragma once

#include "analysis/context.h"

namespace wideload::analysis {

/// Sets the kernel's overflows and index limits.
void judge_index_widths(Context& context, KernelFacts& kernel);

}  // namespace wideload::analysis
