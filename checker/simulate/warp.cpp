#include "simulate/warp.h"

namespace wideload::analysis {
namespace {

constexpr u64 blocks_on_each_axis = 4;
constexpr std::size_t max_values_held = 200'000;

template <class Compute>
Lanes each_lane(LaneMask known, Compute compute) {
  Lanes lanes{.known = known};
  for (int lane = 0; lane < warp_size; ++lane) lanes.values[lane] = compute(lane);
  return lanes;
}

}  // namespace

Lanes Lanes::all(u64 value) {
  return each_lane(all_lanes, [&](int) { return value; });
}

LaneMask Lanes::where(bool truth) const {
  LaneMask mask = 0;
  for (int lane = 0; lane < warp_size; ++lane) mask |= LaneMask{(values[lane] != 0) == truth} << lane;
  return mask & known;
}

bool Lanes::is_uniform() const {
  return known == all_lanes && std::ranges::all_of(values, [&](u64 value) { return value == values[0]; });
}

Warp::Warp(Warps& owner, const Scenario& scenario)
    : owner_(owner),
      graph_(owner.program.graph),
      scenario_(scenario),
      present_(static_cast<LaneMask>(
          low_mask(std::max(scenario.shape.volume() - scenario.position.warp * warp_size, 0)))),
      known_(&owner.memory) {}

std::array<int, 3> Warp::thread_of(int lane) const {
  const int rank = scenario_.position.warp * warp_size + lane;
  const ptx::Dimensions& shape = scenario_.shape;
  return {rank % shape.x, rank / shape.x % shape.y, rank / (shape.x * shape.y)};
}

const Lanes& Warp::operator[](Value value) {
  if (const auto found = known_.find(value); found != known_.end()) return found->second;
  ++owner_.values_held;
  return known_.emplace(value, evaluate(value)).first->second;
}

Lanes Warp::value_of(const Polynomial& polynomial) {
  Lanes sum = Lanes::all(0);
  for (const Term& term : polynomial.terms()) {
    Lanes product = Lanes::all(term.coefficient);
    for (const Value atom : term.monomial.atoms()) {
      const Lanes& factor = (*this)[atom];
      const int width = std::max(graph_[atom].width, 2);  // True is 1, not -1.
      product = each_lane(product.known & factor.known, [&](int lane) {
        return product.values[lane] * as_signed(factor.values[lane], width);
      });
    }
    sum = each_lane(sum.known & product.known,
                    [&](int lane) { return sum.values[lane] + product.values[lane]; });
  }
  return sum;
}

Lanes Warp::special(int which) const {
  if (which == lane_index) return each_lane(all_lanes, [](int lane) { return lane; });
  if (which >= grid_size) return Lanes::all(blocks_on_each_axis);
  if (which >= block_index) return Lanes::all(scenario_.position.block);
  if (which >= block_size) return Lanes::all(scenario_.shape[which - block_size]);
  return each_lane(all_lanes, [&](int lane) { return thread_of(lane)[which]; });
}

Lanes Warp::binary(const Node& node) {
  const Lanes &a = (*this)[node.a], &b = (*this)[node.b];
  const int width = graph_[node.a].width;
  if (a.is_uniform() && b.is_uniform()) {
    const auto result = apply(node.op, width, a.values[0], b.values[0]);
    return result ? Lanes::all(*result) : Lanes{};
  }
  if (width == 1 && (node.op == Op::bit_and || node.op == Op::bit_or)) {
    const bool decisive = node.op == Op::bit_or;
    const LaneMask decided = a.where(decisive) | b.where(decisive);
    return each_lane(decided | (a.known & b.known),
                     [&](int lane) { return has_lane(decided, lane) == decisive; });
  }
  // In `lane == leader` one lane passes, whoever the leader is.
  if (node.op == Op::equal && !scenario_.for_witness && (a.known ^ b.known) == all_lanes &&
      (a.known == 0 || b.known == 0)) {
    const Lanes& index = a.known != 0 ? a : b;
    return each_lane(index.is_uniform() ? 0 : all_lanes,
                     [&](int lane) { return index.values[lane] == index.values[0]; });
  }
  Lanes result{.known = a.known & b.known};
  for (int lane = 0; lane < warp_size && result.known != 0; ++lane) {
    const auto value = apply(node.op, width, a.values[lane], b.values[lane]);
    if (!value) result.known &= ~(LaneMask{1} << lane);
    result.values[lane] = value.value_or(0);
  }
  return result;
}

Lanes Warp::select(const Node& node) {
  const Lanes& condition = (*this)[node.a];
  const LaneMask yes = condition.where(true), no = condition.where(false);
  if (yes == all_lanes || no == all_lanes) return (*this)[yes != 0 ? node.b : node.c];
  if (condition.known == 0) return {};
  const Lanes &b = (*this)[node.b], &c = (*this)[node.c];
  return each_lane((yes & b.known) | (no & c.known),
                   [&](int lane) { return (has_lane(yes, lane) ? b : c).values[lane]; });
}

Lanes Warp::load(Value value) {
  const Node& node = graph_[value];
  if (scenario_.for_witness && node.has(from_own_memory)) return {};
  const auto read = [&](u64 address) { return owner_.chooser.loaded(value, address, scenario_.inputs); };
  const Lanes& address = (*this)[node.a];
  if (node.b == no_value && address.is_uniform()) return Lanes::all(read(address.values[0]));
  if (!scenario_.for_witness) return {};
  return each_lane(address.known,
                   [&](int lane) { return read(address.values[lane] + (node.b == no_value ? 0 : lane)); });
}

// A lane that has left the loop keeps the values of its last iteration.
Lanes Warp::iterate(Value value) {
  const Node& node = graph_[value];
  const Loop& loop = graph_.loops[node.loop];
  const bool is_counter = node.op == Op::counter;
  if (scenario_.position.iteration == 0 || loop.nesting != scenario_.position.nesting) {
    return is_counter ? Lanes::all(0) : (*this)[node.a];
  }
  if (is_counter && value != loop.counter) return {};
  Scenario earlier = scenario_;
  if (--earlier.position.iteration == 0) earlier.position.nesting = 0;
  Warp& before = owner_[earlier];
  const LaneMask stopped = before[loop.continues].where(false);
  const LaneMask going_on = scenario_.for_witness ? before[loop.continues].where(true) : ~stopped;
  const Lanes& old = before[value];
  const Lanes next = is_counter ? Lanes::all(scenario_.position.iteration) : before[node.b];
  return each_lane((stopped & old.known) | (going_on & next.known),
                   [&](int lane) { return (has_lane(stopped, lane) ? old : next).values[lane]; });
}

Lanes Warp::evaluate(Value value) {
  const Node& node = graph_[value];
  if (node.known.bits.is_constant()) return Lanes::all(node.known.bits.low);
  if (is_binary(node.op)) return binary(node);
  switch (node.op) {
    case Op::parameter:
      return Lanes::all(owner_.chooser.parameter(value, scenario_.inputs));
    case Op::variable:
      return Lanes::all(owner_.chooser.variable(value));
    case Op::special:
      return special(static_cast<int>(node.detail));
    case Op::load:
      return load(value);
    case Op::select:
      return select(node);
    case Op::counter:
    case Op::loop_value:
      return iterate(value);
    case Op::loop_exit:
      return Lanes::all(1);  // Loops end.
    case Op::after_loop:
      return scenario_.for_witness || node.width == 1 ? Lanes{} : (*this)[node.a];
    case Op::to_generic:
    case Op::from_generic:
      return (*this)[node.a];
    case Op::zero_extend:
    case Op::sign_extend:
    case Op::truncate: {
      const Lanes& a = (*this)[node.a];
      const int from = node.op == Op::sign_extend ? graph_[node.a].width : 64;
      return each_lane(a.known,
                       [&](int lane) { return as_signed(a.values[lane], from) & low_mask(node.width); });
    }
    case Op::shuffle: {
      const Lanes &a = (*this)[node.a], &source = (*this)[node.b];
      if (a.is_uniform()) return a;
      return each_lane(a.known == all_lanes ? source.known : 0,
                       [&](int lane) { return a.values[source.values[lane] % warp_size]; });
    }
    default: {
      // A comparison of floats that is the same for all threads could go either way.
      const bool is_free =
          node.width == 1 && node.op == Op::unknown && !node.has(from_thread | from_hidden_test);
      if (!is_free || !scenario_.for_witness) return {};
      return Lanes::all(scramble(value + scramble(scenario_.inputs.seed)) % 2);
    }
  }
}

void Warps::trim() {
  if (values_held < max_values_held) return;
  warps_.clear();
  memory.release();
  values_held = 0;
}

}  // namespace wideload::analysis
