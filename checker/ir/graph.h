// A kernel's values as one graph in static single assignment. Equal computations share a node, and a merge
// of control flow is a select on the branch conditions, so a node means the same wherever it is used.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "ir/node.h"

namespace wideload::analysis {

struct Loop {
  int outer = -1;
  int nesting = 1;
  Value counter = no_value;    ///< The number of finished iterations.
  Value continues = no_value;  ///< Whether another iteration follows this one.
};

class Graph {
 public:
  const Node& operator[](Value value) const { return nodes_[value]; }
  int size() const { return static_cast<int>(nodes_.size()); }

  Value constant(u64 value, int width);
  Value truth(bool value) { return constant(value, 1); }

  /// The one node for a parameter, a special register or a variable.
  Value named(Op op, int width, u64 detail, const Known& known);

  /// A node that equals no other, made in the current loop.
  Value fresh(Op op, int width, const Known& known, Value a = no_value, Value b = no_value, u64 detail = 0);
  Value unknown(int width, int ingredients, Content content = Content::data);

  // These simplify, so the result may be any node that has the same value.
  Value unary(Op op, Value a, int width, u64 detail = 0);
  Value binary(Op op, Value a, Value b);
  Value binary_with(Op op, Value a, u64 b) { return binary(op, a, constant(b, nodes_[a].width)); }
  Value select(Value condition, Value yes, Value no);
  Value resize(Value a, int width, bool is_signed = false);
  Value negation(Value a) { return binary_with(Op::bit_xor, a, 1); }
  Value both(Value a, Value b) { return binary(Op::bit_and, a, b); }
  Value either(Value a, Value b) { return binary(Op::bit_or, a, b); }

  /// `p` for the node `!p`.
  Value negated_in(Value value) const;

  /// Whether a select picks the lesser of its arms, or the greater. Nothing for any other node.
  enum class Extreme { least, greatest };
  std::optional<Extreme> extreme_in(const Node& node) const;

  /// `value` as the current loop sees it: marked, if it comes from a loop that has ended.
  Value seen_from_here(Value value);
  Value leaving(Op op, Value value, int loop);

  /// Whether `inner` is `outer` or lies within it. The kernel's body is loop -1.
  bool encloses(int outer, int inner) const;

  int open_loop();
  void close_loop_value(Value value, Value next) { nodes_[value].b = next; }
  void set_origin(Value leaf, const Origin& origin);

  /// Finds what holds for the loop values over all iterations, and for everything made from them.
  void settle();

  std::vector<Loop> loops;
  int current_loop = -1;
  const ptx::Instruction* current_instruction = nullptr;

 private:
  Value intern(Node node);
  Value append(Node node);
  Value simplified(Op op, Value a, Value b);
  Value signed_quotient(Value biased, u64 divisor);
  Value unsigned_quotient(Value product, u64 shift);
  Value signed_reciprocal(Value sign, Value shifted);
  Value remainder(Value dividend, Value product, bool is_subtracted);
  bool propagate(bool first);

  std::deque<Node> nodes_;    // References stay valid while nodes are added.
  std::vector<Value> table_;  // Open addressing over the shared nodes.
  std::size_t shared_ = 0;
};

}  // namespace wideload::analysis
