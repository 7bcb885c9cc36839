#include "report/json.h"

#include <nlohmann/json.hpp>

namespace wideload::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

template <class Range, class Convert>
Json array_of(const Range& range, Convert convert) {
  Json array = Json::array();
  for (const auto& item : range) array.push_back(convert(item));
  return array;
}

// Paths and source text need not be UTF-8, but JSON must be.
std::string dump(const Json& document) {
  return document.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
}

Json line_json(const SourceLine& at) { return {{"file", at.file}, {"line", at.line}}; }

Json access_json(const analysis::ListedAccess& access) {
  const bool in_ptx = !access.ptx_opcode.empty();
  return {{"file", access.location.source.file},
          {"line", access.location.source.line},
          {"op", name_of(access.sass.direction)},
          {"space", name_of(access.sass.space)},
          {"bytes", access.sass.bytes},
          {"kind", name_of(access.sass.kind)},
          {"sass", access.sass.opcode},
          {"ptx", in_ptx ? Json(access.ptx_opcode) : Json()},
          {"ptx_bytes", in_ptx ? Json(access.ptx_bytes) : Json()},
          {"inlined_at", array_of(access.location.callers, line_json)}};
}

Json view_json(const analysis::WarpView& view) {
  Json json{{"kernel", view.kernel},
            {"arch", view.arch},
            {"file", view.source.file},
            {"line", view.source.line},
            {"op", name_of(view.access.direction)},
            {"object", view.access.object}};
  if (!view.access.pattern) {
    json["not_drawn"] = wording_of(*view.access.pattern_unknown).text;
    return json;
  }
  const analysis::Pattern& pattern = *view.access.pattern;
  json["bytes"] = pattern.bytes;
  json["conditions"] = pattern.conditions;
  for (std::size_t lane = 0; lane < pattern.addresses.size(); ++lane) {
    json["offsets"].push_back((pattern.lanes >> lane & 1) != 0 ? Json(pattern.addresses[lane]) : Json());
  }
  json.update(pattern.passes > 0
                  ? Json{{"passes", pattern.passes},
                         {"passes_needed", pattern.passes_needed},
                         {"degree", pattern.ways}}
                  : Json{{"sectors", pattern.sectors}, {"sectors_needed", pattern.sectors_needed}});
  return json;
}

Json finding_json(const rules::Finding& finding) {
  const Location& at = finding.location;
  Json json{{"rule", finding.rule},
            {"severity", name_of(finding.severity)},
            {"file", at.source.file},
            {"line", at.source.line},
            {"kernel", finding.kernel},
            {"arch", finding.arch},
            {"message", finding.message},
            {"evidence", finding.evidence},
            {"fix", finding.fix},
            {"library_fix", finding.library_fix},
            {"inlined_at", array_of(at.callers, line_json)},
            {"other_kernels", finding.other_kernels}};
  if (!finding.other_lines.empty()) json["other_lines"] = array_of(finding.other_lines, line_json);
  if (finding.launch) json["launch"] = line_json(*finding.launch);
  if (finding.cost > 0) json["cost"] = finding.cost;
  return json;
}

Json requirement_json(const analysis::Requirement& requirement) {
  return {{"text", requirement.text()}, {"type_promises_less", !requirement.weaker_type.empty()}};
}

Json checked_kernel_json(const rules::KernelVerdict& kernel) {
  Json json{{"name", kernel.name},        {"symbol", kernel.symbol},
            {"arch", kernel.arch},        {"file", kernel.source.file},
            {"line", kernel.source.line}, {"requirements", array_of(kernel.requirements, requirement_json)}};
  for (std::size_t index = 0; index < kernel.requirements.size(); ++index) {
    if (!kernel.kept.empty() && implies(kernel.kept, kernel.requirements[index]))
      json["requirements"][index]["ensured"] = true;
  }
  for (const auto& [launcher, needs] : kernel.passed_on)
    json["launchers"].push_back({{"name", launcher}, {"requirements", array_of(needs, requirement_json)}});
  return json;
}

Json gap_json(const std::pair<const rules::Gap, int>& gap) {
  return {{"question", wording_of(gap.first.question).text},
          {"reason", wording_of(gap.first.reason).text},
          {"count", gap.second}};
}

Json open_line_json(const OpenLines::value_type& entry) {
  const auto& [line, count] = entry;
  Json json = line_json(line.source);
  json.update(gap_json({{line.question, line.reason}, count}));
  json["access"] = line.access;
  if (!line.kernel.empty()) json["kernel"] = line.kernel;
  return json;
}

}  // namespace

std::string views_json(const std::vector<analysis::WarpView>& views, const std::vector<std::string>& errors) {
  return dump({{"version", format_version},
               {"warps", array_of(views, view_json)},
               {"summary", {{"failures", errors}}}});
}

std::string check_json(const rules::Verdict& verdict, const OpenLines& open,
                       const std::vector<std::string>& errors) {
  using enum rules::Severity;
  const Json summary{{"kernels", verdict.kernels.size()},
                     {"accesses", verdict.accesses},
                     {"launches", verdict.launches},
                     {"errors", verdict.count(error)},
                     {"warnings", verdict.count(warning)},
                     {"notes", verdict.count(note)},
                     {"library_notes", verdict.library_notes},
                     {"met_by_launches", verdict.met},
                     {"suppressed", verdict.suppressed},
                     {"in_baseline", verdict.known},
                     {"not_judged", array_of(verdict.gaps, gap_json)},
                     {"failures", errors}};
  Json document{{"version", format_version},
                {"findings", array_of(verdict.findings, finding_json)},
                {"kernels", array_of(verdict.kernels, checked_kernel_json)},
                {"summary", summary}};
  if (!open.empty()) document["not_judged"] = array_of(open, open_line_json);
  return dump(document);
}

std::string diff_json(const baseline::Comparison& comparison, const std::vector<std::string>& errors) {
  const auto note_json = [](const baseline::KernelNote& note) {
    Json json{{"kernel", note.kernel}, {"arch", note.arch}};
    if (!note.text.empty()) json["message"] = note.text;
    return json;
  };
  return dump({{"version", format_version},
               {"findings", array_of(comparison.regressions, finding_json)},
               {"improvements", array_of(comparison.improvements, note_json)},
               {"only_in_old", array_of(comparison.only_before, note_json)},
               {"only_in_new", array_of(comparison.only_after, note_json)},
               {"summary", {{"kernels", comparison.compared}, {"failures", errors}}}});
}

std::string inventory_json(const std::vector<analysis::KernelInventory>& kernels,
                           const std::vector<std::string>& errors) {
  const auto kernel_json = [](const analysis::KernelInventory& kernel) -> Json {
    return {{"name", kernel.name},
            {"symbol", kernel.symbol},
            {"arch", kernel.arch},
            {"accesses", array_of(kernel.accesses, access_json)}};
  };
  return dump({{"version", format_version},
               {"kernels", array_of(kernels, kernel_json)},
               {"summary", {{"failures", errors}}}});
}

}  // namespace wideload::report
