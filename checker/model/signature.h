// A kernel's parameters as the programmer declared them. PTX has neither their names nor their types.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/node.h"

namespace wideload::analysis {

/// A number, or one of CUDA's vectors of numbers. Zeros for any other type.
struct DataType {
  int alignment = 0;
  int element_bytes = 0;
  Content content = Content::data;

  bool is_scalar() const { return alignment != 0 && alignment == element_bytes; }
};

struct Parameter {
  std::string name;  ///< `arg0` and so on where the source is not at hand.
  std::string type;
  bool is_pointer = false;
  DataType data;  ///< Of what it points to, or of itself.
};

/// Types come from the symbol, and names from `source`, which starts at or just above the kernel's name.
std::vector<Parameter> read_signature(std::string_view symbol, std::size_t count, std::string_view source);

/// "tile" for the symbol of `kernel(...)::tile`, "scale" for that of `void ns::scale<4>(float*)`.
std::string short_name(std::string_view symbol);

/// A demangled name without the parts that change with the directory, the toolkit or the architecture.
std::string stable_name(std::string_view symbol);

/// "ns::scale" for "void ns::scale<4>(float*)".
std::string family_of(std::string_view name);

}  // namespace wideload::analysis
