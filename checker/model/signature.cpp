#include "model/signature.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "support/demangle.h"
#include "support/text.h"

namespace wideload::analysis {
namespace {

constexpr std::size_t longest_declaration = 4000;

// Comments and whatever stands in brackets go, and the brackets stay: `f<A, B>(int a[2])` is `f<>()`.
std::string outline(std::string_view text) {
  std::string kept;
  for (int depth = 0; !text.empty() && depth >= 0;) {
    const char c = text[0];
    std::size_t length = 1;
    if (text.starts_with("//")) {
      length = text.find('\n');
    } else if (text.starts_with("/*")) {
      length = std::min(text.find("*/"), text.size()) + 2;
    } else {
      if (contains(")>]}", {&c, 1})) --depth;
      if (depth == 0) kept += c;
      if (contains("(<[{", {&c, 1})) ++depth;
    }
    text.remove_prefix(std::min(length, text.size()));
  }
  return kept;
}

std::vector<std::string> items_after_parenthesis(std::string_view text) {
  const std::string list = outline(text);
  std::vector<std::string> items;
  for (const std::string_view item : split(list, ','))
    items.emplace_back(trim(item.substr(0, item.find('='))));
  return items;
}

std::vector<std::string> demangled_types(std::string_view symbol) {
  const std::string signature = demangle(symbol);
  const std::size_t opening = without_parameters(signature).size();
  if (opening == signature.size()) return {};
  return items_after_parenthesis(std::string_view(signature).substr(opening + 1));
}

std::vector<std::string> declarations(std::string_view name, std::string_view source) {
  source = source.substr(0, longest_declaration);
  for (const std::string_view word : words_of(source)) {
    const std::string_view rest = trim(source.substr(word.data() + word.size() - source.data()));
    if (word == name && rest.starts_with('(')) return items_after_parenthesis(rest.substr(1));
  }
  return {};
}

DataType data_type(std::string_view type) {
  using enum Content;
  static const std::map<std::string_view, std::pair<int, Content>> numbers{
      {"bool", {1, data}},        {"char", {1, data}},       {"uchar", {1, data}},
      {"int8_t", {1, data}},      {"uint8_t", {1, data}},    {"short", {2, data}},
      {"ushort", {2, data}},      {"int16_t", {2, data}},    {"uint16_t", {2, data}},
      {"half", {2, floating}},    {"__half", {2, floating}}, {"__nv_bfloat16", {2, floating}},
      {"int", {4, integer}},      {"int32_t", {4, integer}}, {"uint", {4, data}},
      {"uint32_t", {4, data}},    {"float", {4, floating}},  {"long", {8, integer}},
      {"longlong", {8, integer}}, {"ulong", {8, data}},      {"ulonglong", {8, data}},
      {"int64_t", {8, integer}},  {"uint64_t", {8, data}},   {"size_t", {8, integer}},
      {"double", {8, floating}}};
  if (contains(type, "<") || std::ranges::count(type, '*') > 1) return {};
  const bool is_unsigned = contains(type, "unsigned");  // Often the carrier of packed floats.
  for (const std::string_view word : words_of(type)) {
    int lanes = 1;
    auto found = numbers.find(word);
    if (found == numbers.end() && word.back() >= '2' && word.back() <= '4') {
      found = numbers.find(word.substr(0, word.size() - 1));
      lanes = word.back() == '3' ? 1 : word.back() - '0';
    }
    if (found == numbers.end()) continue;
    const auto [bytes, content] = found->second;
    return {std::min(bytes * lanes, 16), bytes, is_unsigned ? data : content};
  }
  return {};
}

}  // namespace

std::string short_name(std::string_view symbol) {
  const std::string name = outline(demangle(symbol));
  const auto words = words_of(name);
  return std::string(words.empty() ? symbol : words.back());
}

std::string stable_name(std::string_view symbol) {
  const auto is_versioned = [](std::string_view scope) {
    return std::ranges::any_of(std::array<std::string_view, 3>{"CUB_", "THRUST_", "_V_"}, [&](auto prefix) {
      return scope.starts_with(prefix) && scope.size() > prefix.size() && is_digit(scope[prefix.size()]);
    });
  };
  return without_scopes(demangle(symbol), is_versioned);
}

std::string family_of(std::string_view name) {
  std::string outer = outline(name);
  if (outer.starts_with("void ")) outer.erase(0, outer.find(' ') + 1);
  for (const std::string_view brackets : {"()::", "<>", "()"}) {
    for (std::size_t at = 0; (at = outer.find(brackets)) != outer.npos;) outer.erase(at, brackets.size());
  }
  return outer;
}

std::vector<Parameter> read_signature(std::string_view symbol, std::size_t count, std::string_view source) {
  const std::vector<std::string> types = demangled_types(symbol);
  const std::vector<std::string> declared = declarations(short_name(symbol), source);
  std::vector<Parameter> parameters(count);
  for (std::size_t index = 0; index < count; ++index) {
    Parameter& parameter = parameters[index];
    parameter.name = fmt::format("arg{}", index);
    if (declared.size() == count) {
      const auto words = words_of(declared[index]);
      if (words.size() > 1 && !declared[index].ends_with('*') && !words.back().starts_with("__restrict")) {
        parameter.name = words.back();
        parameter.type = trim(declared[index].substr(0, declared[index].rfind(words.back())));
      }
    }
    if (types.size() == count) parameter.type = types[index];
    parameter.is_pointer = contains(parameter.type, "*");
    parameter.data = data_type(parameter.type);
  }
  return parameters;
}

}  // namespace wideload::analysis
