#include "rules/launch/extents.h"

#include "analysis/naming.h"
#include "rules/index_overflow/narrowings.h"
#include "rules/launch/breach.h"

namespace wideload::analysis {
namespace {

using Cause = Breach::Cause;
using Topic = Breach::Topic;

constexpr std::size_t max_inputs = 6;
constexpr std::size_t max_copies = 8;
constexpr u64 round_size = 1024;

// Where an access has to stay, in the launcher's values.
struct Extent {
  Value bytes;
  Value start;  // Of the kernel's pointer or variable within it.
  Breach::Array array;
};

class ExtentJudge {
 public:
  ExtentJudge(Host& host, Binding& binding, Context& context, KernelFacts& kernel,
              const std::vector<int>& copies)
      : host_(host),
        binding_(binding),
        context_(context),
        graph_(context.graph),
        kernel_(kernel),
        copies_(copies),
        index_(copies.back()),
        access_(context.program.accesses[index_]),
        root_(graph_[access_.address].known.origin.root) {}

  // Returns whether the line stays inside at the largest inputs.
  bool judge() {
    const auto extent = extent_of_the_array();
    if (!extent && !is_large()) return false;
    std::set<Value> used;
    Value guard = host_.graph.truth(false);
    for (const int index : copies_) {
      const Access& copy = context_.program.accesses[index];
      std::ranges::copy(binding_.sources_of(copy, {copy.address}), std::inserter(used, used.end()));
      guard = host_.graph.either(guard, binding_.guard_of(copy));
    }
    std::erase_if(used, [&](Value leaf) {
      return host_.graph[leaf].has(from_pointer) && host_.source_of(leaf) != host::Source::opaque;
    });
    const bool is_dynamic = extent && extent->array == Breach::Array::dynamic_shared;
    // With no dynamic shared memory at all, it does not matter which block the card's properties pick.
    if (is_dynamic && host_.graph[extent->bytes].is(0))
      std::erase_if(used, [&](Value leaf) { return only_sets_the_shape(leaf); });
    if (!binding_.are_known({used.begin(), used.end()})) return false;
    // A function that was not read may rule out the inputs that fail. Few of them test shared memory's size.
    may_be_ruled_out_ = binding_.may_hide_a_test(host_.leaves_in({guard})) ||
                        binding_.may_have_been_set({used.begin(), used.end()});
    if (may_be_ruled_out_ && !is_dynamic) return false;
    runs_ = host_.graph.both(binding_.launch.guard, binding_.is_valid());
    std::ranges::copy_if(used, std::back_inserter(inputs_),
                         [&](Value leaf) { return host_.source_of(leaf) == host::Source::input; });
    if (inputs_.empty() && !may_be_ruled_out_) judge_index_width();
    // A size that is given apart from what the kernel is told may be anything.
    if (!extent || inputs_.size() > max_inputs ||
        !std::ranges::includes(used, host_.leaves_in({extent->bytes})))
      return false;
    if (extent->array == Breach::Array::declared && !inputs_.empty()) return judge_at_the_caps(*extent);
    return judge_bounds(*extent) && used.empty();
  }

 private:
  std::optional<Extent> extent_of_the_array() {
    const Node& root = graph_[root_];
    const Value zero = host_.values.constant(0);
    if (const i64 bytes = context_.program.bytes_of_variable(root_); bytes != 0) {
      const bool is_open = std::ranges::any_of(copies_, [&](int index) {
        return kernel_.accesses[index].bounds.verdict != Bounds::Verdict::inside;
      });
      return is_open ? std::optional(Extent{host_.values.constant(bytes), zero, Breach::Array::declared})
                     : std::nullopt;
    }
    if (root.op == Op::variable && root.known.origin.space == Space::shared)
      return Extent{binding_.launch.shared_bytes, zero, Breach::Array::dynamic_shared};
    if (context_.program.parameter_of(root_) == nullptr) return std::nullopt;
    const Value pointer = binding_.argument(root_), allocation = host_.graph[pointer].known.origin.root;
    const Value bytes = host_.values.about(allocation).bytes;
    if (bytes == no_value) return std::nullopt;
    return Extent{bytes, host_.graph.binary(Op::sub, pointer, allocation), Breach::Array::allocation};
  }

  bool only_sets_the_shape(Value leaf) {
    const auto is_passed = [&](Value parameter) {
      return std::ranges::count(host_.leaves_in({binding_.argument(parameter)}), leaf) != 0;
    };
    return host_.source_of(leaf) != host::Source::input &&
           std::ranges::none_of(context_.parameters, is_passed);
  }

  // No product of smaller numbers passes 31 bits, unless it has three factors.
  bool is_large() {
    constexpr u64 large = 1 << 10;
    const auto is_large_constant = [&](Value value) {
      return host_.graph[value].is_constant() && host_.graph[value].detail >= large;
    };
    return std::ranges::any_of(binding_.launch.grid, is_large_constant) ||
           std::ranges::any_of(context_.parameters, [&](Value parameter) {
             return is_large_constant(binding_.argument(parameter));
           });
  }

  void judge_index_width() {
    const Space space = kernel_.accesses[index_].known_space();
    const auto inputs =
        space == Space::global || space == Space::generic ? host_.solve(runs_, {}) : std::nullopt;
    if (!inputs) return;
    const Narrowings narrowings = narrowings_in(context_, access_.address);
    for (const Scenario& scenario :
         narrowings.all.empty() ? std::vector<Scenario>{} : binding_.probes(*inputs, access_)) {
      Warp& warp = context_.warps[scenario];
      for (const Narrowing& narrowing : narrowings.all) {
        const Lanes indices = warp.value_of(narrowing.index);
        const LaneMask lanes = indices.known() & warp.passing(access_.guard);
        const int lane = std::bit_width(lanes) - 1;
        if (lanes == 0 || static_cast<i64>(indices[lane]) <= narrowing.most) continue;
        Breach& breach =
            kernel_.launches.breaches.emplace_back(breach_at(binding_, Topic::index_width, index_));
        breach.cause = Cause::certain;
        breach.witness = binding_.describe(access_, {scenario, lane});
        breach.passed = static_cast<i64>(indices[lane]);
        return;
      }
    }
  }

  struct Trial {
    bool gets_there = false;
    std::optional<Breach> breach{};
  };

  Trial run(const Extent& extent, const Inputs& wanted) {
    auto inputs = host_.solve(runs_, wanted, inputs_);
    if (!inputs) inputs = host_.solve(runs_, wanted);
    const auto bytes = inputs ? host_.value_under(*inputs, extent.bytes) : std::nullopt;
    const auto start = inputs ? host_.value_under(*inputs, extent.start) : std::nullopt;
    if (!bytes || !start || static_cast<i64>(*bytes) < 0) return {};
    Trial trial;
    for (auto index = copies_.begin(); index != copies_.end() && !trial.breach; ++index)
      run_copy(*index, *inputs, static_cast<i64>(*start), static_cast<i64>(*bytes), trial);
    if (trial.breach) trial.breach->array = extent.array;
    return trial;
  }

  void run_copy(int index, const Inputs& inputs, i64 start, i64 bytes, Trial& trial) {
    const Access& access = context_.program.accesses[index];
    for (const Scenario& scenario : binding_.probes(inputs, access)) {
      Warp& warp = context_.warps[scenario];
      const Lanes addresses = warp[access.address];
      for (LaneMask lanes = warp.passing(access.guard) & addresses.known(); lanes != 0; lanes &= lanes - 1) {
        const int lane = first_lane(lanes);
        const Wide offset =
            Wide{as_signed(addresses[lane] - warp[root_][lane], graph_[access.address].width)} + start;
        trial.gets_there = true;
        if (offset >= 0 && offset + access.bytes_in_each_lane() <= bytes) continue;
        Breach& breach = trial.breach.emplace(breach_at(binding_, Topic::bounds, index));
        breach.witness = binding_.describe(access, {scenario, lane});
        breach.witness.inputs = host_.describe_inputs(inputs, inputs_);
        breach.array_bytes = static_cast<i64>(Wide{bytes} - start);
        return;
      }
    }
  }

  Inputs all_at(u64 size) const {
    Inputs inputs;
    for (const Value leaf : inputs_)
      inputs = inputs.with(leaf, std::min(size, host_.graph[leaf].known.bits.high));
    return inputs;
  }

  bool is_always_outside(const Extent& extent) {
    std::vector<Inputs> others;
    for (const u64 size : {1, 2, 4, 32, 64, 256, 65536}) others.push_back(all_at(size));
    for (const Value leaf : inputs_) {
      for (const u64 size : {0, 1, 32, 65536}) {
        const u64 fitting = std::min(size, host_.graph[leaf].known.bits.high);
        others.insert(others.end(), {all_at(round_size).with(leaf, fitting), all_at(1).with(leaf, fitting)});
      }
    }
    return inputs_.empty() || std::ranges::none_of(others, [&](const Inputs& inputs) {
             const Trial trial = run(extent, inputs);
             return trial.gets_there && !trial.breach;
           });
  }

  // Returns whether it gets there and stays inside.
  bool judge_bounds(const Extent& extent) {
    Trial trial = run(extent, all_at(round_size));
    const bool is_inside = trial.gets_there && !trial.breach;
    if (trial.breach && is_always_outside(extent)) {
      if (!may_be_ruled_out_) trial.breach->cause = Cause::certain;
    } else if (is_inside && !host_.leaves_in({extent.bytes}).empty() &&
               extent.array == Breach::Array::allocation) {
      trial = run(extent, all_at(round_size + 1));  // A grid that is rounded up, and no test in the kernel.
    } else if (inputs_.size() != 1 || extent.array != Breach::Array::dynamic_shared) {
      return is_inside;
    }
    if (trial.breach) kernel_.launches.breaches.push_back(*std::move(trial.breach));
    return is_inside;
  }

  // The kernel's own rule has told what free inputs do to an array of a fixed size.
  bool judge_at_the_caps(const Extent& extent) {
    Inputs largest;
    std::vector<Value> free;
    for (const Value leaf : inputs_) {
      const Wide most = binding_.range_of(leaf, binding_.launch.guard).high;
      if (most >= 0 && most < largest_cap) largest = largest.with(leaf, static_cast<u64>(most));
      if (most < 0 || most >= largest_cap) free.push_back(leaf);
    }
    Trial trial = run(extent, largest);
    if (!trial.breach) return trial.gets_there && free.empty();
    const bool is_certain = is_always_outside(extent);
    if (!is_certain && (!free.empty() || inputs_.size() > 1 || host_.graph[inputs_[0]].width < 32))
      return false;
    trial.breach->cause = is_certain ? Cause::certain : Cause::admitted;
    kernel_.launches.breaches.push_back(*std::move(trial.breach));
    return false;
  }

  Host& host_;
  Binding& binding_;
  Context& context_;
  Graph& graph_;
  KernelFacts& kernel_;
  const std::vector<int>& copies_;  // That unrolling made of one line.
  const int index_;
  const Access& access_;
  const Value root_;
  Value runs_ = no_value;
  bool may_be_ruled_out_ = false;
  std::vector<Value> inputs_;
};

}  // namespace

std::set<int> judge_extents(Host& host, Binding& binding, Context& context, KernelFacts& kernel) {
  std::map<std::tuple<std::vector<SourceLine>, Value, Direction>, std::vector<int>> lines;
  for (int index = 0; index < std::ssize(kernel.accesses); ++index) {
    const Access& access = context.program.accesses[index];
    const AccessFacts& facts = kernel.accesses[index];
    const bool is_plain = facts.kind == AccessKind::plain || facts.kind == AccessKind::atomic ||
                          facts.kind == AccessKind::matrix ||
                          (facts.kind == AccessKind::async_copy && access.used_bytes != 0);
    if (access.address == no_value || !is_plain || facts.is_in_wrong_space || facts.in_math_library) continue;
    const Node& address = context.graph[access.address];
    if (address.known.origin.root == no_value || address.has(from_data) ||
        context.graph[access.guard].has(from_data))
      continue;
    lines[{context.program.module.lines.trace(facts.site.source), address.known.origin.root, facts.direction}]
        .push_back(index);
  }
  std::set<int> inside;
  for (const auto& [line, all] : lines) {
    // The first and the last copies reach furthest.
    std::vector<int> copies = all;
    if (copies.size() > max_copies)
      copies.erase(copies.begin() + max_copies / 2, copies.end() - max_copies / 2);
    context.warps.trim();
    if (ExtentJudge(host, binding, context, kernel, copies).judge()) inside.insert(all.begin(), all.end());
  }
  return inside;
}

}  // namespace wideload::analysis
