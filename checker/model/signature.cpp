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

std::vector<std::string> items_after_parenthesis(std::string_view text) {
  const std::string list = outline(text);
  std::vector<std::string> items;
  for (const std::string_view item : split(list, ','))
    items.emplace_back(trim(item.substr(0, item.find('='))));
  return items;
}

std::vector<std::string> declarations(std::string_view name, std::string_view source) {
  source = source.substr(0, longest_declaration);
  for (const std::string_view word : words_of(source)) {
    const std::string_view rest = trim(source.substr(word.data() + word.size() - source.data()));
    if (word == name && rest.starts_with('(')) return items_after_parenthesis(rest.substr(1));
  }
  return {};
}

bool is_qualifier(std::string_view word) {
  return word == "const" || word == "volatile" || word == "restrict" || word.starts_with("__restrict");
}

// CUDA's vectors are a number's name and a count. Those of 2 and 4 are aligned to their size, up to 16 bytes.
DataType number_or_vector(std::string_view word) {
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
  constexpr int widest = 16;
  int lanes = 1;
  auto found = numbers.find(word);
  // Projects declare `half4` and its like themselves, each with an alignment of its own.
  const bool is_cudas = word.back() == '2' || (!contains(word, "half") && !contains(word, "bfloat"));
  if (found == numbers.end() && word.back() >= '1' && word.back() <= '4' && is_cudas &&
      !contains(word, "_t") && !word.starts_with("bool")) {
    found = numbers.find(word.substr(0, word.size() - 1));
    lanes = word.back() - '0';
  }
  if (found == numbers.end()) return {};
  const auto [bytes, content] = found->second;
  return {lanes == 3 ? bytes : std::min(bytes * lanes, widest), bytes, content, bytes * lanes};
}

}  // namespace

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

bool Parameter::is_built_in() const {
  const auto words = words_of(type);
  return data.bytes != 0 ||
         (std::ranges::count(words, "void") != 0 &&
          std::ranges::all_of(words, [](auto word) { return word == "void" || is_qualifier(word); }));
}

const Parameter* Parameter::field_at(int at, int size) const {
  const auto found = std::ranges::find_if(
      fields, [&](const Parameter& field) { return field.offset == at && field.bytes == size; });
  return found == fields.end() ? nullptr : &*found;
}

std::string name_by_offset(const std::string& parameter, int offset) {
  return fmt::format("{}.byte{}", parameter, offset);
}

const Parameter* field_named(const std::vector<Parameter>& parameters, std::string_view name) {
  for (const Parameter& parameter : parameters) {
    if (!name.starts_with(parameter.name)) continue;
    for (const Parameter& field : parameter.fields) {
      if (field.name == name || name_by_offset(parameter.name, field.offset) == name) return &field;
    }
  }
  return nullptr;
}

DataType built_in_type(std::string_view type) {
  if (type.find_first_of("<(") != type.npos || contains(type, "::") || std::ranges::count(type, '*') > 1)
    return {};
  const auto words = words_of(type);
  const bool is_unsigned = std::ranges::count(words, "unsigned") != 0;  // Often the carrier of packed floats.
  for (const std::string_view word : words) {
    if (is_qualifier(word) || word == "unsigned" || word == "signed") continue;
    DataType data = number_or_vector(word);
    if (is_unsigned) data.content = Content::data;
    return data;
  }
  return is_unsigned ? number_or_vector("uint") : DataType{};
}

std::vector<std::string> parameter_types(std::string_view symbol) {
  const std::string signature = demangle(symbol);
  const std::size_t opening = without_parameters(signature).size();
  if (opening + 2 >= signature.size()) return {};
  std::vector<std::string> types(1);
  int depth = 0;
  for (const char c : signature.substr(opening + 1, signature.size() - opening - 2)) {
    depth += static_cast<int>(contains("(<[{", {&c, 1})) - static_cast<int>(contains(")>]}", {&c, 1}));
    if (c == ',' && depth == 0) {
      types.emplace_back();
    } else if (c != ' ' || !types.back().empty()) {
      types.back() += c;
    }
  }
  return types;
}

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
  const std::vector<std::string> types = parameter_types(symbol);
  const std::vector<std::string> declared = declarations(short_name(symbol), source);
  std::vector<Parameter> parameters(count);
  for (std::size_t index = 0; index < count; ++index) {
    Parameter& parameter = parameters[index];
    parameter.name = fmt::format("arg{}", index);
    if (declared.size() == count) {
      const auto words = words_of(declared[index]);
      if (words.size() > 1 && !declared[index].ends_with('*') && !words.back().starts_with("__restrict")) {
        parameter.name = words.back();
        parameter.is_named = true;
        parameter.type = trim(declared[index].substr(0, declared[index].rfind(words.back())));
      }
    }
    if (types.size() == count) parameter.type = outline(types[index]);
    parameter.is_pointer = contains(parameter.type, "*");
    parameter.data = built_in_type(parameter.type);
  }
  return parameters;
}

}  // namespace wideload::analysis
