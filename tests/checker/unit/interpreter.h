// Runs one thread of a RandomKernel, instruction by instruction. It shares only the parser with the checker.
#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <vector>

#include "ptx/module.h"

struct ThreadInputs {
  std::array<std::uint64_t, 3> parameters;
  std::uint32_t thread, block;
};

inline constexpr std::uint64_t tile_address = 1024;

struct ExecutedAccess {
  int line;
  std::uint64_t address;
};

inline std::uint64_t compute(const wideload::ptx::Mnemonic& name, std::uint64_t a, std::uint64_t b,
                             std::uint64_t c) {
  const auto number = [&](std::uint64_t bits) -> std::int64_t {
    return name.type().is_signed() ? std::int64_t{static_cast<std::int32_t>(bits)}
                                   : std::int64_t{static_cast<std::uint32_t>(bits)};
  };
  const std::int64_t x = number(a), y = number(b);
  const std::uint64_t product = static_cast<std::uint64_t>(x) * static_cast<std::uint64_t>(y);
  const std::string_view op = name.opcode;
  if (op == "mov" || op == "cvt" || op == "ld") return a;
  if (op == "add") return a + b;
  if (op == "sub") return a - b;
  if (op == "and") return a & b;
  if (op == "or") return a | b;
  if (op == "xor") return a ^ b;
  if (op == "mul") return name.has("hi") ? product >> 32 : product;
  if (op == "mad") return product + c;
  if (op == "div") return x / y;
  if (op == "rem") return x % y;
  if (op == "min") return std::min(x, y);
  if (op == "max") return std::max(x, y);
  if (op == "shl") return b < 32 ? a << b : 0;
  if (op == "shr") return x >> std::min<std::uint64_t>(b, 32);
  if (op == "selp") return c != 0 ? a : b;
  if (op != "setp") throw std::logic_error("the interpreter lacks " + std::string(op));
  if (x == y) return name.has("eq") || name.has("le") || name.has("ge");
  return name.has("ne") || (x < y ? name.has("lt") || name.has("le") : name.has("gt") || name.has("ge"));
}

inline std::vector<ExecutedAccess> interpret(const wideload::ptx::Module& module,
                                             const ThreadInputs& inputs) {
  using Kind = wideload::ptx::Operand::Kind;
  const wideload::ptx::Function& kernel = module.functions.front();
  std::vector<std::uint64_t> registers(kernel.registers.size());
  const auto read = [&](const wideload::ptx::Operand& outer) -> std::uint64_t {
    const auto& operand = outer.kind == Kind::address ? outer.items[0] : outer;
    if (operand.kind == Kind::variable)
      return operand.id < 3 ? inputs.parameters.at(operand.id) : tile_address;
    if (operand.kind == Kind::name)
      return module.names[operand.id] == "%tid.x" ? inputs.thread : inputs.block;
    return (operand.kind == Kind::reg ? registers[operand.id] : 0) + operand.value;
  };
  std::vector<ExecutedAccess> accesses;
  for (std::size_t next = 0;;) {
    const wideload::ptx::Instruction& instruction = kernel.body[next++];
    const auto& operands = instruction.operands;
    const std::string_view opcode = instruction.mnemonic->opcode;
    if (instruction.guard >= 0 && (registers[instruction.guard] != 0) == instruction.guard_negated) continue;
    if (opcode == "ret") return accesses;
    if (opcode == "bra") {
      next = operands[0].id;
    } else if (opcode == "st") {
      const bool is_shared = instruction.mnemonic->has("shared");
      accesses.push_back(
          {instruction.line, is_shared ? static_cast<std::uint32_t>(read(operands[0])) : read(operands[0])});
    } else if (opcode == "ld" && operands[0].kind == Kind::list) {
      // Memory holds numbers of all sizes, which differ from launch to launch.
      std::uint64_t bits = read(operands[1]);
      accesses.push_back({instruction.line, bits});
      for (const auto& lane : operands[0].items) {
        bits = (bits + inputs.parameters[1]) * 0x9e3779b97f4a7c15;
        registers[lane.id] = bits >> (32 + bits / 256 % 32);
      }
    } else {
      const auto source = [&](std::size_t index) {
        return index < operands.size() ? read(operands[index]) : 0;
      };
      const std::uint64_t result = compute(*instruction.mnemonic, source(1), source(2), source(3));
      registers[operands[0].id] =
          kernel.registers[operands[0].id].bits == 64 ? result : static_cast<std::uint32_t>(result);
    }
  }
}
