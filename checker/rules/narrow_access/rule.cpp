#include <fmt/core.h>

#include "rules/phrases.h"
#include "rules/rules.h"
#include "support/text.h"

namespace wideload::rules {
namespace {

using analysis::Neighbours;

constexpr const char* library_fix =
    "wl::load and wl::store on a wl::aligned pointer are one instruction, or do not compile";

// Why the accesses stayed apart, and what to do about it.
std::pair<std::string, std::string> explain(const Neighbours& run, const AccessFacts& first) {
  const bool is_load = first.direction == Direction::load;
  const std::string whole =
      fmt::format("{} all {} bytes at once, as a vector type such as {}", name_of(first.direction), run.bytes,
                  run.bytes == 32   ? "double4_32a"
                  : run.bytes == 16 ? "float4"
                  : run.bytes == 8  ? "float2"
                                    : "uchar4");
  switch (run.obstacle) {
    case Neighbours::Obstacle::alignment_unknown:
      return {fmt::format("the compiler does not know that {} is a multiple of {}", first.object, run.bytes),
              "if it is, " + whole + ", or tell the compiler with __builtin_assume_aligned"};
    case Neighbours::Obstacle::type_underaligned:
      return {fmt::format("the type of {}, {}, has an alignment of only {}", first.object, run.type,
                          run.type_alignment),
              fmt::format("declare the struct with alignas({})", run.bytes)};
    case Neighbours::Obstacle::store_between:
      return {fmt::format("a {} between them might touch the same memory", is_load ? "store" : "load"),
              "load everything before the first store, and " + whole};
    case Neighbours::Obstacle::conditional:
      return {"the compiler moved the later ones behind a branch",
              "copy the vector first, and use its fields without branching"};
    case Neighbours::Obstacle::partly_used:
      return {
          fmt::format("only a part of the vector is {}", is_load ? "used" : "written"),
          is_load
              ? whole + ", and use every field"
              : "load the whole vector, change it, and store it whole; from sm_100 that store must be asm"};
    default:
      return {"the compiler split the vector, or merged it with a scalar branch",
              fmt::format("write the wide {} as one asm instruction, or give the type alignas({})",
                          name_of(first.direction), run.bytes)};
  }
}

Finding unmerged(const KernelFacts& kernel, const Neighbours& run) {
  const AccessFacts& first = kernel.accesses[run.first];
  std::vector<std::string> widths;
  widths.reserve(run.widths.size());
  for (const int width : run.widths) widths.push_back(std::to_string(width));
  auto [why, fix] = explain(run, first);
  return {.location = kernel.locate(first.site),
          .subject = first.object,
          .message = fmt::format("{} {} {} could be one of {} bytes",
                                 counted(std::ssize(widths), name_of(first.direction)),
                                 first.direction == Direction::load ? "from" : "to", first.object, run.bytes),
          .evidence = {fmt::format("they move {} bytes", join(widths, " + ")), std::move(why)},
          .fix = std::move(fix),
          .library_fix = library_fix};
}

// One narrower instruction for the lanes that are used costs nothing. Several do.
bool was_split_by_ptxas(const AccessFacts& access) {
  return access.kind == AccessKind::plain && access.space != Space::local &&
         access.space != Space::constant && access.sass_count > 1 && access.sass_bytes < access.used_bytes &&
         !access.in_template_library;
}

}  // namespace

Findings narrow_access(const KernelFacts& kernel) {
  Findings findings;
  if (kernel.is_debug) return findings;
  for (const Neighbours& run : kernel.neighbours) {
    Finding& finding = findings.emplace_back(unmerged(kernel, run));
    finding.spans_kernels = run.obstacle == Neighbours::Obstacle::type_underaligned && !run.type.empty();
    finding.cause = finding.spans_kernels
                        ? run.type
                        : fmt::format("obstacle {} in {}", static_cast<int>(run.obstacle), finding.subject);
    finding.cost = cost_of(kernel.accesses[run.first], static_cast<int>(run.widths.size()) - 1);
  }
  for (const AccessFacts& access : kernel.accesses) {
    if (!was_split_by_ptxas(access)) continue;
    findings.push_back(
        {.location = kernel.locate(access.site),
         .subject = access.object,
         .message = fmt::format("{} was split into pieces of at most {} bytes", noun_with_object(access),
                                access.sass_bytes),
         .evidence = {fmt::format("ptxas narrows {} when some of its lanes are unused, even in asm volatile",
                                  access.opcode)},
         .fix = "put the fields that are used side by side, or use every field",
         .library_fix = library_fix,
         .cost = cost_of(access, access.sass_count - 1)});
  }
  return findings;
}

}  // namespace wideload::rules
