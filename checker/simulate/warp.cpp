#include "simulate/warp.h"

#include "simulate/trips.h"

namespace wideload::analysis {
namespace {

constexpr std::size_t max_values_held = 200'000;
constexpr int max_steps = 3;  // Later iterations are leapt to, where the loop's values have closed forms.

bool depends_on_threads_alone(const Node& node) {
  return node.loop < 0 && (node.known.ingredients & ~(from_remainder | from_congruence)) == from_thread;
}

}  // namespace

Warp::Warp(Warps& owner, const Scenario& scenario)
    : owner_(owner),
      graph_(owner.program.graph),
      scenario_(scenario),
      present_(static_cast<LaneMask>(
          low_mask(std::max(scenario.shape.volume() - scenario.position.warp * warp_size, 0)))) {}

template <class Compute>
Lanes Warp::each_lane(LaneMask known, Compute compute) {
  if (known == 0) return {};
  std::array<u64, warp_size> values;
  u64 differences = 0;
  for (int lane = 0; lane < warp_size; ++lane) values[lane] = compute(lane);
  for (const u64 value : values) differences |= value ^ values[0];
  if (known == all_lanes && differences == 0) return Lanes::all(values[0]);
  auto* kept = static_cast<u64*>(owner_.memory.allocate(sizeof values, alignof(u64)));
  std::ranges::copy(values, kept);
  return Lanes::each(kept, known);
}

std::array<int, 3> Warp::thread_of(int lane) const {
  const int rank = scenario_.position.warp * warp_size + lane;
  const ptx::Dimensions& shape = scenario_.shape;
  return {rank % shape.x, rank / shape.x % shape.y, rank / (shape.x * shape.y)};
}

std::array<u64, 3> Warp::block() const {
  const auto on = [&](int axis) { return owner_.chooser.block_index(axis, scenario_); };
  return {on(0), on(1), on(2)};
}

Warp& Warp::at(int loop, int iteration) {
  Scenario then = scenario_;
  then.position.loop = iteration == 0 ? -1 : loop;
  then.position.iteration = iteration;
  return owner_[then];
}

Lanes Warp::operator[](Value value) {
  const Node& node = graph_[value];
  if (node.known.bits.is_constant()) return Lanes::all(node.known.bits.low);
  if (depends_on_threads_alone(node)) {
    if (plain_ == nullptr)
      plain_ = &owner_[{scenario_.shape, {}, {scenario_.position.warp}, scenario_.purpose}];
    if (plain_ != this) return (*plain_)[value];
  }
  if (const Lanes* found = known_.find(value)) return *found;
  ++owner_.work;
  const Lanes lanes = evaluate(value);
  known_.add(value, lanes);
  return lanes;
}

Lanes Warp::value_of(const Polynomial& polynomial) {
  std::array<u64, warp_size> sum{}, product{};
  LaneMask known = all_lanes;
  for (const Term& term : polynomial.terms()) {
    product.fill(term.coefficient);
    for (const Value atom : term.monomial.atoms()) {
      const Lanes factor = (*this)[atom];
      const int width = std::max(graph_[atom].width, 2);  // True is 1, not -1.
      known &= factor.known();
      for (int lane = 0; lane < warp_size; ++lane) product[lane] *= as_signed(factor[lane], width);
    }
    if (known == 0) return {};
    for (int lane = 0; lane < warp_size; ++lane) sum[lane] += product[lane];
  }
  return each_lane(known, [&](int lane) { return sum[lane]; });
}

Lanes Warp::special(int which) {
  if (which == lane_index) return each_lane(all_lanes, [](int lane) { return lane; });
  if (which >= grid_size) return Lanes::all(owner_.chooser.grid_size(which - grid_size, scenario_));
  if (which >= block_index) return Lanes::all(owner_.chooser.block_index(which - block_index, scenario_));
  if (which >= block_size) return Lanes::all(scenario_.shape[which - block_size]);
  return each_lane(all_lanes, [&](int lane) { return thread_of(lane)[which]; });
}

Lanes Warp::binary(const Node& node) {
  const int width = graph_[node.a].width;
  const Lanes a = (*this)[node.a];
  if (width == 1 && (node.op == Op::bit_and || node.op == Op::bit_or)) {
    // One operand may decide, whatever is known of the other.
    const bool decisive = node.op == Op::bit_or;
    if (a.where(decisive) == all_lanes) return a;
    const Lanes b = (*this)[node.b];
    const LaneMask decided = a.where(decisive) | b.where(decisive);
    return Lanes::truths(decisive ? decided : ~decided, decided | (a.known() & b.known()));
  }
  const Lanes b = (*this)[node.b];
  if (a.is_uniform() && b.is_uniform()) {
    const auto result = apply(node.op, width, a[0], b[0]);
    return result ? Lanes::all(*result) : Lanes{};
  }
  LaneMask known = a.known() & b.known();
  if (width == 1 && node.op == Op::bit_xor) return Lanes::truths(a.where(true) ^ b.where(true), known);

  // In `lane == leader` one lane passes, whoever the leader is.
  if (node.op == Op::equal && scenario_.purpose == Purpose::pattern && known == 0) {
    const Lanes& index = a.known() != 0 ? a : b;
    if (index.known() != all_lanes || index.is_uniform()) return {};
    return each_lane(all_lanes, [&](int lane) { return index[lane] == index[0]; });
  }
  const u64 mask = low_mask(width);
  if (node.op == Op::add) return each_lane(known, [&](int lane) { return (a[lane] + b[lane]) & mask; });
  if (node.op == Op::mul) return each_lane(known, [&](int lane) { return a[lane] * b[lane] & mask; });
  if (is_comparison(node.op)) {
    LaneMask holds = 0;
    for (int lane = 0; lane < warp_size && known != 0; ++lane)
      holds |= static_cast<LaneMask>(*apply(node.op, width, a[lane], b[lane])) << lane;
    return Lanes::truths(holds, known);
  }
  if (is_division(node.op)) known &= b.where(true);
  return each_lane(known, [&](int lane) { return apply(node.op, width, a[lane], b[lane]).value_or(0); });
}

Lanes Warp::select(const Node& node) {
  const Lanes condition = (*this)[node.a];
  if (condition.is_uniform()) return (*this)[condition[0] != 0 ? node.b : node.c];
  if (condition.known() == 0) return {};
  const LaneMask yes = condition.where(true), no = condition.where(false);
  const Lanes b = (*this)[node.b], c = (*this)[node.c];
  return each_lane((yes & b.known()) | (no & c.known()),
                   [&](int lane) { return (has_lane(yes, lane) ? b : c)[lane]; });
}

// A witness is for the kernel's contract, whatever is launched here.
Lanes Warp::parameter(Value value) {
  const auto& arguments = owner_.program.setting.arguments;
  const auto launched = scenario_.purpose == Purpose::pattern ? arguments.find(value) : arguments.end();
  const bool is_launched = launched != arguments.end() && !scenario_.inputs.chosen(value);
  return Lanes::all(is_launched ? launched->second : owner_.chooser.parameter(value, scenario_.inputs));
}

Lanes Warp::load(Value value) {
  const Node& node = graph_[value];
  const bool is_witness = scenario_.purpose == Purpose::witness, is_atomic = node.b != no_value;
  if (is_witness && node.has(from_own_memory) && !scenario_.inputs.chosen(value)) return {};
  const auto read = [&](u64 address) { return owner_.chooser.loaded(value, address, scenario_.inputs); };
  const Lanes address = (*this)[node.a];
  if (!is_atomic && address.is_uniform()) return Lanes::all(read(address[0]));
  if (!is_witness) return {};
  return each_lane(address.known(), [&](int lane) { return read(address[lane] + (is_atomic ? lane : 0)); });
}

// A comparison of floats that is the same for all threads could go either way.
Lanes Warp::unknown(Value value) {
  const Node& node = graph_[value];
  if (const auto chosen = scenario_.inputs.chosen(value)) return Lanes::all(*chosen);
  const bool is_free = node.width == 1 && !node.has(from_thread | from_hidden_test);
  if (!is_free || scenario_.purpose != Purpose::witness) return {};
  return Lanes::all(scramble(value + scramble(scenario_.inputs.seed)) % 2);
}

// A loop's value from the iteration before. A lane that has left the loop keeps the values of its last.
Lanes Warp::step(Value value) {
  const Node& node = graph_[value];
  const Loop& loop = graph_.loops[node.loop];
  const int iteration = scenario_.position.iteration;
  Warp& before = at(node.loop, iteration - 1);
  const Lanes continues = before[loop.continues];
  const LaneMask stopped = continues.where(false);
  const LaneMask going_on = scenario_.purpose == Purpose::witness ? continues.where(true) : ~stopped;
  const Lanes old = before[value], next = value == loop.counter ? Lanes::all(iteration) : before[node.b];
  if (going_on == all_lanes) return next;
  return each_lane((stopped & old.known()) | (going_on & next.known()),
                   [&](int lane) { return (has_lane(stopped, lane) ? old : next)[lane]; });
}

// The same from its closed form, which takes no longer for iteration 1000.
Lanes Warp::leap(Value value) {
  const Node& node = graph_[value];
  if (node.op == Op::loop_value) {
    const Value form = owner_.induction.closed_form(value);
    return form == no_value ? Lanes{} : (*this)[form];
  }
  const LastIterations last = last_iterations(graph_, owner_.induction, node.loop, at(node.loop, 0));
  return each_lane(last.known,
                   [&](int lane) { return std::min<i64>(last.of_lane[lane], scenario_.position.iteration); });
}

Lanes Warp::after_loop(const Node& node) {
  if (scenario_.purpose == Purpose::pattern) return node.width == 1 ? Lanes{} : (*this)[node.a];
  // A scenario has room for one loop that is past its first iteration.
  const int loop = static_cast<int>(node.detail), current = scenario_.position.loop;
  if (graph_[node.a].loop > loop && graph_.encloses(loop, graph_[node.a].loop)) return {};
  if (current >= 0 && current != loop && graph_.encloses(current, loop)) return {};
  return at(loop, Position::last_iteration)[node.a];
}

Lanes Warp::evaluate(Value value) {
  const Node& node = graph_[value];
  if (is_binary(node.op)) return binary(node);
  switch (node.op) {
    case Op::parameter:
      return parameter(value);
    case Op::variable:
      return Lanes::all(owner_.chooser.variable(value));
    case Op::special:
      return special(static_cast<int>(node.detail));
    case Op::unknown:
      return unknown(value);
    case Op::load:
      return load(value);
    case Op::select:
      return select(node);
    case Op::counter:
    case Op::loop_value:
      if (node.loop != scenario_.position.loop)
        return node.op == Op::counter ? Lanes::all(0) : (*this)[node.a];
      if (node.op == Op::counter && value != graph_.loops[node.loop].counter) return {};
      return scenario_.position.iteration <= max_steps ? step(value) : leap(value);
    case Op::loop_exit:
      return Lanes::all(1);  // Loops end.
    case Op::after_loop:
      return after_loop(node);
    case Op::to_generic:
    case Op::from_generic:
    case Op::zero_extend:
      return (*this)[node.a];
    case Op::sign_extend:
    case Op::truncate: {
      const Lanes a = (*this)[node.a];
      const auto resized = [&](int lane) {
        return as_signed(a[lane], graph_[node.a].width) & low_mask(node.width);
      };
      return a.is_uniform() ? Lanes::all(resized(0)) : each_lane(a.known(), resized);
    }
    case Op::count_ones:
    case Op::leading_zeros:
    case Op::reverse_bits: {
      const Lanes a = (*this)[node.a];
      return each_lane(a.known(),
                       [&](int lane) { return apply_unary(node.op, graph_[node.a].width, a[lane]); });
    }
    case Op::shuffle: {
      const Lanes a = (*this)[node.a];
      if (a.is_uniform()) return a;
      const Lanes source = (*this)[node.b];
      return each_lane(a.known() == all_lanes ? source.known() : 0,
                       [&](int lane) { return a[static_cast<int>(source[lane] % warp_size)]; });
    }
    default:
      return {};
  }
}

void Warps::trim() {
  if (work - work_when_trimmed_ < max_values_held) return;
  warps_.clear();
  memory.release();
  work_when_trimmed_ = work;
}

}  // namespace wideload::analysis
