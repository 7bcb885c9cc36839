#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "ptx/lexer.h"
#include "ptx/module.h"
#include "ptx/scopes.h"

namespace wideload::ptx {

/// How deep braces, brackets and parentheses may nest.
inline constexpr int max_nesting = 64;

/// Parses the operands of instructions.
class OperandParser {
 public:
  OperandParser(Lexer& lexer, Scopes& scopes, Module& module)
      : lexer_(lexer), scopes_(scopes), module_(module) {}

  /// Operands between commas, up to and including `closer`.
  std::vector<Operand> list(char closer, Function& function, int depth = 0);

  /// The value of a constant expression.
  std::int64_t constant();

 private:
  Operand expression(Function& function, int depth);
  Operand term(Function& function, int depth);
  Operand operations(Function& function, int weakest, int depth);
  Operand combined(std::string_view symbol, Operand left, Operand right);
  Operand parenthesised(Function& function, int depth);
  Operand named(Function& function, int depth);

  Lexer& lexer_;
  Scopes& scopes_;
  Module& module_;
  std::unordered_map<std::string_view, int> name_ids_;
};

}  // namespace wideload::ptx
