// Whatever the analysis claims of a generated kernel must hold when its PTX is run.
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>

#include "analysis/kernel.h"
#include "interpreter.h"
#include "lower/program.h"
#include "ptx/parser.h"
#include "random_kernel.h"

namespace soundness {
namespace {

using namespace wideload;
using analysis::Alignment;
using Parameters = std::array<std::uint64_t, 3>;

constexpr int threads = 32, blocks = 4, launches = 24;

struct Claim {
  analysis::Bits bits;
  Alignment alignment;
  int bytes = 0;
  int launches_reaching = 0, launches_faulting = 0;  // Of those with an aligned pointer.
};

std::map<int, Claim> claims_by_line(const input::Unit& unit) {
  const ptx::Dimensions block{threads};
  std::map<int, Claim> claims;
  const auto program =
      analysis::translate(unit.ptx, unit.ptx.functions[0], {std::vector<analysis::Parameter>(3), block, {}});
  for (const auto& access : program.accesses)
    claims[access.instruction->line].bits = program.graph[access.address].known.bits;
  analysis::analyse_unit(unit, {block, {}}, [&](const analysis::KernelFacts& kernel) {
    for (const auto& access : kernel.accesses) {
      claims[access.site.ptx_line].alignment = access.alignment;
      claims[access.site.ptx_line].bytes = access.bytes;
    }
  });
  return claims;
}

// False too for a requirement on anything but a plain parameter, which the test cannot evaluate.
bool meets(const std::vector<analysis::Requirement>& requirements, const Parameters& parameters) {
  return std::ranges::all_of(requirements, [&](const analysis::Requirement& need) {
    return need.quantity.kind() == analysis::Expression::Kind::symbol &&
           need.is_met_by([&](const std::string& name) -> std::optional<std::int64_t> {
                 if (!name.starts_with("arg")) return std::nullopt;
                 return parameters[name[3] - '0'];
               })
               .value_or(false);
  });
}

bool is_claimed_aligned(const Alignment& alignment, const Parameters& parameters) {
  const bool is_conditional =
      alignment.verdict == Alignment::Verdict::unproven && !alignment.conditions.empty();
  return (alignment.verdict == Alignment::Verdict::aligned || is_conditional) &&
         meets(alignment.needs, parameters) && meets(alignment.conditions, parameters);
}

Parameters random_parameters(std::mt19937& dice) {
  const auto number = [&]() -> std::uint32_t {
    const std::uint32_t bits = dice(), kind = dice() % 5;
    return kind == 0   ? bits % 20
           : kind == 1 ? -(bits % 20)
           : kind == 2 ? 1024 + bits % 16
           : kind == 3 ? bits % 64 * 16
                       : bits;
  };
  return {(std::uint64_t{1} << 40) + (dice() % 3 == 0 ? dice() % 16 : 0), number(), number()};
}

// Returns how many stores it found to be aligned as claimed.
int run_launch(const ptx::Module& module, const Parameters& parameters, std::map<int, Claim>& claims) {
  int confirmed = 0;
  std::map<int, bool> faults;
  for (std::uint32_t rank = 0; rank < threads * blocks; ++rank) {
    for (const auto [line, address] : interpret(module, {parameters, rank % threads, rank / threads})) {
      const Claim& claim = claims.at(line);
      const bool is_off = address % claim.bytes != 0,
                 is_promised = is_claimed_aligned(claim.alignment, parameters);
      faults[line] |= is_off;
      confirmed += is_promised ? 1 : 0;
      if (claim.bits.admits(address) && !(is_off && is_promised)) continue;
      ADD_FAILURE() << fmt::format("line {}: rank {} stores at {:#x} with {:#x}, {}, {}", line, rank, address,
                                   parameters[0], parameters[1], parameters[2]);
      return confirmed;
    }
  }
  if (parameters[0] % 16 != 0) return confirmed;
  for (const auto& [line, faulted] : faults) {
    ++claims[line].launches_reaching;
    claims[line].launches_faulting += faulted ? 1 : 0;
  }
  return confirmed;
}

TEST(Soundness, ClaimsHoldWhenThePtxIsRun) {
  const char* asked = std::getenv("WIDELOAD_SEEDS");
  const int seeds = asked != nullptr ? std::stoi(asked) : 400;
  std::map<Alignment::Verdict, int> verdicts;
  std::int64_t confirmed = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    const RandomKernel kernel(seed);
    SCOPED_TRACE(fmt::format("seed {}:\n{}", seed, kernel.text()));
    input::Unit unit;
    unit.ptx = ptx::parse(kernel.text());
    std::map<int, Claim> claims = claims_by_line(unit);
    std::mt19937 dice(seed);
    for (int launch = 0; launch < launches; ++launch)
      confirmed += run_launch(unit.ptx, random_parameters(dice), claims);
    for (const std::uint64_t size : {64, 1024, 1025, 65536})
      run_launch(unit.ptx, {1 << 20, size, size}, claims);
    for (const auto& [line, claim] : claims) {
      ++verdicts[claim.alignment.verdict];
      // An error says that ordinary launches fault, even with an aligned pointer.
      const bool is_error = claim.alignment.verdict == Alignment::Verdict::misaligned &&
                            claim.alignment.doubt == Alignment::Doubt::none;
      if (is_error && claim.launches_reaching >= 4) {
        EXPECT_GT(claim.launches_faulting, 0) << "line " << line;
      }
    }
  }
  // An analysis that claimed nothing would be sound too.
  using enum Alignment::Verdict;
  for (const auto verdict : {aligned, unproven, misaligned}) EXPECT_GT(verdicts[verdict], seeds / 10);
  fmt::print("{} aligned, {} unproven, {} misaligned, {} not judged; {} executed stores bore out a claim\n",
             verdicts[aligned], verdicts[unproven], verdicts[misaligned], verdicts[not_judged], confirmed);
}

}  // namespace
}  // namespace soundness
