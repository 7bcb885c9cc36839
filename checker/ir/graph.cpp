#include "ir/graph.h"

#include "ir/transfer.h"

namespace wideload::analysis {
namespace {

// Deeper computations become unknown, which bounds every recursion over the graph.
constexpr int max_depth = 1000;
constexpr int max_passes = 16;

std::size_t hash_of(const Node& node) {
  u64 hash = static_cast<u64>(node.op) << 8 | node.width;
  for (const u64 part : {u64(node.a), u64(node.b), u64(node.c), node.detail}) {
    hash = (hash ^ part) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  }
  return hash;
}

bool is_same(const Node& x, const Node& y) {
  return x.op == y.op && x.width == y.width && x.a == y.a && x.b == y.b && x.c == y.c && x.detail == y.detail;
}

}  // namespace

Value Graph::append(Node node) {
  node.instruction = current_instruction;
  for (const Value operand : {node.a, node.b, node.c}) {
    if (operand == no_value) continue;
    node.depth = std::max(node.depth, nodes_[operand].depth + 1);
    node.loop = std::max(node.loop, nodes_[operand].loop);
  }
  if (node.op == Op::after_loop || node.op == Op::loop_exit) node.loop = loops[node.detail].outer;
  if (node.depth > max_depth && node.op != Op::loop_value) {
    node.op = Op::unknown;
    node.a = node.b = node.c = no_value;
    node.depth = 0;
    node.known.ingredients = obscured(node.known.ingredients) | from_thread;
  }
  nodes_.push_back(node);
  return size() - 1;
}

Value Graph::intern(Node node) {
  const auto slot_of = [&](const Node& wanted) -> Value& {
    for (std::size_t at = hash_of(wanted);; ++at) {
      Value& slot = table_[at & (table_.size() - 1)];
      if (slot == no_value || is_same(nodes_[slot], wanted)) return slot;
    }
  };
  if (2 * shared_ >= table_.size()) {
    std::vector<Value> old(std::max<std::size_t>(4 * table_.size(), 256), no_value);
    old.swap(table_);
    for (const Value value : old) {
      if (value != no_value) slot_of(nodes_[value]) = value;
    }
  }
  Value& slot = slot_of(node);
  if (slot != no_value) return slot;
  node.known = transfer(*this, node);
  if (node.op != Op::constant && node.known.bits.is_constant())
    return constant(node.known.bits.low, node.width);
  ++shared_;
  return slot = append(node);
}

Value Graph::constant(u64 value, int width) {
  value &= low_mask(width);
  return named(Op::constant, width, value, {Bits::exactly(value)});
}

Value Graph::named(Op op, int width, u64 detail, const Known& known) {
  return intern({.op = op, .width = width, .detail = detail, .known = known});
}

Value Graph::fresh(Op op, int width, const Known& known, Value a, Value b, u64 detail) {
  Node node{.op = op, .width = width, .a = a, .b = b, .detail = detail, .known = known, .loop = current_loop};
  node.known = transfer(*this, node);
  return append(node);
}

Value Graph::unknown(int width, int ingredients, Content content) {
  return fresh(Op::unknown, width, {Bits::any(width), {}, content, obscured(ingredients)});
}

Value Graph::unary(Op op, Value a, int width, u64 detail) {
  return intern({.op = op, .width = width, .a = a, .detail = detail});
}

Value Graph::leaving(Op op, Value value, int loop) { return unary(op, value, nodes_[value].width, loop); }

Value Graph::seen_from_here(Value value) {
  int ended = -1;
  for (int theirs = nodes_[value].loop, ours = current_loop; theirs != ours && theirs >= 0;) {
    if (theirs > ours) {
      ended = theirs;
      theirs = loops[theirs].outer;
    } else {
      ours = loops[ours].outer;
    }
  }
  return ended < 0 ? value : leaving(Op::after_loop, value, ended);
}

bool Graph::encloses(int outer, int inner) const {
  while (inner > outer) inner = loops[inner].outer;
  return inner == outer;
}

int Graph::open_loop() {
  loops.push_back({current_loop, current_loop < 0 ? 1 : loops[current_loop].nesting + 1});
  current_loop = static_cast<int>(loops.size()) - 1;
  loops.back().counter = fresh(Op::counter, 64, {.ingredients = from_iteration});
  loops.back().continues = truth(false);
  return current_loop;
}

void Graph::set_origin(Value leaf, const Origin& origin) {
  Known& known = nodes_[leaf].known;
  known.origin = origin;
  if (nodes_[leaf].op != Op::variable)
    known.ingredients = (known.ingredients & ~from_parameter) | from_pointer;
}

// One pass in the order of definition. Returns whether a loop value has to admit more than it did.
bool Graph::propagate(bool first) {
  for (Node& node : nodes_) {
    if (node.op != Op::loop_value) {
      node.known = transfer(*this, node);
    } else if (first) {
      node.known = nodes_[node.a].known;
      node.known.ingredients |= from_iteration;
    }
  }
  bool changed = false;
  for (Node& node : nodes_) {
    if (node.op != Op::loop_value) continue;
    Known known = join(join(node.known, nodes_[node.a].known), nodes_[node.b].known);
    if (nodes_[node.a].is_constant()) known.content = nodes_[node.b].known.content;
    // Ranges and high bits could creep for a long time, and low bits are what matters.
    if (known.bits != node.known.bits) {
      known.bits = Bits::ending_in(known.bits.ones, known.bits.known_low_bits(), node.width);
    }
    changed |= known != node.known;
    node.known = known;
  }
  return changed;
}

void Graph::settle() {
  for (int pass = 0; pass < max_passes; ++pass) {
    if (!propagate(pass == 0)) return;
  }
  for (Node& node : nodes_) {
    if (node.op == Op::loop_value) node.known = anything(node.width);
  }
  propagate(false);
}

}  // namespace wideload::analysis
