// The host's side of a unit, as g++ prints it with -O0 -fdump-tree-ssa-lineno-asmname-blocks-uid:
//
//   ;;   basic block 2, loop depth 0
//     [scale.cu:11:7] _1 = [scale.cu:11:7] this_8(D)->pitchD.4012;
//     [scale.cu:11:13] _2 = _1 & 3;
//     [scale.cu:11:3] if (_2 != 0)
//       goto <bb 3>; [INV]
//
// The format is not a stable one. Whatever is not understood reads as a value of which nothing is known.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace wideload::host {

/// A typedef that is not one of the standard's counts as a signed number of 64 bits.
struct Type {
  enum class Kind : std::uint8_t { unknown, integer, boolean, pointer, reference, other };
  Kind kind = Kind::unknown;
  int bits = 64;
  bool is_signed = true;
  int pointee_bytes = 0;  ///< Of a pointer to a built-in number, or to a half.

  bool is_address() const { return kind == Kind::pointer || kind == Kind::reference; }
};

/// From an object or a pointer to a part of it.
struct Step {
  enum class Kind : std::uint8_t {
    dereference,  ///< `offset` bytes past a pointer.
    field,
    base_class,
    element,  ///< At `offset`, or at the temporary of that name.
    unknown,
  };
  Kind kind;
  std::string name{};
  std::int64_t offset = 0;
};

struct Operand {
  enum class Kind : std::uint8_t {
    unknown,
    number,
    text,       ///< Its `name` is empty unless it could be a symbol.
    zeros,      ///< `{}`
    temporary,  ///< In static single assignment: `_1`, `n_5`, or `n_2(D)` for what `n` holds on entry.
    variable,   ///< In memory, or a function. Its name ends in its number: `nD.4012`.
  };
  Kind kind = Kind::unknown;
  std::string name{};
  std::int64_t value = 0;
  std::vector<Step> steps{};
  bool is_address = false;
};

struct Statement {
  enum class Kind : std::uint8_t {
    assign,  ///< `operation` is empty for a copy, "cast", or as it is printed: "+", "MIN_EXPR".
    call,    ///< The first operand is what is called.
    phi,     ///< With an operand for each of `blocks`, where -1 is the function's start.
    test,    ///< Goes to the block's first successor if it holds.
    choose,  ///< A switch: its value, then the first and last of each case. The default is the last
             ///< successor.
    leave,
    forget,  ///< The end of a variable's life.
  };
  Kind kind = Kind::assign;
  Operand result{};
  std::string operation{};
  std::vector<Operand> operands{};
  std::vector<int> blocks{};
  int file = -1, line = 0;
};

struct Block {
  std::vector<Statement> statements;
  std::vector<int> successors;  ///< Without those that an exception takes.
};

struct Function {
  std::string symbol;
  std::vector<std::string> parameters;
  std::map<std::string, Type, std::less<>> types;  ///< Of its variables, with and without their numbers.
  std::vector<Block> blocks;                       ///< The entry first.

  Type type_of(std::string_view name) const;
};

struct Code {
  std::vector<std::string> files;
  std::map<std::string, Function, std::less<>> functions;

  /// Null unless it has a body here.
  const Function* function_named(std::string_view symbol) const;
};

/// Throws an Error for text that is no such dump.
Code parse_gimple(std::string_view dump);

/// "n" for `nD.4012`.
std::string_view without_number(std::string_view variable);

/// "n" for `n_5` and `n_2(D)`.
std::string_view variable_of(std::string_view temporary);

}  // namespace wideload::host
