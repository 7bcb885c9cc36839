#include "rules/phrases.h"

#include <fmt/core.h>

#include <cmath>

#include "support/text.h"

namespace wideload::rules {

using analysis::AccessFacts;

std::string noun_for(const AccessFacts& access) {
  const std::string_view direction = name_of(access.direction);
  switch (access.kind) {
    case AccessKind::atomic:
      return fmt::format("{}-byte atomic", access.bytes);
    case AccessKind::async_copy:
      return fmt::format("{}-byte cp.async", access.bytes);
    case AccessKind::matrix:
      return access.direction == Direction::load ? "ldmatrix" : "stmatrix";
    case AccessKind::fragment:
      return fmt::format("wmma {}", direction);
    case AccessKind::barrier:
      return "mbarrier";
    case AccessKind::bulk_copy:
      return "bulk copy";
    case AccessKind::bulk_size:
      return "the size of a bulk copy";
    case AccessKind::tensor_copy:
      return "tensor-map copy";
    case AccessKind::tensor_map:
      return fmt::format("{} of a tensor map", direction);
    case AccessKind::cache_hint:
      return access.opcode.starts_with("cp.") ? "bulk prefetch"
                                              : std::string(split(access.opcode, '.').front());
    default:
      return fmt::format("{}-byte {}", access.bytes, direction);
  }
}

std::string noun_with_object(const AccessFacts& access) {
  if (access.object.empty()) return noun_for(access);
  const bool updates = access.kind == AccessKind::atomic || access.kind == AccessKind::barrier;
  const char* preposition = updates ? "on" : access.direction == Direction::load ? "from" : "to";
  return fmt::format("{} {} {}", noun_for(access), preposition, access.object);
}

std::string noun_as_compiled(AccessFacts access) {
  if (access.pattern) access.bytes = access.pattern->bytes;
  return noun_with_object(access);
}

std::string witness_subject(const analysis::Witness& witness) {
  return witness.inputs.empty() ? witness.thread : fmt::format("with {}, {}", witness.inputs, witness.thread);
}

std::string witness_clause(const AccessFacts& access, const analysis::Witness& witness) {
  std::string text = witness_subject(witness) + (access.direction == Direction::load ? " reads" : " writes");
  if (access.is_next_row) text += " the second row";
  if (!witness.offset) return text;
  const auto offset = static_cast<std::uint64_t>(*witness.offset);
  const bool is_before = *witness.offset < 0;
  return text + fmt::format(" at {} {} {} bytes,", access.object, is_before ? '-' : '+',
                            is_before ? -offset : offset);
}

std::string witness_sentence(const AccessFacts& access) {
  const analysis::Witness& witness = access.alignment.witness;
  if (access.kind == AccessKind::bulk_size) {
    return fmt::format("{} gives a size that is {} past a multiple of {}", witness_subject(witness),
                       counted(witness.excess, "byte"), access.alignment_needed);
  }
  return fmt::format("{} {} past a multiple of {}", witness_clause(access, witness),
                     counted(witness.excess, "byte"), access.alignment_needed);
}

std::string line_of(const analysis::KernelFacts& kernel, const analysis::Site& site,
                    const analysis::Site& from) {
  const SourceLine there = kernel.locate(site).source;
  if (there.line == 0) return fmt::format("line {} of the PTX", site.ptx_line);
  if (there.file != kernel.locate(from).source.file) return fmt::format("{}:{}", there.file, there.line);
  return fmt::format("line {}", there.line);
}

std::string conjunction(const std::vector<analysis::Requirement>& requirements) {
  std::vector<std::string> texts;
  texts.reserve(requirements.size());
  for (const analysis::Requirement& requirement : requirements) texts.push_back(requirement.text());
  return listed(texts);
}

std::string lane_spacing(const analysis::Pattern& pattern) {
  const std::string spacing =
      pattern.stride > 0 ? fmt::format("neighbouring lanes are {} apart", counted(pattern.stride, "byte"))
                         : "the lanes are unevenly spaced";
  return pattern.conditions.empty() ? spacing : spacing + ", with " + pattern.conditions;
}

double cost_of(const AccessFacts& access, int transactions) {
  constexpr double usual_iterations = 8, shared_over_global = 0.25;
  const double weight = access.known_space() == Space::shared ? shared_over_global : 1;
  return weight * std::max(transactions, 1) * std::pow(usual_iterations, access.loop_depth);
}

std::string any_alignment_fix(const AccessFacts& access) {
  switch (access.kind) {
    case AccessKind::plain:
      return fmt::format(
          "wl::{}_n takes any alignment; in a loop over an array, wl::transform_range is faster",
          name_of(access.direction));
    case AccessKind::async_copy:
    case AccessKind::bulk_copy:
    case AccessKind::bulk_size:
      return "wl::copy_range_async takes any alignment";
    case AccessKind::matrix:
    case AccessKind::fragment:
      return "wl::load_tile stages rows of any alignment in an aligned tile";
    default:
      return "";
  }
}

}  // namespace wideload::rules
