// What is known of PyTorch's tensors, whose own code is not read.
//
// A tensor is a whole, and each query is a part of it: `x.stride(0)` is the same leaf wherever it is asked,
// also of a copy of x. A new tensor is a whole whose data is an allocation.
#pragma once

#include <optional>

#include "host/reader.h"

namespace wideload::host {

/// `signature` is demangled, without the result's type.
bool is_about_tensors(std::string_view signature);

/// Nothing for a call that is not known.
std::optional<Value> perform_on_tensors(Reader& reader, const Call& call, std::string_view signature,
                                        State& state);

/// Whether tests of the leaves `tested` may say something of `leaf` too, as those of a tensor's sizes do of
/// its strides once it is contiguous.
bool may_follow_from(const Values& values, Value leaf, const std::vector<Value>& tested);

}  // namespace wideload::host
