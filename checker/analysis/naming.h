// Values in the words of the source.
#pragma once

#include <string>
#include <vector>

#include "model/expression.h"
#include "model/facts.h"
#include "prove/polynomial.h"
#include "simulate/warp.h"

namespace wideload::analysis {

/// A value as an expression such as `pitch * blockIdx.x`. What is too deep or has no name is unknown in it.
Expression express(const Program& program, Value value);
Expression express(const Program& program, const Polynomial& polynomial);

/// Its text, in parentheses unless it is a single word.
std::string describe(const Program& program, Value value);

/// "pitch = 1025, starts[0] = 3": the run-time inputs of some values in one lane.
std::string describe_inputs(const Program& program, const std::vector<Value>& values, Warp& warp, int lane);

/// One lane at an access, with the inputs of `values` and those that were chosen to get it there.
Witness describe_witness(const Program& program, const Access& access, Warp& warp, int lane,
                         std::vector<Value> values);

}  // namespace wideload::analysis
