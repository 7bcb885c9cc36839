// Two things that make a stride between lanes harmless.
#pragma once

#include "rules/pattern.h"

namespace wideload::analysis {

/// The atoms of the terms that set lanes apart: `threadIdx.x` and `pitch` in `threadIdx.x * pitch + column`.
std::vector<Value> factors_of_lanes(Context& context, const Access& access);

/// How much of each stride the access and its neighbours use. `p[3 * i]` uses 4 bytes of 12, and with
/// `p[3 * i + 1]` and `p[3 * i + 2]` beside it all 12, which the cache then serves at full speed.
int record_bytes_used(Context& context, const Families& families, int access, const Pattern& pattern);

/// Whether callers may well pass 1 for the stride, as for BLAS's `x[i * incx]`. They cannot if that would
/// shut the lanes out, as `i < n` does for `a[i * n]`, or put them on each other's elements, as in `m[i *
/// cols + c]`. The step of a convolution or a pooling window may be 1 all the same.
bool stride_may_be_one(Context& context, const Families& families, int access, Observer& observer,
                       const Observation& seen);

}  // namespace wideload::analysis
