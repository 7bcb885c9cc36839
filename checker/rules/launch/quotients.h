// A launcher that counts an array in whole vectors:
//
//   scale<<<blocks, 256>>>(reinterpret_cast<float4*>(x), n / 4);
//
// The kernel never learns of n, so only the launch shows that the last `n % 4` elements are left alone.
#pragma once

#include "rules/launch/binding.h"

namespace wideload::analysis {

/// Adds a breach if the launcher neither tests that size's remainder nor has other code for it.
void judge_quotients(Host& host, Binding& binding, Context& context, KernelFacts& kernel);

}  // namespace wideload::analysis
