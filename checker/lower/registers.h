// The bookkeeping of static single assignment: where registers are written, read and merged.
#pragma once

#include <vector>

#include "lower/control_flow.h"
#include "ptx/module.h"

namespace wideload::analysis {

/// Whether the first operand is written. So it is taken to be for any opcode that is not known.
bool writes_first_operand(const ptx::Instruction& instruction);

template <class Visit>
void for_each_register(const ptx::Operand& operand, Visit visit) {
  if (operand.kind == ptx::Operand::Kind::reg) visit(operand.id);
  for (const ptx::Operand& item : operand.items) for_each_register(item, visit);
}

struct RegisterFlow {
  RegisterFlow(const ptx::Function& function, const ControlFlow& flow);

  std::vector<std::vector<int>> merged_at;  ///< By block: the registers that need a phi there.
  std::vector<int> last_read;               ///< By register: the last block that reads it, or -1.
};

}  // namespace wideload::analysis
