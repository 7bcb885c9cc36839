#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace wideload::input {

/// The parts of a cubin that nvdisasm does not print.
struct Cubin {
  /// Embedded by -lineinfo, line for line, without comments and `.loc`. Empty if several modules were linked.
  std::string ptx;
  std::map<std::string, std::uint64_t, std::less<>> shared_bytes;  ///< Static shared memory, by kernel.
  std::vector<std::string> kernels;                                ///< Their symbols.
};

Cubin read_cubin(std::string_view bytes);

}  // namespace wideload::input
