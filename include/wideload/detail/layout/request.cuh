// Turns views into a layout, or into the reason why the first cannot be written from the others.
#pragma once

#include <cmath>
#include <type_traits>

#include "../../view.cuh"
#include "overlap.cuh"

namespace wl::detail {

template <int Operands>
struct request {
  const char* error = nullptr;
  strided_layout<Operands>
      layout;  // Once checked it is simplified, or has rank 0 where there is nothing to do.
};

template <class Dst, int Rank, class... Sources, int... SourceRanks>
request<1 + sizeof...(Sources)> described(const view<Dst, Rank>& dst,
                                          const view<Sources, SourceRanks>&... sources) {
  static_assert(!std::is_const_v<Dst>, "the destination is const: it comes first, as in cudaMemcpy");
  static_assert(((SourceRanks == Rank) && ...),
                "the views have different ranks: add dimensions with broadcast<D>(count)");
  static_assert(Rank <= max_view_rank, "views may have up to 8 dimensions here: loop over the outer ones");

  strided_layout<1 + sizeof...(Sources)> layout{
      {reinterpret_cast<u64>(dst.data()), reinterpret_cast<u64>(sources.data())...},
      {sizeof(Dst), sizeof(Sources)...}};
  for (int d = Rank - 1; d >= 0; --d) {
    if (((sources.extent(d) != dst.extent(d)) || ...)) {
      return {"a source and the destination have different extents", {}};
    }
    layout.append({dst.extent(d), {dst.byte_stride(d), sources.byte_stride(d)...}});
  }
  return {nullptr, layout};
}

// Far past any address space, and small enough that sums of offsets cannot overflow.
template <int Operands>
bool is_addressable(const strided_layout<Operands>& layout) {
  double elements = 1;
  double reach = 0;
  for (const auto& d : layout) {
    elements *= static_cast<double>(d.extent);
    for (const index_t stride : d.stride)
      reach += static_cast<double>(d.extent - 1) * std::fabs(static_cast<double>(stride));
  }
  return std::max(elements, reach) < 0x1p56;
}

// Whether a source is the destination, element for element.
template <int Operands>
bool is_destination(const strided_layout<Operands>& layout, int source) {
  return layout.origin[source] == layout.origin[0] &&
         layout.element_bytes[source] == layout.element_bytes[0] &&
         std::all_of(layout.begin(), layout.end(),
                     [&](const auto& d) { return d.stride[source] == d.stride[0]; });
}

enum class in_place { refused, allowed };

template <int Operands>
request<Operands> checked(const strided_layout<Operands>& given, in_place same_view) {
  const auto any_extent = [&](auto test) {
    return std::any_of(given.begin(), given.end(), [&](const auto& d) { return test(d.extent); });
  };
  if (any_extent([](index_t extent) { return extent < 0; })) {
    return {"an extent is negative, or a slice's step is below 1", {}};
  }
  if (any_extent([](index_t extent) { return extent == 0; })) return {};
  for (int i = 0; i < Operands; ++i) {
    if (given.origin[i] == 0)
      return {i == 0 ? "the destination is a null pointer" : "a source is a null pointer", {}};
  }
  if (!is_addressable(given)) return {"the extents and strides reach past any address space", {}};

  const strided_layout<Operands> layout = simplified(given);
  overlap found = destination_overlaps_itself(layout);
  if (found == overlap::yes) return {"the destination overlaps itself: two of its elements share bytes", {}};
  for (int i = 1; i < Operands && found == overlap::no; ++i) {
    if (same_view == in_place::refused || !is_destination(layout, i))
      found = destination_overlaps(layout, layout, i);
  }
  if (found == overlap::yes) return {"a source and the destination share bytes: go through a buffer", {}};
  if (found == overlap::undecided) {
    return {"the strides are too tangled to rule out an overlap: take fewer dimensions at a time", {}};
  }
  return {nullptr, layout};
}

}  // namespace wl::detail
