// The device whose tensors are worked on. Tests link another one, to run the rest of this folder on the CPU.
#pragma once

#include "../operations.h"
#include "../shared_library.h"

namespace wideload::python::torch {

extern const char* const dispatch_key;

// Looks up what the next two need, and returns PyTorch's number for the kind of device.
int open_device(const shared_library& pytorch);

queue current_queue(int device);

// PyTorch's own for this thread, set to its current stream.
void* current_cublas(int device);

}  // namespace wideload::python::torch
