#include "rules/undefined_operand/detect.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <span>

#include "lower/control_flow.h"
#include "lower/registers.h"

namespace wideload::analysis {
namespace {

using Cause = UndefinedOperand::Cause;
using Kind = ptx::Operand::Kind;
using Found = std::vector<UndefinedOperand>;

bool is_among(const ptx::Instruction& instruction, std::initializer_list<std::string_view> opcodes) {
  return std::ranges::count(opcodes, instruction.mnemonic->opcode) != 0;
}

UndefinedOperand found_at(const ptx::Instruction& instruction, Cause cause, int position = 0) {
  return {{instruction.source, instruction.line}, std::string(instruction.mnemonic->text), cause, position};
}

// These may use only some bits or some lanes of an operand, so one that is not set can be meant.
bool picks_parts(const ptx::Instruction& instruction) {
  const bool packs = is_among(instruction, {"mov"}) && !instruction.operands.empty() &&
                     instruction.operands.back().kind == Kind::list;
  return packs || is_among(instruction, {"prmt", "lop3", "bfi", "shf", "selp", "slct", "cvt"});
}

// Padding and unused elements are moved about like any others.
bool only_moves(const ptx::Instruction& instruction) {
  return picks_parts(instruction) || is_among(instruction, {"mov", "shfl", "and", "or", "st", "stmatrix",
                                                            "movmatrix", "call", "tcgen05"});
}

// `x ^ x` and `x & 0` are ways to write a constant.
bool ignores_its_sources(const ptx::Instruction& instruction) {
  if (instruction.operands.size() != 3) return false;
  const ptx::Operand &a = instruction.operands[1], &b = instruction.operands[2];
  if (is_among(instruction, {"and", "mul"})) return b.kind == Kind::integer && b.value == 0;
  return is_among(instruction, {"xor", "sub", "setp"}) && a.kind == b.kind && a.id == b.id;
}

class Registers {
 public:
  explicit Registers(const ptx::Function& function)
      : body_(function.body), writers_(function.registers.size()), readers_(function.registers.size()) {
    for (int at = 0; at < std::ssize(body_); ++at) {
      const ptx::Instruction& instruction = body_[at];
      if (instruction.guard >= 0) readers_[instruction.guard].push_back(at);
      for (int position = 0; position < std::ssize(instruction.operands); ++position) {
        auto& uses = position < first_source(instruction) ? writers_ : readers_;
        for_each_register(instruction.operands[position], [&](int id) { uses[id].push_back(at); });
      }
      if (is_among(instruction, {"bra", "brx"})) statements_that_branch_.insert(instruction.asm_statement);
    }
    // A vector is written through its elements, as `v.x`, which are names of their own.
    for (const ptx::Type& type : function.registers) is_set_.push_back(type.packed);
    for (int at = 0; at < std::ssize(body_); ++at) {
      if (has_its_sources(at)) set_results(at);
    }
  }

  void find(Found& found) {
    for (int at = 0; at < std::ssize(body_); ++at) {
      const ptx::Instruction& instruction = body_[at];
      if (!instruction.inline_asm || ignores_its_sources(instruction) || !has_effect(at)) continue;
      if (const auto fault = fault_of(at)) {
        found.push_back(*fault);
        set_results(at);  // What follows from it is no further fault.
      }
    }
  }

 private:
  static int first_source(const ptx::Instruction& instruction) {
    return writes_first_operand(instruction) ? 1 : 0;
  }

  // Whether it has registers, and `holds` is true of each. One unset register in a list may be a spare row.
  template <class Predicate>
  static bool all_registers(const ptx::Operand& operand, Predicate holds) {
    int count = 0, held = 0;
    for_each_register(operand, [&](int id) {
      ++count;
      held += holds(id) ? 1 : 0;
    });
    return count > 0 && held == count;
  }

  bool is_unset(const ptx::Operand& operand) const {
    return all_registers(operand, [&](int id) { return !is_set_[id]; });
  }

  bool has_its_sources(int at) const {
    const ptx::Instruction& instruction = body_[at];
    const auto sources = std::span(instruction.operands).subspan(first_source(instruction));
    const auto unset =
        std::ranges::count_if(sources, [&](const ptx::Operand& source) { return is_unset(source); });
    return unset == 0 || ignores_its_sources(instruction) ||
           (only_moves(instruction) && unset < std::ssize(sources));
  }

  void set_results(int first) {
    for (std::vector<int> pending{first}; !pending.empty();) {
      const ptx::Instruction& instruction = body_[pending.back()];
      pending.pop_back();
      if (!writes_first_operand(instruction)) continue;
      for_each_register(instruction.operands[0], [&](int id) {
        if (is_set_[id]) return;
        is_set_[id] = true;
        std::ranges::copy_if(readers_[id], std::back_inserter(pending),
                             [&](int at) { return has_its_sources(at); });
      });
    }
  }

  bool has_effect(int at) const {
    const auto is_unread = [&](int id) {
      return std::ranges::all_of(readers_[id], [&](int reader) { return reader == at; });
    };
    return !writes_first_operand(body_[at]) || !all_registers(body_[at].operands[0], is_unread);
  }

  // Whether only this statement writes it, and not before `at`.
  bool is_written_too_late(int id, int at) const {
    const int statement = body_[at].asm_statement;
    const std::vector<int>& writers = writers_[id];
    if (writers.empty() || writers.front() < at || body_[writers.back()].asm_statement != statement)
      return false;
    return writers.back() == at || (body_[at].guard < 0 && !statements_that_branch_.contains(statement));
  }

  std::optional<UndefinedOperand> fault_of(int at) const {
    const ptx::Instruction& instruction = body_[at];
    if (instruction.guard >= 0 && !is_set_[instruction.guard])
      return found_at(instruction, Cause::unset_guard);
    for (int position = first_source(instruction); position < std::ssize(instruction.operands); ++position) {
      const ptx::Operand& source = instruction.operands[position];
      if (!picks_parts(instruction) &&
          all_registers(source, [&](int id) { return is_written_too_late(id, at); }))
        return found_at(instruction, Cause::read_before_written, position);
      // A guard may be what keeps an instruction from values that were never made.
      const bool is_used =
          instruction.guard < 0 && (!only_moves(instruction) || source.kind == Kind::address);
      if (is_used && is_unset(source)) return found_at(instruction, Cause::never_set, position);
    }
    return std::nullopt;
  }

  const std::vector<ptx::Instruction>& body_;
  std::vector<std::vector<int>> writers_, readers_;  ///< By register, in ascending order.
  std::vector<bool> is_set_;
  std::set<int> statements_that_branch_;
};

bool reads_carry(const ptx::Instruction& instruction) {
  return is_among(instruction, {"addc", "subc", "madc"});
}

// Whether the carry may be set after an instruction. PTX does not keep it across a call.
bool carry_after(const ptx::Instruction& instruction, bool before) {
  if (is_among(instruction, {"call"})) return before && instruction.guard >= 0;
  return before || (instruction.mnemonic->has("cc") && !reads_carry(instruction));
}

void find_unset_carries(const ptx::Module& module, const ptx::Function& function, Found& found) {
  const ControlFlow flow(module, function);
  std::vector<bool> is_set_at_start(flow.size());
  std::vector<int> pending(flow.size());
  std::iota(pending.begin(), pending.end(), 0);
  while (!pending.empty()) {
    const Block& block = flow[pending.back()];
    bool is_set = is_set_at_start[pending.back()];
    pending.pop_back();
    for (int at = block.begin; at < block.end; ++at) is_set = carry_after(function.body[at], is_set);
    for (const int next : block.successors) {
      if (is_set && !is_set_at_start[next]) pending.push_back(next);
      is_set_at_start[next] = is_set_at_start[next] || is_set;
    }
  }
  for (int block = 0; block < flow.size(); ++block) {
    bool is_set = is_set_at_start[block];
    for (int at = flow[block].begin; at < flow[block].end; ++at) {
      const ptx::Instruction& instruction = function.body[at];
      if (reads_carry(instruction) && !is_set) found.push_back(found_at(instruction, Cause::unset_carry));
      is_set = carry_after(instruction, is_set || reads_carry(instruction));
    }
  }
}

// The position of a source that is also the result, and is written nowhere else. Zero for none.
int reads_its_result(const ptx::Instruction& instruction, const std::vector<int>& writes) {
  const auto first_register = [](const ptx::Operand& operand) {
    const ptx::Operand& first =
        operand.kind == Kind::list && !operand.items.empty() ? operand.items[0] : operand;
    return first.kind == Kind::reg ? first.id : -1;
  };
  const int result = instruction.operands.empty() ? -1 : first_register(instruction.operands[0]);
  for (int position = 1; result >= 0 && writes[result] == 1 && position < std::ssize(instruction.operands);
       ++position) {
    if (first_register(instruction.operands[position]) != result) continue;
    return !writes_first_operand(instruction) || picks_parts(instruction) || ignores_its_sources(instruction)
               ? 0
               : position;
  }
  return 0;
}

// Binaries have lost the comments that mark inline asm. What still shows is an instruction that reads a
// register which only it writes, outside any loop: no compiler makes that by itself.
void find_in_unmarked(const ptx::Module& module, const ptx::Function& function, Found& found) {
  std::vector<int> writes(function.registers.size());
  for (const ptx::Instruction& instruction : function.body) {
    if (writes_first_operand(instruction))
      for_each_register(instruction.operands[0], [&](int id) { ++writes[id]; });
  }
  const auto is_suspect = [&](const ptx::Instruction& instruction) {
    return reads_its_result(instruction, writes) != 0;
  };
  if (std::ranges::none_of(function.body, is_suspect)) return;
  const ControlFlow flow(module, function);
  for (int block = 0; flow.is_reducible() && block < flow.size(); ++block) {
    for (int at = flow[block].begin; flow[block].loop < 0 && at < flow[block].end; ++at) {
      if (const int position = reads_its_result(function.body[at], writes))
        found.push_back(found_at(function.body[at], Cause::read_before_written, position));
    }
  }
}

}  // namespace

Found find_undefined_operands(const ptx::Module& module, const ptx::Function& kernel) {
  Found found;
  std::set<const ptx::Function*> seen{&kernel};
  for (std::vector pending{&kernel}; !pending.empty();) {
    const ptx::Function& function = *pending.back();
    pending.pop_back();
    for (const ptx::Instruction& instruction : function.body) {
      const ptx::Function* callee = module.function_named(ptx::callee_of(module, instruction));
      if (callee != nullptr && seen.insert(callee).second) pending.push_back(callee);
    }
    if (std::ranges::any_of(function.body, &ptx::Instruction::inline_asm)) {
      Registers(function).find(found);
    } else {
      find_in_unmarked(module, function, found);
    }
    // A debug build leaves each helper of a chain of additions a function of its own.
    if (!module.is_debug && std::ranges::any_of(function.body, reads_carry))
      find_unset_carries(module, function, found);
  }
  // What the toolkit's intrinsics are given is the business of the compiler's own warnings.
  std::erase_if(found, [&](const UndefinedOperand& operand) {
    return module.lines.is_in_library(operand.site.source);
  });
  return found;
}

}  // namespace wideload::analysis
