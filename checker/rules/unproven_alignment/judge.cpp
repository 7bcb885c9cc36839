// The part of AlignmentJudge for accesses that are aligned only for some inputs.
#include "rules/misaligned/judge.h"

#include <utility>

#include "analysis/naming.h"
#include "rules/unproven_alignment/conditions.h"

namespace wideload::analysis {
namespace {

using Verdict = Alignment::Verdict;

constexpr int word_bytes = 4;
constexpr std::size_t enough_lines = 16;  // With findings of the same conditions on one array.

}  // namespace

// A kernel that peels a head by a pointer's low bits expects slices of it.
std::optional<Alignment> AlignmentJudge::badly_peeled(const Access& access, const Alignment& aligned) {
  if (aligned.needs.size() != 1 || !access.is_wide() || !graph_[access.address].has(from_remainder))
    return std::nullopt;
  const auto peel = intent_.peel(access);
  if (!peel || aligned.needs[0].modulus <= intent_.least_alignment_used(access)) return std::nullopt;
  WitnessSearch search(context_, access);
  const auto sighting = search.off_for_a_slice(graph_[access.address].known.origin.root);
  if (!sighting) return std::nullopt;
  Alignment alignment{
      .verdict = Verdict::unproven, .conditions = aligned.needs, .witness = search.describe(*sighting, {})};
  alignment.peel = peel;
  alignment.is_expected = true;
  return alignment;
}

// That a pointer is aligned is a plain contract, unless the kernel's tests say more.
Alignment AlignmentJudge::with_pointers_weighed(const Access& access, Alignment alignment) {
  if (alignment.verdict != Verdict::aligned || !graph_[access.guard].has(from_congruence) ||
      std::ranges::all_of(alignment.needs, &Requirement::follows_from_type))
    return alignment;
  const bool tests_a_pointer =
      std::ranges::any_of(literals_of(graph_, access.guard, from_congruence),
                          [&](Literal test) { return graph_[test.condition].has(from_pointer); });
  if (!tests_a_pointer && access.operand.alignment > word_bytes)
    alignment.size_test = intent_.size_test_with_fallback(access);
  if (!tests_a_pointer && !alignment.size_test) return alignment;

  // Code that tests its pointers may cope with any. A requirement on it takes a pointer that it fails for.
  WitnessSearch search(context_, access);
  const auto sighting = search.off_for_a_slice(graph_[access.address].known.origin.root);
  if (!sighting)
    return !tests_a_pointer || search.is_off_for_some_pointer() ? alignment
                                                                : not_judged(Reason::not_followed);

  // The author expects slices and forgot this one, or expects any size and forgot slices.
  if (tests_a_pointer) alignment.guard = intent_.alignment_test(access, access.alignment_bits());
  if (!(alignment.guard || alignment.size_test) || !access.is_wide() || alignment.needs.size() > 1)
    return alignment;
  alignment.verdict = Verdict::unproven;
  alignment.is_expected = alignment.guard && !intent_.has_a_switch(access, *sighting);
  alignment.conditions = std::exchange(alignment.needs, {});
  alignment.witness = search.describe(*sighting, {});
  return alignment;
}

// A head that is peeled to align one pointer moves the others too.
std::optional<Alignment> AlignmentJudge::peeled_for_another(const Access& access, const Polynomial& residue) {
  const Value root = graph_[access.address].known.origin.root;
  const auto is_head = [&](Value atom) { return atom != root && graph_[atom].has(from_pointer); };
  if (!access.is_wide() || context_.program.parameter_of(root) == nullptr ||
      std::ranges::none_of(residue.atoms(), is_head))
    return std::nullopt;
  WitnessSearch search(context_, access);
  for (const Value other : leaves_of(graph_, {access.address})) {
    if (other == root) continue;
    if (const auto sighting = search.off_for_a_slice(other))
      return Alignment{.verdict = Verdict::unproven, .witness = search.describe(*sighting, {})};
  }
  return std::nullopt;
}

// What the kernel's own code says of the input that a sighting shows to fail.
Alignment AlignmentJudge::with_intent(const Access& access, Alignment alignment, Sighting sighting,
                                      const std::vector<Value>& inputs) {
  alignment.verdict = Verdict::unproven;
  alignment.object_is_underaligned = false;
  alignment.guard = intent_.alignment_test(access, access.alignment_bits());
  if (auto contradiction = intent_.contradiction(access, alignment.conditions)) {
    alignment.ragged_arm = contradiction->arm;
    sighting = std::move(contradiction->sighting);
  }
  // A pitch in bytes mostly comes from an allocator, which pads it.
  const bool has_pitch_in_bytes =
      std::ranges::count(alignment.conditions, access.operand.alignment, &Requirement::modulus) != 0;
  if (!alignment.guard && !alignment.ragged_arm && access.is_wide() && !has_pitch_in_bytes)
    alignment.guard = intent_.size_test_with_fallback(access);
  alignment.is_expected =
      (alignment.guard || alignment.ragged_arm) && !intent_.has_a_switch(access, sighting);
  alignment.witness = WitnessSearch(context_, access).describe(sighting, inputs);
  return alignment;
}

Alignment AlignmentJudge::conditional(const Access& access, const std::vector<Value>& bases,
                                      const Polynomial& residue, int bits) {
  Alignment alignment = aligned_given(access, bases, bits);
  const auto [stated, is_new] = conditions_.try_emplace({residue, bits});
  if (is_new) stated->second = requirements_for(context_, residue, bits);
  std::vector<Requirement> conditions = stated->second;
  if (conditions.empty())
    conditions =
        requirements_for(context_, context_.with_aligned(bases, bits).residue(access.address, bits), bits);
  const std::vector<Value> atoms = residue.atoms();
  const bool is_up_to_callers =
      std::ranges::any_of(atoms, [&](Value atom) { return graph_[atom].has(from_run_time | from_pointer); });

  // Once a copy of an unrolled line has shown that the conditions can fail, the others need no long search.
  Shown& shown = shown_[bases];
  const std::vector<SourceLine> line = context_.program.module.lines.trace(access.instruction->source);
  const auto is_known = [&](const Requirement& condition) { return implies(shown.conditions, condition); };
  const bool is_shown = !conditions.empty() && std::ranges::all_of(conditions, is_known) &&
                        (shown.lines.contains(line) || shown.lines.size() >= enough_lines);

  WitnessSearch search(context_, access);
  std::optional<Sighting> sighting;
  if (is_shown) {
    if (!shown.lines.contains(line) || intent_.may_show_any(access))
      sighting = search.off_under({Inputs::Kind::uneven});
  } else {
    if (graph_[access.guard].has(from_run_time) || graph_[access.address].has(from_run_time))
      sighting = search.sometimes_off();
    if (!sighting && is_up_to_callers && !conditions.empty())
      sighting = search.solved_off({Inputs::Kind::uneven});
  }

  if (sighting && intent_.has_inverted_test(access, bits)) {
    return {.verdict = Verdict::misaligned,
            .witness = search.describe(*sighting, atoms),
            .because = "the test that it runs under admits no aligned address"};
  }
  if (sighting) {
    shown.lines.insert(line);
    for (const Requirement& condition : conditions) require(shown.conditions, condition);
    alignment.conditions = std::move(conditions);
    return with_intent(access, std::move(alignment), *std::move(sighting), atoms);
  }
  const auto takes_an_odd_block = [](const Requirement& condition) {
    return condition.remainder != 0 && condition.quantity == Expression::symbol("blockDim.x");
  };
  if (std::ranges::any_of(conditions, takes_an_odd_block)) {
    if (auto misaligned = always_misaligned(access, residue, bits)) return *std::move(misaligned);
  }
  // A condition that no caller's input goes into is on the size of the block or the grid: a plain contract.
  if (is_shown || (!conditions.empty() && !is_up_to_callers)) {
    alignment.needs.insert(alignment.needs.end(), conditions.begin(), conditions.end());
    return alignment;
  }
  const Reason reason = graph_[access.address].has(from_data) ? Reason::loaded_data : Reason::not_followed;
  if (auto peeled = peeled_for_another(access, residue)) return *std::move(peeled);
  if (alignment.verdict != Verdict::aligned) return not_judged(reason);
  return {.reason = reason, .needs = std::move(alignment.needs), .conditions = std::move(conditions)};
}

void AlignmentJudge::settle(std::vector<AccessFacts>& accesses) const {
  std::vector<Requirement> required;
  for (const auto& [bases, shown] : shown_)
    required.insert(required.end(), shown.conditions.begin(), shown.conditions.end());
  const auto is_required = [&](const Requirement& condition) {
    return !condition.quantity.has(Expression::Kind::unknown) && implies(required, condition);
  };
  for (AccessFacts& access : accesses) {
    Alignment& alignment = access.alignment;
    if (alignment.verdict != Verdict::not_judged) continue;
    if (alignment.conditions.empty() || !std::ranges::all_of(alignment.conditions, is_required)) {
      alignment = not_judged(alignment.reason);
      continue;
    }
    alignment.verdict = Verdict::aligned;
    std::ranges::copy(std::exchange(alignment.conditions, {}), std::back_inserter(alignment.needs));
  }
}

}  // namespace wideload::analysis
