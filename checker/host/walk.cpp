#include "host/walk.h"

#include <utility>

#include "host/expressions.h"

namespace wideload::host {

using Kind = Statement::Kind;

Edges take_edges_to(int block, Edges& edges) {
  const auto others =
      std::ranges::stable_partition(edges, [&](const Edge& edge) { return edge.to != block; });
  Edges taken(std::make_move_iterator(others.begin()), std::make_move_iterator(others.end()));
  edges.erase(others.begin(), others.end());
  return taken;
}

std::vector<Path> paths_of(const Edges& edges) {
  std::vector<Path> paths;
  paths.reserve(edges.size());
  for (const Edge& edge : edges) paths.push_back(edge.state.path);
  return paths;
}

Walk::Walk(Reader& reader, const Function& function, const std::vector<Value>& arguments)
    : frame(reader, function, arguments),
      reader_(reader),
      values_(reader.values),
      graph_(reader.graph),
      function_(function),
      flow_(reader.calls.flow_of(function)) {}

template <class Pick>
Value Walk::selected(const Edges& edges, Pick pick) {
  Value value = pick(edges.back());
  if (edges.size() == 1) return value;
  const std::size_t shared = Paths::shared_by(paths_of(edges));
  for (auto edge = edges.rbegin() + 1; edge != edges.rend(); ++edge)
    value = graph_.select(reader_.paths.condition_of(edge->state.path, shared), pick(*edge), value);
  return value;
}

State Walk::merged(Edges edges) {
  if (edges.size() == 1) return std::move(edges[0].state);
  const std::vector<Path> paths = paths_of(edges);
  State state{reader_.paths.joined(paths), std::move(edges.back().state.contents)};
  for (auto edge = edges.rbegin() + 1; edge != edges.rend(); ++edge) {
    state.contents =
        reader_.memory.merged(reader_.paths.condition_of(edge->state.path, Paths::shared_by(paths)),
                              edge->state.contents, std::move(state.contents));
  }
  return state;
}

Temporaries Walk::phis_of(int block, const Edges& edges) {
  Temporaries phis;
  for (const Statement& phi : function_.blocks[block].statements) {
    if (phi.kind != Kind::phi) break;
    phis[phi.result.name] = selected(edges, [&](const Edge& edge) {
      const auto from = std::ranges::find(phi.blocks, edge.from);
      const Value value = from == phi.blocks.end()
                              ? values_.unknown()
                              : frame.read(phi.operands[from - phi.blocks.begin()], edge.state);
      return values_.number(value, frame.type_of(phi.result));
    });
  }
  return phis;
}

// Returns false if the call never returns.
bool Walk::call(const Statement& statement, State& state) {
  Call call{.symbol = "", .arguments = {}, .result = frame.type_of(statement.result)};
  for (std::size_t index = 1; index < statement.operands.size(); ++index)
    call.arguments.push_back(frame.read(statement.operands[index], state));
  const Operand& callee = statement.operands[0];
  call.may_be_a_kernel = has_configured_ && statement.result.kind == Operand::Kind::unknown &&
                         callee.kind != Operand::Kind::unknown;
  has_configured_ |= starts_a_launch(without_number(callee.name));
  std::vector<std::pair<Value, std::string>> targets;
  if (callee.kind == Operand::Kind::variable) {
    targets.emplace_back(graph_.truth(true), without_number(callee.name));
  } else {
    for (const auto& [condition, address] : values_.cases_of(frame.number(callee, state))) {
      if (!graph_[address].is(0)) targets.emplace_back(condition, reader_.function_at(address));
    }
  }
  Edges returns;
  for (auto& [condition, symbol] : targets) {
    State there = targets.size() == 1 ? std::exchange(state, {}) : state;
    call.symbol = std::move(symbol);
    if (!reader_.paths.extend(there.path, condition)) continue;
    if (const auto result = perform(reader_, call, there))
      returns.push_back({-1, -1, std::move(there), *result});
  }
  if (returns.empty()) return false;
  const Value result = selected(returns, [](const Edge& edge) { return edge.result; });
  state = merged(std::move(returns));
  frame.write(statement.result, result, state);
  return true;
}

void Walk::run_block(int index, State state, Edges& out) {
  const Block& block = function_.blocks[index];
  std::vector<Value> ways;
  for (const Statement& statement : block.statements) {
    if (++reader_.steps > reader_.last_step) throw GivenUp{analysis::Reason::past_call_limits};
    if (reader_.calls.is_by_the_user(statement)) line_ = &statement;
    reader_.line = line_;
    if (statement.kind == Kind::assign)
      frame.write(statement.result, evaluate(reader_, frame, statement, state), state);
    if (statement.kind == Kind::forget) state.contents.erase(frame.variable(statement.result.name).object);
    if (statement.kind == Kind::call && !call(statement, state)) return;
    if (statement.kind == Kind::test || statement.kind == Kind::choose)
      ways = ways_of(reader_, frame, statement, state);
    if (statement.kind == Kind::leave) {
      const Value result = frame.result_of(statement, state);
      return out.push_back({index, -1, std::move(state), result});
    }
  }
  for (std::size_t way = 0; way < block.successors.size(); ++way) {
    const int next = block.successors[way];
    if (way == ways.size()) return out.push_back({index, next, std::move(state)});
    State taken = state;
    if (reader_.paths.extend(taken.path, ways[way])) out.push_back({index, next, std::move(taken)});
    if (!reader_.paths.extend(state.path, graph_.negation(ways[way]))) return;
  }
}

Edges Walk::run_blocks(const std::vector<int>& blocks, Edges edges, int header) {
  for (const int block : blocks) {
    Edges entering = take_edges_to(block, edges);
    if (entering.empty()) continue;
    if (block != header) {
      for (const auto& [name, value] : phis_of(block, entering)) frame.temporaries[name] = value;
    }
    if (block != header && flow_.loops.contains(block)) {
      std::ranges::move(run_loop(reader_, *this, function_, block, merged(std::move(entering))),
                        std::back_inserter(edges));
    } else {
      run_block(block, merged(std::move(entering)), edges);
    }
    std::erase_if(edges, [&](const Edge& edge) { return edge.to >= 0 && flow_.rank[edge.to] < 0; });
  }
  return edges;
}

std::optional<Value> Walk::run(State& state) {
  if (!flow_.is_reducible) throw GivenUp{analysis::Reason::irreducible_flow};
  if (flow_.order.empty()) return std::nullopt;
  Edges returns = run_blocks(flow_.order, {{-1, 0, state}}, -1);
  if (returns.empty()) return std::nullopt;
  const Value result = selected(returns, [](const Edge& edge) { return edge.result; });
  state = merged(std::move(returns));
  frame.forget_variables(state);
  return result;
}

std::optional<Value> walk(Reader& reader, const Function& function, const std::vector<Value>& arguments,
                          State& state) {
  reader.walked.insert(&function);
  reader.stack.push_back(&function);
  const std::optional<Value> result = Walk(reader, function, arguments).run(state);
  reader.stack.pop_back();
  return result;
}

}  // namespace wideload::host
