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
        fmt::format("the {} of the {}", overflow.is_bound ? "bound" : "index", noun_with_object(access));
    std::vector<std::string> inputs;
    inputs.reserve(overflow.wide_inputs.size());
    for (const analysis::Expression& input : overflow.wide_inputs) inputs.push_back(input.text());
    Finding finding{
        .location = kernel.locate(access.site),
        .message = fmt::format("{} cuts {} to 32 bits", what, listed(inputs)),
        .evidence = {fmt::format("{} needs it to be {}", witness_subject(overflow.witness), overflow.value)},
        .fix = "cast to size_t before the first product, and keep the index in 64 bits",
        .access = overflow.access};
    if (overflow.made_at && kernel.locate(*overflow.made_at).source != finding.location.source)
      finding.evidence.push_back("it has 32 bits on " + line_of(kernel, *overflow.made_at, access.site));
    switch (overflow.cause) {
      case analysis::Overflow::Cause::cut:
        finding.fix = "keep it in 64 bits, or refuse sizes that do not fit in 32";
        break;
      case analysis::Overflow::Cause::wide_bound:
        finding.message = fmt::format("{} has 32 bits, and its bound {} has 64", what, listed(inputs));
        // A file that writes `int i` under a `size_t n` mostly does so in each of its kernels.
        finding.cause = "narrow indices in " + finding.location.source.file;
        finding.spans_kernels = true;
        break;
      case analysis::Overflow::Cause::assumption:
        finding.severity = Severity::error;
        finding.message = what + " wraps around in 32 bits";
        finding.evidence.emplace_back("your --assume gives those sizes");
        break;
    }
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace wideload::rules
