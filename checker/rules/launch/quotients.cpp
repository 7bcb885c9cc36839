#include "rules/launch/quotients.h"

#include <set>

#include "analysis/naming.h"
#include "rules/launch/breach.h"
#include "support/demangle.h"

namespace wideload::analysis {
namespace {

// That the array's declaration gives, in the launcher or else in the kernel. Zero if neither does.
int element_bytes_of(const Host& host, Value array, const Context& context, const Access& access) {
  const int in_launcher = host.values.program.parameter_of(array)->data.alignment;
  const Parameter& in_kernel = *context.program.parameter_of(context.graph[access.address].known.origin.root);
  return in_launcher != 0 || !in_kernel.data.is_scalar() ? in_launcher : in_kernel.data.element_bytes;
}

// Unlike `(n + 3) / 4`, a quotient of these rounds down.
bool is_a_product_of_inputs(const Host& host, Value value) {
  const Node& node = host.graph[value];
  if (keeps_low_bits(node.op)) return is_a_product_of_inputs(host, node.a);
  if (node.op == Op::mul) return is_a_product_of_inputs(host, node.a) && is_a_product_of_inputs(host, node.b);
  return host.source_of(value) == host::Source::input;
}

// The sizes that go into some values.
struct Sizes {
  std::set<Value> quotients;  // By the number of elements in a vector.
  std::set<Value> undivided;  // The leaves that go in by any other way.
};

Sizes sizes_in(const Host& host, std::vector<Value> pending, int lanes) {
  Sizes sizes;
  std::set<Value> seen;
  while (!pending.empty()) {
    const Value next = pending.back();
    pending.pop_back();
    if (next == no_value || !seen.insert(next).second) continue;
    const Node& node = host.graph[next];
    if (divisor_of(host.graph, node) == lanes && is_a_product_of_inputs(host, node.a)) {
      sizes.quotients.insert(next);
      continue;
    }
    if (node.op == Op::parameter) sizes.undivided.insert(next);
    pending.insert(pending.end(), {node.a, node.b, node.c});
  }
  return sizes;
}

// Whether the launcher does anything else about the remainder of these sizes, or with the array.
bool sees_to_the_rest(Host& host, const host::Launch& launch, const std::vector<Value>& sizes, Value array,
                      int lanes) {
  const auto has_a_size = [&](const auto& leaves) {
    return std::ranges::find_first_of(leaves, sizes) != leaves.end();
  };
  const auto takes_it_on = [&](const host::Launch& other) {
    if (other.launcher != launch.launcher || other.kernel == launch.kernel ||
        std::ranges::count(host.leaves_in(other.arguments), array) == 0)
      return false;
    return has_a_size(sizes_in(host, other.arguments, lanes).undivided) ||
           has_a_size(host.leaves_in(host.remainder_tests_in(other.guard)));
  };
  const auto hands_it_off = [&](const host::Handoff& call) {
    return call.launcher == launch.launcher && std::ranges::count(call.pointers, array) != 0;
  };
  return has_a_size(host.leaves_in(host.remainder_tests_in(launch.guard))) ||
         std::ranges::any_of(host.launches.followed, takes_it_on) ||
         std::ranges::any_of(host.launches.handoffs, hands_it_off);
}

// The size that an access to a caller's array takes to be a multiple of its vector, if there is one.
std::optional<Requirement> need_of(Host& host, Binding& binding, Context& context, const Access& access) {
  const Value array = host.root_of(binding.launch, context.program, access);
  if (host.source_of(array) != host::Source::input) return std::nullopt;
  const int element_bytes = element_bytes_of(host, array, context, access);
  const int lanes = element_bytes == 0 ? 0 : access.operand.bytes / element_bytes;
  if (lanes < 2) return std::nullopt;
  std::vector<Value> passed;
  passed.reserve(context.parameters.size() + 2);
  for (const Value parameter : context.parameters) passed.push_back(binding.argument(parameter));
  const std::set<Value> told = sizes_in(host, passed, lanes).undivided;
  passed.insert(passed.end(), {binding.launch.grid[0], binding.launch.block[0]});
  // A stride in bytes is divided too, but counts no threads and no iterations.
  std::vector<Value> counts = binding.sources_of(access, {});
  counts.insert(counts.end(), {binding.launch.grid[0], binding.launch.block[0]});
  counts = host.leaves_in(counts);
  for (const Value quotient : sizes_in(host, passed, lanes).quotients) {
    const Value size = host.graph[quotient].a;
    const std::vector<Value> factors = host.leaves_in({size});
    const auto is_told = [&](Value factor) { return told.contains(factor); };
    if (std::ranges::includes(counts, factors) && !std::ranges::all_of(factors, is_told) &&
        !sees_to_the_rest(host, binding.launch, factors, array, lanes) &&
        host.solve(host.graph.both(binding.launch.guard,
                                   host.values.truth(host.graph.binary_with(Op::bit_and, size, lanes - 1))),
                   {}))
      return Requirement::congruence(express(host.values.program, size), lanes);
  }
  return std::nullopt;
}

}  // namespace

void judge_quotients(Host& host, Binding& binding, Context& context, KernelFacts& kernel) {
  if (!kernel.dropped_tails.empty()) return;
  for (const Direction direction : {Direction::store, Direction::load}) {
    for (const Value parameter : context.parameters) {
      const std::vector<int>& accesses = context.accesses_to(parameter);
      const auto first =
          std::ranges::find(accesses, direction, [&](int index) { return kernel.accesses[index].direction; });
      const auto need = first == accesses.end()
                            ? std::nullopt
                            : need_of(host, binding, context, context.program.accesses[*first]);
      if (!need) continue;
      Breach& breach =
          kernel.launches.breaches.emplace_back(breach_at(binding, Breach::Topic::dropped_tail, *first));
      breach.cause = Breach::Cause::divided;
      breach.missing = need;
      breach.in_launchers_names = {*need};
      return require(kernel.launches.passed_on[demangle(binding.launch.launcher)], *need);
    }
  }
}

}  // namespace wideload::analysis
