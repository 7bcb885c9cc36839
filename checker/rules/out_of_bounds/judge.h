// Judges each access to a variable whose size is known: shared, local, constant or global.
//
// For `held[i]` in `__shared__ float held[768]`, in this order:
//   - inside, if inequalities prove it under the guard;
//   - inside, with the requirement `blockDim.x <= 768`, if they do for blocks up to that size, and the
//     kernel does not show that it expects a larger one;
//   - outside, if a thread gets past the array whatever the block's shape is. If that hangs on a
//     parameter, the largest value for which it is proved inside becomes the requirement: `length <= 768`;
//   - not judged, if it is neither proved nor shown.
#pragma once

#include "analysis/context.h"
#include "analysis/families.h"

namespace wideload::analysis {

/// Sets the bounds of the kernel's accesses, and its overruns.
void judge_bounds(Context& context, const Families& families, KernelFacts& kernel);

}  // namespace wideload::analysis
