// Most of the time that a compiler takes for host code goes into headers, and a unit uses little of those.
// So what the unit cannot reach is taken out first: a declaration stays if those that stay mention its name
// and its namespaces.
#pragma once

#include <string>
#include <string_view>

namespace wideload::input {

/// Preprocessed host code without unused declarations, and with empty kernels. Every line keeps its number.
/// `later` is the code that will be compiled after it.
std::string pruned(std::string_view source, std::string_view later);

}  // namespace wideload::input
