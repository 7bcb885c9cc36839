// The layout of a transform, or the reason why it is refused.
#pragma once

#include "../layout/request.cuh"
#include "engine.cuh"

namespace wl::detail {

// Each is a view with an element type.
template <class Dst, class... Inputs>
request<1 + sizeof...(Inputs)> request_transform(const Dst& dst, const Inputs&... inputs) {
  static_assert(!(is_same<element_of<Dst>, void> || ... || is_same<element_of<Inputs>, void>),
                "a transform needs to know its elements: give a wl::dynamic_view their type with as<T>()");
  check_types<Dst, Inputs...>();
  auto given = described(dst, dynamic_view(inputs)...);
  if (given.error != nullptr) return given;
  const int sizes[] = {sizeof(element_of<Dst>), sizeof(element_of<Inputs>)...};
  if (!std::equal(sizes, sizes + 1 + sizeof...(Inputs), given.layout.element_bytes)) {
    return {wrong_type, {}};
  }
  auto result = checked(given.layout, in_place::allowed);
  if (result.layout.rank == 0) return result;
  int operand = 0;
  for (const size_t alignment : {alignof(element_of<Dst>), alignof(element_of<Inputs>)...}) {
    if (!result.layout.is_aligned(operand++, static_cast<int>(alignment))) {
      return {"an address or a stride is no multiple of its element type's alignment: wl::copy it first", {}};
    }
  }
  return result;
}

// `Views` are those of request_transform. Stops once a launch has failed.
template <class... Views, int Operands, class Function, class Launcher>
void launch_transform(const strided_layout<Operands>& layout, const Function& function, Launcher& launcher) {
  if (layout.rank > 0)
    launch_move(layout, job<Function, remove_const<element_of<Views>>...>{function}, launcher);
}

}  // namespace wl::detail
