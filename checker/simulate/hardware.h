// What the memory system makes of a warp's addresses.
#pragma once

#include "model/facts.h"

namespace wideload::analysis {

inline constexpr int sector_bytes = Target::sector_bytes;
inline constexpr int bank_count = Target::bank_count;
inline constexpr int bank_bytes = Target::bank_bytes;

/// How many lanes shared memory serves together: a quarter of the warp at 16 bytes each, a half at 8.
/// Twice as many, if all lanes load in pairs from one address.
int lanes_served_together(const Pattern& pattern);

/// These fill in a pattern's counts from its addresses.
void count_sectors(Pattern& pattern);
void count_passes(Pattern& pattern);
void find_stride(Pattern& pattern);

}  // namespace wideload::analysis
