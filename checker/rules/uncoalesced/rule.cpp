#include <fmt/core.h>

#include <algorithm>

#include "rules/phrases.h"
#include "rules/rules.h"

namespace wideload::rules {
namespace {

using analysis::Pattern;

constexpr int least_waste = 3;    // Sectors touched for each one needed.
constexpr int least_sectors = 8;  // Fewer are a handful of lanes at an edge.

// The cache hands the rest of a sector to the record's next access. On an H100 that runs at full speed for
// records of 20 bytes, and at a third of it for 32.
constexpr int largest_free_record = 20;

bool is_wasteful(const Pattern& pattern) {
  const bool is_small_record = pattern.stride > 0 && pattern.stride <= largest_free_record &&
                               4 * pattern.record_bytes_used >= 3 * pattern.stride;
  // A 16-byte access can waste no more than half, and does its worst with each lane in a cache line of its
  // own.
  const int threshold = pattern.stride >= analysis::Target::cache_line_bytes ? 2 : least_waste;
  return pattern.sectors >= least_sectors && pattern.sectors >= threshold * pattern.sectors_needed &&
         !is_small_record && !pattern.stride_may_be_one && !pattern.is_fallback;
}

// cuRAND lays these out, and its manual has each thread load its own.
bool is_a_random_state(const KernelFacts& kernel, const AccessFacts& access) {
  return std::ranges::any_of(kernel.parameters, [&](const analysis::Parameter& parameter) {
    return parameter.name == access.object && parameter.type.starts_with("curandState");
  });
}

}  // namespace

Findings uncoalesced(const KernelFacts& kernel) {
  Findings findings;
  for (const AccessFacts& access : kernel.accesses) {
    if (!access.pattern || !is_wasteful(*access.pattern) || is_a_random_state(kernel, access)) continue;
    const Pattern& pattern = *access.pattern;
    const bool is_record = pattern.stride > 0 && pattern.record_bytes_used == pattern.stride;
    Finding finding{
        .location = kernel.locate(access.site),
        .subject = access.object,
        .message = fmt::format("{} touches {} sectors a warp where {} would do", noun_as_compiled(access),
                               pattern.sectors, pattern.sectors_needed),
        .fix =
            is_record
                ? "keep each field in an array of its own, or stage the records through shared memory"
                : "let threadIdx.x walk the index that is contiguous, or stage a tile through shared memory",
        .library_fix =
            is_record
                ? "wl::load_record and wl::store_record move a warp's records as one range"
                : "wl::copy_range and wl::load_tile move a range or a tile with the whole warp or block"};
    finding.evidence.push_back(lane_spacing(pattern));
    finding.cause = pattern.stride > 0 ? fmt::format("lanes {} apart", pattern.stride) : access.object;
    finding.cost = cost_of(access, pattern.sectors - pattern.sectors_needed);
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace wideload::rules
