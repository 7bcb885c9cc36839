#include "rules/misaligned/witness.h"

#include <fmt/core.h>

#include "analysis/naming.h"

namespace wideload::analysis {
namespace {

using Kind = Inputs::Kind;

std::vector<Inputs> series(std::initializer_list<std::pair<Kind, int>> counts) {
  std::vector<Inputs> all;
  for (const auto& [kind, count] : counts) {
    for (int seed = 0; seed < count; ++seed) all.push_back({kind, seed});
  }
  return all;
}

}  // namespace

std::vector<Position> WitnessSearch::positions(const ptx::Dimensions& shape, bool thorough) const {
  const Graph& graph = context_.graph;
  const int ingredients = graph[access_.address].known.ingredients | graph[access_.guard].known.ingredients;
  const int warps = (shape.volume() + warp_size - 1) / warp_size;
  const int nesting = access_.loop < 0 ? 0 : std::min(graph.loops[access_.loop].nesting, 4);
  std::vector<Position> all{{}};
  if ((ingredients & from_block) != 0) all.push_back({.block = 1});
  for (int level = nesting; level > 0; --level) all.push_back({.iteration = 1, .nesting = level});
  if (warps > 1) all.push_back({.warp = 1, .block = 1});
  if (!thorough) return all;
  for (int warp = 1; warp < warps; ++warp) all.push_back({.warp = warp});
  all.push_back({.block = 2});
  all.push_back({.block = 3});
  for (int level = nesting; level > 0; --level) all.push_back({.block = 1, .iteration = 2, .nesting = level});
  return all;
}

// Where a finished loop left an index is not known, but its low bits often are.
Lanes WitnessSearch::low_bits(Warp& warp) {
  if (const Lanes& whole = warp[access_.address]; whole.known != 0) return whole;
  const Graph& graph = context_.graph;
  const int bits = std::min(std::countr_zero(static_cast<unsigned>(access_.operand.alignment)),
                            graph[access_.address].width);
  const Polynomial residue = context_.unassumed.residue(access_.address, bits);
  for (const Term& term : residue.terms()) {
    for (const Value atom : term.monomial.atoms()) {
      if (!graph.encloses(graph[atom].loop, access_.loop)) return {};
    }
  }
  return warp.value_of(residue);
}

WitnessSearch::Outcome WitnessSearch::run(const ptx::Dimensions& shape, const Inputs& inputs, bool thorough,
                                          bool needs_certainty) {
  const Node& guard = context_.graph[access_.guard];
  needs_certainty |= guard.has(from_hidden_test);
  Outcome outcome;
  u64 excesses = 0;
  for (const Position& position : positions(shape, thorough)) {
    Warp& warp = context_.warps[{shape, inputs, position, true}];
    LaneMask lanes = needs_certainty ? warp.passing(access_.guard) : warp.maybe_passing(access_.guard);
    outcome.may_be_reached |= warp.maybe_passing(access_.guard) != 0;
    if (lanes == 0) continue;
    const Lanes addresses = low_bits(warp);
    for (lanes &= addresses.known; lanes != 0; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      const u64 excess = addresses.values[lane] % access_.operand.alignment;

      excesses |= u64{1} << excess % 64;
      if (excess != 0 && !outcome.off) outcome.off = {warp.scenario(), lane, static_cast<int>(excess)};
    }
    if (outcome.off) outcome.off->threads_differ = !std::has_single_bit(excesses);
    if (outcome.off && (!thorough || outcome.off->threads_differ)) break;
  }
  return outcome;
}

std::optional<Sighting> WitnessSearch::always_off(bool same_for_all) {
  // Threads that data picks are taken to pass, unless the kernel made that data itself.
  const Node& guard = context_.graph[access_.guard];
  const bool is_picked = !same_for_all && guard.has(from_lane_data);
  if (is_picked && (guard.has(from_own_memory) || guard.has(from_congruence))) return std::nullopt;
  static const auto ordinary = series({{Kind::round, 3}, {Kind::uneven, 12}}),
                    unusual = series({{Kind::wild, 24}});
  const bool ignores_inputs = !context_.graph[access_.guard].has(from_run_time) &&
                              !context_.graph[access_.address].has(from_run_time);
  std::optional<Sighting> first;
  for (const ptx::Dimensions& shape : context_.shapes) {
    std::optional<Sighting> found;
    for (const auto* inputs : {&ordinary, &unusual}) {
      for (const Inputs& input : *inputs) {
        if (input.moves_pointers() && !same_for_all) continue;
        const Outcome outcome = run(shape, input, true, !same_for_all && !is_picked);
        if (outcome.may_be_reached && !outcome.off && !same_for_all) return std::nullopt;
        if (!found) found = outcome.off;
        if (found && (same_for_all || ignores_inputs)) break;
      }
      if (found) break;
    }
    if (!found) return std::nullopt;
    if (!first) first = found;
    first->is_picked_by_data = is_picked;
    first->threads_differ &= found->threads_differ;
  }
  return first;
}

std::optional<Sighting> WitnessSearch::sometimes_off() {
  static const auto inputs = series({{Kind::uneven, 12}, {Kind::wild, 12}});
  for (const Inputs& input : inputs) {
    if (input.moves_pointers()) continue;
    if (const auto off = run(context_.shapes[0], input, false, false).off) return off;
  }
  return std::nullopt;
}

bool WitnessSearch::is_off_for_some_pointer() {
  static const auto inputs = series({{Kind::wild, 48}});
  const Value root = context_.graph[access_.address].known.origin.root;
  const Parameter* pointer = context_.program.parameter_of(root);
  const int promised = pointer != nullptr ? std::max(pointer->data.element_bytes, 1) : 1;
  return std::ranges::any_of(inputs, [&](const Inputs& input) {
    if (!input.moves_pointers() ||
        (pointer != nullptr && context_.warps.chooser.parameter(root, input) % promised != 0))
      return false;
    return run(context_.shapes[0], input, false, false).off.has_value();
  });
}

std::optional<Sighting> WitnessSearch::off_for_a_slice(Value sliced) {
  const Parameter* pointer = context_.program.parameter_of(sliced);
  if (pointer == nullptr || pointer->data.alignment == 0) return std::nullopt;
  for (Inputs input : series({{Kind::round, 2}, {Kind::mixed, 4}})) {
    input.moved = sliced;
    for (input.moved_by = pointer->data.alignment; input.moved_by < access_.operand.alignment;
         input.moved_by *= 2) {
      if (const auto off = run(context_.shapes[0], input, false, true).off) return off;
    }
  }
  return std::nullopt;
}

bool WitnessSearch::may_run() {
  static const auto inputs = series({{Kind::round, 3}, {Kind::uneven, 4}, {Kind::wild, 24}});
  return std::ranges::any_of(inputs, [&](const Inputs& input) {
    return std::ranges::any_of(positions(context_.shapes[0], true), [&](const Position& position) {
      return context_.warps[{context_.shapes[0], input, position, true}].maybe_passing(access_.guard) != 0;
    });
  });
}

Witness WitnessSearch::describe(const Sighting& sighting, const std::vector<Value>& inputs) {
  Warp& warp = context_.warps[sighting.scenario];
  const Lanes& address = warp[access_.address];
  Witness witness{describe_thread(context_.program, warp, sighting.lane),
                  describe_inputs(context_.program, inputs, warp, sighting.lane), std::nullopt,
                  sighting.excess};
  if (const Inputs& chosen = sighting.scenario.inputs; chosen.moved != no_value) {
    witness.inputs = fmt::format("{} % {} = {}", analysis::describe(context_.program, chosen.moved),
                                 access_.operand.alignment, chosen.moved_by);
  }
  if (const Value root = context_.graph[access_.address].known.origin.root;
      root != no_value && has_lane(address.known, sighting.lane)) {
    witness.offset = as_signed(address.values[sighting.lane] - warp[root].values[sighting.lane],
                               context_.graph[access_.address].width);
  }
  return witness;
}

}  // namespace wideload::analysis
