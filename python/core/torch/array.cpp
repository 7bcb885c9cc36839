#include "array.h"

#include <array>
#include <utility>

#include "device.h"

namespace wideload::python::torch {
namespace {

class loaded_pytorch {
 public:
  loaded_pytorch(const shared_library& library, tensor sample, key_set sample_keys, key_set plain_keys)
      : stable{library}, unstable{library}, device_type(open_device(library)), plain_keys_(plain_keys) {
    for (const char* name :
         {"bool", "uint8", "int8", "int16", "int32", "int64", "float8_e4m3fn", "float8_e5m2", "float16",
          "bfloat16", "float32", "float64", "complex64", "complex128"}) {
      const int number = library.function<int()>((std::string("aoti_torch_dtype_") + name).c_str())();
      types.at(number) = {name, number, static_cast<int>(stable.dtype_element_size(number))};
      if (types[number].name == "uint8") byte = types[number];
    }

    // The keys are a tensor's last field, at a place that differs between versions.
    constexpr int most_words = 26;
    const auto* words = static_cast<const key_set*>(sample.implementation);
    keys_word_ = std::find(words, words + most_words, sample_keys) - words;
    if (keys_word_ == most_words) throw std::runtime_error("its tensors are laid out in an unknown way");

    tensor* handle = nullptr;
    stable.new_uninitialized_tensor(&handle);
    undefined = *handle;
    stable.delete_tensor_object(handle);
  }

  key_set keys_of(const tensor& x) const { return static_cast<const key_set*>(x.implementation)[keys_word_]; }
  bool are_plain(key_set keys) const { return (keys & ~plain_keys_) == 0; }

  bool is_defined(const tensor& x) const {
    return x.implementation != nullptr && x.implementation != undefined.implementation;
  }
  bool is_plain(const tensor& x) const { return is_defined(x) && are_plain(keys_of(x)); }

  stable_abi stable;
  private_abi unstable;
  int device_type;
  std::array<element_type, 64> types{};  // By PyTorch's numbers.
  element_type byte;
  tensor undefined{};  // What a tensor holds once its reference has been moved out.

 private:
  key_set plain_keys_;
  std::ptrdiff_t keys_word_;
};

std::optional<loaded_pytorch> pytorch;

wl::dynamic_view with_dimensions(wl::dynamic_view view, const array& x) {
  for (int d = 0; d < x.rank; ++d) view.append(x.extents[d], x.byte_stride(d));
  return view;
}

}  // namespace

void open(const std::string& path, tensor sample, key_set sample_keys, key_set plain_keys) {
  if (!pytorch) pytorch.emplace(shared_library(path), sample, sample_keys, plain_keys);
}

bool is_defined(const tensor& x) { return pytorch->is_defined(x); }

bool is_plain_call() {
  return pytorch->are_plain(unstable().changed_keys()) && !unstable().has_function_mode();
}

const stable_abi& stable() { return pytorch->stable; }
const private_abi& unstable() { return pytorch->unstable; }

std::optional<array> array::of(const tensor& x) {
  if (!pytorch->is_plain(x)) return {};
  const stable_abi& abi = stable();
  array found{};
  found.source = &x;
  int device_type = -1, type = 0;
  std::int64_t rank = 0;
  abi.get_device_type(&x, &device_type);
  if (device_type != pytorch->device_type) return {};
  abi.get_dtype(&x, &type);
  abi.get_dim(&x, &rank);
  abi.get_numel(&x, &found.elements);
  if (type >= static_cast<int>(pytorch->types.size()) || rank > shape::max_rank || found.elements == 0)
    return {};
  found.type = pytorch->types[type];
  found.rank = static_cast<int>(rank);
  if (found.type.bytes == 0 || abi.get_const_data_ptr(&x, &found.data) != 0 || found.data == nullptr)
    return {};
  abi.get_device_index(&x, &found.device);
  abi.get_sizes(&x, &found.extents);
  abi.get_strides(&x, &found.strides);
  return found;
}

bool array::is_packed(int first) const {
  std::int64_t expected = 1;
  for (int d = rank - 1; d >= first; expected *= extents[d--]) {
    if (extents[d] > 1 && strides[d] != expected) return false;
  }
  return true;
}

wl::dynamic_view array::view() const {
  return with_dimensions({data, static_cast<size_t>(type.bytes)}, *this);
}

void* array::data_to_write() const {
  void* own = nullptr;
  if (stable().get_mutable_data_ptr(source, &own) != 0)
    throw std::runtime_error("the tensor cannot be written");
  return own;
}

wl::dynamic_view array::view_to_write() const {
  return with_dimensions({data_to_write(), static_cast<size_t>(type.bytes)}, *this);
}

std::optional<wl::dynamic_view> array::view_like(const shape& like) const {
  const int added = like.rank() - rank;
  if (added < 0) return {};
  wl::dynamic_view repeated(data, type.bytes);
  for (int d = 0; d < like.rank(); ++d) {
    if (d >= added && extents[d - added] != like[d] && extents[d - added] != 1) return {};
    repeated.append(like[d], d < added ? 0 : byte_stride(d - added));
  }
  return repeated;
}

owned_tensor empty(const shape& extents, element_type type, int device) {
  const auto strides = extents.packed_strides();
  tensor* made = nullptr;
  if (stable().empty_strided(extents.rank(), extents.data(), strides.data(), type.number,
                             pytorch->device_type, device, &made) != 0) {
    throw std::bad_alloc();
  }
  return owned_tensor(made);
}

owned_tensor empty_bytes(std::size_t count, int device) {
  const auto extent = static_cast<std::int64_t>(count);
  return empty(shape().append(&extent, &extent + 1), pytorch->byte, device);
}

tensor_result released(owned_tensor x) { return {std::exchange(*x, pytorch->undefined)}; }

owned_tensor shared(const tensor& x) {
  tensor* made = nullptr;
  if (stable().new_tensor_handle(&x, &made) != 0) throw std::bad_alloc();
  return owned_tensor(made);
}

}  // namespace wideload::python::torch
