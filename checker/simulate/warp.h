#pragma once

#include <array>
#include <map>
#include <memory_resource>
#include <unordered_map>

#include "prove/polynomial.h"
#include "simulate/scenario.h"

namespace wideload::analysis {

using LaneMask = std::uint32_t;
inline constexpr LaneMask all_lanes = ~LaneMask{0};

inline bool has_lane(LaneMask mask, int lane) { return (mask >> lane & 1) != 0; }

struct Lanes {
  std::array<u64, warp_size> values{};
  LaneMask known = 0;

  static Lanes all(u64 value);
  LaneMask where(bool truth) const;
  bool is_uniform() const;
};

class Warps;

/// Evaluates values for the 32 lanes of one warp in one scenario.
class Warp {
 public:
  Warp(Warps& owner, const Scenario& scenario);

  const Lanes& operator[](Value value);
  Lanes value_of(const Polynomial& polynomial);  ///< With its atoms read as signed numbers.
  const Scenario& scenario() const { return scenario_; }

  /// The lanes that exist and are sure to pass a guard, or that may.
  LaneMask passing(Value guard) { return present_ & (*this)[guard].where(true); }
  LaneMask maybe_passing(Value guard) { return present_ & ~(*this)[guard].where(false); }

  std::array<int, 3> thread_of(int lane) const;

 private:
  Lanes evaluate(Value value);
  Lanes special(int which) const;
  Lanes binary(const Node& node);
  Lanes select(const Node& node);
  Lanes load(Value value);
  Lanes iterate(Value value);

  Warps& owner_;
  const Graph& graph_;
  Scenario scenario_;
  LaneMask present_;
  std::pmr::unordered_map<Value, Lanes> known_;
};

/// The warps of one kernel. They are kept, because its accesses share most of their arithmetic.
class Warps {
 public:
  Warps(const Program& kernel, const AssumedValues& assumed) : program(kernel), chooser(kernel, assumed) {}

  Warp& operator[](const Scenario& scenario) {
    return warps_.try_emplace(scenario, *this, scenario).first->second;
  }

  /// Frees memory if much is held. No reference to a Warp survives it.
  void trim();

  const Program& program;
  const InputChooser chooser;
  std::size_t values_held = 0;
  std::pmr::monotonic_buffer_resource memory;

 private:
  std::map<Scenario, Warp> warps_;
};

}  // namespace wideload::analysis
