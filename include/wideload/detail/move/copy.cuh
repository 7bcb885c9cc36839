// A copy may cut and join elements as it likes. It takes their bytes as one more dimension, and then moves
// the widest units, up to 16 bytes, that are aligned everywhere on both sides.
#pragma once

#include "../layout/request.cuh"
#include "engine.cuh"

namespace wl::detail {

// Of the first two operands. Any other stays as it is.
template <int Operands>
strided_layout<Operands> as_bytes(strided_layout<Operands> layout) {
  layout.append({layout.element_bytes[0], {1, 1}});
  layout.element_bytes[0] = layout.element_bytes[1] = 1;
  return layout;
}

// For a simplified layout of bytes. `more_strides` is the bitwise or of any that it does not show.
template <int Operands>
int widest_unit(const strided_layout<Operands>& bytes, u64 more_strides = 0) {
  const strided_dimension<Operands>& run = bytes.dimensions[0];
  if (run.stride[0] != 1 || run.stride[1] != 1 || (Operands > 2 && run.stride[Operands - 1] != 0)) return 1;
  const u64 bits =
      bytes.origin[0] | bytes.origin[1] | bytes.stride_bits(0, 1) | bytes.stride_bits(1, 1) | more_strides;
  return common_alignment(bits | run.extent, chunk_bytes);
}

template <int Operands>
strided_layout<Operands> joined_into_units(strided_layout<Operands> bytes, int unit) {
  if (unit == 1) return bytes;
  bytes.dimensions[0] = {bytes.dimensions[0].extent / unit, {unit, unit}};
  bytes.element_bytes[0] = bytes.element_bytes[1] = unit;
  return simplified(bytes);
}

// Calls `visit` with a value of that many bytes.
template <class Visit>
bool with_unit(int unit, const Visit& visit) {
  switch (unit) {
    case 1:
      return visit(vec<u8, 1>{});
    case 2:
      return visit(vec<u8, 2>{});
    case 4:
      return visit(vec<u8, 4>{});
    case 8:
      return visit(vec<u8, 8>{});
    default:
      return visit(vec<u8, 16>{});
  }
}

template <class Dst, class Src>
constexpr void check_copy_types() {
  using to = std::remove_const_t<element_of<Dst>>;
  using from = std::remove_const_t<element_of<Src>>;
  static_assert(is_same<to, from> || is_same<to, void> || is_same<from, void>,
                "wl::copy moves bytes and converts nothing: give both sides the same element type");
  check_types<Dst, Src>();
}

inline constexpr const char* different_sizes =
    "the elements differ in size: to convert them, use wl::transform";

inline request<2> request_copy(const dynamic_view& dst, const dynamic_view& src) {
  if (dst.element_bytes() != src.element_bytes()) return {different_sizes, {}};
  const request<2> given = described(dst, src);
  return given.error != nullptr ? given : checked(as_bytes(given.layout), in_place::refused);
}

// For a simplified layout of bytes that is not empty. False once a launch has failed.
template <class Launcher>
bool launch_copy(const strided_layout<2>& bytes, Launcher& launcher) {
  const int unit = widest_unit(bytes);
  const strided_layout<2> units = joined_into_units(bytes, unit);
  return with_unit(unit, [&](auto value) { return launch_move(units, copy_job<sizeof(value)>{}, launcher); });
}

}  // namespace wl::detail
