// Many copies between any layouts in GPU memory, in a few launches on a stream.
#pragma once

#include <initializer_list>
#include <iterator>
#include <vector>

#include "../detail/launch/launcher.cuh"
#include "../detail/move/batch.cuh"

namespace wl {

struct copy_pair {
  dynamic_view dst;
  dynamic_view src;
};

// Why `copy_batch` would refuse a pair, and which. The reason is null if it would refuse none.
struct batch_refusal {
  const char* reason = nullptr;
  size_t pair = 0;

  explicit operator bool() const { return reason != nullptr; }
};

namespace detail {

// Calls `take` with the layout of each pair that has work, up to the first that is refused.
template <class Pairs, class Take>
batch_refusal request_copies(const Pairs& pairs, const Take& take) {
  size_t number = 0;
  for (const auto& [dst, src] : pairs) {
    check_copy_types<std::decay_t<decltype(dst)>, std::decay_t<decltype(src)>>();
    const request<2> request = request_copy(as_view(dst), as_view(src));
    if (request.error != nullptr) return {request.error, number};
    if (request.layout.rank > 0) take(request.layout);
    ++number;
  }
  return {};
}

}  // namespace detail

template <class Pairs = std::initializer_list<copy_pair>>
batch_refusal why_not_copy_batch(const Pairs& pairs) {
  return detail::request_copies(pairs, [](const auto& /*layout*/) {});
}

// wl::copy for each of `pairs`, a range of wl::copy_pair or of std::pair, in no fixed order. Returns
// cudaErrorInvalidValue, with nothing written, where `why_not_copy_batch` has a reason.
template <class Pairs = std::initializer_list<copy_pair>>
static cudaError_t copy_batch(const Pairs& pairs, cudaStream_t stream = nullptr) {
  std::vector<detail::strided_layout<2>> copies;
  copies.reserve(std::distance(std::begin(pairs), std::end(pairs)));
  if (detail::request_copies(pairs, [&](const auto& layout) { copies.push_back(layout); }))
    return cudaErrorInvalidValue;
  // A launcher that depends on `Pairs` keeps the kernels out of units that make no call.
  detail::conditional<detail::never<Pairs>, void, detail::stream_launcher> launcher{stream};
  detail::launch_copies(copies, launcher);
  return launcher.status;
}

}  // namespace wl
