// Decides the alignment of each access, for `misaligned` and for `unproven-alignment`.
//
// An address becomes a polynomial modulo the access's width, its residue. For a float4 at
// `m + row * ld + 4 * i` that is `m + 4 * row * ld` modulo 16. Then, in this order:
//   - aligned, if the residue vanishes under the guard, or would with aligned pointers (`m % 16 == 0`);
//   - misaligned, if a term remains that no input can cancel, and a thread is off in every launch tried;
//   - unproven, if conditions on the inputs would cancel the rest (`ld % 4 == 0`), and some launch is off;
//   - not judged, if it is neither proved nor shown.
#pragma once

#include <map>
#include <set>
#include <tuple>

#include "analysis/context.h"
#include "rules/misaligned/witness.h"
#include "rules/unproven_alignment/intent.h"

namespace wideload::analysis {

class AlignmentJudge {
 public:
  explicit AlignmentJudge(Context& context) : context_(context), graph_(context.graph), intent_(context) {}

  Alignment judge(const Access& access);

  /// To be called once all are judged. An access without a witness of its own counts as aligned if the
  /// conditions that others have shown to be needed suffice for it.
  void settle(std::vector<AccessFacts>& accesses) const;

 private:
  // What witnesses have shown of one array.
  struct Shown {
    std::vector<Requirement> conditions;
    std::set<std::vector<SourceLine>> lines;
  };

  static Alignment not_judged(Reason reason) { return {.reason = reason}; }
  Alignment decide(const Access& access, int bits);
  std::vector<Value> bases_in(const Polynomial& residue) const;

  // Aligned.
  bool is_proved(const Access& access, Congruences& facts, int bits);
  bool is_proved_for_every_phase(const Access& access, int bits);
  Alignment aligned_given(const Access& access, const std::vector<Value>& bases, int bits);

  // Misaligned.
  std::optional<Alignment> always_misaligned(const Access& access, const Polynomial& residue, int bits);
  std::optional<Site> conflicting_access(const Access& access, const Sighting& sighting);
  std::string assumptions_to_blame(const Access& access);
  bool any_block_has(const Sighting& sighting, const Polynomial& residue);

  // Unproven: in rules/unproven_alignment.
  Alignment with_pointers_weighed(const Access& access, Alignment alignment);
  Alignment with_intent(const Access& access, Alignment alignment, Sighting sighting,
                        const std::vector<Value>& inputs);
  std::optional<Alignment> badly_peeled(const Access& access, const Alignment& aligned);
  Alignment conditional(const Access& access, const std::vector<Value>& bases, const Polynomial& residue,
                        int bits);
  std::optional<Alignment> peeled_for_another(const Access& access, const Polynomial& residue);

  Context& context_;
  Graph& graph_;
  Intent intent_;
  std::map<std::tuple<Polynomial, Value, int, bool>, Alignment> decided_;
  std::map<std::pair<Polynomial, int>, std::vector<Requirement>> conditions_;
  std::map<std::vector<Value>, Shown> shown_;
};

}  // namespace wideload::analysis
