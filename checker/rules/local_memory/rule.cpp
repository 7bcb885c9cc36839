#include <fmt/core.h>

#include <algorithm>

#include "rules/phrases.h"
#include "rules/rules.h"
#include "support/text.h"

namespace wideload::rules {
namespace {

constexpr int sectors_of_a_word = 4;  // For a whole warp.

bool is_local(const AccessFacts& access) { return access.is_local_in_sass && !access.in_math_library; }

Finding array_finding(const KernelFacts& kernel, const AccessFacts& access) {
  const bool is_indexed = access.has_run_time_index;
  return {
      .location = kernel.locate(access.site),
      .subject = "array",
      .message = noun_for(access) + " goes to local memory, not to a register",
      .evidence = {is_indexed
                       ? "the index is not known at compile time, and registers cannot be indexed"
                       : "the variable is volatile, or its address goes to a function that is not inlined"},
      .fix = is_indexed ? "unroll the loop so that the index is a constant, pick with comparisons or "
                          "__byte_perm, or use shared memory"
                        : "pass it by value, or inline the function",
      .library_fix = is_indexed ? "operators on a wl::vec work on all of its lanes, with no index" : "",
      .cause = is_indexed ? "index" : "",
      .cost = cost_of(access, sectors_of_a_word)};
}

}  // namespace

Findings local_memory(const KernelFacts& kernel) {
  Findings findings;
  if (kernel.is_debug) return findings;
  // The arguments of printf are only ever stored.
  const auto first_load = std::ranges::find_if(kernel.accesses, [](const AccessFacts& access) {
    return is_local(access) && access.direction == Direction::load;
  });
  if (first_load != kernel.accesses.end()) {
    for (const AccessFacts& access : kernel.accesses) {
      if (is_local(access) && access.has_run_time_index) findings.push_back(array_finding(kernel, access));
    }
    if (findings.empty()) findings.push_back(array_finding(kernel, *first_load));
  }
  if (const auto& spills = kernel.spills; spills && !kernel.has_ptx) {
    findings.push_back(
        {.location = kernel.locate(spills->first),
         .message = "an array or a spill is in local memory",
         .evidence = {fmt::format("the kernel has {} and {} there", counted(spills->stores, "store"),
                                  counted(spills->loads, "load"))},
         .fix = "build with -lineinfo to learn which, and where",
         .cost = cost_of({}, sectors_of_a_word * (spills->stores + spills->loads))});
  } else if (spills) {
    findings.push_back(
        {.location = kernel.locate(spills->first),
         .subject = "spill",
         .message = "registers spill to local memory",
         .evidence = {fmt::format("the kernel has {} and {} for them, the first of which is here",
                                  counted(spills->stores, "store"), counted(spills->loads, "load"))},
         .fix = "keep fewer values alive at once, or allow more registers with __launch_bounds__ or "
                "-maxrregcount",
         .cost = cost_of({}, sectors_of_a_word * (spills->stores + spills->loads))});
  }
  return findings;
}

}  // namespace wideload::rules
