#include "input/unit.h"

#include <algorithm>

#include "host/launches.h"
#include "input/asm_lines.h"
#include "input/cubin.h"
#include "input/signatures.h"
#include "ptx/lexer.h"
#include "ptx/parser.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace wideload::input {
namespace {

// CUDA 13 assembles for nothing older, and older SASS has other opcodes.
constexpr const char* oldest_arch = "sm_75";

// The PTX inside a cubin has lost its `.loc` lines. SASS still has them, for the PTX lines it came from.
void take_lines_from_sass(Unit& unit) {
  unit.ptx.lines = unit.sass.lines;
  const std::map<int, int>& sources = unit.sass.source_of_ptx_line;
  for (ptx::Function& function : unit.ptx.functions) {
    if (const auto first = sources.lower_bound(function.line); first != sources.end()) {
      function.source = first->second;
    }
    int source = function.source;
    for (ptx::Instruction& instruction : function.body) {
      if (const auto known = sources.find(instruction.line); known != sources.end()) source = known->second;
      instruction.source = source;
    }
  }
}

bool is_too_old(std::string_view arch) { return generation_of(arch) < generation_of(oldest_arch); }

bool has_lines(const ptx::Module& module) {
  return std::ranges::any_of(module.functions,
                             [](const ptx::Function& function) { return function.source >= 0; });
}

bool has_entry(const ptx::Module& module) {
  return std::ranges::any_of(module.functions, &ptx::Function::is_kernel);
}

void take_sass(Unit& unit, std::string_view cubin, const CompileOptions& options) {
  unit.sass = sass::parse_listing(disassemble(cubin, options.compiler));
  unit.shared_bytes = read_cubin(cubin).shared_bytes;
}

void load_cubin(Unit& unit, std::string_view bytes, const CompileOptions& options) {
  Cubin cubin = read_cubin(bytes);
  take_sass(unit, bytes, options);
  if (!unit.arch.empty() && generation_of(unit.arch) != generation_of(unit.sass.target))
    throw Error("holds code for {}, not for {}", unit.sass.target, unit.arch);
  unit.arch = unit.sass.target;
  if (cubin.ptx.empty()) {
    unit.kernels_without_ptx = std::move(cubin.kernels);
    return;
  }
  unit.ptx = ptx::parse(std::move(cubin.ptx));
  if (generation_of(unit.ptx.target) == generation_of(unit.arch) && !is_digit(unit.ptx.target.back()))
    unit.arch = unit.ptx.target;
  take_lines_from_sass(unit);
}

std::string with_version(std::string_view ptx, std::string_view version) {
  const std::string_view directive = ptx::Lexer(without_bom(ptx)).peek().text;
  const std::size_t start = directive.data() + directive.size() - ptx.data();
  const std::size_t end = std::min(ptx.find_first_not_of(" \t.0123456789", start), ptx.size());
  return fmt::format("{} {} {}", ptx.substr(0, start), version, ptx.substr(end));
}

void assemble_ptx(Unit& unit, CompileOptions options, const Needs& needs) {
  if (unit.arch.empty()) unit.arch = unit.ptx.target;
  if (!has_entry(unit.ptx) || !needs.sass) return;
  if (!needs.sass_without_lines && !has_lines(unit.ptx)) {
    unit.remarks.emplace_back(
        "too much PTX to assemble in passing, so widths, sectors, banks and local memory are not judged; "
        "--sass always judges them");
    return;
  }
  if (is_too_old(unit.arch)) {
    unit.remarks.push_back(fmt::format("PTX for {} is assembled for {}", unit.arch, oldest_arch));
    unit.arch = oldest_arch;
  }
  options.arch = unit.arch;
  try {
    take_sass(unit, assemble(*unit.ptx.text, options), options);
  } catch (const Error& error) {
    // Triton declares the version of its own ptxas, and seldom uses what is new in it.
    const std::string version = newest_ptx_version(error.what());
    if (version.empty()) throw;
    unit.remarks.push_back(
        fmt::format("its PTX is newer than the toolkit, and is assembled as version {}", version));
    take_sass(unit, assemble(with_version(*unit.ptx.text, version), options), options);
  }
}

void load_fatbin(Unit& unit, const Origin& origin, const Needs& needs) {
  const Fatbin& fatbin = *origin.fatbin;
  if (origin.ptx_arch.empty()) {
    const std::string cubin = fatbin.cubin(unit.arch);
    const Cubin parts = read_cubin(cubin);
    if (!parts.ptx.empty() || (needs.sass && needs.sass_without_lines))
      return load_cubin(unit, cubin, origin.options);
    unit.kernels_without_ptx = parts.kernels;
    if (!parts.kernels.empty() && !origin.may_be_linked)
      unit.remarks.emplace_back(
          "units without PTX are not read; --sass always reads their use of local memory");
    return;
  }
  unit.ptx = ptx::parse(read_file(fatbin.ptx_file(origin.ptx_arch)));
  // Older fatbins list sm_90a as sm_90.
  if (generation_of(unit.ptx.target) == generation_of(unit.arch)) unit.arch = unit.ptx.target;
  if (fatbin.has_unreadable_sass())
    unit.remarks.emplace_back("this cuobjdump cannot read its SASS, so only its PTX is used");

  const bool has_cubin = !fatbin.cubin_for(unit.arch).empty() && !is_too_old(unit.arch);
  if (has_cubin && !has_lines(unit.ptx) && generation_of(unit.ptx.target) != generation_of(unit.arch)) {
    unit.remarks.push_back(
        fmt::format("has no PTX for {}, so that for {} stands in for its code; build with -lineinfo",
                    unit.arch, unit.ptx.target));
  }
  if (has_cubin && needs.sass && (needs.inventory || has_lines(unit.ptx))) {
    const std::string cubin = fatbin.cubin(unit.arch);
    if (std::string embedded = read_cubin(cubin).ptx; !embedded.empty()) {
      // The fatbin's copy has the same lines, and has kept its `.loc`.
      const bool is_same_ptx = ptx::parse(std::move(embedded)).target == unit.ptx.target;
      return is_same_ptx ? take_sass(unit, cubin, origin.options) : load_cubin(unit, cubin, origin.options);
    }
    if (needs.inventory) unit.shipped = sass::parse_listing(disassemble(cubin, origin.options.compiler));
    if (!needs.facts) return;
  }
  CompileOptions options = origin.options;
  if (fatbin.is_relocatable()) options.flags.emplace_back("-rdc=true");
  assemble_ptx(unit, options, needs);
}

std::string first_lines_of(std::string_view failure) {
  const auto lines = split(failure, '\n');
  return std::string(lines[0]) + (lines.size() > 1 ? " " + std::string(lines[1]) : "");
}

void load_source(Unit& unit, const Origin& origin, const Needs& needs) {
  if (!needs.facts || !needs.host || !may_launch(origin.path, origin.options)) {
    unit.ptx = ptx::parse(compile_source(origin.path, origin.options));
    return;
  }
  BothSides sides = compile_both_sides(origin.path, origin.options);
  unit.ptx = ptx::parse(std::move(sides.ptx));
  try {
    if (sides.failure.empty()) unit.host = host::read_launches(sides.host, unit.ptx);
  } catch (const Error& error) {
    sides.failure = fmt::format("g++ printed its host code in a form that is not known: {}", error.what());
  }
  unit.has_unread_host = unit.host == nullptr;
  if (unit.has_unread_host)
    unit.remarks.push_back("launches are not followed: " + first_lines_of(sides.failure));
}

void load_file(Unit& unit, const Origin& origin, const Needs& needs) {
  std::string content = read_file(origin.path);
  if (trim(without_bom(content)).empty()) {
    if (origin.was_found) return;
    throw Error("is empty");
  }
  if (origin.kind == Origin::Kind::cubin) return load_cubin(unit, content, origin.options);
  const CompileOptions& options = origin.options;
  if (origin.kind == Origin::Kind::ptx) {
    if (content.ends_with('\0')) content.pop_back();  // nvrtcGetPTXSize counts the terminator.
    unit.ptx = ptx::parse(std::move(content));
  } else {
    if (content.find('\0') != content.npos) throw Error("is not CUDA source: it holds NUL bytes");
    load_source(unit, origin, needs);
  }
  assemble_ptx(unit, options, needs);
}

}  // namespace

std::string name_of_member(const std::string& path, const std::string& member) {
  return member.empty() ? path : fmt::format("{}({})", path, member);
}

bool has_kernel(const Unit& unit) { return has_entry(unit.ptx) || !unit.kernels_without_ptx.empty(); }

Unit load_unit(const Origin& origin, const Needs& needs) {
  Unit unit;
  unit.path = origin.path;
  unit.arch = origin.options.arch;
  (origin.kind == Origin::Kind::fatbin ? load_fatbin : load_file)(unit, origin, needs);
  move_asm_to_its_keyword(unit.ptx);
  if (needs.facts) find_signatures(unit, origin);
  if (has_entry(unit.ptx)) {
    if (!has_lines(unit.ptx))
      unit.remarks.emplace_back(
          "no line information, so no source lines or parameter names; build with -lineinfo");
  } else if (has_kernel(unit) && !unit.sass.functions.empty() && !origin.may_be_linked) {
    unit.remarks.emplace_back(
        "of kernels without PTX, only widths and local memory are read; build with -lineinfo");
  }
  return unit;
}

}  // namespace wideload::input
