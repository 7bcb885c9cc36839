#include "baseline/renaming.h"

#include <algorithm>

#include "model/signature.h"
#include "support/text.h"

namespace wideload::baseline {
namespace {

// Whether `name` is `parameter` or a part of it, as "m.shape[1]" is of "m".
bool is_part_of(const std::string& name, const std::string& parameter) {
  return name == parameter || name.starts_with(parameter + ".") || name.starts_with(parameter + "[");
}

std::optional<int> offset_of(const std::string& field, const std::string& parameter, const Kernel& kernel) {
  if (const auto named = kernel.fields.find(field); named != kernel.fields.end()) return named->second;
  const std::size_t digits = field.find_last_not_of("0123456789") + 1;
  const auto offset = parse_integer<int>(std::string_view(field).substr(digits));
  return offset && analysis::name_by_offset(parameter, *offset) == field ? offset : std::nullopt;
}

std::string renamed(const std::string& name, const Kernel& from, const Kernel& to) {
  const auto old = std::ranges::find_if(
      from.parameters, [&](const std::string& parameter) { return is_part_of(name, parameter); });
  if (old == from.parameters.end()) return name;
  const bool is_renamed =
      from.parameters.size() == to.parameters.size() && std::ranges::count(to.parameters, *old) == 0;
  const std::string& parameter = is_renamed ? to.parameters[old - from.parameters.begin()] : *old;

  std::string same_path = parameter + name.substr(old->size());
  const std::optional<int> offset = offset_of(name, *old, from);
  if (!offset || to.fields.contains(same_path)) return same_path;
  for (const auto& [field, at] : to.fields) {
    if (at == *offset && is_part_of(field, parameter)) return field;
  }
  return analysis::name_by_offset(parameter, *offset);
}

}  // namespace

Kernel in_names_of(Kernel kernel, const Kernel& other) {
  const auto rename = [&](const std::string& name) { return renamed(name, kernel, other); };
  for (Access& access : kernel.accesses) access.object = rename(access.object);
  for (Finding& known : kernel.findings) known.finding.subject = rename(known.finding.subject);
  for (auto* requirements : {&kernel.requirements, &kernel.ensured}) {
    for (analysis::Requirement& requirement : *requirements)
      requirement = requirement.substituted(
          [&](const std::string& name) { return analysis::Expression::symbol(rename(name)); });
  }
  return kernel;
}

}  // namespace wideload::baseline
