#include "analysis/dump.h"

#include <fmt/core.h>

#include "analysis/naming.h"
#include "ir/print.h"
#include "support/text.h"

namespace wideload::analysis {
namespace {

std::vector<bool> values_in_use(const Program& program) {
  std::vector<bool> used(program.graph.size());
  std::vector<Value> pending;
  for (const Access& access : program.accesses) pending.insert(pending.end(), {access.address, access.guard});
  for (const Loop& loop : program.graph.loops) pending.push_back(loop.continues);
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    if (value == no_value || used[value]) continue;
    used[value] = true;
    const Node& node = program.graph[value];
    pending.insert(pending.end(), {node.a, node.b, node.c});
  }
  return used;
}

std::string given(const std::vector<Requirement>& requirements) {
  std::string text;
  for (const Requirement& requirement : requirements)
    text += (text.empty() ? " if " : " and ") + requirement.text();
  return text;
}

std::string open_for(Reason reason) { return fmt::format("open ({})", wording_of(reason).id); }

std::string answers_for(const AccessFacts& access) {
  constexpr std::array alignments{"", "aligned", "unproven", "misaligned"};
  const Alignment& alignment = access.alignment;
  std::vector<Requirement> needs = alignment.needs;
  needs.insert(needs.end(), alignment.conditions.begin(), alignment.conditions.end());
  std::string text = alignment.verdict == Alignment::Verdict::not_judged
                         ? "alignment " + open_for(alignment.reason)
                         : alignments[static_cast<int>(alignment.verdict)] + given(needs);
  if (access.bounds.verdict == Bounds::Verdict::not_judged)
    text += "; bounds " + open_for(access.bounds.reason);
  if (access.bounds.verdict == Bounds::Verdict::inside) text += "; inside" + given(access.bounds.needs);
  if (access.bounds.verdict == Bounds::Verdict::outside)
    text += access.bounds.needs.empty() ? "; outside" : "; inside only" + given(access.bounds.needs);
  if (access.pattern_unknown) text += "; pattern " + open_for(*access.pattern_unknown);
  if (const auto& pattern = access.pattern) {
    text += fmt::format("; {} lanes, {} {} for {}", std::popcount(pattern->lanes),
                        pattern->sectors + pattern->passes, pattern->passes > 0 ? "passes" : "sectors",
                        pattern->sectors_needed + pattern->passes_needed);
  }
  return text;
}

}  // namespace

std::string print(const Program& program) {
  const Graph& graph = program.graph;
  const std::vector<bool> used = values_in_use(program);
  std::string text;
  for (Value value = 0; value < graph.size(); ++value) {
    if (!used[value] || graph[value].is_constant()) continue;
    text +=
        print(graph, value) + (graph[value].op <= Op::variable ? ": " + describe(program, value) : "") + "\n";
  }
  for (std::size_t loop = 0; loop < graph.loops.size(); ++loop)
    text += fmt::format("loop {} goes on if {}\n", loop, print_operand(graph, graph.loops[loop].continues));
  for (const Access& access : program.accesses) {
    text += fmt::format("ptx line {}: {} [{}] if {}\n", access.instruction->line,
                        access.instruction->mnemonic->text,
                        access.address == no_value ? "?" : print_operand(graph, access.address),
                        print_operand(graph, access.guard));
  }
  return text;
}

std::string dump(const KernelFacts& kernel) {
  std::string text;
  for (const AccessFacts& access : kernel.accesses) {
    const SourceLine at = kernel.locate(access.site).source;
    text += fmt::format("{}:{}: ptx line {}: {} {}: {}\n", at.file, at.line, access.site.ptx_line,
                        access.opcode, access.object.empty() ? "?" : access.object, answers_for(access));
  }
  for (const Requirement& limit : kernel.index_limits) text += limit.text() + "\n";
  return text;
}

}  // namespace wideload::analysis
