// Many copies at once. Strips that lie side by side are joined; every other copy gets the kernel that it
// would have alone, and those with the same kernel share launches. Those that differ only in their addresses
// share a body too.
#pragma once

#include <vector>

#include "../launch/batch.cuh"
#include "strip_choice.cuh"
#include "strip_joining.cuh"

namespace wl::detail {

inline bool have_one_shape(const strided_layout<2>& a, const strided_layout<2>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const auto& x, const auto& y) {
    return x.extent == y.extent && x.stride[0] == y.stride[0] && x.stride[1] == y.stride[1];
  });
}

// Gives copies to a batch. It remembers the latest body for each hash of a shape and of its phases.
template <class Launcher>
class body_sharer {
 public:
  body_sharer(const std::vector<strided_layout<2>>& copies, batch_launcher<Launcher>& batch)
      : copies_(copies), batch_(batch), known_(std::min<size_t>(copies.size(), 1024)) {}

  bool add(size_t number) {
    const strided_layout<2>& copy = copies_[number];
    plan_key<3> key;
    key.add(copy.elements(), copy.row_length(), copy.origin[1] % sector_bytes);
    // Each phase of the destination has places of its own.
    known_body& known =
        known_[(size_t{key.hash()} * sector_bytes + copy.origin[0] % sector_bytes) % known_.size()];
    if (known.body && have_one_shape(*known.copy, copy)) {
      const addresses<2> shift{
          {copy.origin[0] - known.copy->origin[0], copy.origin[1] - known.copy->origin[1]}};
      if ((shift.of[0] | shift.of[1]) % sector_bytes == 0 && batch_.repeat(*known.body, shift)) return true;
    }
    known.copy = &copy;
    // So many later, even a shape of odd bytes has come round to each of its phases several times.
    constexpr size_t many = 128;
    const auto is_alike = [&](size_t other) {
      return other < copies_.size() && have_one_shape(copies_[other], copy);
    };
    return batch_.plan(is_alike(number + many) || is_alike(number - many), known.body,
                       [&] { return launch_copy(copy, batch_); });
  }

 private:
  struct known_body {
    const strided_layout<2>* copy = nullptr;
    std::optional<queued_body> body;
  };

  const std::vector<strided_layout<2>>& copies_;
  batch_launcher<Launcher>& batch_;
  std::vector<known_body> known_;
};

// For simplified layouts of bytes, none of them empty. False once a launch has failed.
template <class Launcher>
bool launch_copies(const std::vector<strided_layout<2>>& copies, Launcher& launcher) {
  const device_profile& profile = launcher.profile();
  batch_launcher<Launcher> batch(launcher, copies.size());
  body_sharer<Launcher> sharer(copies, batch);
  for (const auto& [begin, end, strips] : join_copies(copies, profile)) {
    const strip_plan plan = plan_strips(strips, end - begin, end - begin == copies.size(), profile);
    if (plan.way != strip_way::apart) {
      if (!launch_strips(strips, plan, launcher)) return false;
      continue;
    }
    for (size_t i = begin; i < end; ++i) {
      // Each block of a shared launch must search for its copy.
      const bool goes_alone = copies[i].elements() >= profile.l2_bytes;
      if (!(goes_alone ? launch_copy(copies[i], launcher) : sharer.add(i))) return false;
    }
  }
  return batch.flush();
}

}  // namespace wl::detail
