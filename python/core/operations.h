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

// The indices are signed, and count from the end if they are negative.
void gather(const wl::dynamic_view& dst, const wl::dynamic_view& src, const wl::dynamic_view& indices,
            const queue& on);

// False, with nothing done, for types that have no kernel here.
bool convert(const wl::dynamic_view& dst, type_name to, const wl::dynamic_view& src, type_name from,
             const queue& on);

// Names the cuBLAS that `matmul` is to call, of version 12 or later.
void use_cublas(const std::string& path);

// `out` is packed, and its leading dimensions are those of `a` and `b`, broadcast. `allocate` gives memory
// that stays valid for the work that is enqueued now. `bias` is 0, or the address of a packed row to add to
// each of `out`'s. The result says whether that was done, which depends on the type and the card.
bool matmul(const wl::dynamic_view& out, const wl::dynamic_view& a, const wl::dynamic_view& b,
            std::uintptr_t bias, type_name type, bool tf32, const queue& on,
            const std::function<std::uintptr_t(std::size_t)>& allocate);

}  // namespace wideload::python
