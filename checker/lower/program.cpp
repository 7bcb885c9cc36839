// Walks each function's dominator tree once. Control flow becomes data on the way: every block gets the
// condition under which it runs, and every merged register a select on those conditions.
#include "lower/program.h"

#include <span>
#include <unordered_map>

#include "lower/arithmetic.h"
#include "lower/control_flow.h"
#include "lower/frame.h"
#include "lower/memory.h"
#include "lower/registers.h"

namespace wideload::analysis {
namespace {

constexpr std::size_t longest_chain = 32;  // Of edges into one block.

struct CallStack {
  std::vector<const ptx::Function*> functions;
  std::size_t inlined_instructions = 0;
};

class FunctionWalk {
 public:
  FunctionWalk(Frame& frame, CallStack& calls)
      : frame_(frame),
        graph_(frame.graph),
        calls_(calls),
        flow_(frame.program.module, frame.function),
        states_(flow_.size()) {}

  void run(Value reached) {
    if (!flow_.is_reducible()) return list_accesses_only();
    registers_.emplace(frame_.function, flow_);
    calls_.functions.push_back(&frame_.function);
    states_[0].reached = reached;
    // Children in ascending order: every forward predecessor of a block is then done before it.
    for (std::vector<std::pair<int, std::size_t>> pending{{0, 0}}; !pending.empty();) {
      const auto [block, kept] = pending.back();
      pending.pop_back();
      for (auto& log = frame_.overwritten; log.size() > kept; log.pop_back()) {
        frame_.registers[log.back().first] = log.back().second;
      }
      translate_block(block);
      const std::vector<int>& children = flow_[block].dominated;
      for (auto child = children.rbegin(); child != children.rend(); ++child) {
        pending.emplace_back(*child, frame_.overwritten.size());
      }
    }
    for (int block = 0; block < flow_.size(); ++block) {
      if (flow_[block].loop == block) close_loop(block);
    }
    graph_.current_loop = outside_;
    calls_.functions.pop_back();
  }

 private:
  struct Edge {
    int from;  // For an edge out of a loop, the loop's header.
    Value condition;
    std::vector<Value> merged;  // In the order of RegisterFlow::merged_at.
  };
  struct State {
    std::vector<Edge> forward, backward;
    int anchor = -1;  // The nearest block that all forward edges come from.
    Value from_anchor = no_value;
    Value reached = no_value;
    int loop = -1;
    std::vector<Value> loop_values;
  };
  using Paths = std::unordered_map<int, Value>;

  void list_accesses_only() {
    for (const ptx::Instruction& instruction : frame_.function.body) {
      for (const ptx::MemoryOperand& operand : ptx::memory_operands(instruction)) {
        frame_.program.accesses.push_back(
            {&frame_.function, &instruction, operand, no_value, graph_.truth(true)});
      }
    }
  }

  int loop_of(int block) const { return flow_[block].loop < 0 ? outside_ : states_[flow_[block].loop].loop; }

  // The condition for getting from `top` down to `block`.
  Value path(int top, int block, Paths& known) {
    std::vector<int> chain;
    for (; block != top && !known.contains(block); block = states_[block].anchor) chain.push_back(block);
    Value condition = block == top ? graph_.truth(true) : known[block];
    for (; !chain.empty(); chain.pop_back()) {
      condition = known[chain.back()] = graph_.both(condition, states_[chain.back()].from_anchor);
    }
    return condition;
  }

  // A long switch is taken in halves, so that its values do not get too deep to follow.
  Value any_of(std::span<const Edge> edges) {
    if (edges.size() > longest_chain) {
      const std::size_t half = edges.size() / 2;
      const Value first = any_of(edges.first(half));
      return graph_.either(first, any_of(edges.subspan(half)));
    }
    Value any = graph_.truth(false);
    for (const Edge& edge : edges) any = graph_.either(any, edge.condition);
    return any;
  }

  // Makes the edges' conditions relative to `top`, and returns their union.
  Value rebase(std::vector<Edge>& edges, int top) {
    Paths known;
    for (Edge& edge : edges) edge.condition = graph_.both(path(top, edge.from, known), edge.condition);
    return any_of(edges);
  }

  // A register that an edge leaves undefined may as well have the value from another.
  Value merge(std::span<const Edge> edges, std::size_t index) {
    if (edges.size() > longest_chain) {
      const auto front = edges.first(edges.size() / 2);
      const Value first = merge(front, index), second = merge(edges.subspan(front.size()), index);
      if (first == no_value || second == no_value) return std::max(first, second);
      return first == second ? first : graph_.select(any_of(front), first, second);
    }
    Value merged = no_value;
    for (auto edge = edges.rbegin(); edge != edges.rend(); ++edge) {
      if (edge->merged[index] == no_value) continue;
      const Value value = graph_.seen_from_here(edge->merged[index]);
      merged = merged == no_value ? value : graph_.select(edge->condition, value, merged);
    }
    return merged;
  }

  void enter(int block) {
    State& state = states_[block];
    state.anchor = state.forward.back().from;
    for (auto edge = state.forward.rbegin(); edge != state.forward.rend(); ++edge) {
      for (int other = edge->from; other != state.anchor;) {
        int& deeper = other > state.anchor ? other : state.anchor;
        deeper = states_[deeper].anchor;
      }
    }
    state.from_anchor = rebase(state.forward, state.anchor);
    int after = state.anchor;
    while (after >= 0 && after < block) after = flow_[after].post_dominator;
    if (after == block && state.forward.size() > 1) state.from_anchor = graph_.truth(true);
    state.reached = graph_.both(states_[state.anchor].reached, state.from_anchor);

    const bool is_header = flow_[block].loop == block;
    const int outer = flow_[block].outer_loop;
    graph_.current_loop = !is_header ? loop_of(block) : outer < 0 ? outside_ : loop_of(outer);
    const std::vector<int>& merged = registers_->merged_at[block];
    for (std::size_t index = 0; index < merged.size(); ++index)
      frame_.assign(merged[index], merge(state.forward, index));
    state.forward = {};
    if (!is_header) return;

    state.loop = graph_.open_loop();
    for (const int id : merged) {
      const int width = frame_.width_of(id);
      state.loop_values.push_back(
          graph_.fresh(Op::loop_value, width, anything(width), frame_.read_register(id)));
      frame_.assign(id, state.loop_values.back());
    }
  }

  void close_loop(int header) {
    State& state = states_[header];
    graph_.current_loop = state.loop;
    graph_.loops[state.loop].continues = rebase(state.backward, header);
    for (std::size_t index = 0; index < state.loop_values.size(); ++index) {
      graph_.close_loop_value(state.loop_values[index], merge(state.backward, index));
    }
  }

  void leave(int block, Value taken) {
    const std::vector<int>& successors = flow_[block].successors;
    const ptx::Instruction* last =
        flow_[block].end > flow_[block].begin ? &frame_.function.body[flow_[block].end - 1] : nullptr;
    const bool is_indexed = last != nullptr && last->mnemonic->opcode == "brx" && !last->operands.empty();
    const bool forks = last != nullptr && last->guard >= 0 &&
                       (successors.size() > 1 || leaves_function(frame_.program.module, *last));
    for (std::size_t index = 0; index < successors.size(); ++index) {
      const int next = successors[index];
      Edge edge{block, graph_.truth(true), {}};
      if (forks && index + 1 == successors.size()) {
        edge.condition = graph_.negation(taken);
      } else if (is_indexed) {
        edge.condition =
            graph_.both(taken, graph_.binary_with(Op::equal, frame_.read(last->operands[0], 32), index));
      } else if (forks) {
        edge.condition = taken;
      }
      if (const int left = flow_.loop_left(block, next); left >= 0) {
        Paths known;
        const Value exits = graph_.both(path(left, block, known), edge.condition);
        edge.condition = graph_.leaving(flow_[left].exits == 1 ? Op::loop_exit : Op::after_loop, exits,
                                        states_[left].loop);
        edge.from = left;
      }
      for (const int id : registers_->merged_at[next]) edge.merged.push_back(frame_.registers[id]);
      (next > block ? states_[next].forward : states_[next].backward).push_back(std::move(edge));
    }
  }

  void translate_block(int block) {
    if (block > 0) enter(block);
    const Value reached = states_[block].reached, always = graph_.truth(true);
    Value condition = always;
    for (int at = flow_[block].begin; at < flow_[block].end; ++at) {
      const ptx::Instruction& instruction = frame_.function.body[at];
      graph_.current_instruction = &instruction;
      condition = always;
      if (instruction.guard >= 0) {
        condition = frame_.read(
            {.kind = ptx::Operand::Kind::reg, .negated = instruction.guard_negated, .id = instruction.guard},
            1);
      }
      const std::string_view opcode = instruction.mnemonic->opcode;
      if (opcode == "bar" || opcode == "barrier" || opcode == "membar" || opcode == "fence")
        ++frame_.program.barriers;
      if (opcode != "ret" && leaves_function(frame_.program.module, instruction))
        stop(graph_.both(reached, condition));
      if (opcode == "call") {
        call(instruction, graph_.both(reached, condition));
      } else if (translate_memory(frame_, *registers_, instruction, reached, condition)) {
        continue;
      }
      translate_arithmetic(frame_, instruction, condition);
    }
    leave(block, condition);
  }

  // The caller's control flow does not show that a function which checks its arguments may never return.
  void stop(Value condition) {
    const Node& node = graph_[condition];
    if (frame_.function.is_kernel || node.loop >= 0 || node.has(from_data) ||
        !node.has(from_parameter | from_pointer))
      return;
    frame_.program.not_stopped = graph_.both(frame_.program.not_stopped, graph_.negation(condition));
  }

  static void pass(const Frame& from, int source, Frame& to, int target) {
    for (auto slot = from.slots.lower_bound({source, 0});
         slot != from.slots.end() && slot->first.first == source; ++slot) {
      to.slots[{target, slot->first.second}] = slot->second;
    }
  }

  void call(const ptx::Instruction& instruction, Value reached) {
    const ptx::Module& module = frame_.program.module;
    const std::string_view name = ptx::callee_of(module, instruction);
    const ptx::Function* callee = module.function_named(name);
    if (name == "vprintf" || name == "__assertfail" || name == "malloc" || name == "free") return;
    const bool is_opaque =
        callee == nullptr || callee->is_kernel || std::ranges::count(calls_.functions, callee) != 0;
    if (is_opaque || calls_.functions.size() > max_call_depth ||
        calls_.inlined_instructions > max_inlined_instructions) {
      frame_.program.unfollowed_calls.push_back(
          {&instruction, is_opaque ? Reason::opaque_call : Reason::past_call_limits});
      return;
    }
    calls_.inlined_instructions += callee->body.size() + 1;

    // `call (results), name, (arguments)`, where either list may be missing.
    Frame inner(frame_.program, *callee);
    const auto pair_up = [](const ptx::Operand& list, const std::vector<int>& formals, auto visit) {
      for (std::size_t at = 0; at < std::min(list.items.size(), formals.size()); ++at) {
        if (list.items[at].kind == ptx::Operand::Kind::variable) visit(list.items[at].id, formals[at]);
      }
    };
    pair_up(instruction.operands.back(), callee->parameters,
            [&](int actual, int formal) { pass(frame_, actual, inner, formal); });
    const ptx::Instruction* outer_call = frame_.program.call;
    if (outer_call == nullptr || module.lines.leads_to_user(instruction.source))
      frame_.program.call = &instruction;
    FunctionWalk(inner, calls_).run(reached);
    frame_.program.call = outer_call;
    pair_up(instruction.operands.front(), callee->results,
            [&](int actual, int formal) { pass(inner, formal, frame_, actual); });
  }

  Frame& frame_;
  Graph& graph_;
  CallStack& calls_;
  const ControlFlow flow_;
  std::optional<RegisterFlow> registers_;
  std::vector<State> states_;
  const int outside_ = graph_.current_loop;
};

}  // namespace

const Parameter* Program::parameter_of(Value value) const {
  if (value == no_value || graph[value].op != Op::parameter) return nullptr;
  const auto [index, offset] = graph[value].field();
  const Parameter& whole = setting.parameters[index];
  if (!module.variables[kernel.parameters[index]].is_array) return &whole;
  return whole.field_at(static_cast<int>(offset), graph[value].width / 8);
}

i64 Program::bytes_of_variable(Value value) const {
  return value != no_value && graph[value].op == Op::variable ? module.variables[graph[value].detail].bytes
                                                              : 0;
}

Program translate(const ptx::Module& module, const ptx::Function& kernel, KernelSetting setting) {
  Program program{module, kernel, std::move(setting)};
  program.not_stopped = program.graph.truth(true);
  Frame frame(program, kernel);
  CallStack calls;
  FunctionWalk(frame, calls).run(program.graph.truth(true));
  program.graph.current_instruction = nullptr;
  mark_pointers(program);
  program.graph.settle();
  return program;
}

}  // namespace wideload::analysis
