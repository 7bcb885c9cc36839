// Runs the graph for one warp, on demand: asking for an address evaluates only what goes into it.
#pragma once

#include <array>
#include <map>
#include <memory_resource>

#include "ir/induction.h"
#include "ir/value_map.h"
#include "prove/polynomial.h"
#include "simulate/lanes.h"
#include "simulate/scenario.h"

namespace wideload::analysis {

class Warps;

/// Evaluates values for the 32 lanes of one warp in one scenario.
class Warp {
 public:
  Warp(Warps& owner, const Scenario& scenario);

  Lanes operator[](Value value);
  Lanes value_of(const Polynomial& polynomial);  ///< With its atoms read as signed numbers.
  const Scenario& scenario() const { return scenario_; }

  /// The lanes that exist; of those, the ones that are sure to pass a guard, and the ones that may.
  LaneMask present() const { return present_; }
  LaneMask passing(Value guard) { return present_ & (*this)[guard].where(true); }
  LaneMask maybe_passing(Value guard) { return present_ & ~(*this)[guard].where(false); }

  std::array<int, 3> thread_of(int lane) const;
  std::array<u64, 3> block() const;

  /// The same warp at another time.
  Warp& at(int loop, int iteration);

 private:
  template <class Compute>
  Lanes each_lane(LaneMask known, Compute compute);

  Lanes evaluate(Value value);
  Lanes special(int which);
  Lanes binary(const Node& node);
  Lanes select(const Node& node);
  Lanes parameter(Value value);
  Lanes load(Value value);
  Lanes unknown(Value value);
  Lanes step(Value value);
  Lanes leap(Value value);
  Lanes after_loop(const Node& node);

  Warps& owner_;
  const Graph& graph_;
  Scenario scenario_;
  LaneMask present_;
  Warp* plain_ = nullptr;  // The same threads under default inputs, which holds what no input changes.
  ValueMap<Lanes> known_;
};

/// The warps of one kernel. They are kept, because its accesses share most of their arithmetic.
class Warps {
 public:
  Warps(const Program& kernel, Induction& loop_forms, const AssumedValues& assumed)
      : program(kernel), induction(loop_forms), chooser(kernel, assumed) {}

  Warp& operator[](const Scenario& scenario) {
    ++work;
    return warps_.try_emplace(scenario, *this, scenario).first->second;
  }

  /// Frees memory if much is held. No Lanes, and no reference to a Warp, survives it.
  void trim();

  const Program& program;
  Induction& induction;
  const InputChooser chooser;
  std::size_t work = 0;  ///< Values evaluated and warps looked up so far, which is what budgets count.
  std::pmr::monotonic_buffer_resource memory;

 private:
  std::map<Scenario, Warp> warps_;
  std::size_t work_when_trimmed_ = 0;
};

}  // namespace wideload::analysis
