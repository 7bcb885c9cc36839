// Whatever the analysis claims of a generated kernel must hold when its PTX is run.
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <set>

#include "analysis/context.h"
#include "interpreter.h"
#include "ptx/parser.h"
#include "random_kernel.h"
#include "rules/analyse.h"

namespace soundness {
namespace {

using namespace wideload;
using analysis::Alignment;
using analysis::Bounds;
using Parameters = std::array<std::uint64_t, 3>;

constexpr int threads = 32, blocks = 4, launches = 24;
constexpr ptx::Dimensions block{threads};

int seeds() {
  const char* asked = std::getenv("WIDELOAD_SEEDS");
  return asked != nullptr ? std::stoi(asked) : 800;
}

struct Claim {
  analysis::Bits bits;
  analysis::AccessFacts facts;
  bool is_always_outside = false;
  int launches_reaching = 0, launches_off = 0, launches_outside = 0;  // Of those with an aligned pointer.
};

struct Tally {
  std::int64_t aligned = 0, by_compound_requirements = 0, inside = 0;
};

std::map<int, Claim> claims_by_line(const input::Unit& unit) {
  std::map<int, Claim> claims;
  analysis::analyse_unit(unit, {block, {}}, [&](const analysis::KernelFacts& kernel) {
    for (const auto& access : kernel.program->accesses)
      claims[access.instruction->line].bits = kernel.program->graph[access.address].known.bits;
    for (const auto& access : kernel.accesses) claims[access.site.ptx_line].facts = access;
    for (const auto& overrun : kernel.overruns)
      claims[kernel.accesses[overrun.access].site.ptx_line].is_always_outside =
          overrun.cause == analysis::Overrun::Cause::nothing;
  });
  return claims;
}

// False too for a requirement that cannot be evaluated, such as one on loaded data.
bool meets(const std::vector<analysis::Requirement>& requirements, const Parameters& parameters) {
  const auto value_of = [&](const std::string& name) -> std::optional<std::int64_t> {
    return name.starts_with("arg") ? std::optional(parameters[name[3] - '0']) : std::nullopt;
  };
  return std::ranges::all_of(requirements,
                             [&](const auto& need) { return need.is_met_by(value_of).value_or(false); });
}

bool is_claimed_aligned(const Alignment& alignment, const Parameters& parameters) {
  const bool is_conditional =
      alignment.verdict == Alignment::Verdict::unproven && !alignment.conditions.empty();
  return (alignment.verdict == Alignment::Verdict::aligned || is_conditional) &&
         meets(alignment.needs, parameters) && meets(alignment.conditions, parameters);
}

bool is_claimed_inside(const Bounds& bounds, const Parameters& parameters) {
  const bool is_conditional = bounds.verdict == Bounds::Verdict::outside && !bounds.needs.empty();
  return (bounds.verdict == Bounds::Verdict::inside || is_conditional) && meets(bounds.needs, parameters);
}

Parameters random_parameters(std::mt19937& dice) {
  const auto number = [&]() -> std::uint32_t {
    const std::uint32_t bits = dice();
    return std::array{
        bits % 20, -(bits % 20), 1024 + bits % 16, bits % 64 * 16, 120 + bits % 16, bits}[dice() % 6];
  };
  return {(std::uint64_t{1} << 30) + (dice() % 3 == 0 ? dice() % 16 : 0), number(), number()};
}

void run_launch(const ptx::Module& module, const Parameters& parameters, std::map<int, Claim>& claims,
                Tally& tally) {
  struct Seen {
    bool is_claimed_aligned, is_claimed_inside, was_off = false, was_outside = false;
  };
  std::map<int, Seen> lines;
  for (std::uint32_t rank = 0; rank < threads * blocks; ++rank) {
    for (const auto [line, address] : interpret(module, {parameters, rank % threads, rank / threads})) {
      const Claim& claim = claims.at(line);
      const auto& facts = claim.facts;
      if (!lines.contains(line))
        lines[line] = {is_claimed_aligned(facts.alignment, parameters),
                       is_claimed_inside(facts.bounds, parameters)};
      Seen& seen = lines[line];
      seen.was_off |= address % facts.bytes != 0;
      seen.was_outside |=
          facts.space == Space::shared && address - tile_address > RandomKernel::tile_bytes - facts.bytes;
      ASSERT_TRUE(claim.bits.admits(address) && !(seen.was_off && seen.is_claimed_aligned) &&
                  !(seen.was_outside && seen.is_claimed_inside))
          << fmt::format("line {}: rank {} is at {:#x} with {:#x}, {}, {}", line, rank, address,
                         parameters[0], parameters[1], parameters[2]);
      tally.aligned += seen.is_claimed_aligned ? 1 : 0;
      tally.inside += seen.is_claimed_inside ? 1 : 0;
      const auto is_compound = [](const auto& need) {
        return need.quantity.kind() != analysis::Expression::Kind::symbol;
      };
      tally.by_compound_requirements +=
          seen.is_claimed_aligned && std::ranges::any_of(facts.alignment.conditions, is_compound) ? 1 : 0;
    }
  }
  if (parameters[0] % 16 != 0) return;
  for (const auto& [line, seen] : lines) {
    ++claims[line].launches_reaching;
    claims[line].launches_off += seen.was_off ? 1 : 0;
    claims[line].launches_outside += seen.was_outside ? 1 : 0;
  }
}

TEST(Soundness, ClaimsHoldWhenThePtxIsRun) {
  std::map<Alignment::Verdict, int> alignments;
  std::map<Bounds::Verdict, int> bounds;
  Tally tally;
  for (int seed = 0; seed < seeds() && !HasFailure(); ++seed) {
    const RandomKernel kernel(seed);
    SCOPED_TRACE(fmt::format("seed {}:\n{}", seed, kernel.text()));
    input::Unit unit;
    unit.ptx = ptx::parse(kernel.text());
    std::map<int, Claim> claims = claims_by_line(unit);
    std::mt19937 dice(seed);
    for (int launch = 0; launch < launches && !HasFailure(); ++launch)
      run_launch(unit.ptx, random_parameters(dice), claims, tally);
    for (const std::uint64_t size : {64, 1024, 1025, 65536})
      run_launch(unit.ptx, {1 << 20, size, size}, claims, tally);
    for (const auto& [line, claim] : claims) {
      const Alignment& alignment = claim.facts.alignment;
      ++alignments[alignment.verdict];
      ++bounds[claim.facts.bounds.verdict];
      // An error says that ordinary launches fault, even with an aligned pointer.
      if (claim.launches_reaching < 4) continue;
      const bool is_always_off =
          alignment.verdict == Alignment::Verdict::misaligned && alignment.doubt == Alignment::Doubt::none;
      EXPECT_TRUE(!is_always_off || claim.launches_off > 0) << "line " << line;
      EXPECT_TRUE(!claim.is_always_outside || claim.launches_outside > 0) << "line " << line;
    }
  }
  // An analysis that claimed nothing would be sound too.
  using enum Alignment::Verdict;
  for (const auto verdict : {aligned, unproven, misaligned}) EXPECT_GT(alignments[verdict], seeds() / 10);
  for (const auto verdict : {Bounds::Verdict::inside, Bounds::Verdict::outside})
    EXPECT_GT(bounds[verdict], seeds() / 10);
  EXPECT_GT(tally.by_compound_requirements, 0);
  fmt::print(
      "alignment: {} aligned, {} unproven, {} misaligned, {} not judged\nbounds: {} inside, {} outside, {} "
      "not judged\n",
      alignments[aligned], alignments[unproven], alignments[misaligned], alignments[not_judged],
      bounds[Bounds::Verdict::inside], bounds[Bounds::Verdict::outside], bounds[Bounds::Verdict::not_judged]);
  fmt::print("executed as claimed: {} aligned, {} of them by compound requirements, and {} inside\n",
             tally.aligned, tally.by_compound_requirements, tally.inside);
}

// Returns how many addresses of the simulated warp the interpreter's threads had too.
int confirm_witnesses(analysis::Context& context, const analysis::Inputs& inputs,
                      const Parameters& parameters) {
  std::set<std::tuple<int, int, std::uint64_t>> executed;
  for (std::uint32_t lane = 0; lane < threads; ++lane) {
    for (const auto [line, address] : interpret(context.program.module, {parameters, lane, 0}))
      executed.emplace(lane, line, address);
  }
  int confirmed = 0;
  for (const analysis::Access& access : context.program.accesses) {
    for (const int iteration : {0, 1, 2, 4, analysis::Position::last_iteration}) {
      if (access.operand.space != Space::global || (access.loop < 0 && iteration > 0)) continue;
      analysis::Warp& warp =
          context.warps[{block, inputs, {}, analysis::Purpose::witness}].at(access.loop, iteration);
      const analysis::Lanes addresses = warp[access.address];
      for (auto lanes = warp.passing(access.guard) & addresses.known(); lanes != 0; lanes &= lanes - 1) {
        const int lane = analysis::first_lane(lanes);
        EXPECT_TRUE(executed.contains({lane, access.instruction->line, addresses[lane]}))
            << fmt::format("line {}, lane {}, iteration {}, with {}, {}", access.instruction->line, lane,
                           iteration, parameters[1], parameters[2]);
        if (testing::Test::HasFailure()) return confirmed;
        ++confirmed;
      }
    }
  }
  return confirmed;
}

TEST(Soundness, WitnessesAreThreadsThatRun) {
  int confirmed = 0;
  for (int seed = 0; seed < seeds() && !HasFailure(); ++seed) {
    const RandomKernel kernel(seed);
    if (kernel.text().find("ld.global") != std::string::npos) continue;  // The two make up different data.
    SCOPED_TRACE(fmt::format("seed {}:\n{}", seed, kernel.text()));
    const ptx::Module module = ptx::parse(kernel.text());
    analysis::Context context(
        analysis::translate(module, module.functions[0], {std::vector<analysis::Parameter>(3), block, {}}),
        {});
    std::mt19937 dice(seed);
    for (int launch = 0; launch < 4 && !HasFailure(); ++launch) {
      const Parameters parameters = random_parameters(dice);
      analysis::Inputs inputs;
      for (analysis::Value value = 0; value < context.graph.size(); ++value) {
        if (context.graph[value].op == analysis::Op::parameter)
          inputs = inputs.with(value, parameters[context.graph[value].field().index]);
      }
      confirmed += confirm_witnesses(context, inputs, parameters);
    }
  }
  EXPECT_GT(confirmed, 10 * seeds());
}

}  // namespace
}  // namespace soundness
