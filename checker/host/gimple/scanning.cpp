#include "host/gimple/scanning.h"

#include <algorithm>

#include "support/text.h"

namespace wideload::host {

using std::string_view;

bool take(string_view& text, string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool is_all_digits(string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }

int leading_number(string_view text) {
  return parse_integer<int>({text.begin(), std::ranges::find_if_not(text, is_digit)}).value_or(-1);
}

std::size_t find_outside(string_view text, string_view wanted) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (depth == 0 && text.substr(at).starts_with(wanted)) return at;
    depth += (text[at] == '(' || text[at] == '[') - (text[at] == ')' || text[at] == ']');
  }
  return string_view::npos;
}

std::vector<string_view> split_outside(string_view text, string_view separator) {
  std::vector<string_view> parts;
  while (!text.empty()) {
    const std::size_t end = std::min(find_outside(text, separator), text.size());
    parts.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + separator.size(), text.size()));
  }
  return parts;
}

string_view take_bracketed(string_view& text, string_view closer) {
  const std::size_t end = std::min(find_outside(text, closer), text.size());
  const string_view inside = text.substr(0, end);
  text.remove_prefix(std::min(end + closer.size(), text.size()));
  return inside;
}

std::size_t last_group(string_view text) {
  int depth = 0;
  for (std::size_t at = text.rfind(')') + 1; at-- > 0;) {
    depth += (text[at] == ')') - (text[at] == '(');
    if (depth == 0) return at;
  }
  return string_view::npos;
}

// The dot in `pD.12.xD.7` is a part of a name only before a digit, or in that of a virtual table.
string_view take_name(string_view& text) {
  std::size_t end = text.starts_with("<retval>") ? 8 : 0;
  const auto goes_on = [&] {
    const char c = text[end];
    if (c == '.')
      return end + 1 < text.size() && (is_digit(text[end + 1]) || !is_digit(text[end - (end > 0)]));
    return is_word(c) || c == '#' || c == '$' || static_cast<unsigned char>(c) > '~';
  };
  while (end < text.size() && goes_on()) ++end;
  if (text.substr(end).starts_with("(D)")) end += 3;
  const string_view name = text.substr(0, end);
  text.remove_prefix(end);
  take(text, "(ab)");
  return name;
}

}  // namespace wideload::host
