#include "rules/out_of_bounds/judge.h"

#include <span>

#include "analysis/naming.h"
#include "prove/inequalities.h"
#include "rules/out_of_bounds/witness.h"

namespace wideload::analysis {
namespace {

using Cause = Overrun::Cause;
using Threads = StraySearch::Threads;
using Verdict = Bounds::Verdict;

constexpr i64 largest_limit = 1 << 17;  // No array of a known size is indexed past it in practice.
constexpr std::size_t max_leaves_tried = 3, max_provers_held = 64;
constexpr int max_searches = 24;  // For limits, in one kernel.

// What a proof may take for granted.
struct Hypothesis {
  int threads = 0;        // The most in a block, or zero for as many as it may have.
  Value leaf = no_value;  // A parameter or a load that lies between 0 and `most`.
  i64 most = 0;
  int ignored_caps = 0;

  auto operator<=>(const Hypothesis&) const = default;
};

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

class BoundsJudge {
 public:
  BoundsJudge(Context& context, KernelFacts& kernel)
      : context_(context), graph_(context.graph), program_(context.program), kernel_(kernel) {
    for (Value value = 0; value < graph_.size(); ++value) {
      if (graph_[value].op == Op::special && graph_[value].detail < block_index)
        block_registers_.push_back(value);
    }
    const auto& largest = program_.kernel.largest_block;
    most_threads_ = threads_needed_ = largest ? largest->volume() : Target::max_threads;
  }

  void judge(int index) {
    index_ = index;
    access_ = &program_.accesses[index];
    if (access_->address == no_value || access_->operand.bytes == 0) return;
    const Origin& origin = graph_[access_->address].known.origin;
    array_bytes_ = program_.bytes_of_variable(origin.root);
    if (array_bytes_ == 0 || origin.space == Space::parameter || kernel_.accesses[index].is_in_wrong_space)
      return;
    constexpr int matrix_row_bytes = 16;
    bytes_ = access_->operand.kind == AccessKind::matrix ? matrix_row_bytes : access_->operand.bytes;
    if (provers_.size() > max_provers_held) provers_.clear();
    kernel_.accesses[index].bounds = decide();
  }

 private:
  struct Prover {
    Inequalities inequalities;
    std::unordered_map<Value, Range> ranges{};  // Unrolled accesses share all but a constant.
  };

  Premises premises_of(const Hypothesis& hypothesis) const {
    Premises premises{.ignored_caps = hypothesis.ignored_caps};
    for (const auto& [value, fact] : context_.assumed) {
      const i64 given = as_signed(fact.value, graph_[value].width);
      if (fact.modulus == 0) premises.ranges[value] = {given, given};
    }
    for (const Value value : hypothesis.threads > 0 ? block_registers_ : std::vector<Value>{}) {
      const bool is_size = graph_[value].detail >= block_size;
      premises.ranges[value] = is_size ? Range{1, hypothesis.threads} : Range{0, hypothesis.threads - 1};
    }
    if (hypothesis.leaf != no_value) premises.ranges[hypothesis.leaf] = {0, hypothesis.most};
    return premises;
  }

  Range range_of(Value value, Value guard, const Hypothesis& hypothesis) {
    const Node& node = graph_[value];
    const bool has_offset =
        node.op == Op::add && graph_[node.b].is_constant() && node.known.origin.is_address();
    const Wide offset = has_offset ? as_signed(graph_[node.b].detail, node.width) : 0;
    auto prover = provers_.find({guard, hypothesis});
    if (prover == provers_.end())
      prover = provers_
                   .emplace(std::pair(guard, hypothesis),
                            Prover{{graph_, context_.induction, guard, premises_of(hypothesis)}})
                   .first;
    const auto [range, added] = prover->second.ranges.try_emplace(has_offset ? node.a : value);
    if (added) range->second = prover->second.inequalities.range_of(range->first);
    return {range->second.low + offset, range->second.high + offset};
  }

  Range offsets(const Hypothesis& hypothesis) {
    return range_of(access_->address, access_->guard, hypothesis);
  }

  // Most indices need no test, and a prover without a guard serves the whole kernel.
  bool is_proved(const Hypothesis& hypothesis) {
    const Range inside{0, array_bytes_ - bytes_};
    return range_of(access_->address, graph_.truth(true), hypothesis).is_within(inside) ||
           offsets(hypothesis).is_within(inside);
  }

  bool has_free_shape() const { return !program_.setting.block; }
  bool has_one_axis() const { return program_.axes == 1; }

  // The most threads for which the access is proved inside, up to what earlier accesses need anyway.
  std::optional<int> limit_on_threads() {
    if (!has_free_shape() || !has_one_axis()) return std::nullopt;
    if (threads_needed_ < most_threads_ && is_proved({threads_needed_})) return threads_needed_;
    if (!is_proved({1}) || ++searches_ > max_searches) return std::nullopt;
    return largest_where(1, threads_needed_,
                         [&](i64 threads) { return is_proved({static_cast<int>(threads)}); });
  }

  Requirement at_most(int threads) const {
    return Requirement::bound(Expression::symbol("blockDim.x"), threads);
  }

  // An address that was masked or flipped as a whole may mean something that the simulation does not know.
  bool is_array_plus_offset() {
    const Value root = graph_[access_->address].known.origin.root;
    const Polynomial offset = context_.expansion.of(access_->address).plus(Polynomial::atom(root), -1);
    return std::ranges::all_of(offset.atoms(), [&](Value atom) {
      return graph_[atom].known.origin.kind == Origin::Kind::number || graph_[atom].op == Op::select;
    });
  }

  Bounds outside(const Stray& stray, Cause cause, const std::vector<Value>& inputs = {}) {
    kernel_.overruns.push_back(
        {index_, cause, array_bytes_,
         describe_witness(program_, *access_, context_.warps[stray.scenario], stray.lane, inputs)});
    return {Verdict::outside};
  }

  // A block that is too large is a matter for callers, unless the kernel shows that it expects one.
  Bounds within_blocks_of(int threads) {
    const bool is_declared = program_.kernel.largest_block.has_value();
    const bool is_capped = threads < warp_size && offsets({}).high == offsets({Target::max_threads / 2}).high;
    if ((is_declared || is_capped) && is_array_plus_offset()) {
      StraySearch search(context_, *access_, bytes_);
      const auto stray = search.find(context_.shapes[0], is_declared ? Threads::all : Threads::first_warp);
      if (stray && search.limiting_leaves(*stray).empty()) {
        const Cause cause = !is_declared          ? Cause::tested_thread
                            : threads < warp_size ? Cause::nothing
                                                  : Cause::launch_bounds;
        return outside(*stray, cause);
      }
    }
    threads_needed_ = threads;
    return {.verdict = Verdict::inside, .needs = {at_most(threads)}};
  }

  // The fewest threads that a witness of an undeclared block stands for.
  int witness_threads() const { return has_free_shape() ? 1 : 0; }

  std::vector<Requirement> limit_on(const std::vector<Value>& leaves) {
    const int threads =
        has_free_shape() && has_one_axis() && threads_needed_ < most_threads_ ? threads_needed_ : 0;
    for (const Value leaf : std::span(leaves).first(std::min(leaves.size(), max_leaves_tried))) {
      const auto holds = [&](i64 most) { return is_proved({threads, leaf, most}); };
      const i64 widest = std::min<i64>(largest_limit, low_mask(graph_[leaf].width - 1));
      if (graph_[leaf].width < 16 || !holds(1)) continue;
      const auto known = limits_.find(leaf);
      if (known == limits_.end() || !holds(known->second)) {
        if (++searches_ > max_searches) break;
        limits_[leaf] = largest_where(1, known == limits_.end() ? widest : known->second, holds);
      }
      std::vector needs{Requirement::bound(express(program_, leaf), limits_[leaf])};
      if (threads != 0) needs.push_back(at_most(threads));
      if (limits_[leaf] < widest) return needs;
    }
    return {};
  }

  // The most that the access's guard admits of an input, if that is of an array's size.
  std::optional<u64> cap_on(Value leaf) {
    if (!graph_[leaf].has(from_run_time) || graph_[leaf].op > Op::load || graph_[leaf].width < 32)
      return std::nullopt;
    const Wide most = range_of(leaf, access_->guard, {}).high;
    return most > 0 && most < largest_limit * warp_size ? std::optional<u64>(most) : std::nullopt;
  }

  // Whether a test or a clamp of the kernel's own is what limits the input, and it is not tight enough.
  bool is_tested(const std::vector<Value>& free_leaves, StraySearch& search, const Stray& stray) {
    if (std::ranges::any_of(free_leaves, [&](Value leaf) { return search.runs_away(stray, leaf); }))
      return false;
    // The index of a loop that the compiler unrolled is seldom bounded by proof, though its limit is.
    if (free_leaves.size() == 1 && stray.scenario.position.loop >= 0 &&
        (cap_on(free_leaves[0]) || search.is_clamped(stray, free_leaves[0])))
      return true;
    const auto in_address = std::ranges::count_if(leaves_of(graph_, {access_->address}), [&](Value leaf) {
      return std::ranges::count(free_leaves, leaf) != 0;
    });
    if (in_address > 1) return false;
    const int caps = in_address == 1 ? from_run_time : from_run_time | from_iteration;
    const Range tested = offsets({witness_threads()});
    return tested.high < largest_limit * bytes_ * warp_size && tested.high > array_bytes_ - bytes_ &&
           tested.high < offsets({.threads = witness_threads(), .ignored_caps = caps}).high;
  }

  std::optional<Stray> find_stray(StraySearch& search) {
    if (!has_free_shape()) return find_stray(search, context_.shapes[0], Threads::all);
    auto stray = find_stray(search, context_.shapes[0], Threads::first);
    if (stray && search.holds_for_any_shape(*stray)) return stray;
    // A loop in steps of the block's size deals the last index to any thread.
    stray = search.hangs_on_the_shape() ? find_stray(search, {1}, Threads::first) : std::nullopt;
    return stray && search.holds_for_any_shape(*stray) ? stray : std::nullopt;
  }

  std::optional<Stray> find_stray(StraySearch& search, const ptx::Dimensions& shape, Threads threads) {
    if (auto stray = search.find(shape, threads)) return stray;
    if (!graph_[access_->address].has(from_run_time) &&
        !graph_[access_->guard].has(from_run_time | from_pointer))
      return std::nullopt;

    // Round sizes miss what a test admits last, and what lies behind a flag.
    Inputs highest;
    for (const Value leaf : leaves_of(graph_, {access_->guard})) {
      if (const auto most = cap_on(leaf)) highest = highest.with(leaf, *most);
    }
    const Range range = offsets({witness_threads()});
    const bool is_near = range.high < largest_limit * bytes_ * warp_size && range.low > -largest_limit;
    if (range.is_within({0, array_bytes_ - bytes_}) || (!is_near && highest.choices.empty()))
      return std::nullopt;
    return search.solve(shape, threads, highest);
  }

  Reason reason() {
    const Node& address = graph_[access_->address];
    if (program_.module.is_debug) return Reason::debug_build;
    if (address.has(from_data)) return Reason::loaded_data;
    return address.has(from_block) || (has_free_shape() && is_proved({1})) ? Reason::unknown_launch
                                                                           : Reason::not_bounded;
  }

  Bounds decide() {
    if (graph_[access_->guard].known.bits.high == 0 || is_proved({})) return {Verdict::inside};
    if (const auto threads = limit_on_threads()) return within_blocks_of(*threads);
    // If the first thread is proved inside, no witness stands for every shape.
    if ((has_free_shape() && is_proved({1})) || !is_array_plus_offset())
      return {Verdict::not_judged, reason()};

    StraySearch search(context_, *access_, bytes_);
    const auto stray = find_stray(search);
    if (!stray) return {Verdict::not_judged, reason()};
    const std::vector<Value> leaves = search.limiting_leaves(*stray);
    if (std::ranges::any_of(leaves, [&](Value leaf) {
          return graph_[leaf].op == Op::special && graph_[leaf].has(from_shape);
        }))
      return {Verdict::not_judged, Reason::unknown_launch};

    std::vector<Value> free_leaves = leaves;
    std::erase_if(free_leaves, [&](Value leaf) {
      return !graph_[leaf].has(from_run_time) || context_.warps.chooser.is_fixed(leaf);
    });
    if (free_leaves.empty()) {
      const bool is_assumed =
          std::ranges::any_of(leaves, [&](Value leaf) { return context_.warps.chooser.is_fixed(leaf); });
      return outside(*stray, is_assumed ? Cause::assumption : Cause::nothing, leaves);
    }
    Bounds bounds = outside(
        *stray, is_tested(free_leaves, search, *stray) ? Cause::tested_input : Cause::free_input, leaves);
    bounds.needs = limit_on(free_leaves);
    return bounds;
  }

  Context& context_;
  Graph& graph_;
  const Program& program_;
  KernelFacts& kernel_;
  std::vector<Value> block_registers_;
  int most_threads_, threads_needed_;
  int searches_ = 0;
  std::map<Value, i64> limits_;  // That earlier accesses need.
  std::map<std::pair<Value, Hypothesis>, Prover> provers_;

  // The access at hand.
  int index_ = 0, bytes_ = 0;
  const Access* access_ = nullptr;
  i64 array_bytes_ = 0;
};

}  // namespace

void judge_bounds(Context& context, KernelFacts& kernel) {
  BoundsJudge judge(context, kernel);
  for (int index = 0; index < std::ssize(kernel.accesses); ++index) {
    context.warps.trim();
    judge.judge(index);
  }
}

}  // namespace wideload::analysis
