// Concrete launches to try a kernel on.
//
// A scenario names a family of inputs, not each value: {Kind::round, 0} makes every size 1024 and every
// pointer aligned, whatever the kernel's parameters are. Choices then override single leaves of the graph,
// as in "round, but halo = 2 and bias = null".
#pragma once

#include <compare>
#include <limits>
#include <map>
#include <vector>

#include "lower/program.h"
#include "model/launch.h"

namespace wideload::analysis {

/// The value of a parameter, of a load, or of the block's index or the grid's size on one axis.
struct Choice {
  Value leaf;
  u64 value;

  auto operator<=>(const Choice&) const = default;
};

/// How parameters and loaded data are chosen. Pointers are aligned, but for every other `wild` seed.
struct Inputs {
  enum class Kind {
    round,   ///< Multiples of 64; the seed picks the size.
    ones,    ///< All 1, whatever the guards say.
    uneven,  ///< Large, with any remainder; seed 0 makes them all odd.
    small,   ///< Around the size of one vector.
    wild,    ///< Also the constants that they are compared with.
  };
  enum class Assumptions { apply, are_ignored };

  Kind kind = Kind::round;
  int seed = 0;
  Assumptions assumptions = Assumptions::apply;
  std::vector<Choice> choices{};  ///< By ascending leaf.

  Inputs with(Value leaf, u64 value) const;
  std::optional<u64> chosen(Value leaf) const;
  bool moves_pointers() const { return kind == Kind::wild && seed % 2 == 1; }
  auto operator<=>(const Inputs&) const = default;
};

/// Which warp, and when: `loop` is in `iteration`, and all other loops are in their first.
struct Position {
  static constexpr int last_iteration = std::numeric_limits<int>::max();  ///< Each lane's own.

  int warp = 0;
  int block = 0;  ///< The index on every axis that has no choice.
  int loop = -1;
  int iteration = 0;

  auto operator<=>(const Position&) const = default;
};

enum class Purpose {
  pattern,  ///< Data that differs by lane is unknown, and a finished loop stands at its first iteration.
  witness,  ///< All data from the caller is made up, and every known value is one that a launch can have.
};

struct Scenario {
  ptx::Dimensions shape;
  Inputs inputs{};
  Position position{};
  Purpose purpose = Purpose::pattern;

  int last_warp() const { return (shape.volume() - 1) / warp_size; }
  auto operator<=>(const Scenario&) const = default;
};

/// The shape that is given or declared, or those that are launched, or else the usual ones for the axes that
/// the kernel looks at.
std::vector<ptx::Dimensions> shapes_to_try(const Program& program);

/// Whether any of those is guessed.
bool has_a_guessed_shape(const Program& program);

/// Less usual ones that the kernel admits, the largest first. None if its shape is given.
std::vector<ptx::Dimensions> other_shapes(const Program& program);

/// The parameters, loads, rounded floats, block indices and grid sizes that values are made of, the nearest
/// first. What goes into the address of a load is left out.
std::vector<Value> leaves_of(const Graph& graph, const std::vector<Value>& values);

using AssumedValues = std::map<Value, Assumption>;

/// Chooses the values of a scenario's inputs.
class InputChooser {
 public:
  InputChooser(const Program& program, const AssumedValues& assumed);

  u64 parameter(Value value, const Inputs& inputs) const;
  u64 loaded(Value value, u64 address, const Inputs& inputs) const;
  u64 variable(Value value) const;
  u64 block_index(int axis, const Scenario& scenario) const;
  u64 grid_size(int axis, const Scenario& scenario) const;

  /// The node of a special register, if the kernel reads it.
  Value special(int which) const { return specials_[which]; }

  /// What a pointer's type promises of it; 1 if that is not known. No input breaks it.
  int promised_alignment(Value pointer) const;

  /// Whether --assume leaves a parameter one value.
  bool is_fixed(Value value) const;

 private:
  u64 pointer(Value value, u64 identity, const Inputs& inputs) const;
  u64 number(Value value, u64 identity, const Inputs& inputs) const;

  const Program& program_;
  const AssumedValues& assumed_;
  std::map<Value, std::vector<u64>> compared_with_;
  std::array<Value, lane_index> specials_{};
};

u64 scramble(u64 bits);

}  // namespace wideload::analysis
