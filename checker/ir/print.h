#pragma once

#include <string>

#include "ir/graph.h"

namespace wideload::analysis {

/// One node, with what is known of it: "%7 = mul.32 %5, 4  ; 0..4092, ends in 00, thread".
std::string print(const Graph& graph, Value value);

/// A constant's value, or "%7".
std::string print_operand(const Graph& graph, Value value);

}  // namespace wideload::analysis
