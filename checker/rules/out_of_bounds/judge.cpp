#include "rules/out_of_bounds/judge.h"

#include <span>

#include "analysis/naming.h"
#include "rules/out_of_bounds/ranges.h"
#include "rules/out_of_bounds/threads.h"
#include "rules/out_of_bounds/witness.h"

namespace wideload::analysis {
namespace {

using Cause = Overrun::Cause;
using Verdict = Bounds::Verdict;

constexpr i64 largest_limit = 1 << 17;  // No array of a known size is indexed past it in practice.
constexpr std::size_t max_leaves_tried = 3;
constexpr int max_searches = 24;  // For limits, in one kernel.

// The largest number from `low` to `high` for which a monotone test holds, given that it does for `low`.
template <class Holds>
i64 largest_where(i64 low, i64 high, Holds holds) {
  while (low < high) {
    const i64 middle = low + (high - low + 1) / 2;
    if (holds(middle)) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

// Whether a test such as `threadIdx.x < count` picks the threads of a block that get to an access.
bool is_picked_by_an_input(const Graph& graph, const Access& access) {
  return std::ranges::any_of(literals_of(graph, access.guard, from_parameter), [&](const Literal& literal) {
    const Node& test = graph[literal.condition];
    return is_ordering(test.op) && test.has(from_thread) &&
           !test.has(from_block | from_data | from_iteration) &&
           (access.loop < 0 || graph[access.address].loop >= 0);
  });
}

// What the judgements of one kernel's accesses share.
struct KernelBounds {
  Context& context;
  KernelFacts& facts;
  Ranges ranges;
  ExpectedThreads expected;
  std::optional<int> threads_needed{};  // The limits that earlier accesses need.
  std::map<Value, i64> limits{};
  int searches = 0;
};

// Threads that a kernel expects, and what shows it.
struct Expectation {
  Crew crew;
  Cause cause;
};

class BoundsJudge {
 public:
  BoundsJudge(KernelBounds& kernel, int index)
      : kernel_(kernel),
        context_(kernel.context),
        graph_(context_.graph),
        program_(context_.program),
        index_(index),
        access_(program_.accesses[index]),
        root_(graph_[access_.address].known.origin.root),
        array_bytes_(program_.bytes_of_variable(root_)),
        bytes_(access_.bytes_in_each_lane()) {}

  Bounds decide() {
    if (graph_[access_.guard].known.bits.high == 0 || is_proved({})) return {Verdict::inside};
    if (const auto threads = limit_on_threads()) return within_blocks_of(*threads);
    if (const auto limit = limit_on_blocks()) return {.verdict = Verdict::inside, .needs = {*limit}};
    if (!is_array_plus_offset()) return not_judged();

    StraySearch search(context_, access_);
    if (!has_free_shape()) {
      const auto stray = find_stray(search, {context_.shapes[0]});
      return stray ? outside(search, *stray, Cause::nothing) : not_judged();
    }
    // A loop in steps of the block's size deals the last index to any thread, or to the only one.
    for (const ptx::Dimensions& shape : {context_.shapes[0], ptx::Dimensions{1}}) {
      const auto stray = find_stray(search, {shape, 1});
      if (stray && (graph_[access_.address].has(from_block) || search.holds_for_any_shape(*stray)))
        return outside(search, *stray, Cause::nothing);
      if (!search.hangs_on_the_shape()) break;
    }
    if (program_.axes == 1 && kernel_.expected.takes_the_step(index_)) {
      if (const auto stray = find_stray(search, {{*kernel_.expected.by_steps()}}))
        return outside(search, *stray, Cause::stepped_block);
    }
    return before_the_array(search).value_or(not_judged());
  }

 private:
  bool has_free_shape() const { return !program_.setting.block; }
  Range inside() const { return {0, array_bytes_ - bytes_}; }

  // Proofs.

  // An aligned access starts at a multiple of its width, which a range alone does not show.
  Range offsets(Value guard, const Hypothesis& hypothesis) {
    Range range = kernel_.ranges.of(access_.address, guard, hypothesis);
    const Alignment& alignment = kernel_.facts.accesses[index_].alignment;
    if (alignment.verdict == Alignment::Verdict::aligned && alignment.needs.empty())
      range.high &=
          -(Wide{1} << std::min(access_.alignment_bits(), graph_[root_].known.bits.trailing_zeros()));
    return range;
  }
  Range offsets(const Hypothesis& hypothesis) { return offsets(access_.guard, hypothesis); }

  // Most indices need no test, and a prover without a guard serves the whole kernel.
  bool is_proved(const Hypothesis& hypothesis) {
    return offsets(graph_.truth(true), hypothesis).is_within(inside()) ||
           offsets(hypothesis).is_within(inside());
  }

  // The most threads for which the access is proved inside, up to what earlier accesses need anyway.
  std::optional<int> limit_on_threads() {
    if (!has_free_shape() || program_.axes > 1) return std::nullopt;
    if (kernel_.threads_needed && is_proved({*kernel_.threads_needed})) return kernel_.threads_needed;
    if (!is_proved({1}) || ++kernel_.searches > max_searches) return std::nullopt;
    const auto& largest = program_.kernel.largest_block;
    const int most = kernel_.threads_needed.value_or(largest ? largest->volume() : Target::max_threads);
    return largest_where(1, most, [&](i64 threads) { return is_proved({static_cast<int>(threads)}); });
  }

  // The largest value of an input for which the access is proved inside.
  std::optional<i64> limit_on(Value leaf, int threads) {
    const auto holds = [&](i64 most) { return is_proved({threads, leaf, most}); };
    const i64 widest = std::min<i64>(largest_limit, low_mask(graph_[leaf].width - 1));
    if (graph_[leaf].width < 16 || !holds(1)) return std::nullopt;
    const auto [limit, added] = kernel_.limits.try_emplace(leaf, widest);
    if (!holds(limit->second)) {
      if (++kernel_.searches > max_searches) return std::nullopt;
      limit->second = largest_where(1, limit->second, holds);
    }
    return limit->second < widest ? std::optional(limit->second) : std::nullopt;
  }

  // An array with an element for each block.
  std::optional<Requirement> limit_on_blocks() {
    const Value block = context_.warps.chooser.special(block_index);
    const Node& address = graph_[access_.address];
    if (block == no_value || !address.has(from_block) || address.has(from_thread)) return std::nullopt;
    const auto last = limit_on(block, 0);
    if (!last || !StraySearch(context_, access_).find({context_.shapes[0]}, Inputs{}.with(block, *last + 1)))
      return std::nullopt;
    return Requirement::bound(Expression::symbol("gridDim.x"), *last + 1);
  }

  static Requirement at_most(int threads) {
    return Requirement::bound(Expression::symbol("blockDim.x"), threads);
  }

  std::vector<Requirement> limits_on(StraySearch& search, const std::vector<Value>& leaves) {
    for (const Value leaf : std::span(leaves).first(std::min(leaves.size(), max_leaves_tried))) {
      if (graph_[leaf].op > Op::load || is_made_up(leaf)) continue;
      const int threads = is_proved({0, leaf, 1}) ? 0 : kernel_.threads_needed.value_or(0);
      const auto limit = limit_on(leaf, threads);
      if (!limit) continue;
      // `values[i]` under `i * blockDim.x < n` has room for far more than a proof for any block admits.
      const bool is_tight = !has_free_shape() || !search.hangs_on_the_shape() ||
                            search.find({context_.shapes[0]}, Inputs{}.with(leaf, 2 * *limit + 1));
      if (!is_tight) continue;
      std::vector needs{Requirement::bound(express(program_, leaf), *limit)};
      if (threads != 0) needs.push_back(at_most(threads));
      return needs;
    }
    return {};
  }

  // Which threads count.

  // Whether the array was sized for a block: another of its accesses with the same stride fits.
  bool array_suits(int threads) {
    const i64 stride = kernel_.expected.stride_of(access_);
    return stride != 0 && std::ranges::any_of(accesses_near(context_, access_), [&](int index) {
             return kernel_.expected.stride_of(program_.accesses[index]) == stride &&
                    BoundsJudge(kernel_, index).is_proved({threads});
           });
  }

  // Whether the kernel shows that it expects more threads than the access has room for.
  std::optional<Expectation> expects_more_than(int threads) {
    const auto& largest = program_.kernel.largest_block;
    const int most = largest ? largest->volume() : Target::max_threads;
    const bool is_capped = offsets({}).high == offsets({most / 2}).high;
    if (threads < warp_size && is_capped)
      return Expectation{{context_.shapes[0], warp_size}, Cause::tested_thread};
    const Value thread = context_.warps.chooser.special(thread_index);
    for (const Value test : kernel_.expected.lone_tests(access_)) {
      const auto admitted = static_cast<int>(kernel_.ranges.of(thread, test, {}).high) + 1;
      if (admitted > threads && admitted < most) return Expectation{{{admitted}}, Cause::tested_thread};
    }
    const auto stepped = kernel_.expected.by_steps();
    if (stepped && *stepped > threads && array_suits(*stepped))
      return Expectation{{{*stepped}}, Cause::stepped_block};
    if (!largest) return std::nullopt;
    // Launch bounds alone are often a blanket limit.
    const bool is_meant = array_suits(most) || (threads < warp_size && most < Target::max_threads);
    return Expectation{{context_.shapes[0]}, is_meant ? Cause::launch_bounds : Cause::large_block};
  }

  // A block that is too large is a matter for callers, unless the kernel shows that it expects one.
  Bounds within_blocks_of(int threads) {
    const bool is_new = threads != kernel_.threads_needed;
    if (is_new && is_array_plus_offset()) {
      StraySearch search(context_, access_);
      if (auto expectation = expects_more_than(threads)) {
        expectation->crew.likely_thread = threads;
        if (const auto stray = find_stray(search, expectation->crew)) {
          Bounds bounds = outside(search, *stray, expectation->cause);
          if (expectation->cause == Cause::large_block && bounds.needs.empty())
            bounds.needs = {at_most(threads)};
          return bounds;
        }
      }
      if (auto before = threads < warp_size ? before_the_array(search) : std::nullopt)
        return *std::move(before);
      // A limit that no larger block breaks is only as far as the proof got.
      auto stray = search.find({{threads + 1}, threads + 1, threads}, {});
      if (!stray) stray = search.find({{threads + warp_size}, threads + warp_size, threads}, {});
      if (!stray) return not_judged();
      // Under `threadIdx.x < count` the block may be as large as it likes.
      if (is_picked_by_an_input(graph_, access_) && !search.limiting_leaves(*stray).empty())
        return outside(search, *stray, Cause::free_input);
      if (threads < warp_size && search.hangs_on_the_shape()) return not_judged();
    }
    kernel_.threads_needed = threads;
    return {.verdict = Verdict::inside, .needs = {at_most(threads)}};
  }

  // No smaller block mends an index below zero in the first warp, short of one that lacks the thread.
  std::optional<Bounds> before_the_array(StraySearch& search) {
    if (search.hangs_on_the_shape() || program_.axes > 1 || offsets({warp_size}).low >= 0)
      return std::nullopt;
    const auto stray = search.find({context_.shapes[0], warp_size}, {});
    if (!stray || search.offset_of(*stray) >= 0 || search.offset_of({stray->scenario, 0}) > 0)
      return std::nullopt;
    return outside(search, *stray, Cause::tested_thread);
  }

  // Witnesses.

  // An address that was masked or flipped as a whole may mean something that the simulation does not know.
  bool is_array_plus_offset() {
    const Polynomial offset = context_.expansion.of(access_.address).plus(Polynomial::atom(root_), -1);
    return std::ranges::all_of(offset.atoms(), [&](Value atom) {
      return graph_[atom].known.origin.kind == Origin::Kind::number || graph_[atom].op == Op::select;
    });
  }

  // No caller chooses what the kernel read from its own memory, or from the table itself, or rounded from a
  // float.
  bool is_made_up(Value leaf) const {
    const Node& node = graph_[leaf];
    return node.op == Op::unknown || node.has(from_own_memory) ||
           (node.op == Op::load && graph_[node.a].known.origin.root == root_);
  }

  bool is_near(const Range& range) const {
    return range.high < largest_limit * bytes_ * warp_size && range.low > -largest_limit;
  }

  // The most that the access's guard admits of an input, if that is of an array's size.
  std::optional<u64> cap_on(Value leaf) {
    if (!graph_[leaf].has(from_run_time) || graph_[leaf].op > Op::load || graph_[leaf].width < 32)
      return std::nullopt;
    const Wide most = kernel_.ranges.of(leaf, access_.guard, {}).high;
    return most > 0 && most < largest_limit * warp_size ? std::optional<u64>(most) : std::nullopt;
  }

  std::optional<Stray> find_stray(StraySearch& search, const Crew& crew) {
    const Range range = offsets({has_free_shape() ? std::min(crew.threads, crew.shape.volume()) : 0});
    if (range.is_within(inside())) return std::nullopt;
    if (auto stray = search.find(crew, {})) return stray;
    if (!graph_[access_.address].has(from_run_time) &&
        !graph_[access_.guard].has(from_run_time | from_pointer))
      return std::nullopt;

    // Round sizes miss what a test admits last, what a mask or a clamp does, and what lies behind a flag.
    Inputs highest;
    for (const Value leaf : leaves_of(graph_, {access_.guard})) {
      if (const auto most = cap_on(leaf)) highest = highest.with(leaf, *most);
    }
    if (!is_near(range) && highest.choices.empty()) return std::nullopt;
    if (auto stray = search.find(crew, highest)) return stray;
    const std::vector<Value> leaves = leaves_of(graph_, {access_.address});
    if (is_near(range) && leaves.size() == 1 && graph_[leaves[0]].has(from_data)) {
      const int width = graph_[leaves[0]].width;
      for (const u64 extreme : {low_mask(width - 1), low_mask(width)}) {
        if (auto stray = search.find(crew, Inputs{}.with(leaves[0], extreme))) return stray;
      }
    }
    return search.solve(crew, highest);
  }

  // Causes.

  std::vector<Value> among(const std::vector<Value>& inputs, Value value) const {
    std::vector<Value> leaves = leaves_of(graph_, {value});
    std::erase_if(leaves, [&](Value leaf) { return std::ranges::count(inputs, leaf) == 0; });
    return leaves;
  }

  // Whether a test or a clamp of the kernel's own is what limits the inputs, and it is not tight enough.
  bool is_tested(StraySearch& search, const Stray& stray, const std::vector<Value>& inputs) {
    if (std::ranges::any_of(inputs, [&](Value leaf) { return search.runs_away(stray, leaf); })) return false;
    const std::vector<Value> in_address = among(inputs, access_.address);
    if (in_address.size() > 1) return false;
    if (in_address.size() == 1) {
      // In `id < 1024 && id < count`, the count may be what keeps it inside.
      for (const Literal& test : literals_of(graph_, access_.guard, from_run_time)) {
        const std::vector<Value> compared = among(inputs, test.condition);
        if (compared.size() > 1 && std::ranges::count(compared, in_address[0]) != 0) return false;
      }
    }
    const Value leaf = in_address.empty() ? inputs[0] : in_address[0];
    // Data that is tested against a limit far above the array is tested for something else, such as a
    // sentinel.
    constexpr u64 far_above = 8;
    if (graph_[leaf].has(from_data) && cap_on(leaf) > far_above * array_bytes_ / bytes_) return false;
    // The index of a loop that the compiler unrolled is seldom bounded by proof, though its limit is.
    const bool decides = !in_address.empty() || (inputs.size() == 1 && search.ends_its_loop(leaf));
    if (decides && search.offset_of(stray) > 0 && (cap_on(leaf) || search.is_clamped(stray, leaf)))
      return true;
    // A clamp in the address says nothing of a size that also picks the threads.
    if (!in_address.empty() && is_picked_by_an_input(graph_, access_)) return false;

    // The odd iterations that the compiler splits off an unrolled loop are few, but by no test of the
    // author's.
    if (in_address.empty() && access_.loop >= 0 &&
        graph_[graph_.loops[access_.loop].continues].has(from_congruence))
      return false;

    const int threads = has_free_shape() ? stray.thread() + 1 : 0;
    const Range tested = offsets({threads});
    if (tested.high >= largest_limit * bytes_ * warp_size || tested.high <= inside().high) return false;
    const int caps = in_address.empty() ? from_run_time | from_iteration : from_run_time;
    return tested.high < offsets({.threads = threads, .ignored_caps = caps}).high;
  }

  // A table with as many entries as its index has values expects them all.
  bool is_table_of_a_signed_index(StraySearch& search, const Stray& stray, Value leaf) {
    const auto offset_at = [&](u64 value) {
      Stray other = stray;
      other.scenario.inputs = stray.scenario.inputs.with(leaf, value);
      return search.offset_of(other);
    };
    const u64 most = low_mask(graph_[leaf].width - 1);
    return search.offset_of(stray) < 0 && offset_at(most) - offset_at(most + 1) == inside().high;
  }

  // `cause` is what holds if no input is to blame.
  Bounds outside(StraySearch& search, const Stray& stray, Cause cause) {
    const std::vector<Value> leaves = search.limiting_leaves(stray);
    const auto is_of_the_grid = [&](Value leaf) { return graph_[leaf].op == Op::special; };
    const auto is_fixed = [&](Value leaf) { return context_.warps.chooser.is_fixed(leaf); };
    std::vector<Value> inputs = leaves;
    std::erase_if(inputs, [&](Value leaf) { return !graph_[leaf].has(from_run_time) || is_fixed(leaf); });
    if (std::ranges::any_of(leaves,
                            [&](Value leaf) { return is_of_the_grid(leaf) && graph_[leaf].has(from_shape); }))
      return {Verdict::not_judged, Reason::unknown_launch};

    const bool is_later_block = stray.scenario.position.block != 0;
    if (is_later_block && graph_[access_.address].has(from_block)) {
      // An array in global memory may well have an element for each thread of the grid.
      if (graph_[root_].known.origin.space == Space::global) return not_judged();
      cause = Cause::free_input;
    } else if (!inputs.empty()) {
      const bool is_admitted = is_tested(search, stray, inputs);
      if (!is_admitted && std::ranges::any_of(inputs, [&](Value leaf) { return is_made_up(leaf); }))
        return not_judged();
      cause = is_admitted ? Cause::tested_input : Cause::free_input;
      if (!is_admitted && is_table_of_a_signed_index(search, stray, inputs[0])) cause = Cause::signed_index;
    } else if (cause == Cause::nothing && is_later_block) {
      cause = Cause::later_block;
    } else if (cause == Cause::nothing && std::ranges::any_of(leaves, is_fixed)) {
      cause = Cause::assumption;
    }
    if (cause == Cause::free_input && graph_[access_.address].has(from_own_memory)) return not_judged();
    kernel_.facts.overruns.push_back(
        {index_, cause, array_bytes_, stray.scenario.shape.volume(),
         describe_witness(program_, access_, context_.warps[stray.scenario], stray.lane, leaves)});
    return {.verdict = Verdict::outside, .needs = limits_on(search, inputs)};
  }

  Bounds not_judged() {
    const Node& address = graph_[access_.address];
    if (program_.module.is_debug) return {Verdict::not_judged, Reason::debug_build};
    if (address.has(from_data)) return {Verdict::not_judged, Reason::loaded_data};
    const bool hangs_on_launch = address.has(from_block) || (has_free_shape() && is_proved({1}));
    return {Verdict::not_judged, hangs_on_launch ? Reason::unknown_launch : Reason::not_bounded};
  }

  KernelBounds& kernel_;
  Context& context_;
  Graph& graph_;
  const Program& program_;
  const int index_;
  const Access& access_;
  const Value root_;
  const i64 array_bytes_;
  const int bytes_;
};

}  // namespace

void judge_bounds(Context& context, const Families& families, KernelFacts& kernel) {
  KernelBounds shared{context, kernel, Ranges(context), {context, families}};
  std::vector<int> questions;
  for (int index = 0; index < std::ssize(kernel.accesses); ++index) {
    const Access& access = context.program.accesses[index];
    if (access.address == no_value || access.operand.bytes == 0 || kernel.accesses[index].is_in_wrong_space)
      continue;
    const Origin& origin = context.graph[access.address].known.origin;
    if (context.program.bytes_of_variable(origin.root) != 0 && origin.space != Space::parameter)
      questions.push_back(index);
  }
  // Those that all threads make come first, since the limit that they put on the block may settle the others.
  std::ranges::stable_partition(questions, [&](int index) {
    return !is_picked_by_an_input(context.graph, context.program.accesses[index]);
  });
  for (const int index : questions) {
    context.warps.trim();
    kernel.accesses[index].bounds = BoundsJudge(shared, index).decide();
  }
}

}  // namespace wideload::analysis
