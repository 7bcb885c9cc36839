// Profiles of imaginary cards, under which small layouts get the kernels of large ones.
#pragma once

#include "copy_case.h"
#include "wideload/detail/launch/profile.cuh"

namespace support {

inline wl::detail::device_profile card_for_tiles(case_generator& random) {
  const auto power_of_two = [&](int least, int most) { return index_t{1} << random.between(least, most); };
  const auto cost = [&](int most) { return static_cast<float>(power_of_two(0, most)); };
  wl::detail::device_profile card;
  card.tile_bytes = card.least_tile_bytes = power_of_two(7, 15);
  card.line_weight = cost(8);
  card.segment_weight = cost(8);
  card.shared_sector_cost = cost(14);
  card.instruction_cost = cost(12) / 4096;
  card.wide_row_bytes = 1 << 30;
  card.launch_bound_bytes = card.least_batched_tile_bytes = 0;
  card.launch_bound_elements = 0;
  card.l2_bytes = power_of_two(8, 20);
  card.stored_sector_cost = 1e9;  // Only the direct kernels pay it.
  return card;
}

// Vectors and elements, with and without patches.
inline wl::detail::device_profile card_without_tiles(case_generator& random) {
  wl::detail::device_profile card;
  card.multiprocessors = 1;
  card.launch_bound_elements = 0;
  card.launch_bound_bytes = 1 << 30;
  card.wide_row_bytes = random.one_in(2) ? 0 : 1 << 30;
  if (random.one_in(2)) card.instruction_cost = card.instruction_nanoseconds = 0;
  return card;
}

inline wl::detail::device_profile any_card(case_generator& random) {
  return random.one_in(2) ? card_for_tiles(random) : card_without_tiles(random);
}

// A launcher that plans for such a card.
template <class Launcher>
struct launcher_for : Launcher {
  wl::detail::device_profile card;

  const wl::detail::device_profile& profile() const { return card; }
};

}  // namespace support
