#include "lower/control_flow.h"

#include <algorithm>
#include <optional>

#include "support/error.h"

namespace wideload::analysis {
namespace {

constexpr int max_loop_nesting = 64;

bool is_label(const ptx::Operand& operand) { return operand.kind == ptx::Operand::Kind::label; }

std::vector<Block> split_into_blocks(const ptx::Module& module, const ptx::Function& function) {
  const int length = static_cast<int>(function.body.size());
  const auto transfers = [&](const ptx::Instruction& instruction) {
    return std::ranges::any_of(instruction.operands, is_label) || leaves_function(module, instruction);
  };
  std::vector<bool> starts(length + 1);
  starts.front() = starts.back() = true;
  for (int at = 0; at < length; ++at) {
    if (transfers(function.body[at])) starts[at + 1] = true;
    for (const ptx::Operand& operand : function.body[at].operands) {
      if (is_label(operand)) starts[operand.id] = true;
    }
  }

  std::vector<Block> blocks(1);  // An empty entry, so that no loop starts at block 0.
  std::vector<int> block_at(length + 1);
  for (int at = 0; at <= length; ++at) {
    if (!starts[at]) continue;
    blocks.back().end = at;
    block_at[at] = static_cast<int>(blocks.size());
    blocks.emplace_back().begin = at;
  }
  blocks.back().end = length;
  blocks.front().successors = {1};
  for (Block& block : blocks) {
    if (block.begin == block.end) continue;
    const ptx::Instruction& last = function.body[block.end - 1];
    for (const ptx::Operand& operand : last.operands) {
      if (is_label(operand)) block.successors.push_back(block_at[operand.id]);
    }
    block.may_return = leaves_function(module, last);
    if (last.guard >= 0 || !transfers(last)) block.successors.push_back(block_at[block.end]);
  }
  return blocks;
}

}  // namespace

bool leaves_function(const ptx::Module& module, const ptx::Instruction& instruction) {
  const std::string_view opcode = instruction.mnemonic->opcode;
  if (opcode == "call") return ptx::callee_of(module, instruction) == "__assertfail";
  return opcode == "ret" || opcode == "exit" || opcode == "trap";
}

ControlFlow::ControlFlow(const ptx::Module& module, const ptx::Function& function) {
  order(split_into_blocks(module, function));
  find_dominators();
  for (int block = 0; block < size(); ++block) {
    for (const int next : blocks_[block].successors) reducible_ &= next > block || dominates(next, block);
  }
  if (!reducible_) return;
  find_post_dominators();
  find_loops();
}

void ControlFlow::order(std::vector<Block> blocks) {
  std::vector<int> postorder;
  std::vector<bool> seen(blocks.size());
  std::vector<std::pair<int, std::size_t>> stack{{0, 0}};
  while (!stack.empty()) {
    auto& [block, visited] = stack.back();
    if (visited == blocks[block].successors.size()) {
      postorder.push_back(block);
      stack.pop_back();
    } else if (const int next = blocks[block].successors[visited++]; !seen[next]) {
      seen[next] = true;
      stack.emplace_back(next, 0);
    }
  }
  std::vector<int> number(blocks.size());
  for (auto old = postorder.rbegin(); old != postorder.rend(); ++old) {
    number[*old] = size();
    blocks_.push_back(std::move(blocks[*old]));
  }
  for (int block = 0; block < size(); ++block) {
    for (int& next : blocks_[block].successors) {
      next = number[next];
      blocks_[next].predecessors.push_back(block);
    }
  }
}

// In a reducible graph the forward edges decide, so one pass is enough.
void ControlFlow::find_dominators() {
  for (int block = 1; block < size(); ++block) {
    int common = -1;
    const std::vector<int>& predecessors = blocks_[block].predecessors;
    for (auto from = predecessors.rbegin(); from != predecessors.rend(); ++from) {
      if (*from >= block) continue;
      int other = *from;
      if (common < 0) common = other;
      while (common != other) {
        int& deeper = common > other ? common : other;
        deeper = blocks_[deeper].dominator;
      }
    }
    blocks_[block].dominator = common;
    blocks_[common].dominated.push_back(block);
  }
  subtree_size_.assign(size(), 1);
  preorder_.assign(size(), 0);
  for (int block = size() - 1; block > 0; --block)
    subtree_size_[blocks_[block].dominator] += subtree_size_[block];
  for (int block = 0; block < size(); ++block) {
    int next = preorder_[block] + 1;
    for (const int child : blocks_[block].dominated) {
      preorder_[child] = next;
      next += subtree_size_[child];
    }
  }
}

bool ControlFlow::dominates(int above, int below) const {
  return preorder_[above] <= preorder_[below] && preorder_[below] < preorder_[above] + subtree_size_[above];
}

void ControlFlow::find_post_dominators() {
  std::vector<bool> only_loops_back(size());
  for (int block = size() - 1; block >= 0; --block) {
    std::optional<int> common;
    for (int other : blocks_[block].successors) {
      if (other <= block || only_loops_back[other]) continue;
      if (!common) common = other;
      while (*common != other && *common >= 0 && other >= 0) {
        int& nearer = *common < other ? *common : other;
        nearer = blocks_[nearer].post_dominator;
      }
      common = std::min(*common, other);
    }
    if (blocks_[block].may_return) common = -1;
    only_loops_back[block] = !common && !blocks_[block].successors.empty();
    blocks_[block].post_dominator = common.value_or(-1);
  }
}

void ControlFlow::find_loops() {
  for (int header = size() - 1; header > 0; --header) {
    std::vector<int> pending;
    for (const int from : blocks_[header].predecessors) {
      if (from >= header) pending.push_back(from);
    }
    if (!pending.empty()) blocks_[header].loop = header;
    while (!pending.empty()) {
      int block = pending.back();
      pending.pop_back();
      if (blocks_[block].loop < 0) {
        blocks_[block].loop = header;
      } else {
        block = blocks_[block].loop;
        while (blocks_[block].outer_loop >= 0) block = blocks_[block].outer_loop;
        if (block == header) continue;
        blocks_[block].outer_loop = header;
      }
      pending.insert(pending.end(), blocks_[block].predecessors.begin(), blocks_[block].predecessors.end());
    }
  }
  std::vector<int> nesting(size());
  for (int block = 0; block < size(); ++block) {
    if (blocks_[block].loop == block) nesting[block] = nesting[std::max(blocks_[block].outer_loop, 0)] + 1;
    if (nesting[block] > max_loop_nesting) throw Error("nests loops past the limit of {}", max_loop_nesting);
    for (int loop = blocks_[block].loop; loop >= 0 && blocks_[block].may_return;
         loop = blocks_[loop].outer_loop)
      ++blocks_[loop].exits;
    for (const int next : blocks_[block].successors) {
      const int outermost = loop_left(block, next);
      for (int loop = blocks_[block].loop; outermost >= 0 && loop >= outermost;
           loop = blocks_[loop].outer_loop) {
        ++blocks_[loop].exits;
      }
    }
  }
}

int ControlFlow::loop_left(int from, int to) const {
  int left = -1;
  for (int ours = blocks_[from].loop, theirs = blocks_[to].loop; ours != theirs;) {
    if (ours > theirs) {
      left = ours;
      ours = blocks_[ours].outer_loop;
    } else {
      theirs = blocks_[theirs].outer_loop;
    }
  }
  return left;
}

}  // namespace wideload::analysis
