#include "lower/registers.h"

#include <algorithm>

namespace wideload::analysis {
namespace {

std::vector<std::vector<int>> dominance_frontiers(const ControlFlow& flow) {
  std::vector<std::vector<int>> frontiers(flow.size());
  for (int block = 0; block < flow.size(); ++block) {
    for (int above : flow[block].predecessors) {
      for (; above != flow[block].dominator; above = flow[above].dominator) {
        if (!frontiers[above].empty() && frontiers[above].back() == block) break;
        frontiers[above].push_back(block);
      }
    }
  }
  return frontiers;
}

int earliest_reachable_from(const ControlFlow& flow, int block) {
  for (int loop = flow[block].loop; loop >= 0; loop = flow[loop].outer_loop) block = loop;
  return block;
}

}  // namespace

bool writes_first_operand(const ptx::Instruction& instruction) {
  if (instruction.operands.empty()) return false;
  const ptx::Operand::Kind kind = instruction.operands[0].kind;
  if (kind != ptx::Operand::Kind::reg && kind != ptx::Operand::Kind::list) return false;
  const ptx::Mnemonic& name = *instruction.mnemonic;
  if (name.opcode == "bar" || name.opcode == "barrier") return name.has("red");
  return name.opcode != "brx" && name.opcode != "nanosleep";
}

RegisterFlow::RegisterFlow(const ptx::Function& function, const ControlFlow& flow)
    : merged_at(flow.size()), last_read(function.registers.size(), -1) {
  // Most registers are written once, above all of their reads, and never need a phi.
  std::vector<int> first_write(function.registers.size(), -1);
  std::vector<bool> merges(function.registers.size());
  std::vector<std::pair<int, int>> writes;
  for (int block = 0; block < flow.size(); ++block) {
    const auto read = [&](int id) {
      last_read[id] = block;
      if (first_write[id] < 0 || !flow.dominates(first_write[id], block)) merges[id] = true;
    };
    for (int at = flow[block].begin; at < flow[block].end; ++at) {
      const ptx::Instruction& instruction = function.body[at];
      const bool has_result = writes_first_operand(instruction);
      if (instruction.guard >= 0) read(instruction.guard);
      const std::size_t first_read = has_result && instruction.guard < 0 ? 1 : 0;
      for (std::size_t index = first_read; index < instruction.operands.size(); ++index) {
        for_each_register(instruction.operands[index], read);
      }
      if (!has_result) continue;
      for_each_register(instruction.operands[0], [&](int id) {
        if (first_write[id] >= 0) merges[id] = true;
        first_write[id] = block;
        writes.emplace_back(id, block);
      });
    }
  }

  std::erase_if(writes, [&](const auto& write) { return !merges[write.first]; });
  std::ranges::sort(writes);
  const auto frontiers = dominance_frontiers(flow);
  std::vector<int> visited_for(flow.size(), -1);
  while (!writes.empty()) {
    const auto [id, block] = writes.back();
    writes.pop_back();
    for (const int join : frontiers[block]) {
      if (visited_for[join] == id || last_read[id] < earliest_reachable_from(flow, join)) continue;
      visited_for[join] = id;
      merged_at[join].push_back(id);
      writes.emplace_back(id, join);
    }
  }
}

}  // namespace wideload::analysis
