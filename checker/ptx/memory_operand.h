#pragma once

#include <vector>

#include "ptx/module.h"
#include "support/memory.h"

namespace wideload::ptx {

/// One address of an instruction, and what the PTX ISA asks of it.
struct MemoryOperand {
  const Operand* address = nullptr;  ///< Null where there is no plain address, as in a tensor-map copy.
  AccessKind kind = AccessKind::plain;
  Direction direction = Direction::load;
  Space space = Space::generic;
  int bytes = 0;  ///< For each thread; zero where the instruction does not say.
  int alignment = 1;
  bool takes_any_space = false;
};

/// Every operand that reaches memory, a copy's source first. None for a parameter that is read by its name.
std::vector<MemoryOperand> memory_operands(const Instruction& instruction);

}  // namespace wideload::ptx
