// Views whose rank, and perhaps whose element type, are known only at run time. They are for the host.
#pragma once

#include <type_traits>

#include "view.cuh"

namespace wl {

template <class T>
struct dynamic_view_of;

class dynamic_view {
 public:
  static constexpr int max_rank = 32;

  // A single element, or with `append` any array. A pointer to const gives a view that cannot be written.
  template <class T>
  dynamic_view(T* data, size_t element_bytes)
      : data_(data), element_bytes_(element_bytes), is_const_(std::is_const_v<T>) {}

  template <class T, int Rank>
  dynamic_view(const view<T, Rank>& from) : dynamic_view(from.data(), sizeof(T)) {
    static_assert(Rank <= max_rank, "views may have up to 32 dimensions here: loop over the outer ones");
    for (int d = 0; d < Rank; ++d) append(from.extent(d), from.byte_stride(d));
  }

  // Adds a last dimension. Past `max_rank` it is only counted, and every call refuses the view.
  dynamic_view& append(index_t extent, index_t byte_stride) {
    if (rank_ < max_rank) dimensions_[rank_] = {extent, byte_stride};
    ++rank_;
    return *this;
  }

  const void* data() const { return data_; }
  size_t element_bytes() const { return element_bytes_; }
  bool is_const() const { return is_const_; }
  int rank() const { return rank_; }
  index_t extent(int dimension) const { return dimensions_[dimension].extent; }
  index_t byte_stride(int dimension) const { return dimensions_[dimension].byte_stride; }

  // The same view with an element type, as wl::transform and the indices of wl::gather need it.
  template <class T>
  dynamic_view_of<T> as() const {
    return {*this};
  }

 private:
  struct axis {
    index_t extent;
    index_t byte_stride;
  };

  const void* data_;
  size_t element_bytes_;
  bool is_const_;
  int rank_ = 0;
  axis dimensions_[max_rank] = {};
};

template <class T>
struct dynamic_view_of : dynamic_view {
  using element_type = T;
};

namespace detail {

// What the host functions take: a view of either kind, or an mdspan.
template <class Array, class = decltype(view(std::declval<const Array&>()))>
auto as_view(const Array& array) {
  return view(array);
}
template <class T>
const dynamic_view_of<T>& as_view(const dynamic_view_of<T>& array) {
  return array;
}
inline const dynamic_view& as_view(const dynamic_view& array) { return array; }

template <class Array>
using view_type = std::decay_t<decltype(as_view(std::declval<const Array&>()))>;

// What the compiler knows of a view: void and -1 where it is nothing.
template <class View>
struct known {
  using element = void;
  static constexpr int rank = -1;
};
template <class T>
struct known<dynamic_view_of<T>> : known<dynamic_view> {
  using element = T;
};
template <class T, int Rank>
struct known<view<T, Rank>> {
  using element = T;
  static constexpr int rank = Rank;
};

template <class Array>
using element_of = typename known<view_type<Array>>::element;

}  // namespace detail
}  // namespace wl
