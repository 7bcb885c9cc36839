// The abstract interpretation of one operation.
#pragma once

#include "ir/node.h"

namespace wideload::analysis {

class Graph;

/// What is known of a node, given what is known of its operands.
Known transfer(const Graph& graph, const Node& node);

Known join(const Known& a, const Known& b);

/// The ingredients of something that was made from `ingredients` in a way that is not modelled.
int obscured(int ingredients);

}  // namespace wideload::analysis
