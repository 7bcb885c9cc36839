// The inequality provers of one kernel. Each serves all accesses that share a guard and a hypothesis.
#pragma once

#include <map>

#include "analysis/context.h"
#include "prove/inequalities.h"

namespace wideload::analysis {

/// What a proof may take for granted, besides --assume.
struct Hypothesis {
  int threads = 0;        ///< The most in a block, or zero for as many as it may have.
  Value leaf = no_value;  ///< An input that lies between 0 and `most`.
  i64 most = 0;
  int ignored_caps = 0;

  auto operator<=>(const Hypothesis&) const = default;
};

class Ranges {
 public:
  explicit Ranges(Context& context) : context_(context) {}

  /// For an address, the range of its offset.
  Range of(Value value, Value guard, const Hypothesis& hypothesis);

 private:
  struct Prover {
    Inequalities inequalities;
    ValueMap<Range> ranges{};  // Unrolled accesses share all but a constant.
  };
  Premises premises_of(const Hypothesis& hypothesis) const;

  Context& context_;
  std::map<std::pair<Value, Hypothesis>, Prover> provers_;
};

}  // namespace wideload::analysis
