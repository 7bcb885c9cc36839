#include <fmt/core.h>

#include "rules/phrases.h"
#include "rules/rules.h"

namespace wideload::rules {

Findings tail_overrun(const KernelFacts& kernel) {
  Findings findings;
  for (const analysis::Tail& tail : kernel.overrun_tails) {
    const AccessFacts& access = kernel.accesses[tail.access];
    const std::string_view verb = name_of(access.direction),
                           does = access.direction == Direction::load ? "reads" : "writes";
    Finding finding{
        .severity = tail.contradicts_assumption ? Severity::error : Severity::note,
        .location = kernel.locate(access.site),
        .subject = access.object,
        .message = fmt::format("{} can pass its bound: needs {}", noun_with_object(access), tail.need.text()),
        .evidence = {fmt::format("the test on {} does not cover the last of a thread's {} elements",
                                 line_of(kernel, tail.guard, access.site), tail.elements),
                     fmt::format("{} {} {} of them past the bound", witness_subject(tail.witness), does,
                                 tail.elements_astray)},
        .fix = fmt::format("test the last element, and {} the remainder one by one", verb),
        .library_fix = access.direction == Direction::load
                           ? "wl::load_n takes a count, and reads no more elements than that"
                           : "wl::store_n(pointer, values, count) writes no more than count elements",
        .access = tail.access,
        .cause = tail.need.text()};
    if (tail.contradicts_assumption)
      finding.evidence.emplace_back("your --assume contradicts this requirement");
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace wideload::rules
