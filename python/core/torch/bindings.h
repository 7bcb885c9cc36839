#pragma once

#include <nanobind/nanobind.h>

namespace wideload::python::torch {

void add_bindings(nanobind::module_& module);

}  // namespace wideload::python::torch
