#include <fmt/core.h>

#include "rules/rules.h"

namespace wideload::rules {
namespace {

using analysis::UndefinedOperand;
using Cause = UndefinedOperand::Cause;

Finding worded(const UndefinedOperand& operand) {
  switch (operand.cause) {
    case Cause::unset_carry:
      return {.message = operand.opcode + " reads a carry that nothing sets",
              .evidence = {"the compiler does not see the carry, so it drops a statement that only sets it; "
                           "nor does the carry outlast a call"},
              .fix = "put the whole chain, from the first .cc instruction on, into one asm statement"};
    case Cause::unset_guard:
      return {.message = operand.opcode + " runs under a predicate that nothing sets",
              .fix = "set the predicate with setp first"};
    case Cause::read_before_written:
      return {.message = operand.opcode + " reads a register before anything sets it",
              .evidence = {fmt::format(
                  "source operand {} is written only by this statement, and not before it is read",
                  operand.position)},
              .fix = R"(if it is an output that is read too, declare it with "+" in place of "=")"};
    case Cause::never_set:
      break;
  }
  return {.message = operand.opcode + " reads a register that nothing sets",
          .evidence = {fmt::format("no path gives operand {} a first value", operand.position)},
          .fix = R"(initialise the variable, and pass it as an input or with "+")"};
}

}  // namespace

Findings undefined_operand(const KernelFacts& kernel) {
  Findings findings;
  for (const UndefinedOperand& operand : kernel.undefined_operands) {
    Finding& finding = findings.emplace_back(worded(operand));
    finding.severity = Severity::warning;
    finding.location = kernel.locate(operand.site);
  }
  return findings;
}

}  // namespace wideload::rules
