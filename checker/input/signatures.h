// Finds the names and types of kernels' parameters, which PTX does not have.
//
// A kernel that takes only built-in types is told in full by its symbol and its declaration. For any other,
// the source is compiled a second time with -G, and the debug information is read.
#pragma once

#include "input/sources.h"
#include "input/unit.h"

namespace wideload::input {

/// Fills `unit.signatures`.
void find_signatures(Unit& unit, const Origin& origin);

/// From `unit.signatures`, or else from the symbol and the kernel's declaration.
std::vector<analysis::Parameter> parameters_of(const Unit& unit, const ptx::Function& kernel,
                                               Sources& sources);

}  // namespace wideload::input
