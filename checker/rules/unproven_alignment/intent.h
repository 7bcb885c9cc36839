// What a kernel's own code shows of the inputs that its author expects. A condition on callers is a
// contract, until the kernel tests some of an access's conditions and misses one, or handles the sizes that
// break it:
//
//   if (col + 1 < n) *reinterpret_cast<half2*>(c + row * n + col) = pair;   // needs n % 2 == 0
//   else if (col < n) c[row * n + col] = pair.x;                            // runs only for odd n
#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "analysis/context.h"
#include "rules/misaligned/witness.h"

namespace wideload::analysis {

class Intent {
 public:
  explicit Intent(Context& context) : context_(context), graph_(context.graph) {}

  /// False if the access has no test of a remainder over it and no narrower one beside it.
  bool may_show_any(const Access& access) {
    return graph_[access.guard].has(from_congruence) || !narrower_arms(access).empty();
  }

  /// A test over the access of a pointer's alignment, or of a number that a wide access's alignment hangs on.
  std::optional<Site> alignment_test(const Access& access, int bits);

  /// Whether it runs under a test of a pointer that no aligned address passes.
  bool has_inverted_test(const Access& access, int bits);

  /// A test of a size's remainder that chooses between the access and narrower ones to the same array.
  std::optional<Site> size_test_with_fallback(const Access& access);

  /// Whether a flag turns the access off and leaves its work to narrower ones. Callers may then test
  /// whatever the kernel does not.
  bool has_a_switch(const Access& access, const Sighting& sighting);

  /// Where the low bits of the access's own pointer go into its offset, as when a head is peeled.
  std::optional<Site> peel(const Access& access) const;

  /// The least alignment that the kernel takes for granted of the access's pointer.
  int least_alignment_used(const Access& access) const;

  struct Contradiction {
    Site arm;
    Sighting sighting;  ///< Of the access, off at a size for which the arm runs.
  };
  /// A narrower access to the same array that runs only for sizes which break one of `conditions`.
  std::optional<Contradiction> contradiction(const Access& access,
                                             const std::vector<Requirement>& conditions);

 private:
  using Arm = std::vector<const Access*>;  // What unrolling and inlining made of one source line.
  struct RaggedArm {
    Site site;
    Inputs inputs;  // That it runs for.
  };

  std::vector<Literal> tests_for_zero(const Access& access) const;
  std::optional<Site> either_pointer_test(Literal literal) const;
  bool is_tested_for_equality(const Access& access, Value leaf) const;
  bool tests_a_size(const Access& access, Value test) const;
  bool improves_alignment(Literal test, int bits);
  const std::vector<Arm>& narrower_arms(const Access& wide);
  bool may_run(const Arm& arm, const Inputs& inputs);
  const std::vector<RaggedArm>& ragged_arms(const Access& wide, const std::vector<Value>& sizes, int modulus);
  std::vector<Value> factors_of(const Requirement& condition) const;

  Context& context_;
  Graph& graph_;
  std::map<std::pair<Literal, int>, bool> improves_;
  std::map<std::pair<Value, int>, std::vector<Arm>> arms_;
  std::map<std::tuple<const std::vector<Arm>*, std::vector<Value>, int>, std::vector<RaggedArm>> ragged_;
};

}  // namespace wideload::analysis
