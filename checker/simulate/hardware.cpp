#include "simulate/hardware.h"

#include "simulate/lanes.h"

namespace wideload::analysis {
namespace {

struct Units {
  std::array<i64, warp_size> values{};
  int count = 0;
};

// The distinct `address / unit` of some lanes.
Units distinct(const Pattern& pattern, LaneMask lanes, int unit) {
  Units units;
  const int shift = std::countr_zero(static_cast<unsigned>(unit));
  for (; lanes != 0; lanes &= lanes - 1)
    units.values[units.count++] = pattern.addresses[std::countr_zero(lanes)] >> shift;
  const auto first = units.values.begin(), last = first + units.count;
  if (!std::is_sorted(first, last)) std::sort(first, last);
  units.count = static_cast<int>(std::unique(first, last) - first);
  return units;
}

bool reads_in_pairs(const Pattern& pattern, int distance) {
  for (int lane = 0; lane < warp_size; ++lane) {
    const int partner = lane ^ distance;
    if (has_lane(pattern.lanes, lane) && has_lane(pattern.lanes, partner) &&
        pattern.addresses[lane] != pattern.addresses[partner])
      return false;
  }
  return true;
}

}  // namespace

int lanes_served_together(const Pattern& pattern) {
  if (pattern.bytes <= bank_bytes) return warp_size;
  const int lanes = bank_count * bank_bytes / pattern.bytes;
  return pattern.is_plain_load && (reads_in_pairs(pattern, 1) || reads_in_pairs(pattern, 2)) ? 2 * lanes
                                                                                             : lanes;
}

void count_sectors(Pattern& pattern) {
  pattern.sectors = distinct(pattern, pattern.lanes, sector_bytes).count;
  pattern.sectors_needed =
      (distinct(pattern, pattern.lanes, pattern.bytes).count * pattern.bytes + sector_bytes - 1) /
      sector_bytes;
}

// Lanes that read one word share it. An aligned vector takes a run of banks, and its first stands for all.
void count_passes(Pattern& pattern) {
  const int together = lanes_served_together(pattern), unit = std::max(pattern.bytes, bank_bytes);
  const int slots = std::max(bank_count * bank_bytes / unit, 1);
  for (int first = 0; first < warp_size; first += together) {
    const Units words =
        distinct(pattern, pattern.lanes & static_cast<LaneMask>(low_mask(together) << first), unit);
    std::array<int, bank_count> queued{};
    int longest = 0;
    for (int at = 0; at < words.count; ++at)
      longest = std::max(longest, ++queued[words.values[at] & (slots - 1)]);
    pattern.ways = std::max(pattern.ways, longest);
    pattern.passes += longest;
    pattern.passes_needed += longest > 0 ? 1 : 0;
  }
}

// The majority vote of Boyer and Moore, then a count to confirm it.
void find_stride(Pattern& pattern) {
  const LaneMask pairs = pattern.lanes & pattern.lanes >> 1;
  const auto step = [&](LaneMask rest) {
    const int lane = std::countr_zero(rest);
    return static_cast<i64>(static_cast<u64>(pattern.addresses[lane + 1]) -
                            static_cast<u64>(pattern.addresses[lane]));
  };
  i64 candidate = 0;
  int lead = 0, votes = 0;
  for (LaneMask rest = pairs; rest != 0; rest &= rest - 1) {
    if (lead == 0) candidate = step(rest);
    lead += step(rest) == candidate ? 1 : -1;
  }
  for (LaneMask rest = pairs; rest != 0; rest &= rest - 1) votes += step(rest) == candidate ? 1 : 0;
  const bool is_sane = candidate > -(i64{1} << 40) && candidate < i64{1} << 40;
  pattern.stride = 2 * votes > std::popcount(pairs) && is_sane ? std::abs(candidate) : 0;
}

}  // namespace wideload::analysis
