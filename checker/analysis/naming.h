// Values in the words of the source.
#pragma once

#include <string>
#include <vector>

#include "model/expression.h"
#include "prove/polynomial.h"
#include "simulate/warp.h"

namespace wideload::analysis {

/// A value as an expression such as `pitch * blockIdx.x`. What is too deep or has no name is unknown in it.
Expression express(const Program& program, Value value);
Expression express(const Program& program, const Polynomial& polynomial);

/// Its text, in parentheses unless it is a single word.
std::string describe(const Program& program, Value value);

/// "thread (1, 0) of block 1, in iteration 2"
std::string describe_thread(const Program& program, const Warp& warp, int lane);

/// "pitch = 1025, starts[...] = 3": the run-time inputs of some values in one lane.
std::string describe_inputs(const Program& program, const std::vector<Value>& values, Warp& warp, int lane);

}  // namespace wideload::analysis
