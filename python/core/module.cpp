// wideload._core: takes arrays whose shapes, types and devices the Python side has checked. An array is a
// Layout of _layout.py, and a queue is a device and a stream.
#include <nanobind/nanobind.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <stdexcept>

#include "operations.h"
#include "torch/bindings.h"

namespace {

namespace nb = nanobind;
namespace wp = wideload::python;
using wl::index_t;

wl::dynamic_view as_view(const nb::tuple& layout) {
  const auto extents = nb::borrow<nb::tuple>(layout[2]), strides = nb::borrow<nb::tuple>(layout[3]);
  const auto stride_bytes = nb::cast<index_t>(layout[4]);
  if (extents.size() > wl::dynamic_view::max_rank)
    throw std::invalid_argument("an array has more than 32 dimensions");
  wl::dynamic_view view(reinterpret_cast<void*>(nb::cast<std::uintptr_t>(layout[0])),
                        nb::cast<std::size_t>(layout[1]));
  for (std::size_t d = 0; d < extents.size(); ++d) {
    const auto extent = nb::cast<index_t>(extents[d]);
    // A dimension that is never stepped along may have any stride.
    view.append(extent, extent > 1 ? nb::cast<index_t>(strides[d]) * stride_bytes : 0);
  }
  return view;
}

using queue_pair = std::pair<int, std::uintptr_t>;

wp::queue as_queue(const queue_pair& on) { return {on.first, on.second}; }

void copy(const nb::tuple& dst, const nb::tuple& src, const queue_pair& on) {
  wp::copy(as_view(dst), as_view(src), as_queue(on));
}

void copy_batch(const nb::list& layouts, const queue_pair& on) {
  std::vector<std::pair<wl::dynamic_view, wl::dynamic_view>> pairs;
  pairs.reserve(layouts.size());
  for (const nb::handle pair : layouts) {
    const auto [dst, src] = nb::cast<std::pair<nb::tuple, nb::tuple>>(pair);
    pairs.emplace_back(as_view(dst), as_view(src));
  }
  wp::copy_batch(pairs, as_queue(on));
}

void gather(const nb::tuple& dst, const nb::tuple& src, const nb::tuple& indices, const queue_pair& on) {
  wp::gather(as_view(dst), as_view(src), as_view(indices), wp::negative_indices::from_end, as_queue(on));
}

bool convert(const nb::tuple& dst, wp::type_name to, const nb::tuple& src, wp::type_name from,
             const queue_pair& on) {
  return wp::convert(as_view(dst), to, as_view(src), from, as_queue(on));
}

void matmul(const nb::tuple& out, const nb::tuple& a, const nb::tuple& b,
            const std::optional<nb::tuple>& addend, wp::type_name type, bool tf32, const queue_pair& on,
            const wp::allocator& allocate) {
  const auto added = addend ? std::optional(as_view(*addend)) : std::nullopt;
  wp::matmul({as_view(out), as_view(a), as_view(b), type, tf32, added ? &*added : nullptr}, as_queue(on),
             allocate);
}

}  // namespace

NB_MODULE(_core, module) {
  module.def("copy", copy);
  module.def("copy_batch", copy_batch);
  module.def("gather", gather);
  module.def("convert", convert);
  module.def("use_cublas", wp::use_cublas);
  module.def("matmul", matmul, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg());
  nb::module_ for_tensors = module.def_submodule("torch");
  wp::torch::add_bindings(for_tensors);
}
