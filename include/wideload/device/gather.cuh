// Copies of the rows that an array of indices names, on a stream.
#pragma once

#include "../detail/launch/launcher.cuh"
#include "../detail/move/lookup.cuh"

namespace wl {
namespace detail {

template <class Dst, class Src, class Indices>
lookup_request request_rows(indexed_side side, const Dst& dst, const Src& src, const Indices& indices,
                            negative_indices negatives = negative_indices::refused) {
  check_copy_types<Dst, Src>();
  return request_lookup(side, as_view(dst), as_view(src), indices, negatives);
}

template <class Request>
static cudaError_t move_rows(const Request& request, cudaStream_t stream) {
  if (request.copy.error != nullptr) return cudaErrorInvalidValue;
  stream_launcher launcher{stream};
  launch_lookup(request, launcher);
  return launcher.status;
}

}  // namespace detail

// Why `gather` or `scatter` would refuse these arguments, or null if it would not.
template <class Dst, class Src, class Indices>
const char* why_not_gather(const Dst& dst, const Src& src, const Indices& indices) {
  return detail::request_rows(detail::source_side, dst, src, indices).copy.error;
}

template <class Dst, class Src, class Indices>
const char* why_not_scatter(const Dst& dst, const Src& src, const Indices& indices) {
  return detail::request_rows(detail::destination_side, dst, src, indices).copy.error;
}

// dst[i, ...] = src[indices[i], ...]. `indices` is a pointer or a view, in GPU memory. One that is out of
// range is not followed: the kernel stops with an assertion.
template <class Dst, class Src, class Indices>
static cudaError_t gather(const Dst& dst, const Src& src, const Indices& indices,
                          cudaStream_t stream = nullptr,
                          negative_indices negatives = negative_indices::refused) {
  return detail::move_rows(detail::request_rows(detail::source_side, dst, src, indices, negatives), stream);
}

// dst[indices[i], ...] = src[i, ...]. Where an index repeats, each byte comes from any one of its rows.
template <class Dst, class Src, class Indices>
static cudaError_t scatter(const Dst& dst, const Src& src, const Indices& indices,
                           cudaStream_t stream = nullptr,
                           negative_indices negatives = negative_indices::refused) {
  return detail::move_rows(detail::request_rows(detail::destination_side, dst, src, indices, negatives),
                           stream);
}

}  // namespace wl
