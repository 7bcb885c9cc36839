#include "rules/narrow_access/neighbours.h"

#include <span>

#include "prove/guard.h"

namespace wideload::analysis {
namespace {

using Member = Families::Member;
using Obstacle = Neighbours::Obstacle;

constexpr std::size_t max_arms = 4;
constexpr int max_accesses_between = 512;
constexpr std::size_t max_window_members = 64;

class NeighbourFinder {
 public:
  NeighbourFinder(Context& context, const KernelFacts& kernel)
      : context_(context),
        graph_(context.graph),
        accesses_(context.program.accesses),
        facts_(kernel.accesses),
        widest_(kernel.target.widest_global_access) {}

  void search(const Families::Family& family, std::vector<Neighbours>& found) {
    if (family.size() < 2 || family.front().offset == family.back().offset) return;
    // Each arm of an alignment test knows something else about the address.
    std::vector<std::vector<Literal>> arms;
    for (const Member& member : family) {
      if (!is_candidate(member.access) || arms.size() == max_arms) continue;
      std::vector<Literal> arm = arm_of(member.access);
      if (std::ranges::count(arms, arm) != 0) continue;
      arms.push_back(std::move(arm));
      search_arm(family, member, found);
    }
  }

 private:
  struct Window {
    std::span<const Member> members;
    i64 start;
    int bytes;
  };

  std::vector<Literal> arm_of(int access) const {
    return literals_of(graph_, accesses_[access].guard, from_congruence);
  }

  void search_arm(const Families::Family& family, const Member& narrow, std::vector<Neighbours>& found) {
    const Access& sample = accesses_[narrow.access];
    const Node& address = graph_[sample.address];
    const Value root = address.known.origin.root;
    if (root == no_value || !address.has(from_thread)) return;

    const int bits = std::countr_zero(static_cast<unsigned>(widest_));
    Congruences& facts = context_.under(
        graph_[root].op == Op::variable ? context_.given : context_.with_aligned({root}, bits), sample.guard);
    const Polynomial residue = facts.residue(sample.address, bits);
    if (facts.is_contradictory()) return;
    const i64 phase = static_cast<i64>(residue.constant_term()) - narrow.offset;

    std::vector<bool> taken(family.size());
    for (int bytes = 1 << std::min(residue.without_constant().trailing_zeros(), bits); bytes >= 4;
         bytes /= 2) {
      const auto start_of = [&](const Member& member) {
        return member.offset - ((member.offset + phase) & (bytes - 1));
      };
      for (std::size_t begin = 0, end = 0; begin < family.size(); begin = end) {
        while (end < family.size() && start_of(family[end]) == start_of(family[begin])) ++end;
        if (taken[begin] || end - begin < 2 || end - begin > max_window_members) continue;
        const Window window{std::span(family).subspan(begin, end - begin), start_of(family[begin]), bytes};
        for (const Direction direction : {Direction::load, Direction::store}) {
          if (auto run = run_in(window, direction, narrow.access)) {
            found.push_back(*std::move(run));
            std::fill(taken.begin() + begin, taken.begin() + end, true);
          }
        }
      }
    }
  }

  // A volatile or ordered access has the width that its author wants.
  bool is_candidate(int index) const {
    const AccessFacts& facts = facts_[index];
    const ptx::Instruction& instruction = *accesses_[index].instruction;
    const Space space = facts.known_space();
    const bool is_ordered = instruction.mnemonic->has("volatile") || instruction.mnemonic->has("relaxed") ||
                            instruction.mnemonic->has("acquire") || instruction.mnemonic->has("release");
    return facts.kind == AccessKind::plain && space == Space::global && facts.bytes < widest_ &&
           facts.sass_count > 0 && !is_ordered && !facts.in_template_library;
  }

  u64 bytes_of(const Window& window, const Member& member) const {
    return low_mask(facts_[member.access].bytes) << (member.offset - window.start);
  }

  bool has_whole_access(const Window& window, Direction direction) const {
    return std::ranges::any_of(window.members, [&](const Member& member) {
      const AccessFacts& facts = facts_[member.access];
      return facts.direction == direction && std::max(facts.bytes, facts.sass_bytes) >= window.bytes;
    });
  }

  // That leaves out edges, remainders and the scalar arms of alignment tests.
  bool is_on_main_path(const Access& access) const {
    const auto& scenario = context_.reach.scenario_for(access.guard, access.loop, context_.shapes[0]);
    return scenario &&
           std::popcount(context_.warps[*scenario].maybe_passing(access.guard)) >= warp_size / 4 &&
           !context_.reach.is_fallback(access, *scenario);
  }

  // Nothing, if an access in between may depend on the order. Otherwise, whether there is one that might
  // alias.
  std::optional<bool> has_access_between(int first, int last) const {
    if (last - first > max_accesses_between ||
        accesses_[first].barriers_before != accesses_[last].barriers_before)
      return std::nullopt;
    bool between = false;
    for (int index = first + 1; index < last; ++index) {
      const AccessFacts& other = facts_[index];
      if (other.direction == facts_[first].direction || other.space == Space::shared ||
          other.space == Space::local)
        continue;
      between = true;
    }
    return between;
  }

  std::optional<Neighbours> run_in(const Window& window, Direction direction, int sample) const {
    std::vector<Member> members;
    for (const Member& member : window.members) {
      if (facts_[member.access].direction == direction && is_candidate(member.access))
        members.push_back(member);
    }
    if (members.size() < 2 || has_whole_access(window, direction)) return std::nullopt;
    std::ranges::sort(members, {}, &Member::access);
    for (std::size_t first = 0; first + 1 < members.size() && first < 8; ++first) {
      if (arm_of(members[first].access) != arm_of(sample)) continue;
      if (auto run = run_from(window, members, members[first])) return run;
    }
    return std::nullopt;
  }

  // The accesses that run whenever `leader` does, or that could. Those before it are not a run by
  // themselves, since a branch follows them, but they belong to the run of each of its arms.
  std::optional<Neighbours> run_from(const Window& window, std::span<const Member> members,
                                     const Member& leader) const {
    const Access& first = accesses_[leader.access];
    const bool is_load = first.operand.direction == Direction::load;
    const Parameter* array = context_.program.parameter_of(graph_[first.address].known.origin.root);
    const int promised = array != nullptr ? array->data.alignment : 0;
    const bool is_one_object = promised >= window.bytes;

    Neighbours run{leader.access, {}, window.bytes};
    u64 covered = 0;
    int last = run.first;
    bool is_conditional = false;
    for (const Member& member : members) {
      const Access& access = accesses_[member.access];
      if (access.loop != first.loop || (covered & bytes_of(window, member)) != 0) continue;
      // A store that the compiler moved out of both arms of a branch still belongs to each.
      const bool always_runs = implies(graph_, first.guard, access.guard);
      const bool follows = member.access > leader.access;
      if (!always_runs && !(is_load && follows && may_read_ahead(first, access, is_one_object, promised)))
        continue;
      is_conditional |= !always_runs;

      covered |= bytes_of(window, member);
      run.widths.push_back(access.operand.bytes);
      run.first = std::min(run.first, member.access);
      last = member.access;
    }
    const int count = std::popcount(covered & low_mask(window.bytes));
    const bool is_whole = count == window.bytes;
    const bool is_most = 4 * count >= 3 * window.bytes;
    const bool may_widen = is_load ? is_most || is_one_object
                                   : is_most && (is_one_object || has_whole_access(window, Direction::load));
    if (run.widths.size() < 2 || !(is_whole || may_widen) || !is_on_main_path(first)) return std::nullopt;
    const auto between = has_access_between(run.first, last);
    if (!between) return std::nullopt;

    // Bytes that some path leaves alone are not unused.
    u64 touched = 0;
    for (const Member& member : members) touched |= bytes_of(window, member);
    const bool is_tested = std::ranges::any_of(
        arm_of(leader.access), [&](Literal test) { return graph_[test.condition].has(from_pointer); });
    if (is_conditional || (!is_whole && touched != covered)) {
      run.obstacle = Obstacle::conditional;
    } else if (!is_whole) {
      run.obstacle = Obstacle::partly_used;
    } else if (!is_tested && !is_one_object && array != nullptr && promised != 0 &&
               array->data.bytes % window.bytes == 0 && array->data.bytes != 0) {
      run.obstacle = Obstacle::type_underaligned;
      run.type = array->type;
      run.type_alignment = promised;
    } else if (*between) {
      run.obstacle = Obstacle::store_between;
    } else if (is_tested || is_one_object) {
      run.obstacle = Obstacle::compiler_split;
    }
    return run;
  }

  // Past a bounds check there may be nothing to read. Past a test of the data, the rest of the object is
  // there.
  bool may_read_ahead(const Access& first, const Access& later, bool is_one_object, int promised) const {
    if (!implies(graph_, later.guard, first.guard)) return false;
    if (is_one_object) return true;
    const std::vector<Literal> before = literals_of(graph_, first.guard);
    return promised == 0 &&
           std::ranges::all_of(literals_of(graph_, later.guard), [&](const Literal& literal) {
             return graph_[literal.condition].has(from_lane_data) || std::ranges::count(before, literal) != 0;
           });
  }

  Context& context_;
  Graph& graph_;
  const std::vector<Access>& accesses_;
  const std::vector<AccessFacts>& facts_;
  const int widest_;
};

}  // namespace

std::vector<Neighbours> find_neighbours(Context& context, const Families& families,
                                        const KernelFacts& kernel) {
  std::vector<Neighbours> found;
  NeighbourFinder finder(context, kernel);
  for (const Families::Family& family : families.all()) {
    context.warps.trim();
    finder.search(family, found);
  }
  std::ranges::sort(found, {}, &Neighbours::first);
  return found;
}

}  // namespace wideload::analysis
