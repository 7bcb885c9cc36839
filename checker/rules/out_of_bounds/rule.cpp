#include <fmt/core.h>

#include <map>

#include "rules/phrases.h"
#include "rules/rules.h"

namespace wideload::rules {
namespace {

using analysis::Overrun;

Finding finding_for(const KernelFacts& kernel, const Overrun& overrun,
                    const std::vector<analysis::Requirement>& needs) {
  const AccessFacts& access = kernel.accesses[overrun.access];
  const bool is_before = overrun.witness.offset.value_or(0) < 0;
  const bool is_certain = overrun.cause >= Overrun::Cause::assumption;
  Finding finding{.severity = is_certain                                     ? Severity::error
                              : overrun.cause <= Overrun::Cause::large_block ? Severity::note
                                                                             : Severity::warning,
                  .location = kernel.locate(access.site),
                  .subject = access.object,
                  .message = fmt::format("{} {} {} the array{}", noun_with_object(access),
                                         is_certain ? "is" : "can be", is_before ? "before" : "past",
                                         needs.empty() ? "" : ": needs " + conjunction(needs)),
                  .evidence = {fmt::format("{} and {} has {} bytes", witness_clause(access, overrun.witness),
                                           access.object, overrun.array_bytes)},
                  .fix = is_before ? "test the index, or move it up by the margin"
                                   : "test the index, or make the array larger",
                  .access = overrun.access,
                  .cause = needs.empty() ? access.object : conjunction(needs)};
  switch (overrun.cause) {
    case Overrun::Cause::free_input:
      finding.fix =
          "test the index, or refuse inputs that do not fit; or state what callers pass with --assume";
      // Every kernel that looks up a table of the program's leaves the same to its callers.
      finding.spans_kernels = access.object_space == Space::constant || access.object_space == Space::global;
      if (finding.spans_kernels) finding.cause = access.object;
      break;
    case Overrun::Cause::tested_input:
      finding.evidence.emplace_back("the kernel's own test admits that value");
      finding.fix = "lower the limit in the test, or make the array larger";
      break;
    case Overrun::Cause::tested_thread:
      finding.evidence.emplace_back("the kernel's own test or mask admits that thread");
      break;
    case Overrun::Cause::signed_index:
      finding.evidence.emplace_back(
          "the array has an element for each value of the index, but the index is signed");
      finding.fix = "read the index as an unsigned type";
      break;
    case Overrun::Cause::stepped_block:
      finding.evidence.push_back(fmt::format("the kernel steps by {} threads; --block states a smaller block",
                                             overrun.block_threads));
      break;
    case Overrun::Cause::later_block:
      finding.evidence.emplace_back("the kernel's tests keep only the first block inside");
      break;
    case Overrun::Cause::large_block:
    case Overrun::Cause::launch_bounds:
      finding.evidence.emplace_back(
          "the kernel's launch bounds admit that thread; --block states a smaller block");
      break;
    case Overrun::Cause::assumption:
      finding.evidence.emplace_back("your --assume gives that value");
      break;
    case Overrun::Cause::nothing:
      break;
  }
  return finding;
}

}  // namespace

Findings out_of_bounds(const KernelFacts& kernel) {
  // Of the copies that unrolling made, only some may have a requirement that can be stated.
  const auto cause_of = [&](const AccessFacts& access) {
    return std::pair(kernel.locate(access.site).source, access.object);
  };
  std::map<std::pair<SourceLine, std::string>, std::vector<analysis::Requirement>> needs;
  for (const Overrun& overrun : kernel.overruns) {
    const AccessFacts& access = kernel.accesses[overrun.access];
    auto& of_line = needs[cause_of(access)];
    for (const analysis::Requirement& need : access.bounds.needs) require(of_line, need);
  }
  Findings findings;
  for (const Overrun& overrun : kernel.overruns) {
    // The math library indexes its tables and its stack by the exponent of a float.
    const AccessFacts& access = kernel.accesses[overrun.access];
    if (!access.in_math_library) findings.push_back(finding_for(kernel, overrun, needs[cause_of(access)]));
  }
  return findings;
}

}  // namespace wideload::rules
