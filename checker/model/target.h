// What a judgement needs to know of the card that the code is built for.
#pragma once

#include <algorithm>
#include <string_view>

#include "support/text.h"

namespace wideload::analysis {

struct Target {
  // The same on every card since sm_50.
  static constexpr int sector_bytes = 32;
  static constexpr int cache_line_bytes = 128;
  static constexpr int bank_count = 32;
  static constexpr int bank_bytes = 4;
  static constexpr int max_threads = 1024;

  int widest_global_access = 16;  ///< In bytes, for each thread.
  int reserved_shared_bytes = 0;  ///< Come before a kernel's own variables, where it has the reserve at all.

  /// From a name such as "sm_90a". An unknown one gets what every card has.
  static Target named(std::string_view arch) {
    const auto first = std::ranges::find_if(arch, is_digit);
    const int version =
        parse_integer<int>({first, std::find_if_not(first, arch.end(), is_digit)}).value_or(0);
    return {.widest_global_access = version >= 100 ? 32 : 16,
            .reserved_shared_bytes = version >= 90 ? 1024 : 0};
  }
};

}  // namespace wideload::analysis
