#include "input/signatures.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/declared_types.h"
#include "ptx/parser.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/text.h"

namespace wideload::input {
namespace {

using analysis::Parameter;

// Debug information leaves out `alignas`, so the compiler is asked. `wideload_probe<7, void(int, pack*)>`
// makes it emit a kernel whose name is the answer: `wideload_alignments<7, 0, 16>`. An explicit
// instantiation may name private types.
constexpr std::string_view probe_templates = R"(
template <class T, class = void> struct wideload_pointee { static constexpr int alignment = 0; };
template <class T> struct wideload_pointee<T*, decltype(void(sizeof(T)))> { static constexpr int alignment = alignof(T); };
template <int Probe, int... Alignments> __global__ void wideload_alignments() {}
template <int Probe, class Function> struct wideload_probe;
template <int Probe, class... Parameters> struct wideload_probe<Probe, void(Parameters...)> {
  static void* answer() { return (void*)wideload_alignments<Probe, wideload_pointee<Parameters>::alignment...>; }
};
)";

// The first line of a kernel is that of its name, give or take a macro or a template header.
std::string_view declaration_of(const Unit& unit, const ptx::Function& kernel, Sources& sources) {
  constexpr int most_lines_above = 32;
  if (kernel.source < 0) return {};
  const SourceLine start = unit.ptx.lines.trace(kernel.source).back();
  const std::string name = analysis::short_name(kernel.name);
  for (int above = 0; above < most_lines_above && start.line - above > 0; ++above) {
    if (contains(sources.line({start.file, start.line - above}), name))
      return sources.from({start.file, start.line - above});
  }
  return sources.from(start);
}

// Lambdas and local classes have no name that source could use.
std::string spelled_in_source(std::string type) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = type.find(anonymous)) != type.npos;) type.erase(at, anonymous.size());
  return contains(type, "{") || contains(type, ")::") ? "int" : type;
}

// The type of a function that has the same pointers as the kernel. Empty if no struct is pointed to.
std::string probe_for(const Unit& unit, const ptx::Function& kernel,
                      const std::vector<Parameter>& parameters) {
  std::vector<std::string> types = analysis::parameter_types(kernel.name);
  types.resize(parameters.size(), "int");
  bool is_needed = false;
  for (std::size_t index = 0; index < types.size(); ++index) {
    const ptx::Variable& variable = unit.ptx.variables[kernel.parameters[index]];
    const bool is_open = !parameters[index].is_built_in() && !variable.is_array && variable.type.bits == 64;
    types[index] = is_open ? spelled_in_source(types[index]) : "int";
    is_needed |= is_open;
  }
  if (!is_needed) return "";
  const bool is_extern_c = demangle(kernel.name) == kernel.name;
  return is_extern_c ? fmt::format("decltype({})", kernel.name) : fmt::format("void({})", join(types, ", "));
}

std::map<int, std::vector<int>> answers_in(const ptx::Module& module) {
  std::map<int, std::vector<int>> answers;
  for (const ptx::Function& function : module.functions) {
    if (!contains(function.name, "wideload_alignments")) continue;
    std::vector<int> numbers;
    const std::string name = demangle(function.name);
    for (const std::string_view word : words_of(name)) {
      if (const auto number = parse_integer<int>(word)) numbers.push_back(*number);
    }
    if (!numbers.empty()) answers[numbers.front()].assign(numbers.begin() + 1, numbers.end());
  }
  return answers;
}

ptx::Module debug_build(const Origin& origin, const std::vector<std::string>& probes) try {
  std::string appendix(probes.empty() ? "" : probe_templates);
  for (std::size_t index = 0; index < probes.size(); ++index)
    appendix += fmt::format("template struct wideload_probe<{}, {}>;\n", index, probes[index]);
  return ptx::parse(compile_for_debugging(origin.path, appendix, origin.options));
} catch (const Error&) {
  if (probes.empty()) throw;
  return debug_build(origin, {});  // A name may mean something else at the end of the file.
}

void ask_compiler(Unit& unit, const Origin& origin) {
  std::vector<std::string> probes;
  std::map<std::string, int> numbers;
  std::map<std::string_view, int> probe_of;
  for (const ptx::Function& kernel : unit.ptx.functions) {
    const std::string probe =
        kernel.is_kernel ? probe_for(unit, kernel, unit.signatures.find(kernel.name)->second) : "";
    if (probe.empty()) continue;
    const auto [entry, added] = numbers.try_emplace(probe, probes.size());
    if (added) probes.push_back(probe);
    probe_of[kernel.name] = entry->second;
  }
  const ptx::Module module = debug_build(origin, probes);
  const analysis::DeclaredTypes types(ptx::read_debug_info(module));
  std::map<int, std::vector<int>> answers = answers_in(module);
  for (auto& [symbol, parameters] : unit.signatures)
    types.describe(symbol, parameters, answers[probe_of.try_emplace(symbol, -1).first->second]);
}

}  // namespace

std::vector<Parameter> parameters_of(const Unit& unit, const ptx::Function& kernel, Sources& sources) {
  if (const auto known = unit.signatures.find(kernel.name); known != unit.signatures.end())
    return known->second;
  std::vector<Parameter> parameters =
      analysis::read_signature(kernel.name, kernel.parameters.size(), declaration_of(unit, kernel, sources));
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const int declared = unit.ptx.variables[kernel.parameters[index]].pointee_alignment;
    if (declared > 1) parameters[index].data.alignment = std::max(parameters[index].data.alignment, declared);
  }
  return parameters;
}

void find_signatures(Unit& unit, const Origin& origin) try {
  const bool is_source = origin.kind == Origin::Kind::source;
  if (!is_source && !unit.ptx.is_debug) return;
  Sources sources;
  bool is_complete = true;
  for (const ptx::Function& kernel : unit.ptx.functions) {
    if (!kernel.is_kernel) continue;
    std::vector<Parameter> parameters = parameters_of(unit, kernel, sources);
    is_complete &= std::ranges::all_of(
        parameters, [](const Parameter& parameter) { return parameter.is_named && parameter.is_built_in(); });
    unit.signatures.emplace(kernel.name, std::move(parameters));
  }
  if (is_complete) return;
  if (is_source) return ask_compiler(unit, origin);
  const analysis::DeclaredTypes types(ptx::read_debug_info(unit.ptx));
  for (auto& [symbol, parameters] : unit.signatures) types.describe(symbol, parameters, {});
} catch (const Error& error) {
  const auto lines = split(error.what(), '\n');
  unit.remarks.push_back(fmt::format("only built-in types are known, and fields go by their offsets: {}{}",
                                     lines[0], lines.size() > 1 ? " " + std::string(lines[1]) : ""));
}

}  // namespace wideload::input
