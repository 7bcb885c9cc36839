// What the fuzzer feeds, and what the tests replay its findings through. Any input may be refused with an
// Error; none may crash, hang or throw anything else.
#pragma once

#include <string>
#include <string_view>

#include "baseline/compare.h"
#include "baseline/file.h"
#include "host/launches.h"
#include "input/cubin.h"
#include "input/elf.h"
#include "input/pruning/prune.h"
#include "model/declared_types.h"
#include "ptx/memory_operand.h"
#include "ptx/parser.h"
#include "rules/analyse.h"
#include "rules/verdict.h"
#include "sass/listing.h"
#include "support/error.h"
#include "support/text.h"

namespace wideload::fuzz {

// Every access is given a SASS instruction, so that sectors, banks and neighbours are judged too.
inline void check_ptx(std::string_view text, std::string_view host = "") {
  input::Unit unit;
  unit.ptx = ptx::parse(std::string(text));
  if (!host.empty()) unit.host = host::read_launches(host, unit.ptx);
  for (const ptx::Function& function : unit.ptx.functions) {
    for (const ptx::Instruction& instruction : function.body) {
      for (const ptx::MemoryOperand& operand : ptx::memory_operands(instruction)) {
        unit.sass.functions[std::string(function.name)].accesses.push_back(
            {"", operand.kind, operand.direction, operand.space, operand.bytes, instruction.line});
      }
    }
  }
  rules::Verdict verdict;
  analysis::analyse_unit(unit, {}, [&](const analysis::KernelFacts& kernel) { verdict.add(kernel); });
}

/// Returns false if the reader of that name refuses the bytes.
inline bool feed(std::string_view reader, std::string_view bytes) try {
  const std::vector<std::string_view> lines = split(bytes, '\n');
  if (reader == "ptx") {
    check_ptx(bytes);
  } else if (reader == "host") {  // A unit's PTX, and then what g++ printed of its host code.
    const std::size_t cut = std::min(bytes.find("\n;; Function "), bytes.size());
    check_ptx(bytes.substr(0, cut), bytes.substr(cut));
  } else if (reader == "source") {
    input::pruned(bytes, "");
  } else if (reader == "sass") {
    const sass::Listing listing = sass::parse_listing(bytes);
    for (const auto& [name, function] : listing.functions) listing.accesses_of(name);
  } else if (reader == "cubin") {
    input::read_cubin(bytes);
  } else if (reader == "archive") {
    for (const input::Member& member : input::members_of(bytes)) input::sections_of(member.content);
  } else if (reader == "dwarf") {
    const ptx::Module module = ptx::parse(std::string(bytes));
    const analysis::DeclaredTypes types(ptx::read_debug_info(module));
    for (const ptx::Function& function : module.functions) {
      std::vector<analysis::Parameter> parameters(function.parameters.size());
      types.describe(function.name, parameters, {});
    }
  } else if (reader == "baseline") {
    const baseline::Kernels kernels = baseline::parse_baseline(bytes);
    baseline::compare(kernels,
                      baseline::parse_baseline(baseline::baseline_text({kernels.rbegin(), kernels.rend()})));
  } else if (reader == "signature") {
    analysis::family_of(analysis::stable_name(lines[0]));
    analysis::read_signature(lines[0], bytes.size() % 4, bytes);
  } else if (reader == "launch") {
    analysis::parse_launch(lines[0], {lines.begin() + 1, lines.end()});
  } else {
    throw std::invalid_argument(
        "the readers are ptx, host, source, sass, cubin, archive, dwarf, baseline, signature and launch");
  }
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace wideload::fuzz
