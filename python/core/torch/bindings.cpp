// wideload._core.torch: the takeover, and the package's functions for the usual case, in which they cost the
// host less here. These return None for any other, which Python then handles or explains.
#include "bindings.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "calls.h"
#include "takeover.h"

namespace wideload::python::torch {
namespace {

namespace nb = nanobind;

// They last as long as the process.
nb::handle tensor_type, parameter_type, forward_mode, address_name, gradient_name, level_name;

tensor unwrapped(nb::handle x) {
  return {reinterpret_cast<void*>(nb::cast<std::uintptr_t>(x.attr(address_name)))};
}

void open_pytorch(const std::string& path, nb::handle parameter, key_set its_keys, key_set plain_keys) {
  address_name = nb::steal(PyUnicode_InternFromString("_cdata")).release();
  gradient_name = nb::steal(PyUnicode_InternFromString("requires_grad")).release();
  level_name = nb::steal(PyUnicode_InternFromString("_current_level")).release();
  forward_mode = nb::module_::import_("torch.autograd.forward_ad").release();
  parameter_type = parameter.type().inc_ref();
  tensor_type = nb::object(parameter_type.attr("__base__")).release();
  open(path, unwrapped(parameter), its_keys, plain_keys);
}

// Null, which is no array, for a subclass or where a gradient must be recorded.
tensor usual(nb::handle x) {
  if (!x.type().is(tensor_type) && !x.type().is(parameter_type)) return {nullptr};
  if (stable().grad_mode_is_enabled() && nb::object(x.attr(gradient_name)).is(Py_True)) return {nullptr};
  return unwrapped(x);
}

nb::object wrapped(const owned_tensor& x) {
  return nb::steal(static_cast<PyObject*>(unstable().python_object(*x)));
}

nb::object copy_tensor(nb::handle dst, nb::handle src) {
  const tensor to = usual(dst), from = usual(src);
  const auto call = copy_call::of(to, from);
  return call && call->src.has(call->dst.own_shape()) && call->run() ? nb::borrow(dst) : nb::none();
}

nb::object contiguous(nb::handle x) {
  const tensor given = usual(x);
  const auto found = array::of(given);
  if (!found) return nb::none();
  return found->is_packed() ? nb::borrow(x) : wrapped(packed_copy(*found));
}

nb::object cat(const nb::list& arrays, std::int64_t axis) {
  std::vector<tensor> pieces;
  for (const nb::handle x : arrays) pieces.push_back(usual(x));
  const auto call = cat_call::of(pieces.data(), pieces.size(), axis);
  return call ? wrapped(call->run()) : nb::none();
}

nb::object take(nb::handle x, nb::handle indices, std::int64_t axis) {
  const tensor rows = usual(x), which = usual(indices);
  const auto call = take_call::of(rows, which, axis);
  return call ? wrapped(call->run(negative_indices::from_end)) : nb::none();
}

nb::object multiply(nb::handle a, nb::handle b, std::optional<bool> tf32) {
  static const std::uint16_t autocast = unstable().parse_key("AutocastCUDA");
  if (!unstable().is_excluded(autocast)) return nb::none();
  const tensor left = usual(a), right = usual(b);
  auto call = product_call::of(left, right);
  if (!call) return nb::none();
  call->tf32 = tf32;
  return wrapped(call->run());
}

// Under a tracer or a transform, and where memory has run out, Python's way does what PyTorch would.
template <auto Function>
struct or_none;
template <class... Arguments, nb::object (*Function)(Arguments...)>
struct or_none<Function> {
  static nb::object call(Arguments... arguments) {
    if (!is_plain_call() || nb::cast<int>(forward_mode.attr(level_name)) >= 0) return nb::none();
    try {
      return Function(arguments...);
    } catch (const std::bad_alloc&) {
      return nb::none();
    }
  }
};

}  // namespace

void add_bindings(nb::module_& module) {
  module.def("open", open_pytorch);

  nb::enum_<takeover>(module, "Takeover")
      .value("NONE", takeover::none)
      .value("WHERE_FASTER", takeover::where_faster)
      .value("WHEREVER_POSSIBLE", takeover::wherever_possible);
  module.def("set_takeover", set_takeover);
  module.def("current_takeover", current_takeover);
  module.def("call_counts", call_counts);

  const auto any = nb::arg().none();
  module.def("copy", or_none<copy_tensor>::call, any, any);
  module.def("contiguous", or_none<contiguous>::call, any);
  module.def("cat", or_none<cat>::call);
  module.def("take", or_none<take>::call, any, any, nb::arg());
  module.def("matmul", or_none<multiply>::call, any, any, any);
}

}  // namespace wideload::python::torch
