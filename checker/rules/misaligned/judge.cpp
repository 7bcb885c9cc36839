#include "rules/misaligned/judge.h"

#include <fmt/core.h>

#include "analysis/naming.h"
#include "prove/prover.h"
#include "rules/unproven_alignment/conditions.h"
#include "support/text.h"

namespace wideload::analysis {
namespace {

using Verdict = Alignment::Verdict;

constexpr int max_accesses_compared = 256;

}  // namespace

// The pointers and variables whose own low bits reach a residue.
std::vector<Value> AlignmentJudge::bases_in(const Polynomial& residue) const {
  std::vector<Value> bases;
  for (const Value atom : residue.atoms()) {
    const Value root = graph_[graph_[atom].op == Op::shr_u ? graph_[atom].a : atom].known.origin.root;
    if (root != no_value) bases.push_back(root);
  }
  std::ranges::sort(bases);
  bases.erase(std::unique(bases.begin(), bases.end()), bases.end());
  return bases;
}

bool AlignmentJudge::is_proved(const Access& access, Congruences& facts, int bits) {
  const Polynomial residue = facts.residue(access.address, bits);
  if (residue.is_zero() || context_.under(facts, access.guard).residue(access.address, bits).is_zero())
    return true;
  // A plain test of each thread's data can go either way, so nothing is gained by taking it apart.
  const bool has_cases = std::ranges::any_of(residue.atoms(), [&](Value atom) {
    const Node& test = graph_[atom];
    return test.width == 1 && (!test.has(from_lane_data) || test.has(from_congruence));
  });
  if (!has_cases && !graph_[access.guard].has(from_congruence)) return false;

  // Going through cases is slow, and a chain of n branches has n accesses with n cases each.
  const Value root = graph_[access.address].known.origin.root;
  const auto is_of_a_pointer = [&](Value atom) { return graph_[atom].has(from_pointer); };
  const bool hangs_on_a_free_pointer = root != no_value && residue.coefficient_of(Monomial(root)) % 2 != 0 &&
                                       std::ranges::count_if(residue.atoms(), is_of_a_pointer) == 1 &&
                                       !graph_[access.guard].has(from_pointer);
  return !hangs_on_a_free_pointer && !WitnessSearch(context_, access).is_plainly_off() &&
         proves_multiple(graph_, facts, access.address, bits, access.guard);
}

Alignment AlignmentJudge::aligned_given(const Access& access, const std::vector<Value>& bases, int bits) {
  Alignment alignment{.verdict = Verdict::aligned};
  for (const Value base : bases) {
    const Node& node = graph_[base];
    const auto requirement = Requirement::congruence(express(context_.program, base), i64{1} << bits);
    if (node.op == Op::load) return not_judged(Reason::loaded_data);
    if (node.op == Op::variable && node.known.bits.trailing_zeros() >= bits) continue;
    if (node.op == Op::variable) {
      const Space space = node.known.origin.space;
      if (space != Space::global && space != Space::constant) return not_judged(Reason::unknown_place);
      alignment.verdict = Verdict::unproven;
      alignment.object_is_underaligned = true;
    }
    const Parameter* parameter = context_.program.parameter_of(base);
    const int promised = parameter != nullptr ? parameter->data.alignment : 0;
    const bool goes_without_saying =
        promised == 0 ? !access.is_wide()
                      : promised >= requirement.modulus && (!access.is_wide() || parameter->data.is_scalar());
    if (bits == 0 || (goes_without_saying && node.op != Op::variable)) continue;
    alignment.needs.push_back(requirement);
    alignment.needs.back().follows_from_type = promised >= requirement.modulus;
    if (promised != 0 && promised < requirement.modulus) alignment.needs.back().weaker_type = parameter->type;
  }
  return alignment;
}

// A switch on a pointer's low bits has an arm for each of their values.
bool AlignmentJudge::is_proved_for_every_phase(const Access& access, int bits) {
  constexpr int most_bits = 4;
  const Value root = graph_[access.address].known.origin.root;
  const int step = context_.warps.chooser.promised_alignment(root);
  if (step == 1 || bits > most_bits || !graph_[access.guard].has(from_pointer) ||
      !graph_[access.guard].has(from_congruence))
    return false;
  for (int phase = step; phase <= 1 << most_bits; phase += step) {
    Congruences facts = context_.given.branch();
    facts.assume_ending(root, phase, most_bits);
    Congruences guarded = under_guard(graph_, facts, access.guard);
    if (!guarded.is_contradictory() && !guarded.residue(access.address, bits).is_zero()) return false;
  }
  return step <= 1 << most_bits;
}

// An access by the same thread that is aligned only if the pointer is.
std::optional<Site> AlignmentJudge::conflicting_access(const Access& access, const Sighting& sighting) {
  const Value root = graph_[access.address].known.origin.root;
  const int excess_bits = std::countr_zero(static_cast<unsigned>(sighting.excess));
  int compared = 0;
  for (const int index : context_.accesses_to(root)) {
    const Access& other = context_.program.accesses[index];
    if (++compared > max_accesses_compared) break;
    const int bits = std::min(other.alignment_bits(), graph_[other.address].width);
    if (bits <= excess_bits || !implies(graph_, access.guard, other.guard)) continue;
    if (context_.given.residue(other.address, bits) == Polynomial::atom(root))
      return site_of(*other.instruction);
  }
  return std::nullopt;
}

std::string AlignmentJudge::assumptions_to_blame(const Access& access) {
  std::vector<std::string> blamed;
  for (const Value atom : context_.unassumed.residue(access.address, access.alignment_bits()).atoms()) {
    const auto fact = context_.assumed.find(atom);
    if (fact == context_.assumed.end() || fact->second.value % access.operand.alignment == 0) continue;
    if (std::ranges::count(blamed, fact->second.text()) == 0) blamed.push_back(fact->second.text());
  }
  return wideload::join(blamed, " and ");
}

// Any block is taken to have a first warp along x. Beyond it, only a declared shape is sure.
bool AlignmentJudge::any_block_has(const Sighting& sighting, const Polynomial& residue) {
  const auto [x, y, z] = context_.warps[sighting.scenario].thread_of(sighting.lane);
  if (!has_a_guessed_shape(context_.program)) return true;
  if (y + z != 0) return false;
  if (context_.program.kernel.largest_block) return true;
  const bool hangs_on_shape =
      std::ranges::any_of(residue.atoms(), [&](Value atom) { return graph_[atom].has(from_shape); });
  return x < warp_size && !(hangs_on_shape && residue.constant_term() != 0);
}

std::optional<Alignment> AlignmentJudge::always_misaligned(const Access& access, const Polynomial& residue,
                                                           int bits) {
  using Doubt = Alignment::Doubt;
  using enum WitnessSearch::Excess;
  WitnessSearch search(context_, access);
  const auto sighting = search.always_off(residue.is_constant() ? constant : varying);
  if (!sighting) return std::nullopt;
  Alignment alignment{.verdict = Verdict::misaligned, .witness = search.describe(*sighting, {})};

  const bool rests_on_base =
      !bases_in(context_.under(context_.given, access.guard).residue(access.address, bits)).empty();
  if (const std::string assumptions = assumptions_to_blame(access); !assumptions.empty()) {
    alignment.because = "you assume " + assumptions;
  } else if (rests_on_base && sighting->threads_differ) {
    alignment.because = "other threads are off by another amount, so no pointer suits them all";
  } else if (rests_on_base) {
    alignment.conflicting = conflicting_access(access, *sighting);
    if (!alignment.conflicting) alignment.doubt = Doubt::pointer;
  }
  const Value root = graph_[access.address].known.origin.root;
  if (root != no_value && graph_[root].op == Op::variable) {
    const auto& offsets = context_.program.setting.shared_offsets;
    const auto placed = offsets.find(static_cast<int>(graph_[root].detail));
    if (placed != offsets.end() && placed->second % access.operand.alignment != 0) {
      alignment.because = fmt::format("{} starts at byte {} of shared memory",
                                      describe(context_.program, root), placed->second);
      alignment.object_is_underaligned = true;
    }
  }
  if (alignment.doubt == Doubt::none && sighting->is_picked_by_data) alignment.doubt = Doubt::data;
  if (alignment.doubt == Doubt::none && !any_block_has(*sighting, residue))
    alignment.doubt = Doubt::block_shape;
  return alignment;
}

Alignment AlignmentJudge::decide(const Access& access, int bits) {
  const Polynomial unguarded = context_.given.residue(access.address, bits);
  std::vector<Value> bases = bases_in(unguarded);
  const Value root = graph_[access.address].known.origin.root;
  if (root != no_value && std::ranges::count(bases, root) == 0) bases.push_back(root);

  // The commonest case by far: only the pointer itself matters, and nothing tests it.
  if (bases.size() == 1 && unguarded == Polynomial::atom(bases[0])) {
    Alignment plain = aligned_given(access, bases, bits);
    const bool may_be_tested = graph_[access.guard].has(from_pointer) || graph_[bases[0]].op == Op::variable;
    if (plain.needs.empty() && plain.verdict == Verdict::aligned) return plain;
    if (!may_be_tested) return with_pointers_weighed(access, std::move(plain));
  }
  if (is_proved(access, context_.given, bits) || is_proved_for_every_phase(access, bits))
    return {.verdict = Verdict::aligned};

  Congruences& aligned = context_.with_aligned(bases, bits);
  Congruences* guarded = &context_.under(aligned, access.guard);
  if (guarded->is_contradictory()) {
    // A path that only unaligned pointers take is no reason to ask for aligned ones.
    guarded = &context_.under(context_.given, access.guard);
  } else if (is_proved(access, aligned, bits)) {
    int needed = bits;
    while (needed > 1 && is_proved(access, context_.with_aligned(bases, needed - 1), bits)) --needed;
    Alignment alignment = aligned_given(access, bases, needed);
    if (auto peeled = badly_peeled(access, alignment)) return *std::move(peeled);
    return with_pointers_weighed(access, std::move(alignment));
  }

  // A term that only the guard fixes, as in the remainder of an unrolled loop, does not show that anyone
  // passes such a size.
  const Polynomial residue = guarded->residue(access.address, bits);
  if (has_fixed_term(graph_, residue) && has_fixed_term(graph_, aligned.residue(access.address, bits))) {
    if (auto misaligned = always_misaligned(access, residue, bits)) return *std::move(misaligned);
  }
  return conditional(access, bases, residue, bits);
}

Alignment AlignmentJudge::judge(const Access& access) {
  if (access.address == no_value)
    return not_judged(why_no_address(access.operand.kind, access.operand.space));
  const int bits = std::min(access.alignment_bits(), graph_[access.address].width);
  const Polynomial residue = context_.given.residue(access.address, bits);
  if (residue.is_zero() || graph_[access.guard].known.bits.high == 0) return {.verdict = Verdict::aligned};

  // Unrolling makes many accesses that differ by multiples of their width. A witness is each one's own.
  const auto key = std::tuple(residue, access.guard, bits, access.is_wide());
  if (const auto known = decided_.find(key); known != decided_.end()) return known->second;
  Alignment alignment = decide(access, bits);
  if (alignment.verdict == Verdict::not_judged && context_.program.module.is_debug)
    alignment.reason = Reason::debug_build;
  if (alignment.witness.thread.empty()) decided_.emplace(key, alignment);
  return alignment;
}

}  // namespace wideload::analysis
