#include "ptx/lexer.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace wideload::ptx {

bool is_float_literal(std::string_view number) {
  if (number.size() < 2 || (number[1] | 32) == 'x') return false;
  return (number[1] | 32) == 'f' || (number[1] | 32) == 'd' || number.find_first_of(".eE") != number.npos;
}

Lexer::Lexer(std::string_view text) : rest_(without_bom(text)) { take(); }

void Lexer::skip_blanks() {
  while (!rest_.empty()) {
    std::size_t length = 1;
    if (rest_[0] == '\n') {
      ++line_;
    } else if (rest_.starts_with("//") || rest_[0] == '#') {
      length = std::min(rest_.find('\n'), rest_.size());
      if (rest_.starts_with("// begin inline asm")) {
        in_inline_asm_ = true;
        ++asm_statements_;
      }
      if (rest_.starts_with("// end inline asm")) in_inline_asm_ = false;
    } else if (rest_.starts_with("/*")) {
      const std::size_t end = rest_.find("*/", 2);
      if (end == rest_.npos) fail("the file ends inside a comment");
      length = end + 2;
      line_ += std::ranges::count(rest_.substr(0, length), '\n');
    } else if (rest_[0] != ' ' && rest_[0] != '\t' && rest_[0] != '\r') {
      return;
    }
    rest_.remove_prefix(length);
  }
}

std::size_t Lexer::word_length() const {
  // Directives may touch, as in `.reg.b32`; the dots of any other word are part of it.
  const bool keeps_dots = rest_[0] != '.';
  std::size_t length = 1;
  while (length < rest_.size()) {
    const char c = rest_[length];
    if (is_word(c) || c == '$' || (c == '.' && keeps_dots)) {
      ++length;
    } else if (c == ':' && rest_.substr(length).starts_with("::")) {
      length += 2;
    } else {
      break;
    }
  }
  return length;
}

std::size_t Lexer::string_length() const {
  for (std::size_t at = 1; at < rest_.size() && rest_[at] != '\n'; at += rest_[at] == '\\' ? 2 : 1) {
    if (rest_[at] == '"') return at + 1;
  }
  fail("a string has no closing quote");
}

Token Lexer::take() {
  const Token taken = next_;
  skip_blanks();
  next_ = {Token::Kind::end, {}, line_};
  if (rest_.empty()) return taken;

  const char first = rest_[0];
  std::size_t length = 1;
  if (is_word(first) || first == '.' || first == '%' || first == '$') {
    next_.kind = is_digit(first) ? Token::Kind::number : Token::Kind::word;
    length = word_length();
  } else if (first == '"') {
    next_.kind = Token::Kind::string;
    length = string_length();
  } else if (first > ' ' && first <= '~') {
    next_.kind = Token::Kind::punctuation;
    const char second = rest_.size() > 1 ? rest_[1] : ' ';
    if ((second == first && contains("<>&|", {&first, 1})) ||
        (second == '=' && contains("<>=!", {&first, 1})))
      length = 2;
  } else {
    fail(fmt::format("byte 0x{:02x} is not PTX", static_cast<unsigned char>(first)));
  }
  next_.text = rest_.substr(0, length);
  rest_.remove_prefix(length);
  return taken;
}

bool Lexer::accept(char punctuation) {
  if (!next_.is(punctuation)) return false;
  take();
  return true;
}

void Lexer::expect(char punctuation) {
  if (!accept(punctuation)) fail_expecting(fmt::format("'{}'", punctuation));
}

std::string_view Lexer::word() {
  if (next_.kind != Token::Kind::word) fail_expecting("a name");
  return take().text;
}

std::int64_t Lexer::integer() {
  if (next_.kind != Token::Kind::number) fail_expecting("an integer");
  std::string_view digits = next_.text;
  if (digits.ends_with('U')) digits.remove_suffix(1);
  int base = 10;
  if (digits.size() > 1 && digits[0] == '0') {
    base = (digits[1] | 32) == 'x' ? 16 : (digits[1] | 32) == 'b' ? 2 : 8;
    digits.remove_prefix(base == 8 ? 1 : 2);
  }
  const auto value = parse_integer<std::uint64_t>(digits, base);
  if (!value) fail_expecting("an integer of at most 64 bits");
  take();
  return static_cast<std::int64_t>(*value);
}

int Lexer::integer_up_to(int limit) {
  const std::int64_t value = integer();
  if (value < 0 || value > limit) fail(fmt::format("{} is past the limit of {}", value, limit));
  return static_cast<int>(value);
}

std::string Lexer::string() {
  if (next_.kind != Token::Kind::string) fail_expecting("a string");
  const std::string_view quoted = take().text;
  std::string text;
  for (std::size_t at = 1; at + 1 < quoted.size(); ++at) {
    if (quoted[at] != '\\') {
      text += quoted[at];
    } else if (const auto octal = parse_integer<unsigned char>(quoted.substr(++at, 3), 8)) {
      text += static_cast<char>(*octal);
      at += 2;
    } else {
      text += quoted[at] == 't' ? '\t' : quoted[at];
    }
  }
  return text;
}

void Lexer::fail(std::string_view problem) const { throw Error("PTX line {}: {}", line_, problem); }

void Lexer::fail_expecting(std::string_view wanted) const {
  if (next_.kind == Token::Kind::end) fail(fmt::format("the file is truncated: expected {}", wanted));
  fail(fmt::format("expected {}, found '{}'", wanted, next_.text.substr(0, 40)));
}

}  // namespace wideload::ptx
