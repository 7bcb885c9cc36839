// Copies between any two layouts in GPU memory, on a stream.
#pragma once

#include "../detail/launch/launcher.cuh"
#include "../detail/move/copy.cuh"

namespace wl {

// Why `copy` would refuse these two, or null if it would not. Each is a wl::view, a wl::dynamic_view or an
// mdspan.
template <class Dst, class Src>
const char* why_not_copy(const Dst& dst, const Src& src) {
  detail::check_copy_types<Dst, Src>();
  return detail::request_copy(detail::as_view(dst), detail::as_view(src)).error;
}

// Gives each element of `dst` the bytes of the element of `src` at the same index. Returns
// cudaErrorInvalidValue, with nothing written, where `why_not_copy` has a reason.
template <class Dst, class Src, class = detail::view_type<Dst>, class = detail::view_type<Src>>
static cudaError_t copy(const Dst& dst, const Src& src, cudaStream_t stream = nullptr) {
  detail::check_copy_types<Dst, Src>();
  const auto request = detail::request_copy(detail::as_view(dst), detail::as_view(src));
  if (request.error != nullptr) return cudaErrorInvalidValue;
  detail::stream_launcher launcher{stream};
  if (request.layout.rank > 0) detail::launch_copy(request.layout, launcher);
  return launcher.status;
}

// Copies `count` elements, or `count` bytes between pointers to void.
template <class Dst, class Src>
static cudaError_t copy(Dst* dst, const Src* src, size_t count, cudaStream_t stream = nullptr) {
  if constexpr (std::is_void_v<Dst> && std::is_void_v<Src>) {
    return wl::copy(static_cast<char*>(dst), static_cast<const char*>(src), count, stream);
  } else {
    return wl::copy(view<Dst, 1>(dst, count), view<const Src, 1>(src, count), stream);
  }
}

}  // namespace wl
