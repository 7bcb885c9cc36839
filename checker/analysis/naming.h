// Values in the words of the source.
#pragma once

#include <string>
#include <vector>

#include "prove/polynomial.h"
#include "simulate/warp.h"

namespace wideload::analysis {

/// An expression such as `pitch * blockIdx.x`, with "..." for what is too deep or has no name.
std::string describe(const Program& program, Value value);

/// With coefficients read as signed numbers of `bits` bits, and in parentheses if it is a sum.
std::string describe(const Program& program, const Polynomial& polynomial, int bits = 64);

/// "thread (1, 0) of block 1, in iteration 2"
std::string describe_thread(const Program& program, const Warp& warp, int lane);

/// "pitch = 1025, starts[...] = 3": the run-time inputs of some values in one lane.
std::string describe_inputs(const Program& program, const std::vector<Value>& values, Warp& warp, int lane);

}  // namespace wideload::analysis
