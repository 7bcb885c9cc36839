#include "analysis/pattern.h"

#include <fmt/core.h>

#include "analysis/naming.h"
#include "simulate/hardware.h"
#include "support/text.h"

namespace wideload::analysis {
namespace {

using Kind = Inputs::Kind;

constexpr int largest_record = 64;

struct Observation {
  Pattern pattern;
  Scenario scenario;

  // Touched over needed, in sixteenths.
  int waste() const {
    return 16 * (pattern.sectors + pattern.passes) / (pattern.sectors_needed + pattern.passes_needed);
  }
};

class PatternJudge {
 public:
  PatternJudge(Context& context, const Access& access, bool is_shared, int bytes)
      : context_(context),
        graph_(context.graph),
        access_(access),
        address_(graph_[access.address]),
        is_shared_(is_shared),
        bytes_(bytes) {}

  std::optional<Observation> kindest() {
    std::optional<Observation> kindest;
    const bool shape_matters = context_.program.axes > 1 || address_.has(from_shape);
    for (const ptx::Dimensions& shape : context_.shapes) {
      const auto seen = under(shape);
      if (seen && (!kindest || seen->waste() < kindest->waste())) kindest = seen;
      if (!shape_matters || (seen && seen->waste() <= 16)) break;
    }
    // A tile that is too small for the usual shapes tells of a smaller block.
    if (!kindest && left_its_array_ && context_.shapes.size() > 1 && context_.program.axes > 1)
      kindest = under({8, 8});
    return kindest;
  }

  bool met_unknown_address() const { return met_unknown_address_; }

  // Whether the waste goes away when all parameters are 1, and nothing else in the address steps by elements.
  bool stride_may_be_one(const Observation& seen, std::size_t family_size) {
    if (!address_.has(from_run_time)) return false;
    Scenario ones = seen.scenario;
    ones.inputs = {Kind::ones};
    const auto dense = observe(ones, seen.pattern.lanes);
    if (dense && dense->waste() >= 3 * 16) return false;
    if (family_size > 2) return false;
    const auto steps_by_elements = [&](const Term& term) {
      const auto atoms = term.monomial.atoms();
      const auto is_stride = [&](Value atom) {
        return graph_[atom].has(from_run_time) && !graph_[atom].has(from_position);
      };
      const auto is_index = [&](Value atom) {
        return graph_[atom].has(from_position) && graph_[atom].known.origin.kind == Origin::Kind::number;
      };
      return std::ranges::none_of(atoms, is_stride) && std::ranges::any_of(atoms, is_index);
    };
    const std::vector<Term>& terms = context_.expansion.of(access_.address).terms();
    return std::ranges::none_of(terms, steps_by_elements) ||
           std::ranges::count_if(terms, [](const Term& term) { return term.monomial.degree() > 0; }) < 3;
  }

  std::string conditions(const Observation& seen) {
    std::vector<std::string> parts;
    const ptx::Dimensions& shape = seen.scenario.shape;
    if (context_.program.axes > 1) {
      parts.push_back(fmt::format("blocks of {} x {}{}{}", shape.x, shape.y,
                                  shape.z > 1 ? fmt::format(" x {}", shape.z) : "",
                                  context_.shapes.size() > 1 ? " (a guess; --block states it)" : ""));
    }
    std::vector<Value> strides;
    for (const Term& term : context_.expansion.of(access_.address).terms()) {
      const auto atoms = term.monomial.atoms();
      if (std::ranges::any_of(atoms, [&](Value atom) { return graph_[atom].has(from_thread); }))
        strides.insert(strides.end(), atoms.begin(), atoms.end());
    }
    const std::string inputs = describe_inputs(context_.program, strides, context_.warps[seen.scenario],
                                               std::countr_zero(seen.pattern.lanes));
    if (!inputs.empty()) parts.push_back(inputs);
    if (seen.scenario.position.iteration > 0)
      parts.push_back(fmt::format("iteration {}", seen.scenario.position.iteration));
    return wideload::join(parts, ", ");
  }

 private:
  std::optional<Observation> observe(const Scenario& scenario, LaneMask lanes) {
    Warp& warp = context_.warps[scenario];
    const Lanes& addresses = warp[access_.address];
    met_unknown_address_ |= (lanes & ~addresses.known) != 0;
    if (lanes == 0 || (lanes & ~addresses.known) != 0) return std::nullopt;

    const Value root = address_.known.origin.root;
    const bool in_variable = root != no_value && graph_[root].op == Op::variable;
    const i64 array_bytes = in_variable ? context_.program.module.variables[graph_[root].detail].bytes : 0;
    const u64 start = root != no_value ? warp[root].values[std::countr_zero(lanes)] : 0;
    Observation seen{{.lanes = lanes,
                      .bytes = bytes_,
                      .is_plain_load = access_.operand.kind == AccessKind::plain &&
                                       access_.operand.direction == Direction::load},
                     scenario};
    for (; lanes != 0; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      const i64 offset = as_signed(addresses.values[lane] - start, address_.width);
      if (is_shared_ && array_bytes != 0 && (offset < 0 || offset >= array_bytes)) {
        left_its_array_ = true;
        return std::nullopt;
      }
      seen.pattern.addresses[lane] = static_cast<i64>((offset + start % 128) & -static_cast<u64>(bytes_));
    }
    (is_shared_ ? count_passes : count_sectors)(seen.pattern);
    return seen;
  }

  std::optional<Observation> observe(const Scenario& scenario) {
    return observe(scenario, context_.warps[scenario].maybe_passing(access_.guard));
  }

  // The first warp, unless few of its lanes take part.
  std::optional<Observation> fullest(const ptx::Dimensions& shape) {
    const int last_warp = (shape.volume() - 1) / warp_size;
    std::vector<Scenario> trials{{shape},
                                 {shape, {Kind::round, 1}},
                                 {shape, {Kind::round, 2}},
                                 {shape, {}, {std::min(1, last_warp), 1}},
                                 {shape, {Kind::round, 1}, {last_warp, 1}}};
    if (graph_[access_.guard].has(from_run_time)) {
      for (int seed = 0; seed < 6; ++seed) trials.push_back({shape, {Kind::mixed, seed}});
    }
    std::optional<Observation> fullest;
    for (const Scenario& trial : trials) {
      const auto seen = observe(trial);
      if (seen && (!fullest || std::popcount(seen->pattern.lanes) > std::popcount(fullest->pattern.lanes)))
        fullest = seen;
      if (met_unknown_address_ || (fullest && std::popcount(fullest->pattern.lanes) > warp_size / 2)) break;
    }
    return fullest;
  }

  // A stride that doubles, as in a reduction, conflicts most in the middle of its loop.
  bool changes_with_iterations() {
    if (access_.loop < 0 || !address_.has(from_iteration)) return false;
    return std::ranges::any_of(context_.expansion.of(access_.address).terms(), [&](const Term& term) {
      const auto has = [&](int ingredient) {
        return std::ranges::any_of(term.monomial.atoms(),
                                   [&](Value atom) { return graph_[atom].has(ingredient); });
      };
      return has(from_iteration) && has(from_thread);
    });
  }

  std::optional<Observation> under(const ptx::Dimensions& shape) {
    std::optional<Observation> seen = fullest(shape);
    if (!seen || !is_shared_) return seen;
    for (int iteration = 1; iteration <= 3 && changes_with_iterations(); ++iteration) {
      Scenario later = seen->scenario;
      later.position.iteration = iteration;
      later.position.nesting = graph_.loops[access_.loop].nesting;
      if (const auto then = observe(later); then && then->waste() > seen->waste()) seen = then;
    }
    // A pitch that the caller chooses may well be odd.
    if (seen->waste() > 16 && address_.has(from_run_time)) {
      for (const Inputs& inputs : {Inputs{Kind::uneven}, Inputs{Kind::ones}}) {
        const auto odd = observe({shape, inputs, seen->scenario.position}, seen->pattern.lanes);
        if (odd && odd->waste() < seen->waste()) seen = odd;
      }
    }
    seen->pattern.varies = changes_with_iterations();
    return seen;
  }

  Context& context_;
  const Graph& graph_;
  const Access& access_;
  const Node& address_;
  bool is_shared_;
  int bytes_;
  bool met_unknown_address_ = false, left_its_array_ = false;
};

int record_bytes_used(Context& context, const Families& families, int index, const Pattern& pattern) {
  const i64 stride = pattern.stride;
  if (stride == 0 || stride > largest_record) return pattern.bytes;
  for (const Term& term : context.expansion.of(context.program.accesses[index].address).terms()) {
    const auto atoms = term.monomial.atoms();
    const bool walks_the_record = atoms.size() == 1 && context.graph[atoms[0]].has(from_iteration) &&
                                  term.coefficient < static_cast<u64>(stride);
    if (walks_the_record) return static_cast<int>(stride);
  }
  const Families::Family& family = families.of(index);
  const i64 offset = families.offset_of(index);
  u64 used = 0;
  for (auto member = std::ranges::upper_bound(family, offset - stride, {}, &Families::Member::offset);
       member != family.end() && member->offset < offset + stride &&
       used != low_mask(static_cast<int>(stride));
       ++member) {
    for (int byte = 0; byte < context.program.accesses[member->access].operand.bytes; ++byte) {
      used |= u64{1} << (member->offset - offset + stride + byte) % stride;
    }
  }
  return std::popcount(used);
}

}  // namespace

void judge_pattern(Context& context, const Families& families, int index, AccessFacts& facts) {
  const Access& access = context.program.accesses[index];
  const Space space = facts.known_space();
  const AccessKind kind = facts.kind;
  if (access.address == no_value || facts.sass_count == 0 || space == Space::local ||
      space == Space::constant ||
      (kind != AccessKind::plain && kind != AccessKind::atomic && kind != AccessKind::async_copy &&
       kind != AccessKind::matrix)) {
    return;
  }
  if (facts.is_in_wrong_space || facts.alignment.verdict == Alignment::Verdict::misaligned) return;
  if (space != Space::global && space != Space::shared) {
    facts.pattern_unknown = context.program.module.is_debug ? Reason::debug_build : Reason::unknown_space;
    return;
  }
  const int bytes =
      kind == AccessKind::matrix
          ? 16
          : static_cast<int>(std::bit_floor(static_cast<unsigned>(std::clamp(facts.sass_bytes, 1, 32))));
  PatternJudge judge(context, access, space == Space::shared, bytes);
  std::optional<Observation> seen = judge.kindest();
  if (!seen) {
    const bool is_data = judge.met_unknown_address() && context.graph[access.address].has(from_data);
    facts.pattern_unknown = is_data                       ? Reason::loaded_data
                            : judge.met_unknown_address() ? Reason::not_followed
                                                          : Reason::not_reached;
    return;
  }
  Pattern& pattern = seen->pattern;
  if (seen->waste() > 16) {
    find_stride(pattern);
    pattern.conditions = judge.conditions(*seen);
    if (space == Space::global) {
      pattern.record_bytes_used = record_bytes_used(context, families, index, pattern);
      const Families::Family& family = families.of(index);
      pattern.stride_may_be_one =
          judge.stride_may_be_one(*seen, family.front().offset == family.back().offset ? 1 : family.size());
    }
  }
  facts.pattern = std::move(pattern);
}

}  // namespace wideload::analysis
