#include "rules/operand_type/operands.h"

#include "analysis/naming.h"

namespace wideload::analysis {

std::vector<MixedOperand> find_mixed_operands(const Context& context) {
  std::vector<MixedOperand> mixed;
  for (const TypedUse& use : context.program.typed_uses) {
    const Node& node = context.graph[use.value];
    const bool wants_float = use.expected == Content::floating;
    // As a float, a small literal is a denormal, which nobody writes that way.
    const bool is_small_literal =
        node.is_constant() && node.width >= 32 && node.detail != 0 && node.detail < 1 << 16;
    if (wants_float ? node.known.content != Content::integer && !is_small_literal
                    : node.known.content != Content::floating)
      continue;
    const LineTable& lines = context.program.module.lines;
    const bool made_by_user = !wants_float && node.instruction != nullptr && node.instruction->inline_asm &&
                              !lines.is_in_library(node.instruction->source);
    if (use.instruction->inline_asm ? lines.is_in_library(use.instruction->source)
                                    : !wants_float && !made_by_user)
      continue;
    const Expression value = express(context.program, use.value);
    mixed.push_back({site_of(*use.instruction),
                     std::string(use.instruction->mnemonic->text),
                     use.position,
                     wants_float,
                     value.has(Expression::Kind::unknown) ? "" : value.operand_text(),
                     {}});
    if (node.instruction != nullptr && !node.is_constant()) mixed.back().made_at = site_of(*node.instruction);
  }
  return mixed;
}

}  // namespace wideload::analysis
