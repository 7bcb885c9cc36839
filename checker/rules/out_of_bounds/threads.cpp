#include "rules/out_of_bounds/threads.h"

namespace wideload::analysis {
namespace {

constexpr i64 no_step = i64{1} << 40;

bool orders_threads(const Node& node) {
  return is_ordering(node.op) && node.has(from_thread) && node.instruction != nullptr;
}

}  // namespace

i64 ExpectedThreads::stride_of(const Access& access) {
  const Value thread = context_.warps.chooser.special(thread_index);
  if (thread == no_value) return 0;
  return static_cast<i64>(context_.expansion.of(access.address).coefficient_of(Monomial(thread)));
}

// In threads. Steps of less than a warp are those between neighbours.
i64 ExpectedThreads::least_step(const Families::Family& family) {
  const Access& first = context_.program.accesses[family.front().access];
  const i64 stride = stride_of(first);
  i64 least = no_step;
  const auto step_by = [&](i64 bytes) {
    if (stride > 0 && bytes / stride >= warp_size) least = std::min(least, bytes / stride);
  };
  for (const Term& term : context_.expansion.of(first.address).terms()) {
    const int ingredients = ingredients_of(context_.graph, term.monomial);
    if (ingredients == from_block || ingredients == from_iteration)
      step_by(static_cast<i64>(term.coefficient));
  }
  for (std::size_t at = 1; at < family.size(); ++at) step_by(family[at].offset - family[at - 1].offset);
  return least;
}

std::optional<int> ExpectedThreads::by_steps() {
  if (context_.warps.chooser.special(block_size) != no_value) return std::nullopt;
  if (!least_step_) {
    least_step_ = no_step;
    for (const Families::Family& family : families_.all()) {
      if (!family.empty()) least_step_ = std::min(*least_step_, least_step(family));
    }
  }
  const auto& largest = context_.program.kernel.largest_block;
  const bool is_a_block =
      *least_step_ <= (largest ? largest->volume() : Target::max_threads) && *least_step_ % warp_size == 0;
  return is_a_block ? std::optional<int>(*least_step_) : std::nullopt;
}

bool ExpectedThreads::takes_the_step(int access) {
  const auto threads = by_steps();
  return threads && least_step(families_.of(access)) == *threads;
}

std::vector<Value> ExpectedThreads::lone_tests(const Access& access) {
  Graph& graph = context_.graph;
  const LineTable& lines = context_.program.module.lines;
  std::vector<Literal> tests = literals_of(graph, access.guard, from_thread);
  std::erase_if(tests, [&](const Literal& test) {
    return !orders_threads(graph[test.condition]) ||
           graph[test.condition].has(~(from_thread | from_remainder));
  });
  if (tests.empty() || graph[access.guard].has(from_shape)) return {};

  if (!tests_on_line_) {
    tests_on_line_.emplace();
    for (Value value = 0; value < graph.size(); ++value) {
      if (orders_threads(graph[value])) ++(*tests_on_line_)[lines.trace(graph[value].instruction->source)];
    }
  }
  std::vector<Value> lone;
  for (const auto& [condition, holds] : tests) {
    const int source = graph[condition].instruction->source;
    if ((*tests_on_line_)[lines.trace(source)] == 1 && !lines.is_in_library(source))
      lone.push_back(holds ? condition : graph.negation(condition));
  }
  return lone;
}

}  // namespace wideload::analysis
