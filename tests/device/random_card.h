// Profiles of imaginary cards, under which small layouts get every shape of tile.
#pragma once

#include "copy_case.h"
#include "wideload/detail/launch/profile.cuh"

namespace support {

inline wl::detail::device_profile card_for_tiles(case_generator& random) {
  const auto power_of_two = [&](int least, int most) { return index_t{1} << random.between(least, most); };
  const auto cost = [&](int most) { return static_cast<float>(power_of_two(0, most)); };
  wl::detail::device_profile card;
  card.tile_bytes = card.least_tile_bytes = power_of_two(7, 15);
  card.line_cost = cost(8);
  card.segment_weight = cost(8);
  card.shared_sector_cost = cost(14);
  card.instruction_cost = cost(12) / 4096;
  card.long_line_ratio = cost(8) / 16;
  card.wide_row_bytes = 1 << 30;
  card.launch_bound_bytes = card.least_batched_tile_bytes = 0;
  card.scattered_read_instructions = 1e9;
  return card;
}

// A launcher that plans for such a card.
template <class Launcher>
struct launcher_for : Launcher {
  wl::detail::device_profile card;

  const wl::detail::device_profile& profile() const { return card; }
};

}  // namespace support
