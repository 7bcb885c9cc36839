#pragma once

#include "baseline/record.h"

namespace wideload::baseline {

/// `kernel` in the names that `other` has for its parameters and their fields. A name that `other` lacks
/// stands for what is in the same place: it was renamed, or one side has no source or no debug information.
Kernel in_names_of(Kernel kernel, const Kernel& other);

}  // namespace wideload::baseline
