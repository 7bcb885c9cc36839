#pragma once

#include <vector>

#include "ptx/module.h"

namespace wideload::analysis {

struct Block {
  int begin = 0, end = 0;       ///< Indices into Function::body.
  std::vector<int> successors;  ///< The targets of a branch come before the fall-through.
  std::vector<int> predecessors;
  std::vector<int> dominated;  ///< Children in the dominator tree, in ascending order.
  bool may_return = false;
  int dominator = -1;
  int post_dominator = -1;  ///< Over forward edges; -1 where paths leave the function apart.
  int loop = -1;            ///< The header of the innermost loop; a header's is itself.
  int outer_loop = -1;      ///< For a header, the header of the loop around it.
  int exits = 0;            ///< For a header, the number of ways out of its loop.
};

/// The reachable blocks in reverse postorder, so an edge that does not ascend closes a loop.
class ControlFlow {
 public:
  ControlFlow(const ptx::Module& module, const ptx::Function& function);

  const Block& operator[](int block) const { return blocks_[block]; }
  int size() const { return static_cast<int>(blocks_.size()); }

  /// False if some loop can be entered at two places. Nothing but the blocks is then known.
  bool is_reducible() const { return reducible_; }
  bool dominates(int above, int below) const;

  /// The header of the outermost loop that an edge leaves, or -1.
  int loop_left(int from, int to) const;

 private:
  void order(std::vector<Block> blocks);
  void find_dominators();
  void find_post_dominators();
  void find_loops();

  std::vector<Block> blocks_;
  std::vector<int> preorder_, subtree_size_;
  bool reducible_ = true;
};

/// A return, a trap, or the call that a failed `assert` makes.
bool leaves_function(const ptx::Module& module, const ptx::Instruction& instruction);

}  // namespace wideload::analysis
