// Finds inline PTX that reads what nothing has set.
//
//   asm("fma.rn.f32 %0, %1, %2, %0;" : "=f"(sum) : ...)   becomes   fma.rn.f32 %f1, %f2, %f3, %f1;
//
// and no other instruction writes %f1, since "=f" told the compiler that the old sum is not needed.
//
// Only certain cases count. A register is set if any instruction anywhere writes it from registers that are
// set, and the carry if any path sets it: which paths run is not asked.
#pragma once

#include <vector>

#include "model/facts.h"
#include "ptx/module.h"

namespace wideload::analysis {

/// In a kernel and in all that it calls.
std::vector<UndefinedOperand> find_undefined_operands(const ptx::Module& module, const ptx::Function& kernel);

}  // namespace wideload::analysis
