// A kernel, with its calls inlined, as a graph of values and the instructions that rules ask about.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "ir/graph.h"
#include "model/open_question.h"
#include "model/signature.h"
#include "ptx/memory_operand.h"
#include "ptx/module.h"

namespace wideload::analysis {

struct Access {
  const ptx::Function* function = nullptr;
  const ptx::Instruction* instruction = nullptr;
  ptx::MemoryOperand operand;
  Value address = no_value;  ///< None without a plain address, and in irreducible control flow.
  Value guard = no_value;    ///< True whenever it runs.
  int loop = -1;
  int barriers_before = 0;
  int used_bytes = 0;  ///< From the first to the last lane of a vector that is read afterwards; zero for
                       ///< a copy whose size is given at run time.
  const ptx::Instruction* call = nullptr;  ///< The innermost of the user's calls that leads to it.
  bool is_next_row = false;                ///< Stands for the second row of a wmma fragment.

  int alignment_bits() const { return std::countr_zero(static_cast<unsigned>(operand.alignment)); }

  /// A lane of ldmatrix gives the address of one row.
  int bytes_in_each_lane() const { return operand.kind == AccessKind::matrix ? 16 : operand.bytes; }

  /// Whether it moves several elements at once, so that its address may have been cast.
  bool is_wide() const {
    return instruction->mnemonic->vector_length > 1 || operand.alignment > 8 ||
           operand.kind == AccessKind::async_copy;
  }
};

/// An operand whose register does not say what it holds, in an instruction that expects one sort of number.
struct TypedUse {
  const ptx::Instruction* instruction;
  int position;
  Value value;
  Content expected;
};

struct UnfollowedCall {
  const ptx::Instruction* instruction;
  Reason reason;
};

struct KernelSetting {
  std::vector<Parameter> parameters;
  std::optional<ptx::Dimensions> block;
  std::map<int, std::int64_t> shared_offsets;
  /// What the unit's launches show. An extent that is not known is 0.
  std::vector<ptx::Dimensions> launched_blocks{};
  std::map<Value, u64> arguments{};  ///< Those that are one constant in all.
};

struct Program {
  const ptx::Module& module;
  const ptx::Function& kernel;
  KernelSetting setting;
  Graph graph{};
  std::vector<Access> accesses{};
  std::vector<TypedUse> typed_uses{};
  int axes = 1;                            ///< How many of threadIdx's x, y and z it looks at.
  const ptx::Instruction* call = nullptr;  ///< The innermost of the user's calls that is being translated.
  Value not_stopped = no_value;            ///< That no called function has trapped so far.
  int barriers = 0;
  bool has_stored_a_test = false;  ///< What is read from shared memory may then be its outcome.
  std::vector<UnfollowedCall> unfollowed_calls{};

  /// Null for anything but a whole parameter, or a field of one whose type is known.
  const Parameter* parameter_of(Value value) const;

  /// Zero for anything but the address of a variable whose size is known.
  i64 bytes_of_variable(Value value) const;
};

/// Calls that nest deeper, or come after so many instructions were inlined, are not followed.
inline constexpr std::size_t max_call_depth = 16, max_inlined_instructions = 200'000;

Program translate(const ptx::Module& module, const ptx::Function& kernel, KernelSetting setting);

}  // namespace wideload::analysis
