#include "host/gimple/code.h"

#include "host/gimple/scanning.h"

namespace wideload::host {

using std::string_view;

std::string_view without_number(std::string_view variable) {
  const std::size_t at = variable.rfind("D.");
  return at != variable.npos && is_all_digits(variable.substr(at + 2)) ? variable.substr(0, at) : variable;
}

std::string_view variable_of(std::string_view temporary) {
  const string_view name = temporary.substr(0, temporary.find("(D)"));
  const std::size_t at = name.rfind('_');
  return at != name.npos && is_all_digits(name.substr(at + 1)) ? name.substr(0, at) : temporary;
}

Type Function::type_of(std::string_view name) const {
  auto found = types.find(name);
  if (found == types.end() && !variable_of(name).empty()) found = types.find(variable_of(name));
  return found == types.end() ? Type{} : found->second;
}

const Function* Code::function_named(std::string_view symbol) const {
  if (const auto found = functions.find(symbol); found != functions.end()) return &found->second;
  // The constructor of a whole object, C1, is mostly an alias of that of a base, C2.
  for (std::size_t at = 1; symbol.starts_with("_ZN") && (at = symbol.find('1', at + 1)) != symbol.npos;) {
    if (symbol[at - 1] != 'C' && symbol.substr(at - 2, 2) != "CI") continue;
    std::string alias(symbol);
    alias[at] = '2';
    if (const auto found = functions.find(alias); found != functions.end()) return &found->second;
  }
  return nullptr;
}

}  // namespace wideload::host
