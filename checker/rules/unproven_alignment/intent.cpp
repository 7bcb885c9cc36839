#include "rules/unproven_alignment/intent.h"

#include <ranges>
#include <set>

#include "analysis/naming.h"

namespace wideload::analysis {
namespace {

constexpr int max_accesses_compared = 256;
constexpr std::size_t max_arms = 32;
constexpr int largest_vector = 32;  // In elements.

}  // namespace

// The tests of the form `x % k == 0` that the kernel's author put over an access.
std::vector<Literal> Intent::tests_for_zero(const Access& access) const {
  std::vector<Literal> tests = literals_of(graph_, access.guard, from_congruence);
  std::erase_if(tests, [&](const Literal& literal) {
    const Node& test = graph_[literal.condition];
    // The end of a loop that peels a head does not choose between a wide and a narrow path.
    if (test.op != Op::equal || test.instruction == nullptr || !graph_.encloses(test.loop, access.loop))
      return true;
    // A library's test is for the pointers that it is promised, whatever the caller cast.
    if (context_.program.module.lines.is_in_template_library(test.instruction->source)) return true;
    // The compiler spells `x % 2 == 0` as `(x & 1) != 1`.
    return literal.holds ? !graph_[test.b].is(0)
                         : !graph_[test.b].is(1) || graph_[test.a].known.bits.high != 1;
  });
  return tests;
}

// Whether a test of a number makes some wide access under it better aligned.
bool Intent::improves_alignment(Literal test, int bits) {
  const auto [known, added] = improves_.try_emplace({test, bits});
  if (!added) return known->second;
  Congruences tested = context_.given.branch();
  tested.assume(test);
  const auto grain = [&](Congruences& facts, const Access& access) {
    Polynomial offset = facts.residue(access.address, bits);
    if (const Value root = graph_[access.address].known.origin.root; root != no_value)
      offset = offset.plus(facts.residue(root, bits), -1);
    return offset.modulo_bits(bits).trailing_zeros();
  };
  int compared = 0;
  for (const Access& other : context_.program.accesses) {
    if (other.address == no_value || other.alignment_bits() != bits || !other.is_wide()) continue;
    if (++compared > max_accesses_compared) break;
    if (grain(tested, other) > grain(context_.given, other) &&
        std::ranges::count(literals_of(graph_, other.guard, from_congruence), test) != 0)
      return known->second = true;
  }
  return false;
}

std::optional<Site> Intent::alignment_test(const Access& access, int bits) {
  for (const Literal& literal : tests_for_zero(access)) {
    const Node& test = graph_[literal.condition];
    if (test.has(from_pointer) || (!test.has(from_position) && improves_alignment(literal, bits)))
      return site_of(*test.instruction);
  }
  for (const Literal& literal : literals_of(graph_, access.guard, from_congruence)) {
    if (const auto site = either_pointer_test(literal)) return site;
  }
  return std::nullopt;
}

// `a % 16 == 0 || b % 16 == 0`, where `&&` was meant.
std::optional<Site> Intent::either_pointer_test(Literal literal) const {
  const Node& either = graph_[literal.condition];
  if (either.op != (literal.holds ? Op::bit_or : Op::bit_and)) return std::nullopt;
  const auto tested_in = [&](Value side) -> const ptx::Instruction* {
    const Value opposite = graph_.negated_in(side);
    const Node& test = graph_[opposite == no_value ? side : opposite];
    const bool is_for_zero =
        (opposite == no_value) == literal.holds && test.op == Op::equal && graph_[test.b].is(0);
    return is_for_zero && test.has(from_pointer) && test.has(from_congruence) ? test.instruction : nullptr;
  };
  const ptx::Instruction* first = tested_in(either.a);
  const bool is_the_users =
      first != nullptr && !context_.program.module.lines.is_in_template_library(first->source);
  return is_the_users && tested_in(either.b) != nullptr ? std::optional(site_of(*first)) : std::nullopt;
}

std::optional<Site> Intent::peel(const Access& access) const {
  const Value root = graph_[access.address].known.origin.root;
  for (const Value atom : context_.expansion.of(access.address).atoms()) {
    const Node& node = graph_[atom];
    if (node.known.origin.kind != Origin::Kind::number || !node.has(from_remainder) ||
        node.has(from_congruence) || node.instruction == nullptr ||
        context_.program.module.lines.is_in_template_library(node.instruction->source))
      continue;
    if (std::ranges::count(leaves_of(graph_, {atom}), root) != 0) return site_of(*node.instruction);
  }
  return std::nullopt;
}

int Intent::least_alignment_used(const Access& access) const {
  const Value root = graph_[access.address].known.origin.root;
  if (const int promised = context_.warps.chooser.promised_alignment(root); promised > 1) return promised;
  int least = access.operand.alignment;
  for (const int index : context_.accesses_to(root) | std::views::take(max_accesses_compared))
    least = std::min(least, context_.program.accesses[index].operand.alignment);
  return least;
}

bool Intent::is_tested_for_equality(const Access& access, Value leaf) const {
  return std::ranges::any_of(literals_of(graph_, access.guard, from_run_time), [&](const Literal& literal) {
    return graph_[literal.condition].op == Op::equal && graph_[literal.condition].a == leaf;
  });
}

bool Intent::has_a_switch(const Access& access, const Sighting& sighting) {
  const std::vector<Value> offsets = leaves_of(graph_, {access.address});
  for (const Value leaf : leaves_of(graph_, {access.guard})) {
    if (!graph_[leaf].has(from_run_time) || graph_[leaf].has(from_pointer | from_thread | from_own_memory) ||
        context_.assumed.contains(leaf) || std::ranges::count(offsets, leaf) != 0)
      continue;
    // A size of 1 also leaves the work to a scalar tail.
    const bool is_a_flag = graph_[leaf].width == 8 || is_tested_for_equality(access, leaf);
    for (const u64 setting : {0, 1}) {
      const Inputs inputs = sighting.scenario.inputs.with(leaf, setting);
      const auto runs = [&](const Arm& arm) { return may_run(arm, inputs); };
      if ((is_a_flag || setting == 0) && !runs({&access}) && std::ranges::any_of(narrower_arms(access), runs))
        return true;
    }
  }
  return false;
}

bool Intent::has_inverted_test(const Access& access, int bits) {
  for (const Literal& literal : literals_of(graph_, access.guard, from_congruence)) {
    const Node& test = graph_[literal.condition];
    if (literal.holds || test.op != Op::equal || !test.has(from_pointer) || !graph_[test.b].is(0) ||
        graph_[test.a].known.bits.high >> bits != 0)
      continue;
    Congruences aligned = context_.given.branch();
    aligned.assume_ending(access.address, 0, bits);
    if (!aligned.is_contradictory() && aligned.residue(test.a, bits).is_zero()) return true;
  }
  return false;
}

const std::vector<Intent::Arm>& Intent::narrower_arms(const Access& wide) {
  const Value root = graph_[wide.address].known.origin.root;
  const auto [entry, added] = arms_.try_emplace({root, wide.operand.alignment});
  if (!added || root == no_value) return entry->second;
  const LineTable& lines = context_.program.module.lines;
  std::map<std::vector<SourceLine>, Arm> by_line;
  for (const int index : context_.accesses_to(root)) {
    const Access& access = context_.program.accesses[index];
    const int source = access.instruction->source;
    if (access.operand.alignment < wide.operand.alignment && !lines.is_in_template_library(source))
      by_line[lines.trace(source)].push_back(&access);
  }
  for (auto& [line, arm] : by_line) {
    if (entry->second.size() < max_arms) entry->second.push_back(std::move(arm));
  }
  return entry->second;
}

// Unlike `flags & 1` or `layer % 2`, a size also goes into the address or into a bound.
bool Intent::tests_a_size(const Access& access, Value test) const {
  std::vector<Value> uses{access.address};
  if (access.loop >= 0) uses.push_back(graph_.loops[access.loop].continues);
  for (const Literal& literal : literals_of(graph_, access.guard, from_position)) {
    if (is_ordering(graph_[literal.condition].op)) uses.push_back(literal.condition);
  }
  const std::vector<Value> sizes = leaves_of(graph_, uses), tested = leaves_of(graph_, {test});
  return !tested.empty() &&
         std::ranges::all_of(tested, [&](Value leaf) { return graph_[leaf].has(from_run_time); }) &&
         std::ranges::find_first_of(tested, sizes) != tested.end();
}

std::optional<Site> Intent::size_test_with_fallback(const Access& access) {
  for (const Literal& literal : tests_for_zero(access)) {
    const Node& test = graph_[literal.condition];
    if (test.has(from_thread | from_iteration | from_pointer) || !tests_a_size(access, literal.condition))
      continue;
    // A fallback gets no turn where the wide path does.
    const auto is_fallback = [&](const Arm& arm) {
      return graph_[arm[0]->guard].has(from_congruence) && !may_run(arm, {}) &&
             may_run(arm, {Inputs::Kind::uneven});
    };
    if (std::ranges::any_of(narrower_arms(access), is_fallback)) return site_of(*test.instruction);
  }
  return std::nullopt;
}

bool Intent::may_run(const Arm& arm, const Inputs& inputs) {
  const Scenario first{context_.shapes[0], inputs, {}, Purpose::witness};
  std::vector<Position> positions{{}, {.block = 1}, {.warp = first.last_warp()}};
  std::set<int> loops;
  for (const Access* access : arm) {
    for (int loop = access->loop; loop >= 0 && loops.size() < 4 && loops.insert(loop).second;
         loop = graph_.loops[loop].outer)
      positions.push_back({.loop = loop, .iteration = 1});
  }
  return std::ranges::any_of(positions, [&](const Position& position) {
    Warp& warp = context_.warps[{first.shape, inputs, position, Purpose::witness}];
    return std::ranges::any_of(arm, [&](const Access* access) {
      return graph_.encloses(position.loop, access->loop) && warp.maybe_passing(access->guard) != 0;
    });
  });
}

// The compiler's own remainder of an unrolled loop is no such arm: its line also runs for round sizes.
const std::vector<Intent::RaggedArm>& Intent::ragged_arms(const Access& wide, const std::vector<Value>& sizes,
                                                          int modulus) {
  const std::vector<Arm>& arms = narrower_arms(wide);
  const auto [entry, added] = ragged_.try_emplace({&arms, sizes, modulus});
  if (!added) return entry->second;
  Inputs ones;
  for (const Value size : sizes) ones = ones.with(size, 1);
  for (const Arm& arm : arms) {
    const auto runs_for_a_multiple = [&](Value size) {
      constexpr std::array<u64, 9> multiples{256, 1, 2, 3, 4, 5, 33, 257, 65536};
      return std::ranges::any_of(
          multiples, [&](u64 multiple) { return may_run(arm, ones.with(size, multiple * modulus)); });
    };
    if (std::ranges::any_of(sizes, runs_for_a_multiple)) continue;
    for (const u64 value : {1024 + 1, 4 * modulus + 1, modulus + 1, modulus + modulus / 2}) {
      const Inputs inputs = ones.with(sizes[0], value);
      if (may_run(arm, inputs)) entry->second.push_back({site_of(*arm[0]->instruction), inputs});
    }
  }
  return entry->second;
}

// The parameters in a condition such as `n % 4 == 0` or `(height * width) % 4 == 0`. None for another form.
std::vector<Value> Intent::factors_of(const Requirement& condition) const {
  if (condition.remainder != 0 || condition.modulus > largest_vector) return {};
  const std::vector<std::string> names = condition.quantity.symbols();
  std::vector<Value> sizes;
  Expression product = Expression::constant(1);
  for (const Value leaf : context_.parameters) {
    if (graph_[leaf].has(from_pointer) || context_.assumed.contains(leaf)) continue;
    const Expression size = express(context_.program, leaf);
    if (std::ranges::count(names, size.name()) == 0) continue;
    sizes.push_back(leaf);
    product = product * size;
  }
  return product == condition.quantity ? sizes : std::vector<Value>{};
}

std::optional<Intent::Contradiction> Intent::contradiction(const Access& access,
                                                           const std::vector<Requirement>& conditions) {
  if (conditions.empty() || narrower_arms(access).empty()) return std::nullopt;
  for (const Requirement& condition : conditions) {
    const std::vector<Value> sizes = factors_of(condition);
    if (sizes.empty()) continue;
    for (const RaggedArm& arm : ragged_arms(access, sizes, static_cast<int>(condition.modulus))) {
      WitnessSearch search(context_, access);
      auto off = search.off_under(arm.inputs);
      if (!off) off = search.solved_off(arm.inputs);
      if (off) return Contradiction{arm.site, *std::move(off)};
    }
  }
  return std::nullopt;
}

}  // namespace wideload::analysis
