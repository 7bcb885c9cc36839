// The DWARF that a build with -G leaves in its PTX, as far as it describes functions and types.
//
// It is a tree of entries that refer to each other by their offsets. For `void k(const matrix* m)`:
//
//   function "k"                        0x50: pointer, type 0x58
//     parameter "m", type 0x50          0x58: alias, type 0x60                  (the const)
//                                       0x60: record "matrix", 16 bytes
//                                               member "pitch", offset 12, type ...
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ptx/module.h"

namespace wideload::ptx {

struct DebugEntry {
  enum class Kind {
    other,
    function,
    parameter,
    number,
    enumeration,
    pointer,  ///< Or a reference.
    alias,    ///< A typedef or a qualifier.
    record,   ///< A struct, a class or a union.
    member,   ///< Or a base class.
    array,
    dimension,
  };
  using Reference = std::uint64_t;  ///< Zero for none, which as a type is `void`.

  Kind kind = Kind::other;
  std::string name, symbol;
  Reference type = 0;
  Reference declaration = 0;  ///< Another entry, which has what this one leaves out.
  std::uint64_t bytes = 0;
  std::uint64_t count = 0;              ///< Of a dimension.
  std::optional<std::uint64_t> offset;  ///< Of a member that is not static.
  bool is_float = false, is_signed = false, is_bit_field = false;
  std::vector<Reference> children;
};

using DebugInfo = std::map<DebugEntry::Reference, DebugEntry>;

/// Empty for a module that has none. Throws an Error if it is damaged.
DebugInfo read_debug_info(const Module& module);

}  // namespace wideload::ptx
