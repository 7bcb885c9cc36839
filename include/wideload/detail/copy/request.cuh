// The layout of a copy, in bytes, or the reason why it is refused.
#pragma once

#include "../layout/request.cuh"
#include "layout.cuh"

namespace wl::detail {

template <class Dst, int DstRank, class Src, int SrcRank>
request<2> request_copy(const view<Dst, DstRank>& dst, const view<Src, SrcRank>& src) {
  static_assert(std::is_same_v<std::remove_const_t<Dst>, std::remove_const_t<Src>>,
                "wl::copy moves bytes and converts nothing: give both sides the same element type");
  const request<2> given = described(dst, src);
  return given.error != nullptr ? given : checked(as_bytes(given.layout), in_place::refused);
}

}  // namespace wl::detail
