#include <fmt/core.h>

#include "rules/phrases.h"
#include "rules/rules.h"

namespace wideload::rules {
namespace {

// PTX leaves all of these undefined. An H100 gets the ones named here right; at the others it stops, or reads
// garbage.
bool is_known_to_run(const AccessFacts& access) {
  if (access.space == Space::generic)
    return access.kind == AccessKind::matrix && access.object_space == Space::shared;
  if (!access.address_is_generic) return false;
  return access.space == access.object_space ||
         (access.space == Space::global && access.object_space == Space::constant);
}

std::string fix_for(const AccessFacts& access) {
  const std::string_view space = name_of(access.object_space);
  const std::string_view modifier = access.object_space == Space::constant ? "const" : space;
  if (access.object_space == Space::parameter)
    return "read it through a generic address, with no space in the instruction";
  if (access.object_space == Space::global || !access.address_is_generic)
    return fmt::format("name .{} in the instruction", modifier);
  const std::string convert = fmt::format("convert the pointer with __cvta_generic_to_{}", space);
  return access.space == access.object_space
             ? convert
             : fmt::format("{}, and name .{} in the instruction", convert, modifier);
}

}  // namespace

Findings wrong_space(const KernelFacts& kernel) {
  Findings findings;
  for (const AccessFacts& access : kernel.accesses) {
    if (!access.is_in_wrong_space) continue;
    const std::string given = fmt::format("{} into {} memory",
                                          !access.address_is_generic    ? "an offset"
                                          : access.address_is_truncated ? "a truncated generic pointer"
                                                                        : "a generic pointer",
                                          name_of(access.object_space));
    const std::string wanted = access.space == Space::generic
                                   ? "a generic pointer"
                                   : fmt::format("a {} address", name_of(access.space));
    const bool runs = is_known_to_run(access);
    Finding finding{.severity = runs ? Severity::warning : Severity::error,
                    .location = kernel.locate(access.site),
                    .subject = access.object,
                    .message = fmt::format("{} takes {}, but is given {}", access.opcode, wanted, given),
                    .fix = fix_for(access),
                    .library_fix =
                        "wl::global, wl::shared and wl::constant put the space in the pointer's type, which "
                        "picks the instruction"};
    if (!access.object.empty()) finding.evidence.push_back("the address points into " + access.object);
    if (runs) finding.evidence.emplace_back("PTX leaves this undefined, though some cards run it");
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace wideload::rules
