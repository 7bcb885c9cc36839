#include "baseline/file.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "rules/rules.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace wideload::baseline {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* format_name = "wideload-baseline";
constexpr int format_version = 1;

std::string one_line(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

template <class Items, class Convert>
std::string sorted_lines(const Items& items, Convert convert) {
  std::vector<std::string> lines;
  lines.reserve(items.size());
  for (const auto& item : items) lines.push_back("        " + one_line(convert(item)));
  std::ranges::sort(lines);
  return lines.empty() ? "[]" : "[\n" + join(lines, ",\n") + "\n      ]";
}

Json access_json(const Access& access) {
  return {{"kind", access.kind}, {"object", access.object}, {"code", access.code}, {"bytes", access.bytes}};
}

Json requirement_json(const analysis::Requirement& need) {
  return {{"quantity", need.quantity.operand_text()},
          {"modulus", need.modulus},
          {"remainder", need.remainder},
          {"factors", Json::array()}};
}

Json finding_json(const Finding& known) {
  const rules::Finding& finding = known.finding;
  return {{"rule", finding.rule},
          {"object", finding.subject},
          {"code", known.code},
          {"severity", name_of(finding.severity)},
          {"message", finding.message}};
}

std::string kernel_text(const Kernel& kernel) {
  const std::vector<std::pair<const char*, std::string>> fields{
      {"name", one_line(kernel.name)},
      {"arch", one_line(kernel.arch)},
      {"file", one_line(kernel.file)},
      {"has_ptx", one_line(kernel.has_ptx)},
      {"has_lines", one_line(kernel.has_lines)},
      {"parameters", one_line(kernel.parameters)},
      {"widest", one_line(kernel.widest)},
      {"accesses", sorted_lines(kernel.accesses, access_json)},
      {"requirements", sorted_lines(kernel.requirements, requirement_json)},
      {"findings", sorted_lines(kernel.findings, finding_json)}};
  std::vector<std::string> lines;
  lines.reserve(fields.size());
  for (const auto& [key, value] : fields) lines.push_back(fmt::format("      \"{}\": {}", key, value));
  return "    {\n" + join(lines, ",\n") + "\n    }";
}

const Json::array_t& list_at(const Json& object, const char* key) {
  return object.at(key).get_ref<const Json::array_t&>();
}

rules::Severity severity_named(const std::string& name) {
  using enum rules::Severity;
  for (const auto severity : {note, warning, error}) {
    if (name_of(severity) == name) return severity;
  }
  throw Error("is damaged: '{}' is no severity", name);
}

Kernel read_kernel(const Json& json) {
  Kernel kernel;
  json.at("name").get_to(kernel.name);
  json.at("arch").get_to(kernel.arch);
  json.at("file").get_to(kernel.file);
  json.at("has_ptx").get_to(kernel.has_ptx);
  json.at("has_lines").get_to(kernel.has_lines);
  json.at("parameters").get_to(kernel.parameters);
  json.at("widest").get_to(kernel.widest);
  kernel.source = {kernel.file};
  for (const Json& access : list_at(json, "accesses")) {
    kernel.accesses.push_back(
        {access.at("kind"), access.at("object"), access.at("code"), access.at("bytes"), {kernel.source, {}}});
  }
  for (const Json& need : list_at(json, "requirements")) {
    if (need.at("modulus").get<std::int64_t>() < 1) throw Error("is damaged: a modulus is not positive");
    kernel.requirements.push_back(analysis::Requirement::congruence(
        analysis::Expression::symbol(need.at("quantity")), need.at("modulus"), need.at("remainder")));
  }
  for (const Json& finding : list_at(json, "findings")) {
    const auto rule =
        std::ranges::find(rules::all_rules, finding.at("rule").get<std::string>(), &rules::Rule::name);
    if (rule == rules::all_rules.end()) continue;  // A later release's rule cannot be found here either.
    kernel.findings.push_back({finding.at("code"),
                               {.severity = severity_named(finding.at("severity")),
                                .location = {kernel.source, {}},
                                .subject = finding.at("object"),
                                .message = finding.at("message"),
                                .rule = rule->name,
                                .kernel = kernel.name,
                                .arch = kernel.arch}});
  }
  return kernel;
}

// One that a merge has left with conflicts is no JSON any more, but it still opens as it was written.
bool is_baseline(std::string_view text) {
  constexpr std::size_t opening_bytes = 64;
  std::string opening(without_bom(text).substr(0, opening_bytes));
  std::erase_if(opening, [](char c) { return trim({&c, 1}).empty(); });
  if (opening.starts_with(fmt::format(R"({{"format":"{}")", format_name))) return true;
  const Json document = Json::parse(text, nullptr, false);
  return document.contains("format") && document["format"] == format_name;
}

}  // namespace

Kernels read_baseline(const std::string& path) try {
  const Json document = Json::parse(read_file(path));
  if (!document.is_object() || document.value("format", "") != format_name)
    throw Error("is not a baseline; `wideload baseline` writes one");
  if (document.at("version") != format_version) {
    throw Error("is a baseline of version {}, and this wideload reads version {}",
                one_line(document.at("version")), format_version);
  }
  Kernels kernels;
  for (const Json& kernel : list_at(document, "kernels")) kernels.push_back(read_kernel(kernel));
  return kernels;
} catch (const Json::exception& error) {
  throw Error("{}: is not a whole baseline: {}", path, error.what());
} catch (const Error& error) {
  throw Error("{}: {}", path, error.what());
}

void write_baseline(const std::string& path, const Kernels& kernels) {
  if (std::filesystem::is_regular_file(path)) {
    const MappedFile old(path);
    if (!trim(old.bytes()).empty() && !is_baseline(old.bytes()))
      throw Error("{}: is not a baseline, so it is not replaced", path);
  }
  std::set<std::string> texts;  // A template is often compiled into many units.
  for (const Kernel& kernel : kernels) texts.insert(kernel_text(kernel));
  replace_file(path,
               fmt::format("{{\n  \"format\": \"{}\",\n  \"version\": {},\n  \"kernels\": [\n{}\n  ]\n}}\n",
                           format_name, format_version, join({texts.begin(), texts.end()}, ",\n")));
}

}  // namespace wideload::baseline
