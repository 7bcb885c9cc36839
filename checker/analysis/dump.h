// The analysis in plain text, for tests and for finding out why a rule said what it did. Not a stable format.
#pragma once

#include <string>

#include "lower/program.h"
#include "model/facts.h"

namespace wideload::analysis {

/// The values that the kernel's addresses, guards and loops are made of, then its loops and its accesses.
std::string print(const Program& program);

/// A line for each access, with the answer to each question about it.
std::string dump(const KernelFacts& kernel);

}  // namespace wideload::analysis
