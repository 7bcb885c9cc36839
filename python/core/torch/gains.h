// Whether a call is faster here than in PyTorch. bench/python/operators.py times both on random calls.
//
// Most calls are not. So the first three look at as little of the tensors as they can, before a call is
// described.
#pragma once

#include "calls.h"

namespace wideload::python::torch {

bool copy_may_gain(const tensor& dst);
bool cat_may_gain(const tensor* first, std::size_t count);
bool product_may_gain(const tensor& a, const tensor& b, const tensor* out);

bool gains(const copy_call& call);
bool gains(const cat_call& call);
bool gains(const take_call& call);
bool gains(const product_call& call);

}  // namespace wideload::python::torch
