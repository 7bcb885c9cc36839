#include "baseline/renaming.h"

#include <algorithm>

#include "model/signature.h"
#include "support/text.h"

namespace wideload::baseline {
namespace {

// "m" for "m.shape[1]".
std::string parameter_in(const std::string& name) { return name.substr(0, name.find_first_of(".[")); }

std::optional<int> offset_of(const std::string& field, const Kernel& kernel) {
  if (const auto named = kernel.fields.find(field); named != kernel.fields.end()) return named->second;
  const std::size_t digits = field.find_last_not_of("0123456789") + 1;
  const auto offset = parse_integer<int>(std::string_view(field).substr(digits));
  return offset && analysis::name_by_offset(parameter_in(field), *offset) == field ? offset : std::nullopt;
}

std::string renamed(const std::string& name, const Kernel& from, const Kernel& to) {
  std::string parameter = parameter_in(name);
  const std::string rest = name.substr(parameter.size());
  const auto place = std::ranges::find(from.parameters, parameter);
  if (place == from.parameters.end()) return name;
  if (from.parameters.size() == to.parameters.size() && std::ranges::count(to.parameters, parameter) == 0)
    parameter = to.parameters[place - from.parameters.begin()];

  const std::optional<int> offset = offset_of(name, from);
  if (!offset || to.fields.contains(parameter + rest)) return parameter + rest;
  for (const auto& [field, at] : to.fields) {
    if (at == *offset && parameter_in(field) == parameter) return field;
  }
  return analysis::name_by_offset(parameter, *offset);
}

}  // namespace

Kernel in_names_of(Kernel kernel, const Kernel& other) {
  const auto rename = [&](const std::string& name) { return renamed(name, kernel, other); };
  for (Access& access : kernel.accesses) access.object = rename(access.object);
  for (Finding& known : kernel.findings) known.finding.subject = rename(known.finding.subject);
  for (analysis::Requirement& requirement : kernel.requirements)
    requirement = requirement.substituted(
        [&](const std::string& name) { return analysis::Expression::symbol(rename(name)); });
  return kernel;
}

}  // namespace wideload::baseline
