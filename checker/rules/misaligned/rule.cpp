#include <fmt/core.h>

#include "rules/phrases.h"
#include "rules/rules.h"

namespace wideload::rules {
namespace {

using analysis::Alignment;

std::string fix_for(const AccessFacts& access) {
  const int bytes = access.alignment_needed;
  if (access.alignment.object_is_underaligned)
    return fmt::format("declare {} with alignas({})", access.object, bytes);
  if (access.kind == AccessKind::bulk_size)
    return fmt::format("round the size to a multiple of {} bytes, and move the rest separately", bytes);
  if (access.is_next_row) return fmt::format("make the leading dimension a multiple of {} bytes", bytes);
  const bool has_narrower_form = access.kind == AccessKind::plain || access.kind == AccessKind::async_copy;
  return fmt::format("make every offset and row pitch a multiple of {} bytes{}", bytes,
                     has_narrower_form ? ", or use narrower accesses" : "");
}

}  // namespace

Findings misaligned(const KernelFacts& kernel) {
  Findings findings;
  for (const AccessFacts& access : kernel.accesses) {
    const Alignment& alignment = access.alignment;
    if (alignment.verdict != Alignment::Verdict::misaligned) continue;
    Finding finding{
        .severity = alignment.doubt == Alignment::Doubt::none ? Severity::error : Severity::warning,
        .location = kernel.locate(access.site),
        .subject = access.object,
        .message =
            noun_with_object(access) + (access.kind == AccessKind::bulk_size
                                            ? fmt::format(" is no multiple of {}", access.alignment_needed)
                                            : " is misaligned"),
        .evidence = {witness_sentence(access)},
        .fix = fix_for(access),
        .library_fix = any_alignment_fix(access),
        .cause = access.object};
    if (!alignment.because.empty()) finding.evidence.push_back(alignment.because);
    if (alignment.conflicting) {
      finding.evidence.push_back(fmt::format("{} needs {} itself to be aligned",
                                             line_of(kernel, *alignment.conflicting, access.site),
                                             access.object));
    }
    if (alignment.doubt == Alignment::Doubt::pointer) {
      finding.message +=
          fmt::format(" if {} is aligned", access.object.empty() ? "its pointer" : access.object);
    } else if (alignment.doubt == Alignment::Doubt::data) {
      finding.message += " unless the data picks only aligned threads";
    } else if (alignment.doubt == Alignment::Doubt::block_shape) {
      finding.message += " in blocks of the usual shapes";
      finding.evidence.emplace_back("the block's shape is not declared; give it with --block");
    }
    if (access.kind == AccessKind::fragment && alignment.witness.excess % access.sass_alignment == 0) {
      finding.severity = Severity::warning;
      finding.evidence.emplace_back(
          "wmma leaves this undefined, though the instructions that it became may run");
    }
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace wideload::rules
