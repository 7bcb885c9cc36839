#include "rules/index_overflow/judge.h"

#include <set>

#include "analysis/naming.h"
#include "rules/index_overflow/narrowings.h"

namespace wideload::analysis {
namespace {

class WidthJudge {
 public:
  WidthJudge(Context& context, KernelFacts& kernel)
      : context_(context), graph_(context.graph), kernel_(kernel) {
    for (Value value = 0; value < graph_.size(); ++value) {
      has_fixed_inputs_ |= context.warps.chooser.is_fixed(value);
      has_wide_inputs_ |= is_wide_input(value);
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
  bool overflows_in(const Scenario& scenario, const Narrowing& narrowing, Role role,
                    const std::vector<Value>& cut) {
    Warp& warp = context_.warps[scenario];
    const Lanes values = warp.value_of(narrowing.index);
    // A bound that wraps may well shut every thread out.
    const bool needs_no_thread =
        role == Role::bound && cut.empty() && !graph_[narrowing.node].has(from_position);
    for (LaneMask lanes = values.known() & (needs_no_thread ? warp.present() : warp.passing(access_->guard));
         lanes != 0; lanes &= lanes - 1) {
      const auto value = static_cast<i64>(values[first_lane(lanes)]);
      if (value <= narrowing.most) continue;
      Overflow& overflow =
          kernel_.overflows.emplace_back(Overflow{index_, role == Role::bound, cut.empty(), {}, value});
      overflow.witness =
          describe_witness(context_.program, *access_, warp, first_lane(lanes), narrowing.index.atoms());
      for (const Value input : cut) overflow.cut.push_back(express(context_.program, input));
      const ptx::Instruction* instruction = graph_[narrowing.node].instruction;
      if (instruction != nullptr && context_.program.module.lines.leads_to_user(instruction->source))
        overflow.made_at = site_of(*instruction);
      return true;
    }
    return false;
  }

  // The last block on an axis that the assumed sizes ask for. Bounds are read in whole numbers, in which
  // they hold for the first blocks and fail for all others.
  std::optional<u64> last_block(const Scenario& scenario, Value block) {
    std::vector<Polynomial> slacks;
    for (const Literal& test : bounds()) {
      const std::vector<Value> leaves = leaves_of(graph_, {test.condition});
      const auto is_open = [&](Value leaf) {
        return graph_[leaf].op != Op::special && !context_.warps.chooser.is_fixed(leaf);
      };
      if (std::ranges::count(leaves, block) != 0 && std::ranges::none_of(leaves, is_open))
        slacks.push_back(context_.expansion.slack_of(test));
    }
    const auto is_asked_for = [&](u64 index) {
      Scenario there = scenario;
      there.inputs = scenario.inputs.with(block, index);
      return std::ranges::all_of(slacks, [&](const Polynomial& slack) {
        const Lanes room = context_.warps[there].value_of(slack);
        return has_lane(room.known(), 0) && static_cast<i64>(room[0]) >= 0;
      });
    };
    const u64 most = graph_[block].known.bits.high;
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
      if (graph_[leaf].op != Op::special || !graph_[leaf].has(from_block)) continue;
      if (const auto last = last_block(scenario, leaf)) scenario.inputs = scenario.inputs.with(leaf, *last);
    }
    if (overflows_in(scenario, narrowing, role, {})) return true;
    for (int loop = access_->loop; loop >= 0; loop = graph_.loops[loop].outer) {
      scenario.position = {.loop = loop, .iteration = Position::last_iteration};
      if (overflows_in(scenario, narrowing, role, {})) return true;
    }
    return false;
  }

  // The 64-bit inputs of an index, also where they are divided to count vectors.
  std::vector<Value> wide_inputs_of(const Narrowing& narrowing) const {
    std::set<Value> inputs;
    for (Value atom : narrowing.index.atoms()) {
      if (divisor_of(graph_, graph_[atom]) > 1 && divisor_of(graph_, graph_[atom]) <= warp_size)
        atom = graph_[atom].a;
      if (is_wide_input(atom) && !context_.warps.chooser.is_fixed(atom)) inputs.insert(atom);
    }
    return {inputs.begin(), inputs.end()};
  }

  void judge(const Narrowing& narrowing, Role role) {
    if (has_fixed_inputs_ && wraps_as_assumed(narrowing, role)) return;
    const std::vector<Value> inputs = wide_inputs_of(narrowing);
    if (std::ranges::all_of(inputs, [&](Value input) { return cut_.contains(input); })) return;
    // Its low 32 bits are a round size, so the cut lets threads through.
    constexpr u64 huge = (u64{1} << 38) + 1024;
    for (const Value input : inputs) {
      if (++tries_[input] > max_tries) continue;
      const Scenario start{context_.shapes[0], Inputs{}.with(input, huge), {.block = 1}, Purpose::witness};
      const auto scenario = context_.solver.solve(
          {.predicate = access_->guard, .loop = access_->loop, .fixed = {input}}, {start});
      if (!scenario || !overflows_in(*scenario, narrowing, role, inputs)) continue;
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
