// PyTorch's tensors as arrays in memory: reading their layouts, and making new ones.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <optional>

#include "../operations.h"
#include "private_abi.h"
#include "stable_abi.h"

namespace wideload::python::torch {

using wl::index_t;

// Finds the PyTorch that `path` belongs to. `sample` is a tensor that has the keys `sample_keys`, and
// `plain_keys` are those that leave a tensor just its memory.
void open(const std::string& path, tensor sample, key_set sample_keys, key_set plain_keys);

bool is_defined(const tensor& x);

// No tracer, mode or transform is at work, whatever the tensors are.
bool is_plain_call();

const stable_abi& stable();
const private_abi& unstable();

struct element_type {
  type_name name;
  int number = -1;
  int bytes = 0;

  bool operator==(const element_type& other) const { return number == other.number; }
  bool operator!=(const element_type& other) const { return number != other.number; }
};

// Extents, of no more dimensions than a view has.
class shape {
 public:
  static constexpr int max_rank = wl::dynamic_view::max_rank;

  shape& append(const std::int64_t* first, const std::int64_t* last) {
    if (rank_ + (last - first) > max_rank)
      throw std::invalid_argument("an array has more than 32 dimensions");
    rank_ = static_cast<int>(std::copy(first, last, extents_ + rank_) - extents_);
    return *this;
  }
  int rank() const { return rank_; }
  const std::int64_t* data() const { return extents_; }
  std::int64_t& operator[](int dimension) { return extents_[dimension]; }
  std::int64_t operator[](int dimension) const { return extents_[dimension]; }

  // Those of a contiguous tensor, in elements. Only the first `rank()` are set.
  std::array<std::int64_t, max_rank> packed_strides() const {
    std::array<std::int64_t, max_rank> strides;
    std::int64_t stride = 1;
    for (int d = rank_ - 1; d >= 0; --d) {
      strides[d] = stride;
      stride *= extents_[d];
    }
    return strides;
  }

 private:
  int rank_ = 0;
  std::int64_t extents_[max_rank];
};

// A tensor on the device that has elements, and is just its memory. It is valid while the tensor is.
struct array {
  static std::optional<array> of(const tensor& x);

  const tensor* source;
  const void* data;
  element_type type;
  int device;
  int rank;
  const std::int64_t* extents;
  const std::int64_t* strides;  // In elements.
  std::int64_t elements;

  index_t bytes() const { return elements * type.bytes; }
  shape own_shape() const { return shape().append(extents, extents + rank); }
  bool has(const shape& wanted) const {
    return std::equal(extents, extents + rank, wanted.data(), wanted.data() + wanted.rank());
  }
  bool is_beside(const array& other) const { return device == other.device && type == other.type; }
  index_t byte_stride(int dimension) const {
    return extents[dimension] > 1 ? strides[dimension] * type.bytes : 0;
  }
  // Whether the dimensions from `first` on are packed in row-major order.
  bool is_packed(int first = 0) const;

  wl::dynamic_view view() const;
  // Ends any sharing of the memory with a lazy clone.
  void* data_to_write() const;
  wl::dynamic_view view_to_write() const;
  // Repeated to the extents of `like`, where PyTorch's rules allow that.
  std::optional<wl::dynamic_view> view_like(const shape& like) const;
};

struct tensor_deleter {
  void operator()(tensor* handle) const { stable().delete_tensor_object(handle); }
};
using owned_tensor = std::unique_ptr<tensor, tensor_deleter>;

// Packed in row-major order, from PyTorch's allocator.
owned_tensor empty(const shape& extents, element_type type, int device);
owned_tensor empty_bytes(std::size_t count, int device);

// Moves a reference out of its handle.
tensor_result released(owned_tensor x);
// Another reference to `x`.
owned_tensor shared(const tensor& x);

}  // namespace wideload::python::torch
