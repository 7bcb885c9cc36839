// Runs a function on symbolic values, block by block, and merges the states where paths meet.
//
// A loop is run until one iteration stands for all. In `for (i = 0; i < n; ++i, p += ld)`, a trial run takes
// i from 0 to 1 and p to p + ld. The next starts from `i = k` and `p + k * ld`, for a new leaf k, and is kept
// because it ends at k + 1. A value that does not move so becomes unknown, and the loop is run again.
// A loop that ends within a few iterations, as `while (n % width != 0) width /= 2`, is then unrolled after
// all.
#include <utility>

#include "host/reader.h"
#include "prove/expansion.h"
#include "support/text.h"

namespace wideload::host {
namespace {

using Kind = Statement::Kind;

constexpr int max_runs_of_a_loop = 5, max_unrolled_iterations = 8;
constexpr std::int64_t max_unrolled_steps = 20'000;

struct Edge {
  int from, to;
  State state;
  Value result = no_value;  // Of a return.
};
using Edges = std::vector<Edge>;
using Temporaries = std::map<std::string, Value, std::less<>>;

std::optional<Op> arithmetic_named(std::string_view name, bool is_signed) {
  static const std::map<std::string_view, std::pair<Op, Op>> operations{
      {"+", {Op::add, Op::add}},       {"-", {Op::sub, Op::sub}},         {"*", {Op::mul, Op::mul}},
      {"/", {Op::div_u, Op::div_s}},   {"/[ex]", {Op::div_u, Op::div_s}}, {"%", {Op::rem_u, Op::rem_s}},
      {"<<", {Op::shl, Op::shl}},      {">>", {Op::shr_u, Op::shr_s}},    {"&", {Op::bit_and, Op::bit_and}},
      {"|", {Op::bit_or, Op::bit_or}}, {"^", {Op::bit_xor, Op::bit_xor}}};
  const auto found = operations.find(name);
  if (found == operations.end()) return std::nullopt;
  return is_signed ? found->second.second : found->second.first;
}

class Walk {
 public:
  Walk(Reader& reader, const Function& function)
      : reader_(reader),
        values_(reader.values),
        graph_(reader.graph),
        memory_(reader.memory),
        function_(function),
        flow_(reader.calls.flow_of(function)) {}

  std::optional<Value> run(const std::vector<Value>& arguments, State& state) {
    if (!flow_.is_reducible) throw GivenUp{analysis::Reason::irreducible_flow};
    for (std::size_t index = 0; index < std::min(arguments.size(), function_.parameters.size()); ++index) {
      const std::string& name = function_.parameters[index];
      variables_.emplace(name, memory_.variable(arguments[index]));
      arguments_.emplace(without_number(name), arguments[index]);
    }
    if (flow_.order.empty()) return std::nullopt;
    Edges returns = run_blocks(flow_.order, {{-1, 0, state}}, -1);
    if (returns.empty()) return std::nullopt;
    const Value result = selected(returns, [](const Edge& edge) { return edge.result; });
    state = merged(std::move(returns));
    for (const auto& [name, place] : variables_) state.contents.erase(place.object);
    return result;
  }

 private:
  // Operands.

  Type type_of(const Operand& operand) const {
    if (operand.is_address) return {Type::Kind::pointer, 64, false};
    return operand.steps.empty() ? function_.type_of(operand.name) : Type{};
  }

  Value unknown(Source source = Source::opaque) { return values_.whole(source, "..."); }

  Place variable(const std::string& name) {
    const bool is_local = function_.types.contains(name) || name == "<retval>";
    auto& places = is_local ? variables_ : reader_.globals;
    if (const auto known = places.find(name); known != places.end()) return known->second;
    const std::string shown = analysis::short_name(without_number(name));
    return places[name] = memory_.variable(values_.whole(is_local ? Source::opaque : Source::setting, shown));
  }

  // A temporary that is neither a parameter nor a variable on entry points to where the result goes.
  bool is_result_pointer(const Operand& operand) const {
    const std::string_view name = variable_of(operand.name);
    return operand.name.ends_with("(D)") && !arguments_.contains(name) &&
           (name.empty() || !function_.types.contains(name));
  }

  Value temporary(const std::string& name) {
    if (const auto known = temporaries_.find(name); known != temporaries_.end()) return known->second;
    if (is_result_pointer({.name = name})) return memory_.address_of(variable("<retval>"));
    const auto argument = arguments_.find(variable_of(name));
    const bool is_passed = name.ends_with("(D)") && argument != arguments_.end();
    return temporaries_[name] =
               values_.number(is_passed ? argument->second : unknown(), function_.type_of(name));
  }

  Place stepped(Place place, const Step& step) {
    if (step.kind == Step::Kind::field) place.path.push_back(step.name);
    if (step.kind == Step::Kind::field || step.kind == Step::Kind::base_class) return place;
    if (step.kind != Step::Kind::element) return Memory::unknown_element(std::move(place), unknown());
    const Value index = step.name.empty() ? values_.constant(step.offset) : temporary(step.name);
    if (!graph_[index].is_constant()) return Memory::unknown_element(std::move(place), index);
    return Memory::element(std::move(place), static_cast<std::int64_t>(graph_[index].detail));
  }

  // Each place that an operand may mean, with its condition.
  std::vector<std::pair<Value, Place>> places_of(const Operand& operand) {
    std::vector<std::pair<Value, Place>> places;
    auto step = operand.steps.begin();
    if (operand.kind == Operand::Kind::variable) {
      places.emplace_back(graph_.truth(true), variable(operand.name));
    } else if (operand.kind == Operand::Kind::temporary && step != operand.steps.end()) {
      const int element_bytes = operand.steps.size() == 1 ? function_.type_of(operand.name).pointee_bytes : 0;
      for (const auto& [condition, pointer] : values_.cases_of(temporary(operand.name))) {
        if (!graph_[pointer].is_constant())
          places.emplace_back(condition, memory_.place_at(pointer, step->offset, element_bytes));
      }
      ++step;
    }
    for (; step != operand.steps.end(); ++step) {
      for (auto& [condition, place] : places) place = stepped(std::move(place), *step);
    }
    return places;
  }

  Value read(const Operand& operand, const State& state) {
    if (operand.kind == Operand::Kind::number && operand.steps.empty())
      return values_.constant(operand.value);
    if (operand.kind == Operand::Kind::zeros) return values_.zeros();
    if (operand.kind == Operand::Kind::text) return unknown(Source::setting);
    if (operand.kind == Operand::Kind::temporary && operand.steps.empty()) return temporary(operand.name);
    const std::string_view symbol = without_number(operand.name);
    if (!function_.types.contains(operand.name) && reader_.calls.code.function_named(symbol) != nullptr)
      return reader_.address_of(symbol);
    Value value = no_value;
    for (const auto& [condition, place] : places_of(operand)) {
      const Value there =
          operand.is_address ? memory_.address_of(place) : memory_.read(state.contents, place);
      value = value == no_value ? there : graph_.select(condition, there, value);
    }
    return value == no_value ? unknown() : value;
  }

  // Without the arms that the path has ruled out, such as a field that only another path leaves unset.
  Value number(const Operand& operand, const State& state) {
    Value value = values_.number(read(operand, state), type_of(operand));
    while (graph_[value].op == Op::select) {
      const analysis::Node& choice = graph_[value];
      const bool holds = std::ranges::count(state.path, choice.a) != 0;
      if (!holds && std::ranges::count(state.path, graph_.negation(choice.a)) == 0) break;
      value = holds ? choice.b : choice.c;
    }
    return value;
  }

  void write(const Operand& operand, Value value, State& state) {
    if (operand.kind == Operand::Kind::temporary && operand.steps.empty()) {
      value = temporaries_[operand.name] = values_.number(value, type_of(operand));
      return values_.name_after(value, variable_of(operand.name));
    }
    if (operand.steps.empty() && function_.types.contains(operand.name))
      values_.name_after(value, without_number(operand.name));
    // A base class has no path of its own, so it cannot be written apart from the rest.
    if (!operand.steps.empty() && operand.steps.back().kind == Step::Kind::base_class) value = unknown();
    const auto places = places_of(operand);
    for (const auto& [condition, place] : places) {
      if (!memory_.is_variable(place.object) || reader_.globals.contains(operand.name)) reader_.let_go(value);
      memory_.write(
          state.contents, place,
          places.size() == 1 ? value : graph_.select(condition, value, memory_.read(state.contents, place)));
    }
  }

  // Statements.

  Type operand_type(const Statement& statement) const {
    for (const Operand& operand : statement.operands) {
      if (type_of(operand).kind != Type::Kind::unknown) return type_of(operand);
    }
    return {};
  }

  Value less(const Type& type, Value a, Value b) {
    return values_.compare(type.is_signed || type.bits < 64 ? Op::less_s : Op::less_u, a, b);
  }

  // No value for any other operation.
  Value comparison(const Statement& statement, const State& state) {
    const std::string& name = statement.operation;
    const bool is_equality = name == "==" || name == "!=";
    if (statement.operands.size() != 2 ||
        !(is_equality || name == "<" || name == ">" || name == "<=" || name == ">="))
      return no_value;
    const Type type = operand_type(statement);
    if (type.kind == Type::Kind::other)
      return values_.truth(values_.number(unknown(Source::setting), {Type::Kind::boolean, 8, false}));
    Value a = number(statement.operands[0], state), b = number(statement.operands[1], state);
    if (name == ">" || name == "<=") std::swap(a, b);
    const Value test = is_equality ? values_.compare(Op::equal, a, b) : less(type, a, b);
    if (reader_.line != nullptr && graph_[test].has(analysis::from_congruence) &&
        !reader_.launches.tests.contains(test))
      reader_.launches.tests[test] = reader_.calls.line_of(*reader_.line);
    return name == "!=" || name == "<=" || name == ">=" ? graph_.negation(test) : test;
  }

  Value unary(const Statement& statement, const Type& type, Value a) {
    const std::string& name = statement.operation;
    const Value zero = values_.constant(0), negative = values_.compute(Op::sub, type, zero, a);
    if (name == "cast") return values_.converted(a, type);
    if (name == "-") return negative;
    if (name == "ABS_EXPR") return graph_.select(values_.compare(Op::less_s, a, zero), negative, a);
    if (name != "~" && name != "!") return unknown();
    if (type.kind == Type::Kind::boolean) return graph_.resize(graph_.negation(values_.truth(a)), 64);
    return values_.compute(Op::sub, type, values_.constant(-1), a);
  }

  Value evaluate(const Statement& statement, const State& state) {
    const std::string& name = statement.operation;
    if (statement.operands.empty()) return unknown();
    if (name.empty()) {
      const bool is_float = statement.operands[0].kind == Operand::Kind::unknown &&
                            type_of(statement.result).kind == Type::Kind::other;
      return is_float ? unknown(Source::setting) : read(statement.operands[0], state);
    }
    if (const Value test = comparison(statement, state); test != no_value) return graph_.resize(test, 64);
    Type type = type_of(statement.result);
    if (type.kind == Type::Kind::other || operand_type(statement).kind == Type::Kind::other)
      return unknown(Source::setting);
    if (type.kind == Type::Kind::unknown && name != "cast") type = operand_type(statement);
    const Value a = number(statement.operands[0], state);
    if (statement.operands.size() == 1) return unary(statement, type, a);
    const Value b = number(statement.operands[1], state);
    if (name == "MIN_EXPR") return graph_.select(less(type, a, b), a, b);
    if (name == "MAX_EXPR") return graph_.select(less(type, a, b), b, a);
    const auto op = arithmetic_named(name, type.is_signed);
    return op ? values_.compute(*op, type, a, b) : unknown();
  }

  // Returns false if the call never returns.
  bool call(const Statement& statement, State& state) {
    Call call{.symbol = "", .arguments = {}, .result = type_of(statement.result)};
    for (std::size_t index = 1; index < statement.operands.size(); ++index)
      call.arguments.push_back(read(statement.operands[index], state));
    const Operand& callee = statement.operands[0];
    call.may_be_a_kernel = has_configured_ && statement.result.kind == Operand::Kind::unknown &&
                           callee.kind != Operand::Kind::unknown;
    has_configured_ |= starts_a_launch(without_number(callee.name));
    std::vector<std::pair<Value, std::string>> targets;
    if (callee.kind == Operand::Kind::variable) {
      targets.emplace_back(graph_.truth(true), without_number(callee.name));
    } else {
      for (const auto& [condition, address] : values_.cases_of(number(callee, state))) {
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
    write(statement.result, result, state);
    return true;
  }

  // Blocks.

  template <class Pick>
  Value selected(const Edges& edges, Pick pick) {
    Value value = pick(edges.back());
    if (edges.size() == 1) return value;
    const std::size_t shared = Paths::shared_by(paths_of(edges));
    for (auto edge = edges.rbegin() + 1; edge != edges.rend(); ++edge)
      value = graph_.select(reader_.paths.condition_of(edge->state.path, shared), pick(*edge), value);
    return value;
  }

  static std::vector<Path> paths_of(const Edges& edges) {
    std::vector<Path> paths;
    paths.reserve(edges.size());
    for (const Edge& edge : edges) paths.push_back(edge.state.path);
    return paths;
  }

  State merged(Edges edges) {
    if (edges.size() == 1) return std::move(edges[0].state);
    const std::vector<Path> paths = paths_of(edges);
    State state{reader_.paths.joined(paths), std::move(edges.back().state.contents)};
    for (auto edge = edges.rbegin() + 1; edge != edges.rend(); ++edge) {
      state.contents = memory_.merged(reader_.paths.condition_of(edge->state.path, Paths::shared_by(paths)),
                                      edge->state.contents, std::move(state.contents));
    }
    return state;
  }

  // The values that a block's phis get from these edges.
  std::map<std::string, Value> phis_of(int block, const Edges& edges) {
    std::map<std::string, Value> phis;
    for (const Statement& phi : function_.blocks[block].statements) {
      if (phi.kind != Kind::phi) break;
      phis[phi.result.name] = selected(edges, [&](const Edge& edge) {
        const auto from = std::ranges::find(phi.blocks, edge.from);
        const Value value =
            from == phi.blocks.end() ? unknown() : read(phi.operands[from - phi.blocks.begin()], edge.state);
        return values_.number(value, type_of(phi.result));
      });
    }
    return phis;
  }

  // The condition of each successor but the last, given that no earlier one was taken.
  std::vector<Value> ways_of(const Statement& last, const State& state) {
    if (last.kind == Kind::test) {
      const Value test = comparison(last, state);
      return {test != no_value ? test : values_.truth(values_.number(unknown(), {}))};
    }
    std::vector<Value> ways;
    for (std::size_t at = 1; last.kind == Kind::choose && at + 1 < last.operands.size(); at += 2) {
      const Value value = number(last.operands[0], state);
      const Value first = number(last.operands[at], state), end = number(last.operands[at + 1], state);
      ways.push_back(first == end
                         ? values_.compare(Op::equal, value, first)
                         : graph_.negation(graph_.either(less({}, value, first), less({}, end, value))));
    }
    return ways;
  }

  void run_block(int index, State state, Edges& out) {
    const Block& block = function_.blocks[index];
    std::vector<Value> ways;
    for (const Statement& statement : block.statements) {
      if (++reader_.steps > reader_.last_step) throw GivenUp{analysis::Reason::past_call_limits};
      if (reader_.calls.is_by_the_user(statement)) line_ = &statement;
      reader_.line = line_;
      if (statement.kind == Kind::assign) write(statement.result, evaluate(statement, state), state);
      if (statement.kind == Kind::forget) state.contents.erase(variable(statement.result.name).object);
      if (statement.kind == Kind::call && !call(statement, state)) return;
      if (statement.kind == Kind::test || statement.kind == Kind::choose) ways = ways_of(statement, state);
      if (statement.kind != Kind::leave) continue;
      const bool is_in_memory = statement.operands.empty() || is_result_pointer(statement.operands[0]);
      const Value result = is_in_memory ? memory_.read(state.contents, variable("<retval>"))
                                        : read(statement.operands[0], state);
      return out.push_back({index, -1, std::move(state), result});
    }
    for (std::size_t way = 0; way < block.successors.size(); ++way) {
      const int next = block.successors[way];
      if (way == ways.size()) return out.push_back({index, next, std::move(state)});
      State taken = state;
      if (reader_.paths.extend(taken.path, ways[way])) out.push_back({index, next, std::move(taken)});
      if (!reader_.paths.extend(state.path, graph_.negation(ways[way]))) return;
    }
  }

  static Edges take_edges_to(int block, Edges& edges) {
    const auto others =
        std::ranges::stable_partition(edges, [&](const Edge& edge) { return edge.to != block; });
    Edges taken(std::make_move_iterator(others.begin()), std::make_move_iterator(others.end()));
    edges.erase(others.begin(), others.end());
    return taken;
  }

  // Returns the edges that leave `blocks`, or go back to `header`, whose phis have their values already.
  Edges run_blocks(const std::vector<int>& blocks, Edges edges, int header) {
    for (const int block : blocks) {
      Edges entering = take_edges_to(block, edges);
      if (entering.empty()) continue;
      if (block != header) {
        for (const auto& [name, value] : phis_of(block, entering)) temporaries_[name] = value;
      }
      if (block != header && flow_.loops.contains(block)) {
        std::ranges::move(run_loop(block, merged(std::move(entering))), std::back_inserter(edges));
      } else {
        run_block(block, merged(std::move(entering)), edges);
      }
      std::erase_if(edges, [&](const Edge& edge) { return edge.to >= 0 && flow_.rank[edge.to] < 0; });
    }
    return edges;
  }

  // Loops.

  // A phi's name, or a place.
  using Varying = std::pair<std::string, Place>;
  struct Motion {
    Value start;
    Value step;  // None once it is known not to move evenly.
  };

  bool is_same_number(Value a, Value b) {
    analysis::Induction induction(graph_);
    analysis::Expansion expansion(graph_, induction);
    return !values_.is_whole(a) && !values_.is_whole(b) && expansion.of(a) == expansion.of(b);
  }

  Value after(const Motion& motion, Value iterations) {
    return graph_.binary(Op::add, motion.start, graph_.binary(Op::mul, motion.step, iterations));
  }

  // As a polynomial, `p + ld - p` is `ld`.
  Value difference(Value end, Value start) {
    if (values_.is_whole(end) || values_.is_whole(start)) return no_value;
    analysis::Induction induction(graph_);
    analysis::Expansion expansion(graph_, induction);
    return value_of(graph_, expansion.of(end).plus(expansion.of(start), -1), analysis::Atoms::as_signed);
  }

  // One loop, while it is run.
  struct Loop {
    int header;
    const State& entry;
    std::map<std::string, Value> starts{};  // Of its phis.
    Value iteration = no_value;
    std::map<Varying, Motion> motions{};
    bool may_be_short = false;
  };

  Edges run_body(int header, State state) {
    return run_blocks(flow_.loops.at(header), {{-1, header, std::move(state)}}, header);
  }

  State at_any_iteration(const Loop& loop) {
    State state = loop.entry;
    for (const auto& [varying, motion] : loop.motions) {
      const auto& [name, place] = varying;
      const Value value = motion.step == no_value ? unknown() : after(motion, loop.iteration);
      if (name.empty()) memory_.write(state.contents, place, value);
      if (!name.empty()) temporaries_[name] = values_.number(value, function_.type_of(name));
    }
    return state;
  }

  // Returns whether a value went from `start` to `end` as the loop's motions said.
  bool observe(Loop& loop, const Varying& varying, Value start, Value end, bool is_trial) {
    const auto [known, added] =
        loop.motions.try_emplace(varying, Motion{start, is_trial ? difference(end, start) : no_value});
    Motion& motion = known->second;
    if (added || motion.step == no_value) return !added;
    if (is_same_number(end, after(motion, graph_.binary_with(Op::add, loop.iteration, 1)))) return true;
    loop.may_be_short |= graph_[motion.start].is_constant() && graph_[motion.step].is_constant();
    motion.step = no_value;
    return false;
  }

  // Nothing unless this run stands for all iterations.
  std::optional<Edges> run_for_all(Loop& loop, bool is_trial) {
    State state = at_any_iteration(loop);
    const int oldest_of_the_run = graph_.size();
    const auto written = std::ssize(memory_.written);
    reader_.iterations.push_back(loop.iteration);
    Edges exits = run_body(loop.header, std::move(state));
    reader_.iterations.pop_back();
    Edges again = take_edges_to(loop.header, exits);
    if (again.empty()) return exits;

    bool is_settled = !is_trial;
    for (const auto& [name, end] : phis_of(loop.header, again))
      is_settled &= observe(loop, {name, {}}, loop.starts[name], end, is_trial);
    const State last = merged(std::move(again));
    std::set<Place> places(memory_.written.begin() + written, memory_.written.end());
    for (const auto& [varying, motion] : loop.motions) {
      if (varying.first.empty()) places.insert(varying.second);
    }
    places.erase(reader_.configuration);
    for (const Place& place : places) {
      if (place.object >= (memory_.is_variable(place.object) ? loop.iteration : oldest_of_the_run)) continue;
      is_settled &= observe(loop, {"", place}, memory_.read(loop.entry.contents, place),
                            memory_.read(last.contents, place), is_trial);
    }
    if (!is_settled) return std::nullopt;
    const Value goes_on = reader_.paths.condition_of(last.path, loop.entry.path.size());
    for (int count = 0; count <= max_unrolled_iterations && !loop.may_be_short; ++count) {
      std::unordered_map<Value, Value> then{{loop.iteration, values_.constant(count)}};
      loop.may_be_short = graph_[values_.rebuilt(goes_on, then)].is(0);
    }
    // A loop with one way out ends by it.
    if (exits.size() == 1) exits[0].state.path = loop.entry.path;
    return exits;
  }

  // Nothing if it does not end soon. A temporary leaves it as the last iteration that ran has set it.
  std::optional<Edges> unroll(const Loop& loop) {
    Edges exits;
    State state = loop.entry;
    std::map<std::string, Value> phis = loop.starts;
    std::vector<std::pair<Value, Temporaries>> endings;
    const std::int64_t last_step =
        std::min(reader_.steps + max_unrolled_steps, reader_.last_step - max_unrolled_steps / 20);
    for (int iteration = 0; iteration <= max_unrolled_iterations && reader_.steps < last_step; ++iteration) {
      for (const auto& [name, value] : phis) temporaries_[name] = value;
      Edges out = run_body(loop.header, std::move(state));
      Edges again = take_edges_to(loop.header, out);
      if (!out.empty())
        endings.emplace_back(
            reader_.paths.condition_of(reader_.paths.joined(paths_of(out)), loop.entry.path.size()),
            temporaries_);
      std::ranges::move(out, std::back_inserter(exits));
      if (again.empty()) {
        if (!endings.empty()) temporaries_ = endings.back().second;
        for (auto ending = endings.rbegin(); ending != endings.rend(); ++ending) {
          for (const auto& [name, value] : ending->second)
            temporaries_[name] = graph_.select(ending->first, value, temporaries_[name]);
        }
        return exits;
      }
      phis = phis_of(loop.header, again);
      state = merged(std::move(again));
    }
    return std::nullopt;
  }

  Edges run_loop(int header, const State& entry) {
    Loop loop{header, entry};
    for (const Statement& phi : function_.blocks[header].statements) {
      if (phi.kind == Kind::phi) loop.starts[phi.result.name] = temporary(phi.result.name);
    }
    loop.iteration = values_.leaf({Source::iteration}, "iteration", {});
    const Launches::Mark start = reader_.launches.mark();
    for (int run = 0; run < max_runs_of_a_loop; ++run) {
      reader_.launches.go_back_to(start);
      auto exits = run_for_all(loop, run == 0);
      if (!exits) continue;
      if (!loop.may_be_short || reader_.iterations.size() > 1) return *std::move(exits);
      reader_.launches.go_back_to(start);
      if (auto unrolled = unroll(loop)) return *std::move(unrolled);
      reader_.launches.go_back_to(start);
      exits = run_for_all(loop, false);
      if (exits) return *std::move(exits);
    }
    throw GivenUp{analysis::Reason::past_call_limits};
  }

  Reader& reader_;
  Values& values_;
  analysis::Graph& graph_;
  Memory& memory_;
  const Function& function_;
  const Flow& flow_;
  bool has_configured_ = false;
  const Statement* line_ = reader_.line;
  std::map<std::string, Place, std::less<>> variables_;
  Temporaries arguments_, temporaries_;
};

}  // namespace

std::optional<Value> walk(Reader& reader, const Function& function, const std::vector<Value>& arguments,
                          State& state) {
  reader.walked.insert(&function);
  reader.stack.push_back(&function);
  const std::optional<Value> result = Walk(reader, function).run(arguments, state);
  reader.stack.pop_back();
  return result;
}

}  // namespace wideload::host
