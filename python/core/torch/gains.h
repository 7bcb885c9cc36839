// Whether a call is faster here than in PyTorch. bench/python/operators.py times both on random calls.
#pragma once

#include "calls.h"

namespace wideload::python::torch {

bool gains(const copy_call& call);
bool gains(const cat_call& call);
bool gains(const take_call& call);
bool gains(const product_call& call);

// The cheap first part of the answer for a concatenation, before its pieces are described.
bool are_large_together(const tensor* first, std::size_t count);

}  // namespace wideload::python::torch
