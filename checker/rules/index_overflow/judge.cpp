#include "rules/index_overflow/judge.h"

#include <set>

#include "analysis/naming.h"
#include "rules/index_overflow/narrowings.h"

namespace wideload::analysis {
namespace {

using Cause = Overflow::Cause;

// Its low 32 bits are a round size, so a cut lets threads through.
constexpr u64 huge_size = (u64{1} << 38) + 1024;

class WidthJudge {
 public:
  WidthJudge(Context& context, KernelFacts& kernel)
      : context_(context), graph_(context.graph), kernel_(kernel) {
    for (Value value = 0; value < graph_.size(); ++value) {
      has_fixed_inputs_ |= context.warps.chooser.is_fixed(value);
      has_wide_inputs_ |= is_wide_input(value) || is_half_a_wide_load(value);
    }
  }

  void judge(int index) {
    index_ = index;
    access_ = &context_.program.accesses[index];
    const Space space = kernel_.accesses[index].known_space();
    if (access_->address == no_value || (space != Space::global && space != Space::generic)) return;
    const Node& address = graph_[access_->address];
    const Value base =
        address.op == Op::add && graph_[address.b].is_constant() ? address.a : access_->address;
    if (!judged_.emplace(base, has_fixed_inputs_ ? access_->guard : no_value).second) return;

    const Narrowings narrowings = narrowings_in(context_, base);
    if (!narrowings.has_wide_offset) limit_length(address.known.origin.root, narrowings.all);
    if (!has_fixed_inputs_ && !has_wide_inputs_) return;
    for (const Narrowing& narrowing : narrowings.all) judge(narrowing, Role::index);
    if (!narrowings.has_wide_offset && !narrowings.all.empty()) judge_against_its_bound(narrowings.all[0]);
    for (const Literal& test : bounds()) {
      if (!judged_.emplace(test.condition, no_value).second) continue;
      for (const Narrowing& narrowing : narrowings_in_test(context_, test.condition))
        judge(narrowing, Role::bound);
    }
  }

 private:
  enum class Role { index, bound };

  bool is_wide_input(Value value) const {
    const Node& node = graph_[value];
    return node.width == 64 && (node.op == Op::parameter || node.op == Op::load) &&
           !node.has(from_pointer | from_own_memory) && node.known.content != Content::floating;
  }

  // The compiler reads only 32 bits for `int slot = slots[i]`.
  bool is_half_a_wide_load(Value value) const {
    const Node& node = graph_[value];
    if (node.op != Op::load || node.width != 32) return false;
    const Parameter* array = context_.program.parameter_of(graph_[node.a].known.origin.root);
    return array != nullptr && array->data.is_scalar() && array->data.element_bytes == 8 &&
           array->data.content != Content::floating;
  }

  // The tests over the access that compare a position with a size.
  std::vector<Literal> bounds() const {
    std::vector<Literal> tests = literals_of(graph_, access_->guard, from_run_time);
    if (access_->loop >= 0)
      std::ranges::copy(literals_of(graph_, graph_.loops[access_->loop].continues, from_run_time),
                        std::back_inserter(tests));
    std::erase_if(tests, [&](const Literal& test) {
      return !is_ordering(graph_[test.condition].op) || !graph_[test.condition].has(from_position);
    });
    return tests;
  }

  void limit_length(Value root, const std::vector<Narrowing>& narrowings) {
    const Parameter* array = context_.program.parameter_of(root);
    if (array == nullptr) return;
    for (const Narrowing& narrowing : narrowings) {
      const i64 element_bytes = array->data.bytes != 0 ? array->data.bytes : narrowing.scale;
      const auto most = static_cast<i64>(
          std::min<Wide>(Wide{narrowing.most + 1} * narrowing.scale / element_bytes, i64{1} << 62));
      const auto [least, added] = lengths_.try_emplace(root, most);
      if (!added && least->second <= most) continue;
      least->second = most;
      require(kernel_.index_limits,
              Requirement::bound(Expression::of(Expression::Kind::length, {express(context_.program, root)}),
                                 most));
    }
  }

  // Adds an overflow if some lane takes the index past its 32 bits.
  bool overflows_in(const Scenario& scenario, const Narrowing& narrowing, Role role, Cause cause,
                    const std::vector<Value>& wide_inputs = {}) {
    Warp& warp = context_.warps[scenario];
    const Lanes values = warp.value_of(narrowing.index);
    // A bound that wraps may well shut every thread out.
    const bool needs_no_thread =
        role == Role::bound && cause == Cause::assumption && !graph_[narrowing.node].has(from_position);
    for (LaneMask lanes = values.known() & (needs_no_thread ? warp.present() : warp.passing(access_->guard));
         lanes != 0; lanes &= lanes - 1) {
      const auto value = static_cast<i64>(values[first_lane(lanes)]);
      if (value <= narrowing.most) continue;
      Overflow& overflow =
          kernel_.overflows.emplace_back(Overflow{index_, role == Role::bound, cause, {}, value});
      overflow.witness =
          describe_witness(context_.program, *access_, warp, first_lane(lanes), narrowing.index.atoms());
      for (const Value input : wide_inputs) overflow.wide_inputs.push_back(express(context_.program, input));
      const ptx::Instruction* instruction = graph_[narrowing.node].instruction;
      if (instruction != nullptr && context_.program.module.lines.leads_to_user(instruction->source))
        overflow.made_at = site_of(*instruction);
      return true;
    }
    return false;
  }

  // The last block on an axis, or the last loaded row, that the assumed sizes admit. Bounds are read in whole
  // numbers, in which they hold for the first ones and fail for all others.
  std::optional<u64> last_admitted(const Scenario& scenario, Value position) {
    std::vector<Polynomial> slacks;
    for (const Literal& test : bounds()) {
      const std::vector<Value> leaves = leaves_of(graph_, {test.condition});
      const auto is_open = [&](Value leaf) {
        return leaf != position && graph_[leaf].op != Op::special && !context_.warps.chooser.is_fixed(leaf);
      };
      if (std::ranges::count(leaves, position) != 0 && std::ranges::none_of(leaves, is_open))
        slacks.push_back(context_.expansion.slack_of(test));
    }
    const auto is_asked_for = [&](u64 index) {
      Scenario there = scenario;
      there.inputs = scenario.inputs.with(position, index);
      return std::ranges::all_of(slacks, [&](const Polynomial& slack) {
        const Lanes room = context_.warps[there].value_of(slack);
        return has_lane(room.known(), 0) && static_cast<i64>(room[0]) >= 0;
      });
    };
    const u64 most = std::min(graph_[position].known.bits.high, low_mask(graph_[position].width - 1));
    if (!is_asked_for(0)) return std::nullopt;
    u64 last = 0, step = 1;
    for (; last + step <= most && is_asked_for(last + step); step *= 2) last += step;
    if (last + step > most && is_asked_for(most)) return std::nullopt;
    for (step /= 2; step > 0; step /= 2) {
      if (last + step <= most && is_asked_for(last + step)) last += step;
    }
    return last;
  }

  // Inputs that are not assumed are 1, so that the assumed ones alone are to blame.
  bool wraps_as_assumed(const Narrowing& narrowing, Role role) {
    Scenario scenario{context_.shapes[0], {Inputs::Kind::ones}, {}, Purpose::witness};
    for (const Value leaf : leaves_of(graph_, narrowing.index.atoms())) {
      if (!graph_[leaf].has(from_position) || graph_[leaf].has(from_own_memory) ||
          graph_[leaf].op == Op::unknown)
        continue;
      if (const auto last = last_admitted(scenario, leaf))
        scenario.inputs = scenario.inputs.with(leaf, *last);
    }
    if (overflows_in(scenario, narrowing, role, Cause::assumption)) return true;
    for (int loop = access_->loop; loop >= 0; loop = graph_.loops[loop].outer) {
      scenario.position = {.loop = loop, .iteration = Position::last_iteration};
      if (overflows_in(scenario, narrowing, role, Cause::assumption)) return true;
    }
    return false;
  }

  // The 64-bit inputs of an index, also where they are divided to count vectors or pages. An id in an array
  // of 64-bit numbers is mostly small, and at risk only in a product, or as the start of a range.
  std::vector<Value> wide_inputs_of(const Narrowing& narrowing) const {
    const bool is_a_range = std::ranges::any_of(narrowing.index.atoms(), [&](Value atom) {
      return graph_[atom].has(from_thread) && !graph_[atom].has(from_data);
    });
    std::set<Value> inputs;
    for (const Term& term : narrowing.index.terms()) {
      for (const Value atom : term.monomial.atoms()) {
        const Node& node = graph_[atom];
        const bool counts_vectors = divisor_of(graph_, node) > 1 && divisor_of(graph_, node) <= warp_size;
        const Value size = counts_vectors ? node.a : atom;
        if (is_wide_input(size) && !context_.warps.chooser.is_fixed(size)) inputs.insert(size);
        const Value id = node.op == Op::div_s || node.op == Op::div_u ? node.a : size;
        if ((term.monomial.degree() > 1 || (is_a_range && term.coefficient == 1)) && is_half_a_wide_load(id))
          inputs.insert(id);
      }
    }
    return {inputs.begin(), inputs.end()};
  }

  // `int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) out[i] = 0;` with an n of 64 bits.
  void judge_against_its_bound(const Narrowing& narrowing) {
    const Value block = context_.warps.chooser.special(block_index);
    if (std::ranges::count(narrowing.index.atoms(), block) == 0) return;
    for (const Literal& test : bounds()) {
      const Polynomial bound = context_.expansion.slack_of(test).plus(narrowing.index);
      const std::vector<Value> atoms = bound.atoms();
      const auto size = std::ranges::find_if(atoms, [&](Value atom) { return is_wide_input(atom); });
      if (size == atoms.end() || graph_[graph_[test.condition].a].width != 64 ||
          bound.coefficient_of(Monomial(*size)) != 1 || std::ranges::count(atoms, block) != 0 ||
          cut_.contains(*size) || context_.warps.chooser.is_fixed(*size))
        continue;
      constexpr u64 far_block = u64{1} << 30;
      const Inputs inputs = Inputs{}.with(*size, u64{1} << 44).with(block, far_block);
      if (overflows_in({context_.shapes[0], inputs, {}, Purpose::witness}, narrowing, Role::index,
                       Cause::wide_bound, {*size}))
        cut_.insert(*size);
    }
  }

  void judge(const Narrowing& narrowing, Role role) {
    if (has_fixed_inputs_ && wraps_as_assumed(narrowing, role)) return;
    const std::vector<Value> inputs = wide_inputs_of(narrowing);
    if (std::ranges::all_of(inputs, [&](Value input) { return cut_.contains(input); })) return;
    for (const Value input : inputs) {
      if (++tries_[input] > max_tries) continue;
      const u64 huge = graph_[input].width == 64 ? huge_size : low_mask(31);
      const Scenario start{context_.shapes[0], Inputs{}.with(input, huge), {.block = 1}, Purpose::witness};
      const auto scenario = context_.solver.solve(
          {.predicate = access_->guard, .loop = access_->loop, .fixed = {input}}, {start});
      if (!scenario || !overflows_in(*scenario, narrowing, role, Cause::cut, inputs)) continue;
      cut_.insert(inputs.begin(), inputs.end());
      return;
    }
  }

  // For each input: a test that keeps it small mostly covers all its uses.
  static constexpr int max_tries = 4;

  Context& context_;
  Graph& graph_;
  KernelFacts& kernel_;
  bool has_fixed_inputs_ = false, has_wide_inputs_ = false;
  std::set<std::pair<Value, Value>> judged_;
  std::set<Value> cut_;  // Inputs that have been reported.
  std::map<Value, int> tries_;
  std::map<Value, i64> lengths_;

  // The access at hand.
  int index_ = 0;
  const Access* access_ = nullptr;
};

}  // namespace

void judge_index_widths(Context& context, KernelFacts& kernel) {
  WidthJudge judge(context, kernel);
  for (int index = 0; index < std::ssize(kernel.accesses); ++index) {
    context.warps.trim();
    judge.judge(index);
  }
}

}  // namespace wideload::analysis
