// The operands in a line of a dump: numbers, names, addresses, and paths into memory.
#include <algorithm>
#include <utility>

#include "host/gimple/scanning.h"
#include "host/gimple/syntax.h"
#include "support/text.h"

namespace wideload::host {
namespace {

using std::string_view;

constexpr int max_nesting = 16;

// Pointers end in B, and offsets below zero are printed without a sign.
std::optional<std::int64_t> parse_number(string_view text) {
  if (text.ends_with('B')) text.remove_suffix(1);
  if (const auto large = parse_integer<std::uint64_t>(text)) return static_cast<std::int64_t>(*large);
  return parse_integer<std::int64_t>(text);
}

bool is_temporary(string_view name) { return variable_of(name).size() != name.size(); }

Operand parse_nested(string_view text, int depth);

Operand dereferenced(Operand pointer, std::int64_t offset) {
  if (!pointer.is_address) pointer.steps.push_back({Step::Kind::dereference, "", offset});
  if (pointer.is_address && offset != 0) pointer.steps.push_back({Step::Kind::unknown});
  pointer.is_address = false;
  return pointer;
}

// `(float *)_5 + 8B`
Operand parse_memory(string_view inside, int depth) {
  if (take(inside, "(")) take_bracketed(inside, ")");
  const auto parts = split_outside(inside, " + ");
  const auto offset = parts.size() == 2 ? parse_number(parts[1]) : 0;
  if (parts.empty() || parts.size() > 2 || !offset) return {};
  return dereferenced(parse_nested(parts[0], depth + 1), *offset);
}

Operand take_base(string_view& text, int depth) {
  if (take(text, "(")) return parse_nested(take_bracketed(text, ")"), depth + 1);
  if (text.starts_with("MEM[") || text.starts_with("MEM <")) {
    text.remove_prefix(std::min(text.find("[("), text.size()));
    return take(text, "[") ? parse_memory(take_bracketed(text, "]"), depth) : Operand{};
  }
  if (take(text, "VIEW_CONVERT_EXPR<")) {
    text.remove_prefix(std::min(text.find(">("), text.size()));
    return take(text, ">(") ? parse_nested(take_bracketed(text, ")"), depth + 1) : Operand{};
  }
  const string_view name = take_name(text);
  if (name.empty() || is_digit(name[0])) return {};
  return {is_temporary(name) ? Operand::Kind::temporary : Operand::Kind::variable, std::string(name)};
}

Operand parse_nested(string_view text, int depth) {
  text = trim(text);
  if (depth > max_nesting) return {};
  if (const auto number = parse_number(text)) return {Operand::Kind::number, "", *number};
  if (text == "{}") return {Operand::Kind::zeros};
  if (text.starts_with('"') || text.starts_with("&\""))
    return {Operand::Kind::text, std::string(split(text, '"')[1])};
  if (take(text, "*")) return dereferenced(parse_nested(text, depth + 1), 0);
  const bool is_address = take(text, "&");
  Operand operand = is_address && text.starts_with('*') ? parse_nested(std::exchange(text, {}), depth + 1)
                                                        : take_base(text, depth);
  while (!text.empty()) {
    if (take(text, "[")) {
      const string_view index = take_bracketed(text, "]");
      const auto number = parse_number(index);
      operand.steps.push_back({Step::Kind::element, number ? "" : std::string(index), number.value_or(0)});
      continue;
    }
    if (take(text, "->")) {
      operand = dereferenced(std::move(operand), 0);
    } else if (!take(text, ".")) {
      return {};
    }
    const string_view field = take_name(text);
    // The one member of a std::array is no more written in source than a base class is.
    const std::string_view written = without_number(field);
    const bool is_implied = written.empty() || written == "_M_elems" || written == "__elems_";
    operand.steps.push_back({is_implied ? Step::Kind::base_class : Step::Kind::field, std::string(field)});
  }
  operand.is_address = is_address;
  return operand;
}

}  // namespace

Operand parse_operand(string_view text) { return parse_nested(text, 0); }

}  // namespace wideload::host
