// Concrete launches to try a kernel on.
#pragma once

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "lower/program.h"
#include "model/launch.h"

namespace wideload::analysis {

/// How parameters and loaded data are chosen. Pointers are aligned, but for every other `wild` seed.
struct Inputs {
  enum class Kind {
    round,   ///< Multiples of 64; the seed picks the size.
    mixed,   ///< Round, some small and some large; flags and modes take each of their values.
    ones,    ///< All 1, whatever the guards say.
    uneven,  ///< Large, with any remainder; seed 0 makes them all odd.
    small,   ///< Around the size of one vector.
    wild,    ///< Also the constants that they are compared with.
  };
  Kind kind = Kind::round;
  int seed = 0;
  bool assumed = true;     ///< Whether --assume applies.
  Value moved = no_value;  ///< A pointer parameter that is off by itself, by `moved_by` bytes.
  int moved_by = 0;

  bool moves_pointers() const { return kind == Kind::wild && seed % 2 == 1; }
  auto operator<=>(const Inputs&) const = default;
};

/// Which warp, and when. Loops at `nesting` are in iteration `iteration`, and all others in their first.
struct Position {
  int warp = 0;
  int block = 0;  ///< The index on every axis.
  int iteration = 0;
  int nesting = 0;

  auto operator<=>(const Position&) const = default;
};

struct Scenario {
  ptx::Dimensions shape;
  Inputs inputs{};
  Position position{};
  /// For a witness: all data is made up, and what a finished loop left is unknown. Otherwise, for an access
  /// pattern: data that differs by lane is unknown, and a finished loop stands at its first iteration.
  bool for_witness = false;

  auto operator<=>(const Scenario&) const = default;
};

/// The shape that is given or declared, or else the usual ones for the axes that the kernel looks at.
std::vector<ptx::Dimensions> shapes_to_try(const Program& program);

using AssumedValues = std::map<Value, Assumption>;

/// Chooses the values of a scenario's inputs.
class InputChooser {
 public:
  InputChooser(const Program& program, const AssumedValues& assumed);

  u64 parameter(Value value, const Inputs& inputs) const;
  u64 loaded(Value value, u64 address, const Inputs& inputs) const;
  u64 variable(Value value) const;

 private:
  u64 mixed(Value value, int seed) const;
  u64 number(Value value, u64 identity, const Inputs& inputs) const;

  const Program& program_;
  const AssumedValues& assumed_;
  std::map<Value, std::vector<u64>> compared_with_, equated_with_;
};

u64 scramble(u64 bits);

}  // namespace wideload::analysis
