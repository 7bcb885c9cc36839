// Turns views into a layout, or into the reason why the first cannot be written from the others.
#pragma once

#include <cmath>
#include <type_traits>

#include "../../dynamic_view.cuh"
#include "overlap.cuh"

namespace wl::detail {

template <int Operands>
struct request {
  const char* error = nullptr;
  // Once checked it is simplified, or has rank 0 where there is nothing to do.
  strided_layout<Operands> layout;
};

inline constexpr const char* wrong_type =
    "a dynamic view was given a type of another size than its elements have";

// The mistakes in a call's views that the compiler can see.
template <class Dst, class... Sources>
constexpr void check_types() {
  constexpr int rank = known<view_type<Dst>>::rank;
  static_assert(!std::is_const_v<element_of<Dst>>,
                "the destination is const: it comes first, as in cudaMemcpy");
  static_assert(
      ((rank < 0 || known<view_type<Sources>>::rank < 0 || known<view_type<Sources>>::rank == rank) && ...),
      "the views have different ranks: add dimensions with broadcast<D>(count)");
}

// Null if the views have one rank that a layout can hold, and the first can be written.
template <class... Sources>
const char* why_not_together(const dynamic_view& dst, const Sources&... sources) {
  const auto has_sane_size = [](size_t bytes) { return bytes > 0 && bytes < size_t{1} << 31; };
  if (dst.is_const()) return "the destination is const: it comes first, as in cudaMemcpy";
  if (((sources.rank() != dst.rank()) || ...)) return "the views have different ranks";
  if (dst.rank() > max_view_rank) return "a view has more than 32 dimensions: loop over the outer ones";
  if (!(has_sane_size(dst.element_bytes()) && ... && has_sane_size(sources.element_bytes()))) {
    return "an element's size is 0, or 2 GiB or more";
  }
  return nullptr;
}

// A view alone, from its last dimension to its first. It has no more than `max_view_rank`.
inline strided_layout<1> layout_of(const dynamic_view& array) {
  strided_layout<1> layout({reinterpret_cast<u64>(array.data())}, {static_cast<int>(array.element_bytes())});
  for (int d = array.rank() - 1; d >= 0; --d) layout.append({array.extent(d), {array.byte_stride(d)}});
  return layout;
}

// `sources` are dynamic views too.
template <class... Sources>
request<1 + sizeof...(Sources)> described(const dynamic_view& dst, const Sources&... sources) {
  if (const char* error = why_not_together(dst, sources...)) return {error, {}};
  request<1 + sizeof...(Sources)> result{
      nullptr,
      {{reinterpret_cast<u64>(dst.data()), reinterpret_cast<u64>(sources.data())...},
       {static_cast<int>(dst.element_bytes()), static_cast<int>(sources.element_bytes())...}}};
  for (int d = dst.rank() - 1; d >= 0; --d) {
    if (((sources.extent(d) != dst.extent(d)) || ...)) {
      return {"a source and the destination have different extents", {}};
    }
    result.layout.append({dst.extent(d), {dst.byte_stride(d), sources.byte_stride(d)...}});
  }
  return result;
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

// Of an overlap between a source and the destination. Null if there is none.
inline const char* reason_for(overlap found) {
  if (found == overlap::no) return nullptr;
  return found == overlap::yes
             ? "a source and the destination share bytes: go through a buffer"
             : "the strides are too tangled to rule out an overlap: take fewer dimensions at a time";
}

enum class in_place { refused, allowed };

template <int Operands>
bool is_empty(const strided_layout<Operands>& layout) {
  return std::any_of(layout.begin(), layout.end(), [](const auto& d) { return d.extent == 0; });
}

// Null if each operand is an array that could exist. Those from `first_source` on are called sources.
template <int Operands>
const char* why_no_arrays(const strided_layout<Operands>& given, int first_source = 1) {
  if (std::any_of(given.begin(), given.end(), [](const auto& d) { return d.extent < 0; })) {
    return "an extent is negative, or a slice's step is below 1";
  }
  if (is_empty(given)) return nullptr;
  for (int i = 0; i < Operands; ++i) {
    if (given.origin[i] == 0)
      return i < first_source ? "the destination is a null pointer" : "a source is a null pointer";
  }
  return is_addressable(given) ? nullptr : "the extents and strides reach past any address space";
}

template <int Operands>
request<Operands> checked(const strided_layout<Operands>& given, in_place same_view) {
  if (const char* error = why_no_arrays(given); error != nullptr || is_empty(given)) return {error, {}};
  const strided_layout<Operands> layout = simplified(given);
  overlap found = destination_overlaps_itself(layout);
  if (found == overlap::yes) return {"the destination overlaps itself: two of its elements share bytes", {}};
  for (int i = 1; i < Operands && found == overlap::no; ++i) {
    if (same_view == in_place::refused || !is_destination(layout, i))
      found = destination_overlaps(layout, layout, i);
  }
  if (const char* error = reason_for(found)) return {error, {}};
  return {nullptr, layout};
}

}  // namespace wl::detail
