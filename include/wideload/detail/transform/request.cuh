// The layout of a transform, or the reason why it is refused.
#pragma once

#include "../layout/request.cuh"

namespace wl::detail {

template <class Dst, int Rank, class... Inputs, int... InputRanks>
request<1 + sizeof...(Inputs)> request_transform(const view<Dst, Rank>& dst,
                                                 const view<Inputs, InputRanks>&... inputs) {
  const auto given = described(dst, inputs...);
  if (given.error != nullptr) return given;
  const auto result = checked(given.layout, in_place::allowed);
  if (result.layout.rank == 0) return result;
  int operand = 0;
  for (const size_t alignment : {alignof(Dst), alignof(Inputs)...}) {
    if (!result.layout.is_aligned(operand++, static_cast<int>(alignment))) {
      return {"an address or a stride is no multiple of its element type's alignment: wl::copy it first", {}};
    }
  }
  return result;
}

}  // namespace wl::detail
