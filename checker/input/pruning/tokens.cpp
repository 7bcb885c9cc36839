#include "input/pruning/tokens.h"

#include <algorithm>
#include <array>
#include <string>

#include "support/text.h"

namespace wideload::input {
namespace {

bool is_in_a_name(char c) { return is_word(c) || c == '$' || static_cast<unsigned char>(c) > '~'; }

std::size_t length_of_quoted(std::string_view text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != text[0]) end += text[end] == '\\' ? 2 : 1;
  return end + 1;
}

// `"mark(...)mark"`
std::size_t length_of_raw(std::string_view text) {
  const std::string closer = ")" + std::string(text.substr(1, text.find('(') - 1)) + '"';
  return std::min(text.find(closer), text.size()) + closer.size();
}

std::size_t length_of_token(std::string_view text) {
  if (text[0] == '"' || text[0] == '\'') return length_of_quoted(text);
  if (!is_in_a_name(text[0])) {
    // `>>` stays apart, since it mostly closes two templates.
    constexpr std::array<std::string_view, 7> pairs{"::", "->", "<<", "<=", ">=", "==", "!="};
    return std::ranges::count(pairs, text.substr(0, 2)) != 0 ? 2 : 1;
  }
  std::size_t end = 1;
  while (end < text.size() && (is_in_a_name(text[end]) || (is_digit(text[0]) && text[end] == '\''))) ++end;
  const bool starts_raw = end <= 3 && text.substr(end - 1).starts_with("R\"");
  return starts_raw ? end + length_of_raw(text.substr(end)) : end;
}

bool opens(std::string_view token) { return token[0] == '(' || token[0] == '[' || token[0] == '{'; }
bool closes(std::string_view token) { return token[0] == ')' || token[0] == ']' || token[0] == '}'; }

}  // namespace

Tokens tokens_of(std::string_view source) {
  Tokens tokens;
  while (!source.empty()) {
    std::size_t length = 1;
    if (source[0] == '#') {
      length = source.find('\n');
    } else if (static_cast<unsigned char>(source[0]) > ' ') {
      length = length_of_token(source);
      tokens.push_back(source.substr(0, length));
    }
    source.remove_prefix(std::min(length, source.size()));
  }
  return tokens;
}

bool is_name(std::string_view token) { return is_in_a_name(token[0]) && !is_digit(token[0]); }

std::size_t past_group(const Tokens& tokens, std::size_t opening) {
  int depth = 0;
  for (std::size_t at = opening; at < tokens.size(); ++at) {
    depth += opens(tokens[at]) - closes(tokens[at]);
    if (depth <= 0) return at + 1;
  }
  return tokens.size();
}

std::size_t past_arguments(const Tokens& tokens, std::size_t opening) {
  int depth = 0;
  std::size_t at = opening;
  while (at < tokens.size() && tokens[at] != ";" && !closes(tokens[at])) {
    depth += (tokens[at] == "<") - (tokens[at] == ">");
    at = opens(tokens[at]) ? past_group(tokens, at) : at + 1;
    if (depth == 0) break;
  }
  return at;
}

}  // namespace wideload::input
