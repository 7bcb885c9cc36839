#pragma once

#include "lower/program.h"
#include "model/facts.h"
#include "model/launch.h"
#include "prove/congruences.h"
#include "prove/expansion.h"
#include "simulate/reach.h"
#include "simulate/warp.h"

namespace wideload::analysis {

/// One kernel, and the means of asking questions about it.
class Context {
 public:
  Context(Program translated, const Launch& launch);
  Context(const Context&) = delete;

  // These are kept, and with them every residue that they have worked out.
  /// `given`, and that each of `bases` ends in `bits` zeros unless --assume says otherwise.
  Congruences& with_aligned(const std::vector<Value>& bases, int bits);
  /// Facts of this context, and those that a guard adds to them.
  Congruences& under(Congruences& facts, Value guard);

  /// The indices of the accesses whose addresses are offsets from one pointer or variable.
  const std::vector<int>& accesses_to(Value root) const;

  /// A predicate, for an address in a variable whose size is known.
  Value is_inside_its_array(Value address, int bytes);

  Program program;
  Graph& graph;
  AssumedValues assumed;
  Induction induction;
  Expansion expansion;
  Congruences unassumed;
  Congruences given;  ///< What --assume says.
  Warps warps;
  Reach reach;
  Solver solver;  ///< For witnesses, with a budget of its own.
  std::vector<ptx::Dimensions> shapes;
  std::vector<Value> parameters;  ///< Each parameter or field that the kernel reads.

 private:
  std::map<Value, std::vector<int>> accesses_by_root_;
  std::map<std::pair<std::vector<Value>, int>, Congruences> aligned_;
  std::map<std::pair<const Congruences*, std::vector<Literal>>, Congruences> guarded_;
};

inline Site site_of(const ptx::Instruction& instruction) { return {instruction.source, instruction.line}; }

}  // namespace wideload::analysis
