// Which test bounds a vector access, and how much of the vector it covers.
//
// The test `i < n / 4` over a store to `out4[i]` has the slack `n / 4 - i - 1 >= 0`. In elements that is
// `4 * i + 3 < n`: the address moves by 4 bytes with each unit of the index `4 * i`, so elements have 4
// bytes, the vector has 4 of them, and the test is made on the last. `4 * i < n` is made on the first.
#pragma once

#include <map>
#include <optional>

#include "analysis/context.h"

namespace wideload::analysis {

/// The access runs where `index + tested < limit`, and starts at the element `index + start`.
struct VectorBound {
  Polynomial index{}, limit{};
  i64 tested = 0, start = 0;
  int elements = 0;
  bool is_single = false;  ///< The access moves only the last of the elements.
  const ptx::Instruction* test = nullptr;

  /// The greatest power of two, up to 32, that divides every index.
  i64 grain() const { return i64{1} << std::min(index.trailing_zeros(), 5); }
};

class VectorBounds {
 public:
  explicit VectorBounds(Context& context) : context_(context), graph_(context.graph) {}

  /// The bounds that the caller chooses, of an access to global memory.
  std::vector<VectorBound> over(const Access& access);

  /// Whether the kernel also tests a later element of the vector against the same limit, as in
  /// `if (i + 1 < n) sum += v.y`.
  bool tests_later_elements(const VectorBound& bound);

 private:
  /// A comparison as `slack >= 0`.
  struct Test {
    Polynomial slack;
    const ptx::Instruction* instruction;
  };
  const std::vector<Test>& tests_over(const Access& access);
  void add_tests(Value guard, Value counter, std::vector<Test>& tests);
  Polynomial in_elements(Polynomial slack);
  Polynomial outside_loops(const Polynomial& polynomial) const;
  bool is_past_a_round_index(const Access& access);
  bool holds_elements_of(const Access& access, i64 bytes) const;
  std::optional<VectorBound> match(const Access& access, const Test& test);

  Context& context_;
  Graph& graph_;
  std::map<std::pair<Value, int>, std::vector<Test>> tests_;
  std::optional<std::multimap<Polynomial, i64>> all_slacks_;  // Without their constants, and those.
};

}  // namespace wideload::analysis
