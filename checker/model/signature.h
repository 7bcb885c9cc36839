// A kernel's parameters as the programmer declared them. PTX has neither their names nor their types.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/node.h"

namespace wideload::analysis {

/// What is not known is zero.
struct DataType {
  int alignment = 0;
  int element_bytes = 0;  ///< Of the numbers that it is made of, if they are all as large.
  Content content = Content::data;
  int bytes = 0;

  bool is_scalar() const { return alignment != 0 && alignment == element_bytes; }
};

/// A parameter, or a number or pointer inside one.
struct Parameter {
  std::string name;  ///< "pitch", "m.shape[1]"; `arg0` and so on where the source is not at hand.
  std::string type;
  bool is_pointer = false;
  DataType data;              ///< Of what it points to, or of itself.
  int bytes = 0, offset = 0;  ///< Of a field.
  std::vector<Parameter> fields{};
  bool is_named = false;  ///< By its declaration.

  /// Whether the name of its type tells all that debug information would.
  bool is_built_in() const;

  /// Null unless one has exactly that place.
  const Parameter* field_at(int at, int size) const;
};

/// "m.byte12": what a field is called where its name is not known. --assume takes it everywhere.
std::string name_by_offset(const std::string& parameter, int offset);

/// The field that has this name, or this name by its offset. Null for none.
const Parameter* field_named(const std::vector<Parameter>& parameters, std::string_view name);

/// For the types of C++ and CUDA's own numbers and vectors, or a pointer to one.
DataType built_in_type(std::string_view type);

/// As the symbol spells them. None for one that is not mangled.
std::vector<std::string> parameter_types(std::string_view symbol);

/// Comments and whatever stands in brackets go, and the brackets stay: `f<A, B>(int a[2])` is `f<>()`.
std::string outline(std::string_view text);

/// Types come from the symbol, and names from `source`, which starts at or just above the kernel's name.
std::vector<Parameter> read_signature(std::string_view symbol, std::size_t count, std::string_view source);

/// "tile" for the symbol of `kernel(...)::tile`, "scale" for that of `void ns::scale<4>(float*)`.
std::string short_name(std::string_view symbol);

/// A demangled name without the parts that change with the directory, the toolkit or the architecture.
std::string stable_name(std::string_view symbol);

/// "ns::scale" for "void ns::scale<4>(float*)".
std::string family_of(std::string_view name);

}  // namespace wideload::analysis
