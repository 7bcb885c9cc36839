#pragma once

#include <map>
#include <tuple>

#include "analysis/context.h"
#include "rules/misaligned/witness.h"

namespace wideload::analysis {

/// "Aligned" is proved by congruences, and "misaligned" and "unproven" are shown by a witness. What is
/// neither proved nor shown is not judged.
class AlignmentJudge {
 public:
  explicit AlignmentJudge(Context& context) : context_(context), graph_(context.graph) {}

  Alignment judge(const Access& access);

 private:
  Alignment decide(const Access& access, int bits);
  std::vector<Value> bases_in(const Polynomial& residue) const;

  bool is_proved(const Access& access, Congruences& facts, int bits);
  Alignment aligned_given(const Access& access, const std::vector<Value>& bases, int bits);
  Alignment only_if_needed(const Access& access, Alignment alignment);
  std::optional<Alignment> peeled_for_another(const Access& access, const Polynomial& residue);
  Alignment misaligned(const Access& access, const Sighting& sighting, const Polynomial& residue,
                       bool rests_on_base);
  std::optional<Site> conflicting_access(const Access& access, const Sighting& sighting);
  bool improves_alignment(Literal test, int bits);
  std::optional<Site> alignment_test(const Access& access, int bits);
  bool has_inverted_test(const Access& access, int bits);

  Context& context_;
  Graph& graph_;
  std::map<std::pair<Literal, int>, bool> improves_;
  std::map<std::tuple<Polynomial, Value, int>, Alignment> decided_;
};

}  // namespace wideload::analysis
