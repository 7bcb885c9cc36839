#include <fmt/core.h>

#include "rules/phrases.h"
#include "rules/rules.h"

namespace wideload::rules {

Findings tail_overrun(const KernelFacts& kernel) {
  Findings findings;
  for (const AccessFacts& access : kernel.accesses) {
    if (!access.tail) continue;
    const analysis::Tail& tail = *access.tail;
    Finding finding{
        .severity = tail.contradicts_assumption ? Severity::error : Severity::note,
        .location = kernel.locate(access.site),
        .subject = access.object,
        .message = fmt::format("{} can pass its bound: needs {}", noun_with_object(access), tail.need.text()),
        .evidence = {fmt::format("the test on {} does not cover the last of its {} elements",
                                 line_of(kernel, tail.guard, access.site), tail.elements),
                     fmt::format("with {}, {} writes {} of them past the bound", tail.witness.inputs,
                                 tail.witness.thread, tail.elements_past)},
        .fix = "test the last element, and store the remainder one by one",
        .library_fix = "wl::store_n(pointer, values, count) writes no more than count elements"};
    if (tail.contradicts_assumption)
      finding.evidence.emplace_back("your --assume contradicts this requirement");
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace wideload::rules
