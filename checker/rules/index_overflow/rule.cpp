#include <fmt/core.h>

#include "rules/phrases.h"
#include "rules/rules.h"
#include "support/text.h"

namespace wideload::rules {

Findings index_overflow(const KernelFacts& kernel) {
  Findings findings;
  for (const analysis::Overflow& overflow : kernel.overflows) {
    const AccessFacts& access = kernel.accesses[overflow.access];
    const std::string what =
        fmt::format("the {} of a {}", overflow.is_bound ? "bound" : "index", noun_with_object(access));
    std::vector<std::string> inputs;
    inputs.reserve(overflow.cut.size());
    for (const analysis::Expression& input : overflow.cut) inputs.push_back(input.text());
    Finding finding{
        .severity = overflow.is_assumed ? Severity::error : Severity::note,
        .location = kernel.locate(access.site),
        .message = overflow.is_assumed ? what + " wraps around in 32 bits"
                                       : fmt::format("{} cuts {} to 32 bits", what, listed(inputs)),
        .evidence = {fmt::format("{} needs it to be {}", witness_subject(overflow.witness), overflow.value)},
        .fix = overflow.is_assumed ? "cast to size_t before the first product, and keep the index in 64 bits"
                                   : "keep it in 64 bits, or refuse sizes that do not fit in 32"};
    if (overflow.made_at && kernel.locate(*overflow.made_at).source != finding.location.source)
      finding.evidence.push_back("it has 32 bits on " + line_of(kernel, *overflow.made_at, access.site));
    if (overflow.is_assumed) finding.evidence.emplace_back("your --assume gives those sizes");
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace wideload::rules
