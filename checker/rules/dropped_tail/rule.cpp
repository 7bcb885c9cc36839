#include <fmt/core.h>

#include "rules/phrases.h"
#include "rules/rules.h"
#include "support/text.h"

namespace wideload::rules {

Findings dropped_tail(const KernelFacts& kernel) {
  Findings findings;
  for (const analysis::Tail& tail : kernel.dropped_tails) {
    const AccessFacts& access = kernel.accesses[tail.access];
    const bool is_load = access.direction == Direction::load;
    findings.push_back(
        {.location = kernel.locate(access.site),
         .subject = access.object,
         .message =
             fmt::format("{} leaves a remainder alone: needs {}", noun_with_object(access), tail.need.text()),
         .evidence = {fmt::format("the test on {} admits whole groups of {} elements, and nothing else {} {}",
                                  line_of(kernel, tail.guard, access.site), tail.elements,
                                  is_load ? "reads" : "writes", access.object),
                      fmt::format(
                          "with {}, no thread gets to the last {}", tail.witness.inputs,
                          tail.elements_astray == 1 ? "element" : counted(tail.elements_astray, "element"))},
         .fix = "handle the remainder one by one; or state what callers guarantee with --assume",
         .library_fix = fmt::format("wl::{}_n takes a count, so the last vector can be a part of one",
                                    name_of(access.direction)),
         .access = tail.access,
         .cause = tail.need.text()});
  }
  return findings;
}

}  // namespace wideload::rules
