#include "rules/launch/breach.h"

#include "analysis/naming.h"
#include "host/torch.h"
#include "rules/launch/intent.h"

namespace wideload::analysis {
namespace {

using Cause = Breach::Cause;
using Topic = Breach::Topic;
using host::Source;

constexpr std::size_t max_leaves_varied = 6;
constexpr int word_bytes = 4;

class BreachSearch {
 public:
  BreachSearch(Host& host, Binding& binding, Context& context, const Demand& demand,
               const Requirement& missing, Value contracts)
      : host_(host),
        graph_(host.graph),
        binding_(binding),
        context_(context),
        demand_(demand),
        access_(context.program.accesses[demand.access]),
        missing_(missing),
        contracts_(contracts),
        guard_(binding.guard_of(access_)),
        runs_(graph_.both(guard_, binding.is_valid())),
        breach_(breach_at(binding, demand.topic, demand.access)) {
    breach_.missing = missing;
    breach_.in_launchers_names = binding.restated(missing);
  }

  Breach run() {
    const Value is_met = binding_.is_met(missing_);
    if (is_met == no_value) return breach_;
    auto ordinary = host_.ordinary_inputs(runs_);
    if (!ordinary) return breach_;
    if (!host_.holds_under(*ordinary, contracts_))
      ordinary = host_.solve(graph_.both(runs_, contracts_), *ordinary).value_or(*ordinary);
    fails_ = graph_.both(runs_, graph_.negation(is_met));
    LauncherIntent intent(host_, binding_, context_, access_, *ordinary);
    note_tests(intent.tests());

    if (breach_.cause == Cause::passed_on && is_broken_by_a_slice(intent, *ordinary)) return breach_;

    const Polynomial residue = binding_.residue(missing_, guard_, Pointers::aligned);
    const bool is_fixed = residue.cannot_vanish();
    const std::vector<Value> leaves = numbers_in(residue);
    std::vector<Value> on_the_way = binding_.sources_of(access_, {});
    std::ranges::copy(host_.leaves_in({guard_}), std::back_inserter(on_the_way));
    if (demand_.goes_wrong == no_value || binding_.may_hide_a_test(on_the_way) ||
        binding_.may_have_been_set(on_the_way) || binding_.may_have_been_set(leaves) ||
        (!is_fixed && !binding_.are_known(leaves)))
      return breach_;
    const auto is_an_input = [&](Value leaf) { return host_.source_of(leaf) == Source::input; };
    const bool is_certain = is_fixed || std::ranges::none_of(leaves, is_an_input);
    for (const Inputs& inputs : failing_inputs(*ordinary, leaves)) {
      const auto cause =
          is_certain ? cause_without_inputs(intent, inputs) : cause_of(intent, inputs, *ordinary, leaves);
      if (!cause) continue;
      if (const auto thread = binding_.search_for(inputs, access_, demand_.goes_wrong))
        return shown(*cause, inputs, *thread, leaves);
    }
    return breach_;
  }

 private:
  bool is_of_the_block() const {
    return std::ranges::any_of(missing_.quantity.symbols(),
                               [](const std::string& name) { return name.starts_with("blockDim."); });
  }
  bool is_of_a_pointer() { return graph_[binding_.lowered(missing_.quantity)].has(from_pointer); }

  std::vector<Value> numbers_in(const Polynomial& residue) const {
    std::vector<Value> leaves = host_.leaves_in(residue.atoms());
    std::erase_if(leaves, [&](Value leaf) { return graph_[leaf].has(from_pointer); });
    return leaves;
  }

  // A pointer from a caller is worth a word only beside a test of another.
  void note_tests(const std::vector<Value>& tests) {
    // Whatever else is tested, a pitch in bytes holds whole elements.
    if (demand_.topic == Topic::alignment && !access_.is_wide() &&
        missing_.modulus == access_.operand.alignment && !is_of_a_pointer())
      return;
    const bool is_callers = binding_.proves(missing_, guard_, Pointers::aligned);
    for (const Value test : tests) {
      if (demand_.topic == Topic::bounds || (is_callers && !graph_[test].has(from_pointer))) continue;
      if (breach_.tested.empty()) breach_.test = host_.launches.tests.at(test);
      breach_.cause = Cause::partly_tested;
      for (const Value leaf : host_.leaves_in({test})) {
        const std::string name = describe(host_.values.program, leaf);
        if (std::ranges::count(breach_.tested, name) == 0) breach_.tested.push_back(name);
      }
    }
  }

  // A launcher with a path for any size expects any array, so a pointer that it does not test may be a slice.
  // That holds for its parameters and tensors. One that lies in memory is mostly an owner's, to a whole
  // allocation.
  bool is_broken_by_a_slice(LauncherIntent& intent, const Inputs& ordinary) {
    if (demand_.topic != Topic::alignment || missing_.modulus <= word_bytes || !is_of_a_pointer())
      return false;
    const Value root = graph_[binding_.lowered(missing_.quantity)].known.origin.root;
    const host::Leaf& pointer = host_.values.about(root);
    if (pointer.source != Source::input || (pointer.owner != no_value && !pointer.part.ends_with(')')) ||
        !binding_.proves(missing_, guard_, Pointers::aligned))
      return false;
    const Inputs slice =
        ordinary.with(root, host_.value_under(ordinary, root).value_or(0) + missing_.modulus / 2);
    const auto test = host_.holds_under(slice, fails_) ? intent.choosing_test() : std::nullopt;
    const auto thread = test ? binding_.search_for(slice, access_, demand_.goes_wrong) : std::nullopt;
    if (!thread) return false;
    breach_.test = host_.launches.tests.at(*test);
    shown(Cause::sliced, slice, *thread, {});
    return true;
  }

  // The ordinary inputs, then each of `leaves` a little larger, and then all of them.
  std::vector<Inputs> failing_inputs(const Inputs& ordinary, const std::vector<Value>& leaves) {
    Inputs later = ordinary;
    std::vector<Value> sizes;
    for (const Value leaf : leaves) {
      if (host_.source_of(leaf) == Source::iteration) later = later.with(leaf, 1);
      if (host_.source_of(leaf) == Source::input && sizes.size() < max_leaves_varied) sizes.push_back(leaf);
    }
    std::vector<Inputs> found;
    const auto attempt = [&](const std::vector<Value>& changed, u64 step) {
      Inputs inputs = later;
      for (const Value leaf : changed)
        inputs = inputs.with(leaf, host_.value_under(ordinary, leaf).value_or(0) + step);
      if (host_.holds_under(inputs, binding_.is_met(missing_))) return false;
      const auto repaired = host_.solve(fails_, inputs, leaves);
      if (repaired) found.push_back(*repaired);
      return repaired.has_value();
    };
    if (host_.holds_under(ordinary, fails_)) found.push_back(ordinary);
    if (later != ordinary) attempt({}, 0);
    if (missing_.kind == Requirement::Kind::bound) {
      const Value quantity = binding_.lowered(missing_.quantity);
      const Wide most = binding_.range_of(quantity, guard_).high;
      const Value is_at_its_most =
          host_.values.compare(Op::equal, quantity, graph_.constant(static_cast<u64>(most), 64));
      if (const auto inputs =
              most < largest_cap ? host_.solve(graph_.both(fails_, is_at_its_most), later) : std::nullopt)
        found.push_back(*inputs);
      return found;
    }
    const auto attempt_steps = [&](const std::vector<Value>& changed) {
      for (u64 step = 1; step < warp_size && !attempt(changed, step);) step *= 2;
    };
    for (const Value leaf : sizes) attempt_steps({leaf});
    if (sizes.size() > 1) attempt_steps(sizes);
    return found;
  }

  // Past the bound of an array that the unit made itself, there may be room for the rest of a vector.
  bool may_be_padded(const Inputs& inputs) {
    const Value root = host_.root_of(binding_.launch, context_.program, access_);
    const Value bytes = host_.values.about(root).bytes;
    if (bytes == no_value) return host_.source_of(root) != Source::input;
    const auto thread = binding_.are_known(host_.leaves_in({bytes}))
                            ? binding_.search_for(inputs, access_, demand_.goes_wrong)
                            : std::nullopt;
    if (!thread) return true;
    const u64 end = context_.warps[thread->scenario][access_.address][thread->lane] + access_.operand.bytes;
    return end <= host_.value_under(inputs, graph_.binary(Op::add, root, bytes));
  }

  std::optional<Cause> cause_without_inputs(LauncherIntent& intent, const Inputs& inputs) {
    if (demand_.topic == Topic::dropped_tail)
      return intent.companion(inputs) == nullptr ? std::nullopt : std::optional(Cause::made_up_for);
    if (demand_.topic == Topic::overrun_tail && may_be_padded(inputs)) return std::nullopt;
    if (!is_of_a_pointer() || binding_.residue(missing_, guard_, Pointers::unknown).cannot_vanish())
      return Cause::certain;
    const std::vector<Value> leaves = host_.leaves_in({binding_.lowered(missing_.quantity)});
    const auto is_from = [&](Source source) {
      return std::ranges::all_of(leaves, [&](Value leaf) {
        return !graph_[leaf].has(from_pointer) || host_.source_of(leaf) == source;
      });
    };
    if (is_from(Source::allocation)) return Cause::certain;
    return is_from(Source::input) ? std::optional(Cause::computed_pointer) : std::nullopt;
  }

  // `n / 4` among the arguments takes n for a multiple of 4.
  bool divides_with_a_remainder(const Inputs& inputs, const Inputs& ordinary) {
    return std::ranges::any_of(context_.parameters, [&](Value parameter) {
      Value passed = binding_.argument(parameter);
      while (keeps_low_bits(graph_[passed].op)) passed = graph_[passed].a;
      const i64 divisor = divisor_of(graph_, graph_[passed]);
      const auto rest = [&](const Inputs& under) {
        return host_.value_under(under, graph_[passed].a).value_or(0) % divisor;
      };
      return divisor > 1 && rest(ordinary) == 0 && rest(inputs) != 0;
    });
  }

  // Nothing else that the launch needs may forbid the inputs that put the pointer off.
  std::optional<Cause> cause_of_a_pointer(const Inputs& inputs, const Inputs& ordinary,
                                          const std::vector<Value>& leaves) {
    if (!is_of_a_pointer() || !host_.holds_under(inputs, contracts_) ||
        divides_with_a_remainder(inputs, ordinary))
      return std::nullopt;
    const Value root = graph_[binding_.lowered(missing_.quantity)].known.origin.root;
    if (host_.source_of(root) == Source::allocation) return Cause::computed_pointer;
    // A pitch in bytes mostly comes from an allocator, which pads it, and an offset in bytes from a layout.
    const Polynomial residue = binding_.residue(missing_, guard_, Pointers::aligned);
    if (residue.without_constant().trailing_zeros() == 0 &&
        (!access_.is_wide() || residue.terms().back().monomial.degree() > 1))
      return std::nullopt;
    const auto differs = [&](Value leaf) {
      return host_.source_of(leaf) == Source::input &&
             host_.value_under(inputs, leaf) != host_.value_under(ordinary, leaf);
    };
    return std::ranges::count_if(leaves, differs) <= 1 ? Cause::computed_pointer : Cause::carved;
  }

  std::optional<Cause> cause_of(LauncherIntent& intent, const Inputs& inputs, const Inputs& ordinary,
                                const std::vector<Value>& leaves) {
    if (demand_.topic == Topic::bounds) {
      const Wide most = binding_.range_of(binding_.lowered(missing_.quantity), guard_).high;
      const bool is_a_flag = std::ranges::all_of(leaves, [&](Value leaf) { return graph_[leaf].width < 32; });
      return most < largest_cap && !is_a_flag ? std::optional(Cause::admitted) : std::nullopt;
    }
    std::vector<Value> tested = host_.leaves_in(host_.remainder_tests_in(guard_));
    for (const Value leaf : host_.leaves_in({guard_})) {
      if (graph_[leaf].known.bits.high == 1) tested.push_back(leaf);
    }
    if (std::ranges::any_of(leaves,
                            [&](Value leaf) { return host::may_follow_from(host_.values, leaf, tested); }))
      return std::nullopt;
    if (demand_.topic == Topic::dropped_tail && intent.companion(inputs) != nullptr)
      return Cause::made_up_for;
    if (const auto test = intent.choosing_test()) {
      breach_.test = host_.launches.tests.at(*test);
      return Cause::missed_by_the_test;
    }
    if (demand_.topic != Topic::alignment) return std::nullopt;
    if (const host::Launch* arm = intent.ragged_companion(inputs)) {
      breach_.test = arm->site;
      return Cause::ragged_launch;
    }
    // No rule reports a condition on the block, which is the launcher's own choice.
    if (!is_of_a_pointer() && std::ranges::count(demand_.conditions, missing_) == 0 && is_of_the_block())
      return Cause::carved;
    return cause_of_a_pointer(inputs, ordinary, leaves);
  }

  Breach shown(Cause cause, const Inputs& inputs, const Binding::Thread& thread,
               const std::vector<Value>& leaves) {
    breach_.cause = cause;
    breach_.witness = binding_.describe(access_, thread);
    breach_.witness.excess = static_cast<int>(context_.warps[thread.scenario][access_.address][thread.lane] &
                                              low_mask(access_.alignment_bits()));
    breach_.witness.inputs = host_.describe_inputs(inputs, leaves);
    breach_.array_bytes =
        context_.program.bytes_of_variable(context_.graph[access_.address].known.origin.root);
    const Value quantity = binding_.lowered(missing_.quantity);
    const Value root = graph_[quantity].known.origin.root;
    const u64 start = root == no_value ? 0 : host_.value_under(inputs, root).value_or(0);
    breach_.passed = static_cast<i64>(host_.value_under(inputs, quantity).value_or(0) - start);
    if (root != no_value)
      breach_.base = host_.source_of(root) == Source::allocation ? "an allocation"
                                                                 : describe(host_.values.program, root);
    return breach_;
  }

  Host& host_;
  Graph& graph_;
  Binding& binding_;
  Context& context_;
  const Demand& demand_;
  const Access& access_;
  const Requirement& missing_;
  const Value contracts_, guard_, runs_;
  Value fails_ = no_value;
  Breach breach_;
};

}  // namespace

Breach breach_at(const Binding& binding, Topic topic, int access) {
  return {.topic = topic,
          .access = access,
          .launch = binding.launch.site,
          .launcher = short_name(binding.launch.launcher)};
}

Breach search_for_breach(Host& host, Binding& binding, Context& context, const Demand& demand,
                         const Requirement& missing, Value contracts) {
  return BreachSearch(host, binding, context, demand, missing, contracts).run();
}

}  // namespace wideload::analysis
