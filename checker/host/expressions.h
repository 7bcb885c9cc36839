// What a statement computes from its operands.
#pragma once

#include "host/frame.h"

namespace wideload::host {

/// The right side of an assignment.
Value evaluate(Reader& reader, Frame& frame, const Statement& assignment, const State& state);

/// For an `if` or a `switch`: the condition of each successor but the last, given that no earlier one was
/// taken.
std::vector<Value> ways_of(Reader& reader, Frame& frame, const Statement& branch, const State& state);

}  // namespace wideload::host
