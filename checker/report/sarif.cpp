#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "baseline/compare.h"
#include "report/annotations.h"
#include "report/manual.h"
#include "rules/rules.h"
#include "support/text.h"

namespace wideload::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* schema =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
constexpr const char* root_id = "SRCROOT";

std::string uri_of(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    const bool is_plain = is_word(c) || contains("/-.~", {&c, 1});
    uri += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return uri;
}

// In a message, single braces would be placeholders.
Json message(std::string_view text) {
  std::string doubled;
  for (const char c : text) doubled.append(c == '{' || c == '}' ? 2 : 1, c);
  return {{"text", doubled}};
}

Json location_json(const SourceLine& at) {
  Json physical{{"artifactLocation", {{"uri", uri_of(at.file)}}}};
  if (!at.file.starts_with('/')) physical["artifactLocation"]["uriBaseId"] = root_id;
  if (at.line > 0) physical["region"] = {{"startLine", at.line}};
  return {{"physicalLocation", physical}};
}

Json result_json(const rules::Finding& finding) {
  Json location = location_json(finding.location.source);
  location["logicalLocations"].push_back({{"fullyQualifiedName", finding.kernel}, {"kind", "function"}});
  Json result{{"ruleId", finding.rule},
              {"level", name_of(finding.severity)},
              {"message", message(finding.message + "\n" + details_of(finding))},
              {"locations", Json::array({location})},
              {"properties", {{"arch", finding.arch}}}};
  if (finding.launch) result["relatedLocations"].push_back(location_json(*finding.launch));
  for (const SourceLine& other : finding.other_lines)
    result["relatedLocations"].push_back(location_json(other));
  return result;
}

Json rules_json() {
  Json all = Json::array();
  for (const rules::Rule& rule : rules::all_rules) {
    const std::string section = rule_section(rule.name);
    Json help = message(section);
    help["markdown"] = help["text"];
    all.push_back({{"id", rule.name},
                   {"shortDescription", message(rule_summary(rule.name))},
                   {"fullDescription", message(rule_description(rule.name))},
                   {"help", help}});
  }
  for (const auto& [name, meaning] : baseline::regression_kinds)
    all.push_back({{"id", name},
                   {"shortDescription", message(meaning)},
                   {"fullDescription", message(meaning)},
                   {"help", message(std::string(meaning) + " `wideload baseline` accepts the change.")}});
  return all;
}

}  // namespace

std::string sarif(const rules::Findings& findings, const std::vector<std::string>& errors,
                  const std::vector<std::string>& remarks) {
  Json results = Json::array(), notifications = Json::array();
  for (const rules::Finding& finding : findings) results.push_back(result_json(finding));
  for (const std::string& remark : remarks)
    notifications.push_back({{"level", "note"}, {"message", message(remark)}});
  for (const std::string& error : errors)
    notifications.push_back({{"level", "error"}, {"message", message(error)}});
  const Json invocation{{"executionSuccessful", errors.empty()},
                        {"toolExecutionNotifications", notifications}};
  const Json run{
      {"tool", {{"driver", {{"name", "wideload"}, {"version", WIDELOAD_VERSION}, {"rules", rules_json()}}}}},
      {"invocations", Json::array({invocation})},
      {"originalUriBaseIds", {{root_id, {{"uri", uri_of((std::filesystem::current_path() / "").string())}}}}},
      {"results", results}};
  const Json log{{"$schema", schema}, {"version", "2.1.0"}, {"runs", Json::array({run})}};
  return log.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
}

}  // namespace wideload::report
