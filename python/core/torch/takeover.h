// Stands in front of some of PyTorch's kernels. Those that it replaces get every call that it does not take.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace wideload::python::torch {

enum class takeover { none, where_faster, wherever_possible };

void set_takeover(takeover wanted);
takeover current_takeover();

// An operator, the calls of it that were taken, and those that were passed on.
using call_count = std::tuple<std::string, std::uint64_t, std::uint64_t>;
std::vector<call_count> call_counts(bool reset);

}  // namespace wideload::python::torch
