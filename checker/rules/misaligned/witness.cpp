#include "rules/misaligned/witness.h"

#include "analysis/naming.h"

namespace wideload::analysis {
namespace {

using Kind = Inputs::Kind;

constexpr std::size_t max_loops_tried = 4;

std::vector<Inputs> series(std::initializer_list<std::pair<Kind, int>> counts) {
  std::vector<Inputs> all;
  for (const auto& [kind, count] : counts) {
    for (int seed = 0; seed < count; ++seed) all.push_back({kind, seed});
  }
  return all;
}

}  // namespace

std::vector<Position> WitnessSearch::positions(const ptx::Dimensions& shape, Effort effort) const {
  std::vector<int> loops;
  for (int loop = access_.loop; loop >= 0 && loops.size() < max_loops_tried; loop = graph_.loops[loop].outer)
    loops.push_back(loop);
  const int warps = (shape.volume() + warp_size - 1) / warp_size;
  std::vector<Position> all{{}};
  if (graph_[access_.address].has(from_block) || graph_[access_.guard].has(from_block))
    all.push_back({.block = 1});
  for (const int loop : loops) all.push_back({.loop = loop, .iteration = 1});
  if (warps > 1) all.push_back({.warp = 1, .block = 1});
  if (route_ && route_->position.warp < warps) all.push_back(route_->position);
  if (effort == Effort::quick) return all;
  for (int warp = 1; warp < warps; ++warp) all.push_back({.warp = warp});
  all.push_back({.block = 2});
  all.push_back({.block = 3});
  for (const int loop : loops) all.push_back({.block = 1, .loop = loop, .iteration = 2});
  return all;
}

// Where a finished loop left an index may not be known, but its low bits often are.
Lanes WitnessSearch::low_bits(Warp& warp) {
  if (const Lanes whole = warp[access_.address]; whole.known() != 0) return whole;
  const int bits = std::min(access_.alignment_bits(), graph_[access_.address].width);
  const Polynomial residue = context_.unassumed.residue(access_.address, bits);
  const auto is_current = [&](Value atom) { return graph_.encloses(graph_[atom].loop, access_.loop); };
  return std::ranges::all_of(residue.atoms(), is_current) ? warp.value_of(residue) : Lanes{};
}

WitnessSearch::Outcome WitnessSearch::run(const ptx::Dimensions& shape, Inputs inputs, Effort effort,
                                          Passing passing) {
  if (graph_[access_.guard].has(from_hidden_test)) passing = Passing::certain;
  for (const auto& [leaf, value] : route_ ? route_->inputs.choices : std::vector<Choice>{}) {
    if (!inputs.chosen(leaf)) inputs = inputs.with(leaf, value);
  }
  Outcome outcome;
  u64 excesses = 0;  // A bit for each amount seen.
  for (const Position& position : positions(shape, effort)) {
    Warp& warp = context_.warps[{shape, inputs, position, Purpose::witness}];
    const LaneMask possible = warp.maybe_passing(access_.guard);
    outcome.may_be_reached |= possible != 0;
    LaneMask lanes = passing == Passing::certain ? warp.passing(access_.guard) : possible;
    if (lanes == 0) continue;
    const Lanes addresses = low_bits(warp);
    for (lanes &= addresses.known(); lanes != 0; lanes &= lanes - 1) {
      const int lane = first_lane(lanes);
      const u64 excess = addresses[lane] & low_mask(access_.alignment_bits());
      excesses |= u64{1} << excess % 64;
      if (excess != 0 && !outcome.off) outcome.off = {warp.scenario(), lane, static_cast<int>(excess)};
    }
    if (outcome.off) outcome.off->threads_differ = !std::has_single_bit(excesses);
    if (outcome.off && (effort == Effort::quick || outcome.off->threads_differ)) break;
  }
  return outcome;
}

bool WitnessSearch::follow(Value predicate, const Inputs& from, int freedoms) {
  const Scenario start{context_.shapes[0], from, {.block = 1}, Purpose::witness};
  Aim aim{.predicate = predicate, .loop = access_.loop, .freedoms = freedoms};
  aim.fixed.push_back(graph_[access_.address].known.origin.root);
  for (const Choice& choice : from.choices) aim.fixed.push_back(choice.leaf);
  route_ = context_.solver.solve(aim, {start});
  return route_.has_value();
}

// No thread is off in the outcome if some input gets to the access and keeps all threads aligned.
WitnessSearch::Outcome WitnessSearch::always_off_in(const ptx::Dimensions& shape, Excess excess,
                                                    Passing passing) {
  static const auto ordinary = series({{Kind::round, 3}, {Kind::uneven, 12}}),
                    unusual = series({{Kind::wild, 24}});
  const bool inputs_matter =
      graph_[access_.guard].has(from_run_time) || graph_[access_.address].has(from_run_time);
  Outcome all;
  for (const auto* family : {&ordinary, &unusual}) {
    for (const Inputs& inputs : *family) {
      if (inputs.moves_pointers() && excess == Excess::varying) continue;
      const Outcome outcome = run(shape, inputs, Effort::thorough, passing);
      all.may_be_reached |= outcome.may_be_reached;
      if (outcome.may_be_reached && !outcome.off && excess == Excess::varying) return outcome;
      if (!all.off) all.off = outcome.off;
      if (all.off && (excess == Excess::constant || !inputs_matter)) break;
    }
    if (all.off) break;
  }
  return all;
}

std::optional<Sighting> WitnessSearch::always_off(Excess excess) {
  // Threads that data picks are taken to pass, unless the kernel made that data itself.
  const Node& guard = graph_[access_.guard];
  const bool is_picked = excess == Excess::varying && guard.has(from_lane_data);
  if (is_picked && guard.has(from_own_memory | from_congruence)) return std::nullopt;
  const Passing passing = excess == Excess::varying && !is_picked ? Passing::certain : Passing::possible;

  std::optional<Sighting> first;
  for (const ptx::Dimensions& shape : context_.shapes) {
    Outcome outcome = always_off_in(shape, excess, passing);
    if (!outcome.may_be_reached && !route_ && follow(access_.guard, {}))
      outcome = always_off_in(shape, excess, passing);
    // The solver's choices do not vary, so they might be all that picks a thread which is off.
    if (!outcome.off || (route_ && excess == Excess::varying && !outcome.off->threads_differ))
      return std::nullopt;
    if (!first) first = outcome.off;
    first->is_picked_by_data = is_picked;
    first->threads_differ &= outcome.off->threads_differ;
  }
  return first;
}

std::optional<Sighting> WitnessSearch::off_under(const Inputs& inputs) {
  return run(route_ ? route_->shape : context_.shapes[0], inputs, Effort::quick, Passing::possible).off;
}

bool WitnessSearch::is_plainly_off() {
  Warp& warp = context_.warps[{context_.shapes[0], {Kind::uneven}, {}, Purpose::witness}];
  const Lanes addresses = warp[access_.address];
  const LaneMask lanes = warp.passing(access_.guard) & addresses.known();
  return lanes != 0 && (addresses[first_lane(lanes)] & low_mask(access_.alignment_bits())) != 0;
}

std::optional<Sighting> WitnessSearch::sometimes_off() {
  static const auto family = series({{Kind::uneven, 12}, {Kind::wild, 12}});
  for (const Inputs& inputs : family) {
    if (auto off = inputs.moves_pointers() ? std::nullopt : off_under(inputs)) return off;
  }
  return std::nullopt;
}

std::optional<Sighting> WitnessSearch::solved_off(const Inputs& from) {
  const Value excess = graph_.binary_with(Op::bit_and, access_.address, low_mask(access_.alignment_bits()));
  const Value is_off = graph_.negation(graph_.binary_with(Op::equal, excess, 0));
  return follow(graph_.both(access_.guard, is_off), from, any_block | any_shape) ? off_under(from)
                                                                                 : std::nullopt;
}

bool WitnessSearch::is_off_for_some_pointer() {
  static const auto family = series({{Kind::wild, 48}});
  return std::ranges::any_of(
      family, [&](const Inputs& inputs) { return inputs.moves_pointers() && off_under(inputs); });
}

std::optional<Sighting> WitnessSearch::off_for_a_slice(Value sliced) {
  const Parameter* pointer = context_.program.parameter_of(sliced);
  if (pointer == nullptr || pointer->data.alignment == 0 || !graph_[sliced].has(from_pointer))
    return std::nullopt;
  const u64 aligned = context_.warps.chooser.parameter(sliced, {});
  for (int offset = pointer->data.alignment; offset < access_.operand.alignment; offset *= 2) {
    const Inputs inputs = Inputs{}.with(sliced, aligned + offset);
    route_.reset();
    Outcome outcome = run(context_.shapes[0], inputs, Effort::quick, Passing::certain);
    if (!outcome.may_be_reached && follow(access_.guard, inputs))
      outcome = run(context_.shapes[0], inputs, Effort::quick, Passing::certain);
    if (outcome.off) return outcome.off;
  }
  route_.reset();
  return std::nullopt;
}

bool WitnessSearch::may_run() {
  static const auto family = series({{Kind::round, 3}, {Kind::uneven, 4}, {Kind::wild, 24}});
  const auto gets_there = [&](const Inputs& inputs) {
    return run(context_.shapes[0], inputs, Effort::thorough, Passing::possible).may_be_reached;
  };
  return std::ranges::any_of(family, gets_there) || follow(access_.guard, {});
}

Witness WitnessSearch::describe(const Sighting& sighting, const std::vector<Value>& inputs) {
  Witness witness =
      describe_witness(context_.program, access_, context_.warps[sighting.scenario], sighting.lane, inputs);
  witness.excess = sighting.excess;
  return witness;
}

}  // namespace wideload::analysis
