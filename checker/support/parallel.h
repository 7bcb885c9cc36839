#pragma once

#include <cstddef>
#include <functional>

namespace wideload {

/// Calls `work` with each index below `count`, in order, on `threads` threads or on one for each processor
/// if that is zero. `work` must not throw.
void in_parallel(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& work);

}  // namespace wideload
