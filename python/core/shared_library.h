// A library that is opened when it is first needed, so that the module loads without it.
#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace wideload::python {

class shared_library {
 public:
  explicit shared_library(const std::string& path) : handle_(dlopen(path.c_str(), RTLD_NOW)) {
    if (handle_ == nullptr) throw std::runtime_error(dlerror());
  }

  // Searches the libraries that this one needs, too.
  template <class Function>
  Function* function(const char* name) const {
    void* found = dlsym(handle_, name);
    if (found == nullptr) throw std::runtime_error(dlerror());
    return reinterpret_cast<Function*>(found);
  }

 private:
  void* handle_;
};

}  // namespace wideload::python
