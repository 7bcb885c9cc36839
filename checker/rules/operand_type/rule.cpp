#include <fmt/core.h>

#include "rules/phrases.h"
#include "rules/rules.h"

namespace wideload::rules {

Findings operand_type(const KernelFacts& kernel) {
  Findings findings;
  for (const analysis::MixedOperand& operand : kernel.mixed_operands) {
    const std::string origin =
        operand.made_at ? ", from " + line_of(kernel, *operand.made_at, operand.site) : "";
    findings.push_back(
        {.severity = Severity::warning,
         .location = kernel.locate(operand.site),
         .message = fmt::format("{} takes the bits of {}", operand.opcode,
                                operand.is_integer ? "an integer for a float" : "a float for an integer"),
         .evidence = {fmt::format("source operand {} is {}{}, and nothing converts it", operand.position,
                                  !operand.value.empty() ? operand.value
                                  : operand.is_integer   ? "an integer"
                                                         : "a float",
                                  origin)},
         .fix = operand.is_integer ? "convert it with a cast, and pass it as \"f\" or \"d\""
                                   : "bind floats as \"f\" or \"d\", and convert with a cast or cvt",
         .library_fix = "wl::ptx takes exact types: wl::ptx::cvt converts, wl::bit_cast reinterprets"});
  }
  return findings;
}

}  // namespace wideload::rules
