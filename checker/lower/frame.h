#pragma once

#include <map>
#include <utility>
#include <vector>

#include "lower/program.h"

namespace wideload::analysis {

/// The registers and parameters of one call of a function, while it is translated.
class Frame {
 public:
  Frame(Program& owner, const ptx::Function& called)
      : program(owner), graph(owner.graph), function(called), registers(called.registers.size(), no_value) {}

  int width_of(int id) const { return std::clamp(function.registers[id].bits, 1, 64); }
  Value read(const ptx::Operand& operand, int width);
  Value read_register(int id);
  Value address_in(const ptx::Operand& brackets);

  /// `condition` is the instruction's own `@p`. A sink, such as `_`, takes anything.
  void write(const ptx::Operand& operand, Value value, Value condition, bool is_signed = false);
  void assign(int id, Value value);

  Value read_parameter(int variable, i64 offset, ptx::Type type);
  Value special(std::string_view name);

  Program& program;
  Graph& graph;
  const ptx::Function& function;
  /// Some compilers keep floats in untyped registers, which then say nothing about inline asm.
  const bool has_float_registers = std::ranges::any_of(function.registers, &ptx::Type::is_float);
  std::vector<Value> registers;
  std::vector<std::pair<int, Value>> overwritten;  ///< For going back up the dominator tree.
  std::map<std::pair<int, i64>, Value> slots;      ///< What was stored in `.param` variables, by offset.

 private:
  Value variable(int index);
};

}  // namespace wideload::analysis
