// Many copies at once. Strips that lie side by side are joined; every other copy gets the kernel that it
// would have alone, and those with the same kernel share launches.
#pragma once

#include <vector>

#include "../launch/batch.cuh"
#include "strips.cuh"

namespace wl::detail {

template <class Launcher>
bool launch_strips(const std::vector<strip>& strips, Launcher& launcher) {
  int unit = chunk_bytes;
  for (const strip& each : strips) unit = std::min(unit, each.unit);
  const auto count = static_cast<index_t>(strips.size());
  const index_t share = divide_up(count, divide_up(count, most_strips));
  return with_unit(unit, [&](auto value) {
    for (index_t first = 0; first < count; first += share) {
      const int some = static_cast<int>(std::min(share, count - first));
      if (!launcher.launch_staged(strip_move<sizeof(value)>(&strips[first], some))) return false;
    }
    return true;
  });
}

// The strips from `copies[first]` on that follow each other.
inline std::vector<strip> strips_from(const std::vector<strided_layout<2>>& copies, size_t first,
                                      const device_profile& profile) {
  std::vector<strip> strips;
  for (size_t i = first; i < copies.size(); ++i) {
    const std::optional<strip> next = as_strip(copies[i], profile);
    if (!next || (!strips.empty() && !strips.back().is_followed_by(*next))) break;
    strips.push_back(*next);
  }
  return strips;
}

// For simplified layouts of bytes, none of them empty. False once a launch has failed.
template <class Launcher>
bool launch_copies(const std::vector<strided_layout<2>>& copies, Launcher& launcher) {
  const device_profile& profile = launcher.profile();
  batch_launcher<Launcher> batch(launcher, copies.size());
  for (size_t first = 0; first < copies.size();) {
    const std::vector<strip> strips = strips_from(copies, first, profile);
    const size_t end = first + std::max<size_t>(strips.size(), 1);
    index_t bytes = 0;
    for (size_t i = first; i < end; ++i) bytes += copies[i].elements();
    // Strips take launches of their own, which many small sets of them would not earn back.
    const index_t launches = divide_up(static_cast<index_t>(strips.size()), most_strips);
    const bool earns_launches = bytes > launches * profile.launch_bound();
    if (strips.size() > 1 && (earns_launches || (launches == 1 && strips.size() == copies.size()))) {
      if (!launch_strips(strips, launcher)) return false;
      first = end;
    }
    for (; first < end; ++first) {
      // Each block of a shared launch must search for its copy.
      const bool goes_alone = copies[first].elements() >= profile.l2_bytes;
      if (!(goes_alone ? launch_copy(copies[first], launcher) : launch_copy(copies[first], batch)))
        return false;
    }
  }
  return batch.flush();
}

}  // namespace wl::detail
