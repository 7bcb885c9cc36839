#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace wideload::ptx {

struct Token {
  enum class Kind { end, word, number, string, punctuation };
  Kind kind = Kind::end;
  std::string_view text;  ///< A word keeps its dots: `ld.global.f32`, `%tid.x`, `.reg`.
  int line = 1;

  bool is(char c) const { return kind == Kind::punctuation && text.size() == 1 && text[0] == c; }
  bool is_directive() const { return kind == Kind::word && text[0] == '.'; }
};

/// Splits PTX into tokens, one ahead of the parser. Every failure is an Error that names the line.
class Lexer {
 public:
  explicit Lexer(std::string_view text);

  const Token& peek() const { return next_; }
  Token take();
  bool accept(char punctuation);
  void expect(char punctuation);
  std::string_view word();
  std::int64_t integer();
  int integer_up_to(int limit);
  std::string string();

  /// Whether the next token lies between the compiler's "begin inline asm" and "end inline asm" comments.
  bool in_inline_asm() const { return in_inline_asm_; }
  int asm_statements() const { return asm_statements_; }

  [[noreturn]] void fail(std::string_view problem) const;
  [[noreturn]] void fail_expecting(std::string_view wanted) const;

 private:
  void skip_blanks();
  std::size_t word_length() const;
  std::size_t string_length() const;

  std::string_view rest_;
  Token next_;
  int line_ = 1;
  int asm_statements_ = 0;
  bool in_inline_asm_ = false;
};

bool is_float_literal(std::string_view number);

}  // namespace wideload::ptx
