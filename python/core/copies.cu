#include <wideload/device/copy.cuh>
#include <wideload/device/copy_batch.cuh>
#include <wideload/device/gather.cuh>

#include "runtime.h"

namespace wideload::python {

void copy(const wl::dynamic_view& dst, const wl::dynamic_view& src, const queue& on) {
  const device_guard guard(on);
  check(wl::copy(dst, src, guard.stream()), [&] { return wl::why_not_copy(dst, src); });
}

void copy_batch(const std::vector<std::pair<wl::dynamic_view, wl::dynamic_view>>& pairs, const queue& on) {
  const device_guard guard(on);
  check(wl::copy_batch(pairs, guard.stream()), [&] { return wl::why_not_copy_batch(pairs).reason; });
}

void gather(const wl::dynamic_view& dst, const wl::dynamic_view& src, const wl::dynamic_view& indices,
            negative_indices negatives, const queue& on) {
  const device_guard guard(on);
  const auto rule = negatives == negative_indices::from_end ? wl::negative_indices::from_end
                                                            : wl::negative_indices::refused;
  const auto by = [&](const auto& typed) {
    check(wl::gather(dst, src, typed, guard.stream(), rule),
          [&] { return wl::why_not_gather(dst, src, typed); });
  };
  indices.element_bytes() == 4 ? by(indices.as<std::int32_t>()) : by(indices.as<std::int64_t>());
}

}  // namespace wideload::python
