// An elementwise function over any layouts in GPU memory, on a stream.
#pragma once

#include <type_traits>

#include "../detail/launch/launcher.cuh"
#include "../detail/move/transform.cuh"

namespace wl {
namespace detail {

template <class Function, class Dst, class... Inputs>
static cudaError_t transform_views(const Function& function, cudaStream_t stream, const Dst& dst,
                                   const Inputs&... inputs) {
  const auto request = request_transform(dst, inputs...);
  if (request.error != nullptr) return cudaErrorInvalidValue;
  stream_launcher launcher{stream};
  launch_transform<Dst, Inputs...>(request.layout, function, launcher);
  return launcher.status;
}

// function(parts...) for a zip, and function(part) for anything else. zipped::apply may run on the GPU, and
// so cannot call host code.
template <class Part, class Function>
auto unzip(const Part& part, const Function& function) {
  return function(part);
}

template <class... Parts, class Function, class... Before>
auto unzip(const zipped<Parts...>& parts, const Function& function, const Before&... before) {
  if constexpr (sizeof...(Parts) == 0) {
    return function(before...);
  } else {
    return detail::unzip(parts.rest, function, before..., parts.first);
  }
}

}  // namespace detail

// Why `transform` would refuse these views, or null if it would not.
template <class Dst, class Inputs>
const char* why_not_transform(const Dst& dst, const Inputs& inputs) {
  return detail::unzip(inputs, [&](const auto&... input) {
    return detail::request_transform(detail::as_view(dst), detail::as_view(input)...).error;
  });
}

// dst(i...) = function(input(i...)), or function(a(i...), b(i...)) for `wl::zip(a, b)`. Each is a wl::view, a
// wl::dynamic_view with a type or an mdspan, and an input may be the destination itself. Returns
// cudaErrorInvalidValue, with nothing written, where `why_not_transform` has a reason.
template <class Dst, class Inputs, class Function, class = detail::view_type<Dst>>
static cudaError_t transform(const Dst& dst, const Inputs& inputs, const Function& function,
                             cudaStream_t stream = nullptr) {
  return detail::unzip(inputs, [&](const auto&... input) {
    return detail::transform_views(function, stream, detail::as_view(dst), detail::as_view(input)...);
  });
}

// The same for `count` elements at a pointer, or at each of a zip of pointers.
template <class Dst, class Inputs, class Function>
static cudaError_t transform(Dst* dst, const Inputs& inputs, size_t count, const Function& function,
                             cudaStream_t stream = nullptr) {
  return detail::unzip(inputs, [&](auto*... input) {
    return detail::transform_views(function, stream, view<Dst, 1>(dst, count),
                                   view<std::remove_pointer_t<decltype(input)>, 1>(input, count)...);
  });
}

}  // namespace wl
