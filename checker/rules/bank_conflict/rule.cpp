#include <fmt/core.h>

#include <map>
#include <tuple>

#include "rules/phrases.h"
#include "rules/rules.h"

namespace wideload::rules {

namespace {

// The copies that unrolling made of one access.
struct Copies {
  const AccessFacts* worst = nullptr;
  bool varies = false;
  bool one_is_free = false;
};

bool conflicts(const analysis::Pattern& pattern) { return pattern.passes >= 2 * pattern.passes_needed; }

}  // namespace

Findings bank_conflict(const KernelFacts& kernel) {
  std::map<std::tuple<SourceLine, std::string, Direction, int>, Copies> accesses;
  for (const AccessFacts& access : kernel.accesses) {
    // CUB and Wideload lay out their own shared memory, which their caller cannot change.
    if (!access.pattern || access.pattern->passes == 0 || access.pattern->is_fallback ||
        access.in_template_library)
      continue;
    Copies& copies =
        accesses[{kernel.locate(access.site).source, access.object, access.direction, access.pattern->bytes}];
    copies.varies |= access.pattern->varies;
    copies.one_is_free |= !conflicts(*access.pattern);
    if (conflicts(*access.pattern) &&
        (copies.worst == nullptr || access.pattern->ways > copies.worst->pattern->ways))
      copies.worst = &access;
  }
  Findings findings;
  for (const auto& [key, copies] : accesses) {
    if (copies.worst == nullptr) continue;
    const AccessFacts& access = *copies.worst;
    const analysis::Pattern& pattern = *access.pattern;
    // Two lanes that meet in some steps, as in a sorting network, cost less than keeping them apart.
    const bool goes_in_steps = copies.varies || (copies.one_is_free && pattern.stride <= pattern.bytes);
    // Two rows of a block that meet are too little to report on a guess at its shape.
    const bool hangs_on_a_guess = pattern.shape_is_guessed && pattern.stride % 8 != 0;
    if (pattern.ways == 2 && (goes_in_steps || hangs_on_a_guess)) continue;
    findings.push_back(
        {.location = kernel.locate(access.site),
         .subject = access.object,
         .message =
             fmt::format("{} has a bank conflict of degree {}", noun_as_compiled(access), pattern.ways),
         .evidence = {fmt::format("a warp takes {} passes where {} would do", pattern.passes,
                                  pattern.passes_needed),
                      lane_spacing(pattern)},
         .fix = fmt::format("give neighbouring lanes neighbouring elements, pad each row to "
                            "an odd multiple of {} bytes, or swizzle the index",
                            std::max(pattern.bytes, 4)),
         .library_fix =
             "wl::shared_tile and wl::record_buffer pad their rows, and wl::copy_range fills them in order",
         .cause = fmt::format("lanes {} apart in {}", pattern.stride, access.object),
         .cost = cost_of(access, pattern.passes - pattern.passes_needed)});
  }
  return findings;
}

}  // namespace wideload::rules
