// Views of equal extents as addresses and strides in bytes. Operand 0 is the destination.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "../chunk/reader.cuh"
#include "../traits.cuh"

namespace wl::detail {

inline constexpr int max_view_rank = 32;
// A copy adds a dimension for the bytes of an element, and a gather one for its indices.
inline constexpr int max_rank = max_view_rank + 2;

using dimension_set = u32;  // A bit for each dimension of a layout. One launch has no more than 30.

constexpr bool contains(dimension_set set, int dimension) { return (set >> dimension & 1) != 0; }

template <int Operands>
struct strided_dimension {
  index_t extent;
  index_t stride[Operands];
};

template <int Operands>
struct strided_layout {
  using dimension = strided_dimension<Operands>;

  u64 origin[Operands] = {};  // Addresses of index 0.
  int element_bytes[Operands] = {};
  int rank = 0;
  dimension dimensions[max_rank];  // A row runs along the first.

  // Only the dimensions in use are set and copied: all of them would take longer than the rest of a plan.
  strided_layout() {}  // NOLINT(modernize-use-equals-default)
  strided_layout(const u64 (&origins)[Operands], const int (&sizes)[Operands]) {
    std::copy_n(origins, Operands, origin);
    std::copy_n(sizes, Operands, element_bytes);
  }
  strided_layout(const strided_layout& other) { *this = other; }
  strided_layout& operator=(const strided_layout& other) {
    if (this == &other) return *this;
    std::copy_n(other.origin, Operands, origin);
    std::copy_n(other.element_bytes, Operands, element_bytes);
    rank = other.rank;
    std::copy_n(other.dimensions, rank, dimensions);
    return *this;
  }

  const dimension* begin() const { return dimensions; }
  const dimension* end() const { return dimensions + rank; }

  void append(const dimension& d) { dimensions[rank++] = d; }

  index_t row_length() const { return dimensions[0].extent; }
  bool has_contiguous_rows(int operand) const {
    return dimensions[0].stride[operand] == element_bytes[operand];
  }

  index_t elements() const {
    index_t product = 1;
    for (const dimension& d : *this) product *= d.extent;
    return product;
  }

  // From an operand's first byte to just past its last.
  byte_range range(int operand) const {
    byte_range result{origin[operand], origin[operand] + element_bytes[operand]};
    for (const dimension& d : *this) {
      const index_t reach = (d.extent - 1) * d.stride[operand];
      (reach < 0 ? result.begin : result.end) += reach;
    }
    return result;
  }

  // The longest of those ranges.
  index_t span() const {
    index_t longest = 0;
    for (int i = 0; i < Operands; ++i) longest = greatest(longest, range(i).size());
    return longest;
  }

  // The bitwise or of an operand's strides, from dimension `first` on.
  u64 stride_bits(int operand, int first = 0) const {
    u64 bits = 0;
    for (int d = first; d < rank; ++d) bits |= dimensions[d].extent > 1 ? dimensions[d].stride[operand] : 0;
    return bits;
  }

  // Whether a power of two divides the address of each of an operand's elements.
  bool is_aligned(int operand, int bytes) const {
    return ((origin[operand] | stride_bits(operand)) & (bytes - 1)) == 0;
  }

  void move_origin(const dimension& along, index_t steps) {
    for (int i = 0; i < Operands; ++i) origin[i] += steps * along.stride[i];
  }
};

// Hands out a layout's dimensions in turn. For one that is not there or not wanted, it gives an extent of 1.
template <int Operands>
class dimension_reader {
  using dimension = strided_dimension<Operands>;

 public:
  explicit dimension_reader(const strided_layout<Operands>& layout)
      : next_(layout.begin()), end_(layout.end()) {}

  dimension take() { return are_taken() ? dimension{1, {}} : *next_++; }
  template <class IsWanted>
  dimension take_if(const IsWanted& is_wanted) {
    return !are_taken() && is_wanted(*next_) ? take() : dimension{1, {}};
  }
  bool are_taken() const { return next_ == end_; }

 private:
  const dimension* next_;
  const dimension* end_;
};

// The furthest past a multiple of `alignment` that some strides, given as their bitwise or, lead from
// `origin`.
inline int greatest_phase(u64 origin, u64 strides, int alignment) {
  const int step = common_alignment(strides, alignment);
  return static_cast<int>(origin & (step - 1)) + alignment - step;
}

// The same elements in the fewest dimensions, at least one, in the order of their destination strides, none
// of which is negative. A stride of 0, as a scatter has along its indices, comes last.
template <int Operands>
strided_layout<Operands> simplified(strided_layout<Operands> layout) {
  const auto order_of = [](const auto& d) { return static_cast<u64>(d.stride[0]) - 1; };
  int sorted = 0;
  for (strided_dimension<Operands> d : layout) {
    if (d.extent == 1) continue;
    if (d.stride[0] < 0) {
      layout.move_origin(d, d.extent - 1);
      for (index_t& stride : d.stride) stride = -stride;
    }
    int at = sorted++;
    for (; at > 0 && order_of(layout.dimensions[at - 1]) > order_of(d); --at) {
      layout.dimensions[at] = layout.dimensions[at - 1];
    }
    layout.dimensions[at] = d;
  }

  layout.rank = 1;
  if (sorted == 0) layout.dimensions[0] = {1, {}};
  for (int at = 1; at < sorted; ++at) {
    const strided_dimension<Operands> d = layout.dimensions[at];
    strided_dimension<Operands>& inner = layout.dimensions[layout.rank - 1];
    const auto continues = [&](index_t outer_stride, index_t stride) {
      return outer_stride == inner.extent * stride;
    };
    if (std::equal(d.stride, d.stride + Operands, inner.stride, continues)) {
      inner.extent *= d.extent;
    } else {
      layout.append(d);
    }
  }
  return layout;
}

// How far a dimension leads in the operand where it leads furthest, or at least its steps.
template <int Operands>
index_t reach_of(const strided_dimension<Operands>& d) {
  index_t longest = 1;
  for (const index_t stride : d.stride) longest = greatest(longest, std::abs(stride));
  return (d.extent - 1) * longest;
}

// Cut across the dimension that reaches furthest. Both are simplified.
template <int Operands>
std::pair<strided_layout<Operands>, strided_layout<Operands>> halves_of(
    const strided_layout<Operands>& layout) {
  const auto* longest = layout.begin();
  for (const strided_dimension<Operands>& d : layout)
    longest = reach_of(d) > reach_of(*longest) ? &d : longest;
  // Cutting at a round number keeps the second part as well aligned as the first.
  const index_t half = longest->extent >= 256 ? longest->extent / 256 * 128 : longest->extent / 2;
  strided_layout<Operands> first = layout;
  strided_layout<Operands> second = layout;
  first.dimensions[longest - layout.begin()].extent = half;
  second.dimensions[longest - layout.begin()].extent = longest->extent - half;
  second.move_origin(*longest, half);
  return {simplified(first), simplified(second)};
}

}  // namespace wl::detail
