#include "rules/local_memory/spills.h"

#include <set>

namespace wideload::analysis {

std::optional<Spills> find_spills(const Program& program, const SassByLine& sass) {
  std::set<int> explained;
  for (const Access& access : program.accesses) {
    const bool points_there =
        access.address != no_value && program.graph[access.address].known.origin.space == Space::local;
    if (access.operand.space == Space::local || points_there) explained.insert(access.instruction->line);
  }
  const std::vector<ptx::Instruction>& body = program.kernel.body;
  std::optional<Spills> spills;
  for (const auto& [line, access] : sass) {
    // A called function saves registers on the stack as a matter of course.
    const bool in_kernel = !body.empty() && line >= program.kernel.line && line <= body.back().line;
    if (access->space != Space::local || explained.contains(line) || !in_kernel) continue;
    const Site site = site_of(*std::ranges::lower_bound(body, line, {}, &ptx::Instruction::line));
    if (!spills) spills = Spills{site};
    if (site.ptx_line < spills->first.ptx_line) spills->first = site;
    ++(access->direction == Direction::load ? spills->loads : spills->stores);
  }
  return spills && spills->loads > 0 ? spills : std::nullopt;
}

// The math library has no line information, so its code takes the line of the call. Its tables give it away.
void mark_math_library(std::vector<AccessFacts>& accesses) {
  std::set<int> calls;
  for (const AccessFacts& access : accesses) {
    if (access.object.starts_with("__cudart_")) calls.insert(access.site.source);
  }
  for (AccessFacts& access : accesses) access.in_math_library |= calls.contains(access.site.source);
}

}  // namespace wideload::analysis
