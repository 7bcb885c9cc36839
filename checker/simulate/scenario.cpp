#include "simulate/scenario.h"

#include <array>

namespace wideload::analysis {
namespace {

using Kind = Inputs::Kind;

constexpr int allocation_bits = 36;

u64 pointer(u64 identity, const Inputs& inputs) {
  const u64 base = (scramble(identity) % 1024 + 1) << allocation_bits;
  const u64 dice = scramble(identity + scramble(inputs.seed));
  return inputs.moves_pointers() ? base + ((dice % 16 << dice / 16 % 4) & 31) : base;
}

}  // namespace

u64 scramble(u64 bits) {
  bits = (bits + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
  return bits ^ bits >> 32;
}

std::vector<ptx::Dimensions> shapes_to_try(const Program& program) {
  if (program.setting.block) return {*program.setting.block};
  const auto& largest = program.kernel.largest_block;
  const int threads = largest ? largest->volume() : 256;
  if (largest && (largest->x != threads || program.axes == 1 || threads < 2 * warp_size)) return {*largest};
  if (program.axes == 1) return {{256}, {128}};
  if (program.axes == 2 || threads < 4 * warp_size) return {{32, threads / 32}, {16, threads / 16}};
  return {{32, threads / 64, 2}, {16, threads / 64, 4}, {8, 4, threads / 32}};
}

InputChooser::InputChooser(const Program& program, const AssumedValues& assumed)
    : program_(program), assumed_(assumed) {
  const Graph& graph = program.graph;
  for (Value value = 0; value < graph.size(); ++value) {
    const Node& node = graph[value];
    if (!is_comparison(node.op) || !graph[node.b].is_constant()) continue;
    const Value compared = keeps_low_bits(graph[node.a].op) ? graph[node.a].a : node.a;
    if (graph[compared].op > Op::load) continue;
    compared_with_[compared].push_back(graph[node.b].detail);
    if (node.op == Op::equal) equated_with_[compared].push_back(graph[node.b].detail);
  }
}

// Over the first six seeds, any two of eight parameters in a row are large and small both ways round.
u64 InputChooser::mixed(Value value, int seed) const {
  const Node& node = program_.graph[value];
  const u64 ordinal = node.op == Op::parameter ? node.field().index + node.field().offset / 4 : value;
  const bool is_large = ((ordinal >> seed / 2 % 3) + seed) % 2 == 1;
  if (node.width == 8) return is_large;
  const auto modes = equated_with_.find(value);
  if (modes != equated_with_.end() && !is_large) return modes->second[seed / 2 % modes->second.size()];
  return is_large ? 1 << 20 : 64;
}

u64 InputChooser::number(Value value, u64 identity, const Inputs& inputs) const {
  constexpr std::array<u64, 3> round_sizes{1024, 65536, 64};
  constexpr std::array<u64, 8> remainders{0, 0, 0, 1, 1, 2, 3, 4};
  constexpr std::array<u64, 8> small_or_not{0, 1, 1, 2, 3, 5, 1024, 1024};
  const u64 dice = scramble(identity + scramble(inputs.seed));
  // Loaded values are often indices that a parameter bounds.
  const u64 divisor = program_.graph[value].op == Op::load ? 4 : 1;
  switch (inputs.kind) {
    case Kind::round:

      return std::max<u64>(round_sizes[inputs.seed] / divisor, 64);
    case Kind::mixed:
      return mixed(value, inputs.seed);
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
  const bool is_pointer = node.has(from_pointer);
  u64 chosen = is_pointer ? pointer(node.detail, inputs) : number(value, node.detail, inputs);
  if (value == inputs.moved) chosen += inputs.moved_by;
  if (node.width == 8 && inputs.kind != Kind::wild && inputs.kind != Kind::mixed)
    chosen = 1;  // A flag, most likely.
  if (const auto fact = assumed_.find(value); fact != assumed_.end() && inputs.assumed) {
    const auto modulus = static_cast<u64>(fact->second.modulus);
    // Other remainders than the given one stay as they were chosen.
    const u64 multiple = modulus == 0 ? 0 : (chosen / 64 * 64 / modulus + chosen % 64) * modulus;
    chosen = multiple + fact->second.value;
  }
  return chosen & low_mask(node.width);
}

u64 InputChooser::loaded(Value value, u64 address, const Inputs& inputs) const {
  const Node& node = program_.graph[value];
  const u64 identity = address + scramble(value);
  return (node.has(from_pointer) ? pointer(identity, inputs) : number(value, identity, inputs)) &
         low_mask(node.width);
}

u64 InputChooser::variable(Value value) const {
  const Node& node = program_.graph[value];
  return ((node.detail % 1000 + 1) << 21) + node.known.bits.ones;
}

}  // namespace wideload::analysis
