// The types that a dump spells out, as far as their size and sign matter.
#include <algorithm>
#include <array>

#include "host/gimple/syntax.h"
#include "support/text.h"

namespace wideload::host {
namespace {

using std::string_view;

Type number_type(string_view text) {
  using enum Type::Kind;
  static const std::map<string_view, Type> named{{"bool", {boolean, 8, false}},
                                                 {"char", {integer, 8}},
                                                 {"short", {integer, 16}},
                                                 {"long", {integer, 64}},
                                                 {"int", {integer, 32}},
                                                 {"unsigned", {integer, 32}},
                                                 {"float", {other, 32}},
                                                 {"double", {other, 64}},
                                                 {"int8_t", {integer, 8}},
                                                 {"uint8_t", {integer, 8, false}},
                                                 {"int16_t", {integer, 16}},
                                                 {"uint16_t", {integer, 16, false}},
                                                 {"int32_t", {integer, 32}},
                                                 {"uint32_t", {integer, 32, false}},
                                                 {"int64_t", {integer, 64}},
                                                 {"uint64_t", {integer, 64, false}},
                                                 {"uint", {integer, 32, false}},
                                                 {"size_t", {integer, 64, false}},
                                                 {"sizetype", {integer, 64, false}},
                                                 {"uintptr_t", {integer, 64, false}}};
  constexpr std::array<string_view, 6> halves{"half",          "__half", "nv_bfloat16",
                                              "__nv_bfloat16", "Half",   "BFloat16"};
  if (std::ranges::count(halves, without_number(split(trim(text), ' ').back())) != 0) return {other, 16};
  Type type;
  bool is_unsigned = false;
  for (string_view word : split(text, ' ')) {
    word = without_number(word);
    if (word == "struct" || word == "union" || word == "complex" || contains(word, "__int128"))
      return {other, 0};
    is_unsigned |= word == "unsigned";
    // The first word tells the size of `long unsigned int`, and the last that of `unsigned char`.
    const auto found = named.find(word);
    if (found != named.end() && (type.kind == unknown || (word != "int" && word != "unsigned")))
      type = found->second;
  }
  type.is_signed &= !is_unsigned;
  return type;
}

}  // namespace

Type parse_type(string_view text) {
  const std::size_t star = text.find_first_of("*&");
  if (star == text.npos) return number_type(text);
  const std::size_t last = text.find_last_of("*&");
  const bool is_to_function_or_array = contains(text, "(") || contains(text, "[");
  const Type pointee = star == last ? number_type(text.substr(0, star)) : Type{Type::Kind::pointer};
  return {text[last] == '&' && !is_to_function_or_array ? Type::Kind::reference : Type::Kind::pointer, 64,
          false, pointee.kind == Type::Kind::unknown || is_to_function_or_array ? 0 : pointee.bits / 8};
}

}  // namespace wideload::host
