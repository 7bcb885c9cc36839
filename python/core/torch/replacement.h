// One kernel in front of PyTorch's own.
//
// `Attempt` takes the operator's arguments, and returns a new tensor or null; or, for an operator that writes
// into an argument, that argument or null. After null, or an exception, PyTorch's kernel gets the call. So
// every error is PyTorch's own.
#pragma once

#include <atomic>
#include <utility>

#include "array.h"
#include "device.h"

namespace wideload::python::torch {

struct replaced_operator {
  const char* name;
  const char* overload;
  void (*install)(replaced_operator&, void* library);
  std::atomic<std::uint64_t> taken{0};
  std::atomic<std::uint64_t> passed_on{0};

  std::string full_name() const { return *overload == 0 ? name : std::string(name) + "." + overload; }
};

template <auto Attempt>
class replacement;

template <class Made, class... Arguments, Made (*Attempt)(Arguments...)>
class replacement<Attempt> {
 public:
  static void install(replaced_operator& which, void* library) {
    const private_abi& abi = unstable();
    operator_ = &which;
    handle_ =
        abi.find_operator(abi.dispatcher(), (std::string("aten::") + which.name).c_str(), which.overload);
    own_ = abi.kernel_for(handle_.entry, abi.dispatcher(), abi.parse_key(dispatch_key));
    if (own_.unboxed == nullptr && !can_box) return;

    with_room<kernel> ours{{nullptr, pass_on_boxed, reinterpret_cast<void*>(call)}};
    with_room<char> function{};
    abi.construct_function(&function, &ours.fields, std::nullopt, nullptr);
    abi.register_function(library, which.full_name().c_str(), &function, 0);
    abi.destroy_function(&function);
  }

 private:
  static constexpr bool makes_tensor = std::is_same_v<Made, owned_tensor>;
  static constexpr bool can_box = makes_tensor && (std::is_same_v<Arguments, const tensor&> && ...);
  using result = std::conditional_t<makes_tensor, tensor_result, tensor*>;

  static Made attempt(Arguments... arguments) {
    try {
      return Attempt(arguments...);
    } catch (const std::exception&) {
      return nullptr;
    }
  }

  static result call(void* /*functor*/, key_set keys, Arguments... arguments) {
    Made made = attempt(arguments...);
    (made ? operator_->taken : operator_->passed_on).fetch_add(1, std::memory_order_relaxed);
    if constexpr (makes_tensor) {
      if (made) return released(std::move(made));
    } else {
      if (made) return made;
    }
    if constexpr (can_box) {
      if (own_.unboxed == nullptr) return box_and_pass_on(keys, arguments...);
    }
    return reinterpret_cast<decltype(&call)>(own_.unboxed)(own_.functor, keys, arguments...);
  }

  // The kernel takes the references off the stack, and leaves that of its result.
  static tensor_result box_and_pass_on(key_set keys, Arguments... arguments) {
    std::vector<boxed_value> stack{boxed_value{released(shared(arguments))}...};
    own_.boxed(own_.functor, handle_, keys, &stack);
    return {stack.back().held};
  }

  static void pass_on_boxed(void* /*functor*/, const operator_handle& handle, key_set keys,
                            std::vector<boxed_value>* stack) {
    operator_->passed_on.fetch_add(1, std::memory_order_relaxed);
    own_.boxed(own_.functor, handle, keys, stack);
  }

  static inline replaced_operator* operator_;
  static inline operator_handle handle_;
  static inline kernel own_;
};

}  // namespace wideload::python::torch
