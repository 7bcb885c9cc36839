// Cuts preprocessed C++ into its declarations and the methods of its classes, and tells by which names each
// is reached.
//
// This is no parser. What it does not understand counts as needed, and the compiler refuses a wrong cut.
#pragma once

#include "input/pruning/tokens.h"

namespace wideload::input {

struct Declaration {
  enum class Body {
    none,
    kernel,
    optional,   ///< The function's callers compile without it.
    essential,  ///< Of a template, or where a constant or a type follows from it.
  };

  std::size_t begin = 0, end = 0;  ///< Its tokens.
  Tokens names{};                  ///< Empty where no name leads to it, as for an operator.
  Tokens classes{};                ///< That it is a member of, or an operator or a specialization for.
  Tokens namespaces{};             ///< Around it, but for inline ones.

  /// It does something even if nothing names it, as a function that other units can call.
  bool is_needed = false;
  bool is_a_class = false;
  bool is_qualified = false;  ///< It defines what was declared before, as `void A::f() {}`.

  Body body = Body::none;
  std::size_t body_start = 0;  ///< Its `{`, or the `:` of a constructor.
  std::size_t methods = 0;     ///< So many of the declarations after it are its methods, and lie inside it.
};

/// In the order of the source. The braces of namespaces are in none.
std::vector<Declaration> declarations_in(const Tokens& tokens);

}  // namespace wideload::input
