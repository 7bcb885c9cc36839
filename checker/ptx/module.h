// A parsed PTX file. Opcodes are kept as text, so that instructions from a newer PTX still parse.
#pragma once

#include <compare>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "support/location.h"
#include "support/memory.h"

namespace wideload::ptx {

struct Type {
  enum class Kind : std::uint8_t { untyped, signed_integer, unsigned_integer, floating, predicate };
  Kind kind = Kind::untyped;
  int bits = 0;
  bool packed = false;  ///< Two or more values in one register, such as `f16x2` or a `.v4` register.

  bool is_float() const { return kind == Kind::floating; }
  bool is_signed() const { return kind == Kind::signed_integer; }
};

/// `name` is a modifier without its dot: "u32", "shared::cta".
std::optional<Type> type_named(std::string_view name);
std::optional<Space> space_named(std::string_view name);

/// An instruction's name, such as `ld.global.v4.f32`, taken apart once for all of its uses.
struct Mnemonic {
  explicit Mnemonic(std::string_view name);

  bool has(std::string_view modifier) const;
  Type type() const { return types.empty() ? Type{} : types.front(); }
  Space space() const { return spaces.empty() ? Space::generic : spaces.front(); }

  std::string_view text;
  std::string_view opcode;
  std::vector<std::string_view> modifiers;
  std::vector<Type> types;
  std::vector<Space> spaces;
  int vector_length = 1;
};

struct Operand {
  enum class Kind : std::uint8_t {
    reg,       ///< `id` is an index into Function::registers.
    variable,  ///< `id` is an index into Module::variables.
    label,     ///< `id` is the index of the instruction after the label.
    name,      ///< A special register or a function; `id` is an index into Module::names.
    integer,
    floating,
    address,  ///< `[items]`
    list,     ///< `{items}`, `(items)` or `p|q`
  };
  Kind kind = Kind::integer;
  bool negated = false;
  bool is_unsigned = false;  ///< For an integer, in constant expressions.
  int id = 0;
  std::int64_t value = 0;  ///< A literal, or the offset added to a register or variable.
  std::vector<Operand> items{};
};

struct Instruction {
  const Mnemonic* mnemonic = nullptr;
  std::vector<Operand> operands;
  int guard = -1;  ///< The register of `@p`.
  bool guard_negated = false;
  bool inline_asm = false;  ///< Only known while the PTX has its comments.
  int asm_statement = 0;    ///< Tells the statements of inline asm apart.
  int line = 0;             ///< In the PTX.
  int source = -1;          ///< In Module::lines.
};

struct Variable {
  std::string_view name;
  Space space = Space::global;
  Type type;
  int alignment = 1;
  std::int64_t bytes = 0;  ///< Zero for an array without a size, such as dynamic shared memory.
  int element_bytes = 0;
  bool is_array = false;
  bool is_pointer = false;  ///< A parameter declared `.ptr`.
  Space pointee_space = Space::generic;
  int pointee_alignment = 1;
};

struct Dimensions {
  int x = 1, y = 1, z = 1;

  int volume() const { return x * y * z; }
  int operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  auto operator<=>(const Dimensions&) const = default;
};

struct Function {
  std::string_view name;
  bool is_kernel = false;
  std::vector<int> parameters;  ///< Indices into Module::variables, as are the results.
  std::vector<int> results;
  std::optional<Dimensions> required_block;
  std::optional<Dimensions> largest_block;
  std::vector<Type> registers;
  std::vector<Instruction> body;
  int line = 0;
  int source = -1;
};

struct Module {
  std::unique_ptr<const std::string> text;  ///< Every string_view here points into it.
  std::string target;
  bool is_debug = false;
  std::string_view debug_entries, debug_abbreviations;  ///< The text of the sections that -G adds.
  std::deque<Mnemonic> mnemonics;
  std::vector<std::string_view> names;
  std::vector<Variable> variables;  ///< In the order of their declarations.
  std::vector<Function> functions;  ///< Those with a body.
  std::unordered_map<std::string_view, int> function_index;
  LineTable lines;

  /// Null unless it has a body here.
  const Function* function_named(std::string_view name) const;
};

/// Empty for anything but a direct call.
std::string_view callee_of(const Module& module, const Instruction& instruction);

}  // namespace wideload::ptx
