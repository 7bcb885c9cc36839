// The functions of PyTorch's stable C interface that are used here. They are looked up in the PyTorch that is
// loaded, so building needs none. Those that can fail return 0 if they did not.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../shared_library.h"

namespace wideload::python::torch {

struct tensor;

// A member that is looked up by its own name, with a prefix.
#define WIDELOAD_STABLE(prefix, name, ...) \
  std::add_pointer_t<__VA_ARGS__> name = library.function<__VA_ARGS__>(#prefix #name)

struct stable_abi {
  shared_library library;

  WIDELOAD_STABLE(aoti_torch_, get_dim, int(const tensor*, std::int64_t*));
  WIDELOAD_STABLE(aoti_torch_, get_sizes, int(const tensor*, const std::int64_t**));
  WIDELOAD_STABLE(aoti_torch_, get_strides, int(const tensor*, const std::int64_t**));
  WIDELOAD_STABLE(aoti_torch_, get_numel, int(const tensor*, std::int64_t*));
  WIDELOAD_STABLE(aoti_torch_, get_storage_offset, int(const tensor*, std::int64_t*));
  WIDELOAD_STABLE(aoti_torch_, get_dtype, int(const tensor*, int*));
  WIDELOAD_STABLE(aoti_torch_, get_device_type, int(const tensor*, int*));
  WIDELOAD_STABLE(aoti_torch_, get_device_index, int(const tensor*, int*));
  WIDELOAD_STABLE(torch_, get_const_data_ptr, int(const tensor*, const void**));
  WIDELOAD_STABLE(torch_, get_mutable_data_ptr, int(const tensor*, void**));

  WIDELOAD_STABLE(aoti_torch_, empty_strided,
                  int(std::int64_t rank, const std::int64_t* extents, const std::int64_t* strides, int type,
                      int device_type, int device, tensor**));
  WIDELOAD_STABLE(aoti_torch_, new_uninitialized_tensor, int(tensor**));
  WIDELOAD_STABLE(aoti_torch_, new_tensor_handle, int(const tensor*, tensor**));
  WIDELOAD_STABLE(aoti_torch_, delete_tensor_object, int(tensor*));

  WIDELOAD_STABLE(aoti_torch_, dtype_element_size, std::size_t(int));
  WIDELOAD_STABLE(aoti_torch_, grad_mode_is_enabled, bool());

  WIDELOAD_STABLE(aoti_torch_, library_init_impl,
                  int(const char* space, const char* key, const char* file, unsigned line, void** library));
  WIDELOAD_STABLE(aoti_torch_, delete_library_object, int(void*));
};

}  // namespace wideload::python::torch
