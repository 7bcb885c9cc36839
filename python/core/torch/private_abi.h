// What PyTorch's stable interface lacks. Through that, a kernel cannot take a Scalar, as addmm's does, nor
// call the kernel that it replaces, nor tell a lazily negated tensor from a plain one.
//
// So these are C++ types, laid out as PyTorch has them, and C++ functions by their linker names, which spell
// their signatures. _torch_extension.py names the versions in which they have been tested.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "../shared_library.h"

namespace wideload::python::torch {

// at::Tensor, without its ownership. The stable interface's handle of a tensor is a pointer to one.
struct tensor {
  void* implementation;
};

// A reference that PyTorch takes over. Its destructor makes it travel as an at::Tensor does, in memory.
struct tensor_result : tensor {
  ~tensor_result() {}  // NOLINT(modernize-use-equals-default)
};

// c10::Scalar
struct scalar {
  enum class kind : int { real, integer } is;
  union alignas(16) {
    double real;
    std::int64_t integer;
  };
};

// c10::IValue. That of None holds null.
struct boxed_value {
  static constexpr std::uint32_t tensor_tag = 1;

  tensor held;
  std::uint32_t tag = tensor_tag;
};

// at::ITensorListRef, which has other forms than an array.
struct tensor_list {
  const tensor* first;
  std::size_t size;
  enum class form : int { array } is;
};

// c10::List
struct boxed_list {
  struct contents {
    void* virtual_table;
    std::uint64_t references;
    std::vector<boxed_value> values;
  };
  const contents* shared;
};

// c10::DispatchKeySet
using key_set = std::uint64_t;

// c10::OperatorHandle
struct operator_handle {
  void* entry;
  void* place;
  ~operator_handle() {}  // NOLINT(modernize-use-equals-default): as for tensor_result.
};

// c10::KernelFunction. A kernel that is written in Python has only the boxed form.
struct kernel {
  void* functor;
  void (*boxed)(void* functor, const operator_handle&, key_set, std::vector<boxed_value>* stack);
  void* unboxed;  // It takes the functor, the keys and the operator's arguments.
};

// Zeros after the fields that matter here, for those that follow them.
template <class Fields>
struct alignas(16) with_room {
  Fields fields;
  char room[512] = {};
};

struct private_abi {
  shared_library library;

  template <class Function>
  Function* find(const char* name) const {
    return library.function<Function>(name);
  }

  // A member function takes its object first.
#define WIDELOAD_PRIVATE(name, symbol, ...) std::add_pointer_t<__VA_ARGS__> name = find<__VA_ARGS__>(symbol)
  WIDELOAD_PRIVATE(dispatcher, "_ZN3c1010Dispatcher13realSingletonEv", void*());
  WIDELOAD_PRIVATE(find_operator, "_ZN3c1010Dispatcher17findSchemaOrThrowEPKcS2_",
                   operator_handle(void* dispatcher, const char* name, const char* overload));
  WIDELOAD_PRIVATE(parse_key,
                   "_ZN3c1016parseDispatchKeyERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE",
                   std::uint16_t(const std::string&));
  WIDELOAD_PRIVATE(is_excluded, "_ZN3c104impl28tls_is_dispatch_key_excludedENS_11DispatchKeyE",
                   bool(std::uint16_t key));
  WIDELOAD_PRIVATE(
      kernel_for,
      "_ZNK3c104impl13OperatorEntry25computeDispatchTableEntryERKNS_10DispatcherENS_11DispatchKeyE",
      const kernel&(void* entry, void* dispatcher, std::uint16_t key));
  WIDELOAD_PRIVATE(construct_function,
                   "_ZN5torch11CppFunctionC1EN3c1014KernelFunctionESt8optionalINS1_4impl12CppSignatureEE"
                   "St10unique_ptrINS1_14FunctionSchemaESt14default_deleteIS8_EE",
                   void(void* function, kernel*, std::optional<void*> signature,
                        std::unique_ptr<char> schema));
  WIDELOAD_PRIVATE(destroy_function, "_ZN5torch11CppFunctionD1Ev", void(void* function));
  WIDELOAD_PRIVATE(register_function, "_ZNR5torch7Library5_implEPKcONS_11CppFunctionENS_17_RegisterOrVerifyE",
                   void*(void* library, const char* name, void* function, int only_verify));

  WIDELOAD_PRIVATE(context, "_ZN2at13globalContextEv", void*());
  WIDELOAD_PRIVATE(half_reduction, "_ZNK2at7Context24allowFP16ReductionCuBLASEv", std::uint8_t(void*));
  WIDELOAD_PRIVATE(bfloat_reduction, "_ZNK2at7Context24allowBF16ReductionCuBLASEv", std::uint8_t(void*));
  static constexpr std::uint8_t no_split_sums = 2;

  WIDELOAD_PRIVATE(has_function_mode, "_ZN2at4impl27torch_function_mode_enabledEv", bool());
  WIDELOAD_PRIVATE(python_object, "_Z16THPVariable_WrapRKN2at10TensorBaseE", void*(const tensor&));
#undef WIDELOAD_PRIVATE

  // The keys that tracers and modes have switched on in this thread, and the default ones that are off.
  key_set changed_keys() const {
    thread_local const key_set* own = find<const key_set>("_ZN3c104impl26raw_local_dispatch_key_setE");
    return *own;
  }
};

}  // namespace wideload::python::torch
