// The library's calls on arrays whose type and rank are known only at run time. Bad arguments throw
// std::invalid_argument, which Python sees as ValueError.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>
#include <wideload/dynamic_view.cuh>

namespace wideload::python {

struct queue {
  int device;
  std::uintptr_t stream;
};

// An element type by its name in NumPy and PyTorch, such as "float16".
using type_name = std::string_view;

void copy(const wl::dynamic_view& dst, const wl::dynamic_view& src, const queue& on);
void copy_batch(const std::vector<std::pair<wl::dynamic_view, wl::dynamic_view>>& pairs, const queue& on);

enum class negative_indices { refused, from_end };

// The indices are signed.
void gather(const wl::dynamic_view& dst, const wl::dynamic_view& src, const wl::dynamic_view& indices,
            negative_indices negatives, const queue& on);

// False, with nothing done, for types that have no kernel here.
bool convert(const wl::dynamic_view& dst, type_name to, const wl::dynamic_view& src, type_name from,
             const queue& on);

// Names the cuBLAS that `matmul` is to call, of version 12 or later, or a library that is linked to it. The
// first call decides. False if that named another.
bool use_cublas(const std::string& path);

// out = alpha * a * b + beta * addend. The rows of `out` are contiguous, and its leading dimensions are those
// of `a` and `b`, broadcast.
struct product {
  const wl::dynamic_view& out;
  const wl::dynamic_view& a;
  const wl::dynamic_view& b;
  type_name type;
  bool tf32 = false;
  const wl::dynamic_view* addend = nullptr;  // With the extents of `out`.
  float alpha = 1;
  float beta = 1;
};

// Gives memory that stays valid for the work that is enqueued now.
using allocator = std::function<std::uintptr_t(std::size_t)>;

// `cublas` is a handle that is set to the queue's stream and has a workspace, or null for one of the
// module's. Only a caller that holds Python's lock may give null.
void matmul(const product& p, const queue& on, const allocator& allocate, void* cublas = nullptr);

// Whether `matmul` would take `p`, and be faster than cuBLAS.
bool matmul_gains(const product& p, const queue& on);

bool handle_allows_tf32(void* cublas);

}  // namespace wideload::python
