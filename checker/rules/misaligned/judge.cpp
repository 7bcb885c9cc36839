#include "rules/misaligned/judge.h"

#include <fmt/core.h>

#include <utility>

#include "analysis/naming.h"
#include "prove/prover.h"
#include "rules/unproven_alignment/conditions.h"
#include "support/text.h"

namespace wideload::analysis {
namespace {

using Verdict = Alignment::Verdict;

constexpr int max_accesses_compared = 256;

Alignment not_judged(Reason reason) { return {.reason = reason}; }

std::vector<Value> atoms_of(const Polynomial& polynomial) {
  std::vector<Value> atoms;
  for (const Term& term : polynomial.terms())
    atoms.insert(atoms.end(), term.monomial.atoms().begin(), term.monomial.atoms().end());
  return atoms;
}

int bits_of(const Access& access) {
  return std::countr_zero(static_cast<unsigned>(access.operand.alignment));
}

bool is_wide(const Access& access) {
  return access.instruction->mnemonic->vector_length > 1 || access.operand.alignment > 8 ||
         access.operand.kind == AccessKind::async_copy;
}

}  // namespace

// The pointers and variables whose own low bits reach a residue.
std::vector<Value> AlignmentJudge::bases_in(const Polynomial& residue) const {
  std::vector<Value> bases;
  for (const Value atom : atoms_of(residue)) {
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
  const bool has_cases =
      std::ranges::any_of(atoms_of(residue), [&](Value atom) { return graph_[atom].width == 1; });
  return (has_cases || graph_[access.guard].has(from_congruence)) &&
         proves_multiple(graph_, facts, access.address, bits, access.guard);
}

Alignment AlignmentJudge::aligned_given(const Access& access, const std::vector<Value>& bases, int bits) {
  Alignment alignment{.verdict = Verdict::aligned};
  for (const Value base : bases) {
    const Node& node = graph_[base];
    const auto requirement = Requirement::congruence(express(context_.program, base), i64{1} << bits);
    if (node.op == Op::load) return not_judged(Reason::loaded_data);
    if (node.op == Op::variable) {
      const Space space = node.known.origin.space;
      if (space != Space::global && space != Space::constant) return not_judged(Reason::unknown_place);
      alignment.verdict = Verdict::unproven;
      alignment.object_is_underaligned = true;
    }
    const Parameter* parameter = context_.program.parameter_of(base);
    const int promised = parameter != nullptr ? parameter->data.alignment : 0;
    const bool goes_without_saying =
        promised == 0 ? !is_wide(access)
                      : promised >= requirement.modulus && (!is_wide(access) || parameter->data.is_scalar());
    if (bits == 0 || (goes_without_saying && node.op != Op::variable)) continue;
    alignment.needs.push_back(requirement);
    alignment.needs.back().follows_from_type = promised >= requirement.modulus;
    if (promised != 0 && promised < requirement.modulus) alignment.needs.back().weaker_type = parameter->type;
  }
  return alignment;
}

// Code that tests its pointers may cope with any. A requirement on it takes a pointer that it fails for.
Alignment AlignmentJudge::only_if_needed(const Access& access, Alignment alignment) {
  const bool tests_a_pointer =
      std::ranges::any_of(literals_of(graph_, access.guard, from_congruence),
                          [&](Literal test) { return graph_[test.condition].has(from_pointer); });
  if (alignment.needs.empty() || alignment.verdict != Verdict::aligned || !tests_a_pointer) return alignment;
  WitnessSearch search(context_, access);
  const auto sighting = search.off_for_a_slice(graph_[access.address].known.origin.root);
  if (!sighting) return search.is_off_for_some_pointer() ? alignment : not_judged(Reason::not_followed);

  // The author expects slices, and forgot this one.
  alignment.guard = alignment_test(access, bits_of(access));
  if (!alignment.guard || !is_wide(access) || alignment.needs.size() > 1) return alignment;
  alignment.verdict = Verdict::unproven;
  alignment.conditions = std::exchange(alignment.needs, {});
  alignment.witness = search.describe(*sighting, {});
  return alignment;
}

// A head that is peeled to align one pointer moves the others too.
std::optional<Alignment> AlignmentJudge::peeled_for_another(const Access& access, const Polynomial& residue) {
  const Value root = graph_[access.address].known.origin.root;
  const auto is_head = [&](Value atom) { return atom != root && graph_[atom].has(from_pointer); };
  if (!is_wide(access) || context_.program.parameter_of(root) == nullptr ||
      std::ranges::none_of(atoms_of(residue), is_head))
    return std::nullopt;
  WitnessSearch search(context_, access);
  for (Value other = 0; other < access.address; ++other) {
    if (other == root || graph_[other].op != Op::parameter) continue;
    if (const auto sighting = search.off_for_a_slice(other))
      return Alignment{.verdict = Verdict::unproven, .witness = search.describe(*sighting, {})};
  }
  return std::nullopt;
}

// An access by the same thread that is aligned only if the pointer is.
std::optional<Site> AlignmentJudge::conflicting_access(const Access& access, const Sighting& sighting) {
  const Value root = graph_[access.address].known.origin.root;
  const int excess_bits = std::countr_zero(static_cast<unsigned>(sighting.excess));
  int compared = 0;
  for (const Access& other : context_.program.accesses) {
    if (other.address == no_value || graph_[other.address].known.origin.root != root) continue;
    if (++compared > max_accesses_compared) break;
    const int bits = std::min(bits_of(other), graph_[other.address].width);
    if (root == no_value || bits <= excess_bits || !implies(graph_, access.guard, other.guard)) continue;
    if (context_.given.residue(other.address, bits) == Polynomial::atom(root))
      return site_of(*other.instruction);
  }
  return std::nullopt;
}

Alignment AlignmentJudge::misaligned(const Access& access, const Sighting& sighting,
                                     const Polynomial& residue, bool rests_on_base) {
  Alignment alignment{.verdict = Verdict::misaligned};
  alignment.witness = WitnessSearch(context_, access).describe(sighting, {});
  const Value root = graph_[access.address].known.origin.root;

  std::vector<std::string> blamed;
  for (const Value atom : atoms_of(context_.unassumed.residue(access.address, bits_of(access)))) {
    const auto fact = context_.assumed.find(atom);
    if (fact == context_.assumed.end() || std::ranges::count(blamed, fact->second.text()) != 0) continue;
    const i64 low = fact->second.value % access.operand.alignment;
    if (low != 0) blamed.push_back(fact->second.text());
  }
  if (!blamed.empty()) {
    alignment.because = "you assume " + wideload::join(blamed, " and ");
  } else if (rests_on_base && !sighting.threads_differ) {
    alignment.conflicting = conflicting_access(access, sighting);
    if (!alignment.conflicting) alignment.doubt = Alignment::Doubt::pointer;
  } else if (rests_on_base) {
    alignment.because = "other threads are off by another amount, so no pointer suits them all";
  }
  if (root != no_value && graph_[root].op == Op::variable) {
    const auto placed = context_.program.setting.shared_offsets.find(static_cast<int>(graph_[root].detail));
    if (placed != context_.program.setting.shared_offsets.end() &&
        placed->second % access.operand.alignment != 0) {
      alignment.because = fmt::format("{} starts at byte {} of shared memory",
                                      describe(context_.program, root), placed->second);
      alignment.object_is_underaligned = true;
    }
  }

  if (alignment.doubt == Alignment::Doubt::none && sighting.is_picked_by_data)
    alignment.doubt = Alignment::Doubt::data;

  // Any block is taken to have a first warp along x. Beyond it, only a declared shape is sure.
  const auto [x, y, z] = context_.warps[sighting.scenario].thread_of(sighting.lane);
  const bool is_declared =
      context_.program.setting.block || (context_.program.kernel.largest_block && y + z == 0);
  const bool hangs_on_shape =
      std::ranges::any_of(atoms_of(residue), [&](Value atom) { return graph_[atom].has(from_shape); });
  const bool any_block_has_it =
      x < warp_size && y + z == 0 && !(hangs_on_shape && residue.constant_term() != 0);
  if (alignment.doubt == Alignment::Doubt::none && !is_declared && !any_block_has_it)
    alignment.doubt = Alignment::Doubt::block_shape;
  return alignment;
}

// Whether a test of a number makes some wide access under it better aligned.
bool AlignmentJudge::improves_alignment(Literal test, int bits) {
  const auto [known, added] = improves_.try_emplace({test, bits});
  if (!added) return known->second;
  Congruences tested = context_.given.branch();
  tested.assume(test);
  const auto grain = [&](Congruences& facts, const Access& access) {
    Polynomial offset = facts.residue(access.address, bits);
    if (const Value root = graph_[access.address].known.origin.root; root != no_value)
      offset = offset.plus(facts.residue(root, bits), -1);
    return offset.modulo_bits(bits).trailing_zeros();
  };
  int compared = 0;
  for (const Access& other : context_.program.accesses) {
    if (other.address == no_value || bits_of(other) != bits || !is_wide(other)) continue;
    if (++compared > max_accesses_compared) break;
    if (grain(tested, other) > grain(context_.given, other) &&
        std::ranges::count(literals_of(graph_, other.guard, from_congruence), test) != 0)
      return known->second = true;
  }
  return false;
}

std::optional<Site> AlignmentJudge::alignment_test(const Access& access, int bits) {
  for (const Literal& literal : literals_of(graph_, access.guard, from_congruence)) {
    const Node& test = graph_[literal.condition];
    // The end of a loop that peels a head does not choose between a wide and a narrow path.
    if (test.op != Op::equal || test.instruction == nullptr || !graph_.encloses(test.loop, access.loop))
      continue;
    // A library's test is for the pointers that it is promised, whatever the caller cast.
    if (context_.program.module.lines.is_in_template_library(test.instruction->source)) continue;
    // The compiler spells `x % 2 == 0` as `(x & 1) != 1`.
    const bool finds_zero =
        literal.holds ? graph_[test.b].is(0) : graph_[test.b].is(1) && graph_[test.a].known.bits.high == 1;
    if (finds_zero &&
        (test.has(from_pointer) || (!test.has(from_position) && improves_alignment(literal, bits))))
      return site_of(*test.instruction);
  }
  return std::nullopt;
}

// A test of a pointer that no aligned address passes.
bool AlignmentJudge::has_inverted_test(const Access& access, int bits) {
  for (const Literal& literal : literals_of(graph_, access.guard, from_congruence)) {
    const Node& test = graph_[literal.condition];
    if (literal.holds || test.op != Op::equal || !test.has(from_pointer) || !graph_[test.b].is(0) ||
        graph_[test.a].known.bits.high >> bits != 0)
      continue;
    Congruences aligned = context_.given.branch();
    aligned.assume_ending(access.address, 0, bits);
    if (!aligned.is_contradictory() && aligned.residue(test.a, bits).is_zero()) return true;
  }
  return false;
}

Alignment AlignmentJudge::decide(const Access& access, int bits) {
  const Polynomial unguarded = context_.given.residue(access.address, bits);
  std::vector<Value> bases = bases_in(unguarded);
  if (const Value root = graph_[access.address].known.origin.root;
      root != no_value && std::ranges::count(bases, root) == 0) {
    bases.push_back(root);
  }
  if (bases.size() == 1 && unguarded == Polynomial::atom(bases[0])) {
    Alignment plain = aligned_given(access, bases, bits);
    const bool may_be_tested = graph_[access.guard].has(from_pointer) || graph_[bases[0]].op == Op::variable;
    if ((plain.needs.empty() && plain.verdict == Verdict::aligned) || !may_be_tested) return plain;
  }
  if (is_proved(access, context_.given, bits)) return {.verdict = Verdict::aligned};

  Congruences* guarded = &context_.under(context_.with_aligned(bases, bits), access.guard);
  if (is_proved(access, context_.with_aligned(bases, bits), bits)) {
    int needed = bits;
    while (needed > 1 && is_proved(access, context_.with_aligned(bases, needed - 1), bits)) --needed;
    // A path that only unaligned pointers take is no reason to ask for aligned ones.
    if (!guarded->is_contradictory()) return only_if_needed(access, aligned_given(access, bases, needed));
    guarded = &context_.under(context_.given, access.guard);
  }

  const Polynomial residue = guarded->residue(access.address, bits);
  WitnessSearch search(context_, access);
  // The remainder of an unrolled loop runs only for odd sizes, which does not show that anyone passes one.
  if (has_fixed_term(graph_, residue) &&
      has_fixed_term(graph_, context_.with_aligned(bases, bits).residue(access.address, bits))) {
    const bool rests_on_base =
        !bases_in(context_.under(context_.given, access.guard).residue(access.address, bits)).empty();
    if (const auto sighting = search.always_off(residue.is_constant()))
      return misaligned(access, *sighting, residue, rests_on_base);
  }

  Alignment alignment = aligned_given(access, bases, bits);
  std::vector<Requirement> needs = requirements_for(context_, residue, bits);
  if (needs.empty())
    needs =
        requirements_for(context_, context_.with_aligned(bases, bits).residue(access.address, bits), bits);
  const std::vector<Value> atoms = atoms_of(residue);
  const bool hangs_on_inputs =
      graph_[access.guard].has(from_run_time) || graph_[access.address].has(from_run_time);
  if (const auto sighting = hangs_on_inputs ? search.sometimes_off() : std::nullopt) {
    alignment.verdict = Verdict::unproven;

    alignment.object_is_underaligned = false;
    alignment.witness = search.describe(*sighting, atoms);
    alignment.guard = alignment_test(access, bits);
    alignment.conditions = std::move(needs);
    if (!has_inverted_test(access, bits)) return alignment;
    return {.verdict = Verdict::misaligned,
            .witness = alignment.witness,
            .because = "the test that it runs under admits no aligned address"};
  }
  const bool only_shape = !needs.empty() && std::ranges::none_of(atoms, [&](Value atom) {
    return graph_[atom].has(from_run_time | from_pointer);
  });
  if (!only_shape) {
    const bool is_data = graph_[access.address].has(from_data);
    return peeled_for_another(access, residue)
        .value_or(not_judged(is_data ? Reason::loaded_data : Reason::not_followed));
  }
  alignment.needs.insert(alignment.needs.end(), needs.begin(), needs.end());
  return alignment;
}

Alignment AlignmentJudge::judge(const Access& access) {
  if (access.address == no_value)
    return not_judged(why_no_address(access.operand.kind, access.operand.space));
  const int bits = std::min(bits_of(access), graph_[access.address].width);
  const Polynomial residue = context_.given.residue(access.address, bits);
  if (residue.is_zero() || graph_[access.guard].known.bits.high == 0) return {.verdict = Verdict::aligned};

  // Unrolling makes many accesses that differ by multiples of their width. A witness is each one's own.
  const auto key = std::tuple(residue, access.guard, is_wide(access) ? bits : -bits);
  if (const auto known = decided_.find(key); known != decided_.end()) return known->second;
  Alignment alignment = decide(access, bits);
  if (alignment.verdict == Verdict::not_judged && context_.program.module.is_debug)
    alignment.reason = Reason::debug_build;
  if (alignment.witness.thread.empty()) decided_.emplace(key, alignment);
  return alignment;
}

}  // namespace wideload::analysis
