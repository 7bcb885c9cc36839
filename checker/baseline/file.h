// A baseline on disk. Every later release reads the versions before it: tests/checker/data holds one of
// each.
#pragma once

#include <string>

#include "baseline/record.h"

namespace wideload::baseline {

Kernels parse_baseline(std::string_view text);

/// Sorted, with one fact on each line.
std::string baseline_text(const Kernels& kernels);

/// Throws an Error that names the file.
Kernels read_baseline(const std::string& path);

/// Refuses to replace a file that is no baseline.
void write_baseline(const std::string& path, const Kernels& kernels);

}  // namespace wideload::baseline
