#include "simulate/scenario.h"

#include <array>

#include "ir/value_map.h"
#include "model/target.h"

namespace wideload::analysis {
namespace {

using Kind = Inputs::Kind;

constexpr int allocation_bits = 36;
constexpr u64 blocks_on_each_axis = 4;
constexpr u64 round_unit = 64;
constexpr std::size_t max_nodes_searched = 256;

// The least value from `chosen` on that meets an assumption.
u64 next_meeting(const Assumption& fact, u64 chosen) {
  const auto modulus = static_cast<u64>(fact.modulus);
  return modulus == 0 ? fact.value : chosen + (fact.value + modulus - chosen % modulus) % modulus;
}

// One extent that is not known makes the block as large as usual. Empty if more is missing.
std::vector<ptx::Dimensions> launched_shapes(const Program& program, int usual_threads) {
  constexpr std::size_t max_shapes = 4;
  std::vector<ptx::Dimensions> shapes;
  for (ptx::Dimensions shape : program.setting.launched_blocks) {
    const int unknown = (shape.x == 0) + (shape.y == 0) + (shape.z == 0);
    if (unknown > 1 || (unknown == 1 && program.axes == 1)) return {};
    const int known = std::max(shape.x, 1) * std::max(shape.y, 1) * std::max(shape.z, 1);
    if (unknown == 1)
      (shape.x == 0 ? shape.x : shape.y == 0 ? shape.y : shape.z) = std::max(usual_threads / known, 1);
    const auto& largest = program.kernel.largest_block;
    if (!largest || shape.volume() <= largest->volume()) shapes.push_back(shape);
  }
  shapes.resize(std::min(shapes.size(), max_shapes));
  return shapes;
}

}  // namespace

bool has_a_guessed_shape(const Program& program) {
  const std::vector<ptx::Dimensions>& launched = program.setting.launched_blocks;
  return !program.setting.block &&
         (launched.empty() || std::ranges::count(launched, 0, &ptx::Dimensions::volume) != 0);
}

Inputs Inputs::with(Value leaf, u64 value) const {
  Inputs changed = *this;
  std::erase_if(changed.choices, [&](const Choice& choice) { return choice.leaf == leaf; });
  changed.choices.insert(std::ranges::lower_bound(changed.choices, leaf, {}, &Choice::leaf), {leaf, value});
  return changed;
}

std::optional<u64> Inputs::chosen(Value leaf) const {
  const auto found = std::ranges::find(choices, leaf, &Choice::leaf);
  return found == choices.end() ? std::nullopt : std::optional(found->value);
}

u64 scramble(u64 bits) {
  bits = (bits + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
  return bits ^ bits >> 32;
}

std::vector<ptx::Dimensions> shapes_to_try(const Program& program) {
  if (program.setting.block) return {*program.setting.block};
  const auto& largest = program.kernel.largest_block;
  const int threads = largest ? largest->volume() : 256;
  if (auto launched = launched_shapes(program, threads); !launched.empty()) return launched;
  if (largest && (largest->x != threads || program.axes == 1 || threads < 2 * warp_size)) return {*largest};
  if (program.axes == 1) return {{256}, {128}};
  if (program.axes == 2 || threads < 4 * warp_size) return {{32, threads / 32}, {16, threads / 16}};
  return {{32, threads / 64, 2}, {16, threads / 64, 4}, {8, 4, threads / 32}};
}

std::vector<ptx::Dimensions> other_shapes(const Program& program) {
  if (program.setting.block) return {};
  std::vector<ptx::Dimensions> shapes{{1024}, {512}, {64}, {32}, {16}};
  if (program.axes == 2) shapes = {{32, 32}, {256, 1}, {8, 8}, {4, 4}};
  if (program.axes == 3) shapes = {{16, 8, 8}, {256, 1, 1}, {8, 8, 1}, {4, 4, 4}};
  const auto& largest = program.kernel.largest_block;
  const int most = largest ? largest->volume() : Target::max_threads;
  std::erase_if(shapes, [&](const ptx::Dimensions& shape) { return shape.volume() > most; });
  if (largest && program.axes > 1) shapes.push_back({most});
  return shapes;
}

std::vector<Value> leaves_of(const Graph& graph, const std::vector<Value>& values) {
  constexpr int from_a_leaf = from_run_time | from_pointer | from_block | from_shape;
  std::vector<Value> leaves, queue;
  ValueMap<bool> seen;
  const auto visit = [&](Value value) {
    if (value != no_value && graph[value].has(from_a_leaf) && seen.add(value, true)) queue.push_back(value);
  };
  std::ranges::for_each(values, visit);
  for (std::size_t next = 0; next < queue.size() && next < max_nodes_searched; ++next) {
    const Node& node = graph[queue[next]];
    const bool is_of_the_grid = node.op == Op::special && node.detail >= block_index;
    const bool is_rounded_float = node.op == Op::unknown && node.known.content == Content::integer;
    if (node.op == Op::parameter || node.op == Op::load || is_rounded_float || is_of_the_grid) {
      leaves.push_back(queue[next]);
    } else {
      for (const Value operand : {node.a, node.b, node.c}) visit(operand);
    }
  }
  return leaves;
}

InputChooser::InputChooser(const Program& program, const AssumedValues& assumed)
    : program_(program), assumed_(assumed) {
  const Graph& graph = program.graph;
  specials_.fill(no_value);
  for (Value value = 0; value < graph.size(); ++value) {
    const Node& node = graph[value];
    if (node.op == Op::special && node.detail < specials_.size()) specials_[node.detail] = value;
    if (!is_comparison(node.op) || !graph[node.b].is_constant()) continue;
    const Value compared = keeps_low_bits(graph[node.a].op) ? graph[node.a].a : node.a;
    if (graph[compared].op <= Op::load) compared_with_[compared].push_back(graph[node.b].detail);
  }
}

int InputChooser::promised_alignment(Value pointer) const {
  const Parameter* parameter = program_.parameter_of(pointer);
  return parameter != nullptr ? std::max(parameter->data.alignment, 1) : 1;
}

bool InputChooser::is_fixed(Value value) const {
  const auto fact = assumed_.find(value);
  return fact != assumed_.end() && fact->second.modulus == 0;
}

u64 InputChooser::pointer(Value value, u64 identity, const Inputs& inputs) const {
  const u64 base = (scramble(identity) % 1024 + 1) << allocation_bits;
  if (!inputs.moves_pointers()) return base;
  const u64 dice = scramble(identity + scramble(inputs.seed));
  const u64 offset = (dice % 16 << dice / 16 % 4) % 32;
  return base + offset - offset % promised_alignment(value);
}

u64 InputChooser::number(Value value, u64 identity, const Inputs& inputs) const {
  constexpr std::array<u64, 3> round_sizes{1024, 65536, round_unit};
  constexpr std::array<u64, 8> remainders{0, 0, 0, 1, 1, 2, 3, 4};
  constexpr std::array<u64, 8> small_or_not{0, 1, 1, 2, 3, 5, 1024, 1024};
  const Node& node = program_.graph[value];
  const u64 dice = scramble(identity + scramble(inputs.seed));
  // A parameter of one byte cannot hold these sizes, and is mostly a flag.
  if (node.op == Op::parameter && node.width == 8 && inputs.kind != Kind::wild) return 1;
  // Loaded values are often indices that a parameter bounds.
  const u64 divisor = node.op == Op::load ? 4 : 1;
  switch (inputs.kind) {
    case Kind::round:
      return std::max(round_sizes[inputs.seed] / divisor, round_unit);
    case Kind::ones:
      return 1;
    case Kind::uneven:
      return round_sizes[inputs.seed % 2] / divisor + (inputs.seed == 0 ? 1 : remainders[dice % 8]);
    case Kind::small:
      return inputs.seed < 8 ? inputs.seed + 1 : small_or_not[dice % 8];
    case Kind::wild:
      break;
  }
  const auto constants = compared_with_.find(value);
  if (constants != compared_with_.end() && dice / 64 % 2 == 0)
    return constants->second[dice / 128 % constants->second.size()];
  return round_sizes[dice / 8 % 3] / divisor + dice % 8;
}

u64 InputChooser::parameter(Value value, const Inputs& inputs) const {
  const Node& node = program_.graph[value];
  const auto choice = inputs.chosen(value);
  const u64 usual =
      node.has(from_pointer) ? pointer(value, node.detail, inputs) : number(value, node.detail, inputs);
  u64 chosen = choice.value_or(usual);
  if (const auto fact = assumed_.find(value);
      fact != assumed_.end() && inputs.assumptions == Inputs::Assumptions::apply) {
    // What was uneven stays so in units of the modulus.
    const u64 excess = choice ? 0 : chosen % round_unit;
    chosen = next_meeting(fact->second, chosen - excess) + excess * fact->second.modulus;
  }
  return chosen & low_mask(node.width);
}

u64 InputChooser::loaded(Value value, u64 address, const Inputs& inputs) const {
  const Node& node = program_.graph[value];
  const u64 identity = address + scramble(value);
  const u64 usual =
      node.has(from_pointer) ? pointer(value, identity, inputs) : number(value, identity, inputs);
  return inputs.chosen(value).value_or(usual) & low_mask(node.width);
}

u64 InputChooser::variable(Value value) const {
  const Node& node = program_.graph[value];
  return ((node.detail % 1000 + 1) << 21) + node.known.bits.ones;
}

u64 InputChooser::block_index(int axis, const Scenario& scenario) const {
  return scenario.inputs.chosen(specials_[Special::block_index + axis]).value_or(scenario.position.block);
}

u64 InputChooser::grid_size(int axis, const Scenario& scenario) const {
  const u64 blocks =
      scenario.inputs.chosen(specials_[Special::grid_size + axis]).value_or(blocks_on_each_axis);
  return std::max(blocks, block_index(axis, scenario) + 1);
}

}  // namespace wideload::analysis
