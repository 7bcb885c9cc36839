#include "rules/pattern.h"

#include <fmt/core.h>

#include "analysis/naming.h"
#include "rules/uncoalesced/strides.h"
#include "simulate/hardware.h"
#include "support/text.h"

namespace wideload::analysis {
namespace {

// "blocks of 32 x 8, cols = 1024"
std::string conditions_of(Context& context, const Access& access, const Observation& seen) {
  std::vector<std::string> parts;
  const ptx::Dimensions& shape = seen.scenario.shape;
  if (context.program.axes > 1) {
    parts.push_back(fmt::format("blocks of {} x {}{}{}", shape.x, shape.y,
                                shape.z > 1 ? fmt::format(" x {}", shape.z) : "",
                                seen.pattern.shape_is_guessed ? " (a guess; --block states it)" : ""));
  }
  const std::string inputs = describe_inputs(context.program, factors_of_lanes(context, access),
                                             context.warps[seen.scenario], first_lane(seen.pattern.lanes));
  if (!inputs.empty()) parts.push_back(inputs);
  const int iteration = seen.scenario.position.iteration;
  if (iteration > 0)
    parts.push_back(iteration == Position::last_iteration ? "the last iteration"
                                                          : fmt::format("iteration {}", iteration));
  return wideload::join(parts, ", ");
}

// Only the kernel itself can make a pointer to its shared or local memory, so one from outside is global.
Space space_of(const Graph& graph, const Access& access, const AccessFacts& facts) {
  const Value root = graph[access.address].known.origin.root;
  const bool is_from_outside =
      root != no_value && graph[root].op != Op::variable && !graph[root].has(from_own_memory);
  return facts.known_space() == Space::generic && is_from_outside ? Space::global : facts.known_space();
}

bool has_an_address_in_each_lane(AccessKind kind) {
  return kind == AccessKind::plain || kind == AccessKind::atomic || kind == AccessKind::async_copy ||
         kind == AccessKind::matrix;
}

}  // namespace

std::optional<Observation> Observer::observe(const Scenario& scenario, LaneMask lanes) {
  if (lanes == 0) return std::nullopt;
  Warp& warp = context_.warps[scenario];
  const Node& address = graph_[access_.address];
  const Lanes addresses = warp[access_.address];
  if ((lanes & ~addresses.known()) != 0) {
    obstacle_ = address.has(from_data) ? Reason::loaded_data : Reason::not_followed;
    return std::nullopt;
  }

  const Value root = address.known.origin.root;
  const i64 array_bytes = space_ == Space::shared ? context_.program.bytes_of_variable(root) : 0;
  const u64 start = root != no_value ? warp[root][first_lane(lanes)] : 0;
  const bool is_plain_load =
      access_.operand.kind == AccessKind::plain && access_.operand.direction == Direction::load;
  Pattern pattern{.lanes = lanes, .bytes = bytes_, .is_plain_load = is_plain_load};
  for (; lanes != 0; lanes &= lanes - 1) {
    const int lane = first_lane(lanes);
    const i64 offset = as_signed(addresses[lane] - start, address.width);
    if (array_bytes != 0 && (offset < 0 || offset >= array_bytes)) {
      obstacle_ = Reason::outside_its_array;
      return std::nullopt;
    }
    pattern.addresses[lane] =
        static_cast<i64>((offset + start % Target::cache_line_bytes) & -static_cast<u64>(bytes_));
  }
  (space_ == Space::shared ? count_passes : count_sectors)(pattern);
  return Observation{std::move(pattern), scenario};
}

std::optional<Observation> Observer::observe_passing(const std::optional<Scenario>& scenario, Value guard) {
  return scenario ? observe(*scenario, context_.warps[*scenario].maybe_passing(guard)) : std::nullopt;
}

// A stride that doubles, as in a reduction, conflicts most in the middle of its loop.
bool Observer::changes_with_iterations() {
  if (access_.loop < 0 || !graph_[access_.address].has(from_iteration)) return false;
  return std::ranges::any_of(context_.expansion.of(access_.address).terms(), [&](const Term& term) {
    const int ingredients = ingredients_of(graph_, term.monomial);
    return (ingredients & from_iteration) != 0 && (ingredients & from_thread) != 0;
  });
}

std::optional<Observation> Observer::under(const ptx::Dimensions& shape, Value guard) {
  std::optional<Observation> seen =
      observe_passing(context_.reach.scenario_for(guard, access_.loop, shape), guard);
  if (!seen || space_ != Space::shared) return seen;

  const bool varies = changes_with_iterations();
  for (int iteration = 1; iteration <= 3 && varies; ++iteration) {
    const auto then =
        observe_passing(context_.warps[seen->scenario].at(access_.loop, iteration).scenario(), guard);
    if (then && then->waste() > seen->waste()) seen = then;
  }
  // A pitch that the caller chooses may well be odd.
  if (seen->waste() > 1 && graph_[access_.address].has(from_run_time)) {
    for (const Inputs::Kind kind : {Inputs::Kind::uneven, Inputs::Kind::ones}) {
      const auto odd = observe({seen->scenario.shape, {kind}, seen->scenario.position}, seen->pattern.lanes);
      if (odd && odd->waste() < seen->waste()) seen = odd;
    }
  }
  seen->pattern.varies = varies;
  return seen;
}

std::optional<Observation> Observer::kindest() {
  std::optional<Observation> kindest;
  const bool is_guessed = has_a_guessed_shape(context_.program);
  const bool shape_matters =
      context_.program.axes > 1 || graph_[access_.address].has(from_shape) || !is_guessed;
  for (const ptx::Dimensions& shape : context_.shapes) {
    const auto seen = under(shape, access_.guard);
    if (seen &&
        (!kindest || (is_guessed ? seen->waste() < kindest->waste() : seen->waste() > kindest->waste())))
      kindest = seen;
    if (!shape_matters || (is_guessed && seen && seen->waste() <= 1)) break;
  }
  if (obstacle_ == Reason::not_reached && graph_[access_.address].has(from_lane_data))
    obstacle_ = Reason::loaded_data;
  if (kindest || obstacle_ != Reason::outside_its_array) return kindest;

  // An array that is too small for the usual launches tells of a smaller block, or of smaller sizes.
  for (const ptx::Dimensions& shape : other_shapes(context_.program)) {
    if (shape.volume() >= context_.shapes[0].volume()) continue;
    if (auto seen = under(shape, access_.guard)) return seen;
  }
  return under(context_.shapes[0],
               graph_.both(access_.guard, context_.is_inside_its_array(access_.address, bytes_)));
}

void judge_pattern(Context& context, const Families& families, int index, AccessFacts& facts) {
  const Access& access = context.program.accesses[index];
  if (access.address == no_value || facts.sass_count == 0 || !has_an_address_in_each_lane(facts.kind)) return;
  if (facts.is_in_wrong_space || facts.alignment.verdict == Alignment::Verdict::misaligned) return;
  if (context.graph[access.guard].known.bits.high == 0) return;
  const Space space = space_of(context.graph, access, facts);
  if (space == Space::generic)
    facts.pattern_unknown = context.program.module.is_debug ? Reason::debug_build : Reason::unknown_space;
  if (space != Space::global && space != Space::shared) return;

  const int sass_bytes =
      static_cast<int>(std::bit_floor<unsigned>(std::clamp(facts.sass_bytes, 1, Target::sector_bytes)));
  Observer observer(context, access, space,
                    facts.kind == AccessKind::matrix ? access.bytes_in_each_lane() : sass_bytes);
  std::optional<Observation> seen = observer.kindest();
  if (!seen) {
    facts.pattern_unknown = observer.obstacle();
    return;
  }
  Pattern& pattern = seen->pattern;
  if (seen->waste() > 1) {
    find_stride(pattern);
    pattern.shape_is_guessed =
        context.program.axes > 1 && context.shapes.size() > 1 && has_a_guessed_shape(context.program);
    pattern.conditions = conditions_of(context, access, *seen);
    pattern.is_fallback = context.reach.is_fallback(access, seen->scenario);
    if (space == Space::global) {
      pattern.record_bytes_used = record_bytes_used(context, families, index, pattern);
      pattern.stride_may_be_one = stride_may_be_one(context, families, index, observer, *seen);
    }
  }
  facts.pattern = std::move(pattern);
}

}  // namespace wideload::analysis
