#include "baseline/file.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "baseline/version1.h"
#include "rules/rules.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace wideload::baseline {
namespace {

using Json = nlohmann::ordered_json;  // For writing.
using Parsed = nlohmann::json;  // For reading: it never copies, so no depth of nesting makes it recurse.
using analysis::Expression;
using analysis::Requirement;

constexpr const char* format_name = "wideload-baseline";
constexpr int max_expression_depth = 64;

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
  Json json{{"kind", access.kind}, {"object", access.object}, {"code", access.code}, {"bytes", access.bytes}};
  for (const auto& [question, reason] : access.open)
    json["open"][std::string(wording_of(question).id)] = wording_of(reason).id;
  return json;
}

// `4 * a + b` is ["sum", ["product", 4, "a"], "b"].
Json expression_json(const Expression& expression) {
  if (expression.kind() == Expression::Kind::constant) return expression.value();
  if (expression.kind() == Expression::Kind::symbol) return expression.name();
  Json json = Json::array({name_of(expression.kind())});
  for (const Expression& operand : expression.operands()) json.push_back(expression_json(operand));
  return json;
}

// The text is for whoever reviews the file, and is never read back.
Json requirement_json(const Requirement& need) {
  Json json{{"text", need.text()}, {"quantity", expression_json(need.quantity)}};
  json.update(need.kind == Requirement::Kind::bound
                  ? Json{{"limit", need.limit}}
                  : Json{{"modulus", need.modulus}, {"remainder", need.remainder}});
  if (need.follows_from_type) json["by_type"] = true;
  return json;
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
  std::vector<std::pair<const char*, std::string>> fields{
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
  if (kernel.has_launches) fields.emplace_back("ensured", sorted_lines(kernel.ensured, requirement_json));
  if (!kernel.fields.empty()) fields.emplace_back("fields", one_line(kernel.fields));
  if (kernel.open_calls > 0) fields.emplace_back("open_calls", one_line(kernel.open_calls));
  std::vector<std::string> lines;
  lines.reserve(fields.size());
  for (const auto& [key, value] : fields) lines.push_back(fmt::format("      \"{}\": {}", key, value));
  return join(lines, ",\n");
}

const Parsed::array_t& list_at(const Parsed& object, const char* key) {
  return object.at(key).get_ref<const Parsed::array_t&>();
}

// The library would round a fraction, and wrap a number that is too large.
template <class Integer = int>
Integer whole(const Parsed& json) {
  const auto number = json.is_number_integer() ? parse_integer<Integer>(json.dump()) : std::nullopt;
  if (!number)
    throw Error("is not a whole baseline: a {} stands where an integer of {} bits should", json.type_name(),
                8 * sizeof(Integer));
  return *number;
}

std::map<std::string, int> numbers_by_name(const Parsed& json) {
  std::map<std::string, int> numbers;
  for (const auto& [name, number] : json.get_ref<const Parsed::object_t&>()) numbers[name] = whole(number);
  return numbers;
}

rules::Severity severity_named(const std::string& name) {
  using enum rules::Severity;
  for (const auto severity : {note, warning, error}) {
    if (name_of(severity) == name) return severity;
  }
  throw Error("is damaged: '{}' is no severity", name);
}

Expression read_expression(const Parsed& json, int depth) {
  if (json.is_number()) return Expression::constant(whole<std::int64_t>(json));
  if (json.is_string()) return Expression::symbol(json);
  const auto kind = analysis::expression_kind_named(json.at(0).get<std::string>());
  if (!kind || depth > max_expression_depth) throw Error("is damaged: a requirement is no expression");
  std::vector<Expression> operands;
  for (std::size_t index = 1; index < json.size(); ++index)
    operands.push_back(read_expression(json[index], depth + 1));
  return Expression::of(*kind, std::move(operands));
}

Requirement read_requirement(const Parsed& json, int version) {
  const Expression quantity = version == 1 ? parse_version1_quantity(json.at("quantity").get<std::string>())
                                           : read_expression(json.at("quantity"), 0);
  if (json.contains("limit")) return Requirement::bound(quantity, whole<std::int64_t>(json.at("limit")));
  const auto modulus = whole<std::int64_t>(json.at("modulus"));
  if (modulus < 1) throw Error("is damaged: a modulus is not positive");
  Requirement need = Requirement::congruence(quantity, modulus, whole<std::int64_t>(json.at("remainder")));
  need.follows_from_type = json.value("by_type", false);
  return need;
}

template <class Enumeration, std::size_t Count>
std::optional<Enumeration> with_id(const std::array<analysis::Wording, Count>& wordings,
                                   const std::string& id) {
  const auto found = std::ranges::find(wordings, id, &analysis::Wording::id);
  return found == wordings.end() ? std::nullopt
                                 : std::optional(static_cast<Enumeration>(found - wordings.begin()));
}

Access read_access(const Parsed& json, const SourceLine& source) {
  Access access{json.at("kind"), json.at("object"), json.at("code"), whole(json.at("bytes")), {source, {}}};
  // A later release may ask other questions, and have other reasons.
  for (const auto& [question, reason] : json.value("open", std::map<std::string, std::string>{})) {
    if (const auto known = with_id<analysis::Question>(analysis::question_wordings, question))
      access.open[*known] = with_id<analysis::Reason>(analysis::reason_wordings, reason)
                                .value_or(analysis::Reason::not_followed);
  }
  return access;
}

Kernel read_kernel(const Parsed& json, int version) {
  Kernel kernel;
  kernel.version = version;
  if (json.contains("fields")) kernel.fields = numbers_by_name(json["fields"]);
  if (json.contains("open_calls")) kernel.open_calls = whole(json["open_calls"]);
  if (json.contains("copies")) kernel.copies = std::max(whole(json["copies"]), 1);
  json.at("name").get_to(kernel.name);
  json.at("arch").get_to(kernel.arch);
  json.at("file").get_to(kernel.file);
  json.at("has_ptx").get_to(kernel.has_ptx);
  json.at("has_lines").get_to(kernel.has_lines);
  json.at("parameters").get_to(kernel.parameters);
  kernel.widest = numbers_by_name(json.at("widest"));
  kernel.source = {kernel.file};
  for (const Parsed& access : list_at(json, "accesses"))
    kernel.accesses.push_back(read_access(access, kernel.source));
  for (const Parsed& need : list_at(json, "requirements"))
    kernel.requirements.push_back(read_requirement(need, version));
  kernel.has_launches = json.contains("ensured");
  if (kernel.has_launches) {
    for (const Parsed& need : list_at(json, "ensured"))
      kernel.ensured.push_back(read_requirement(need, version));
  }
  for (const Parsed& finding : list_at(json, "findings")) {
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
  const Parsed document = Parsed::parse(text, nullptr, false);
  return document.contains("format") && document["format"] == format_name;
}

}  // namespace

Kernels parse_baseline(std::string_view text) try {
  const Parsed document = Parsed::parse(text);
  if (!document.is_object() || document.value("format", "") != format_name)
    throw Error("is not a baseline; `wideload baseline` writes one");
  const int version = whole(document.at("version"));
  if (version < 1 || version > current_version)
    throw Error("is a baseline of version {}, and this wideload reads versions 1 to {}", version,
                current_version);
  Kernels kernels;
  for (const Parsed& kernel : list_at(document, "kernels")) kernels.push_back(read_kernel(kernel, version));
  return kernels;
} catch (const Parsed::exception& error) {
  throw Error("is not a whole baseline: {}", error.what());
}

Kernels read_baseline(const std::string& path) try {
  return parse_baseline(read_file(path));
} catch (const Error& error) {
  throw Error("{}: {}", path, error.what());
}

std::string baseline_text(const Kernels& kernels) {
  std::map<std::string, std::int64_t> copies;  // A template is often compiled into many units.
  for (const Kernel& kernel : kernels) copies[kernel_text(kernel)] += kernel.copies;
  std::vector<std::string> texts;
  texts.reserve(copies.size());
  for (const auto& [text, count] : copies)
    texts.push_back(fmt::format("    {{\n{}{}\n    }}", text,
                                count > 1 ? fmt::format(",\n      \"copies\": {}", count) : ""));
  return fmt::format("{{\n  \"format\": \"{}\",\n  \"version\": {},\n  \"kernels\": [\n{}\n  ]\n}}\n",
                     format_name, current_version, join(texts, ",\n"));
}

void write_baseline(const std::string& path, const Kernels& kernels) {
  if (std::filesystem::is_regular_file(path)) {
    const MappedFile old(path);
    if (!trim(old.bytes()).empty() && !is_baseline(old.bytes()))
      throw Error("{}: is not a baseline, so it is not replaced", path);
  }
  replace_file(path, baseline_text(kernels));
}

}  // namespace wideload::baseline
