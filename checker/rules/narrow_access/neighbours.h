// Finds the accesses that one wider access could replace.
//
// `in[4 * i]` to `in[4 * i + 3]` are one family: their addresses differ by constants. If `in` is aligned, the
// family's residue tells where each aligned window of 16 bytes starts. A window that one thread's accesses
// fill, or nearly so, is a run. Windows that hold none are tried again at half the width.
#pragma once

#include <vector>

#include "analysis/context.h"
#include "analysis/families.h"

namespace wideload::analysis {

/// The runs of accesses that one vector access could replace if the kernel's pointers are aligned.
std::vector<Neighbours> find_neighbours(Context& context, const Families& families,
                                        const KernelFacts& kernel);

}  // namespace wideload::analysis
