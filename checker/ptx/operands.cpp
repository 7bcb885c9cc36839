#include "ptx/operands.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace wideload::ptx {
namespace {

using Kind = Operand::Kind;
using std::int64_t;
using std::uint64_t;

constexpr int warp_size = 32;

// As in C. Zero for anything that is no binary operator.
int precedence_of(std::string_view symbol) {
  static constexpr std::array<std::pair<std::string_view, int>, 18> levels{{{"+", 9},
                                                                            {"-", 9},
                                                                            {"*", 10},
                                                                            {"/", 10},
                                                                            {"%", 10},
                                                                            {"<<", 8},
                                                                            {">>", 8},
                                                                            {"<", 7},
                                                                            {">", 7},
                                                                            {"<=", 7},
                                                                            {">=", 7},
                                                                            {"==", 6},
                                                                            {"!=", 6},
                                                                            {"&", 5},
                                                                            {"^", 4},
                                                                            {"|", 3},
                                                                            {"&&", 2},
                                                                            {"||", 1}}};
  const auto found = std::ranges::find(levels, symbol, &std::pair<std::string_view, int>::first);
  return found == levels.end() ? 0 : found->second;
}

Operand number(uint64_t value, bool is_unsigned = false) {
  return {.is_unsigned = is_unsigned, .value = static_cast<int64_t>(value)};
}

// PTX computes in 64 bits, unsigned if either side is. Unlike C, it takes both sides of % for unsigned.
Operand computed(std::string_view symbol, const Operand& left, const Operand& right) {
  const uint64_t a = left.value, b = right.value;
  const bool is_unsigned = left.is_unsigned || right.is_unsigned;
  const auto order = is_unsigned ? a <=> b : left.value <=> right.value;
  if (symbol == "+") return number(a + b, is_unsigned);
  if (symbol == "-") return number(a - b, is_unsigned);
  if (symbol == "*") return number(a * b, is_unsigned);
  if (symbol == "/")
    return number(is_unsigned ? a / b : right.value == -1 ? -a : left.value / right.value, is_unsigned);
  if (symbol == "%") return number(a % b);
  if (symbol == "<<") return number(a << b % 64, left.is_unsigned);
  if (symbol == ">>") return number(left.is_unsigned ? a >> b % 64 : left.value >> b % 64, left.is_unsigned);
  if (symbol == "&") return number(a & b, true);
  if (symbol == "^") return number(a ^ b, true);
  if (symbol == "|") return number(a | b, true);
  if (symbol == "&&") return number(a != 0 && b != 0);
  if (symbol == "||") return number(a != 0 || b != 0);
  if (symbol == "!=") return number(a != b);
  return number((symbol[0] == '<' && order < 0) || (symbol[0] == '>' && order > 0) ||
                (symbol.back() == '=' && order == 0));
}

}  // namespace

std::vector<Operand> OperandParser::list(char closer, Function& function, int depth) {
  std::vector<Operand> operands;
  if (lexer_.accept(closer)) return operands;
  operands.reserve(3);
  do {
    operands.push_back(expression(function, depth));
  } while (lexer_.accept(','));
  lexer_.expect(closer);
  return operands;
}

int64_t OperandParser::constant() {
  Function none;
  const Operand operand = expression(none, 0);
  if (operand.kind != Kind::integer) lexer_.fail("expected a constant integer");
  return operand.value;
}

Operand OperandParser::expression(Function& function, int depth) {
  Operand result = operations(function, 1, depth);
  if (!lexer_.accept('?')) return result;
  Operand yes = expression(function, depth + 1);
  lexer_.expect(':');
  Operand no = expression(function, depth + 1);
  yes.is_unsigned = no.is_unsigned = yes.is_unsigned || no.is_unsigned;
  return result.value != 0 ? yes : no;
}

// A term, and the operators after it that bind at least as tightly as `weakest`.
Operand OperandParser::operations(Function& function, int weakest, int depth) {
  Operand left = term(function, depth);
  while (!lexer_.peek().is(',') && !lexer_.peek().is(';') && precedence_of(lexer_.peek().text) >= weakest) {
    const std::string_view symbol = lexer_.take().text;
    left = combined(symbol, std::move(left), operations(function, precedence_of(symbol) + 1, depth));
  }
  return left;
}

// Beside constants there are offsets, `%rd1+-4` and `16*3+table`, and the pair of results `%r1|%p1`.
Operand OperandParser::combined(std::string_view symbol, Operand left, Operand right) {
  if (left.kind == Kind::floating || right.kind == Kind::floating) return {.kind = Kind::floating};
  if (left.kind == Kind::integer && right.kind == Kind::integer) {
    if (right.value == 0 && (symbol == "/" || symbol == "%")) lexer_.fail("a constant is divided by zero");
    return computed(symbol, left, right);
  }
  if (symbol == "|" && left.kind != Kind::list)
    return {.kind = Kind::list, .items = {std::move(left), std::move(right)}};
  if (symbol == "+" && left.kind == Kind::integer) std::swap(left, right);
  if (right.kind != Kind::integer || (symbol != "+" && symbol != "-"))
    lexer_.fail(fmt::format("'{}' takes constants", symbol));
  left.value = computed(symbol, left, right).value;
  return left;
}

Operand OperandParser::term(Function& function, int depth) {
  if (depth > max_nesting) lexer_.fail(fmt::format("nesting is past the limit of {} levels", max_nesting));
  const Token next = lexer_.peek();
  if (next.kind == Token::Kind::word) return named(function, depth);
  if (next.kind == Token::Kind::number) {
    if (is_float_literal(next.text)) {
      lexer_.take();
      return {.kind = Kind::floating};
    }
    const int64_t value = lexer_.integer();
    return number(value, value < 0 || next.text.ends_with('U'));
  }
  if (lexer_.accept('[')) return {.kind = Kind::address, .items = list(']', function, depth + 1)};
  if (lexer_.accept('{')) return {.kind = Kind::list, .items = list('}', function, depth + 1)};
  if (lexer_.accept('(')) return parenthesised(function, depth + 1);
  if (!lexer_.accept('-') && !lexer_.accept('!') && !lexer_.accept('~') && !lexer_.accept('+'))
    lexer_.fail_expecting("an operand");
  Operand operand = term(function, depth + 1);
  if (next.is('-')) operand.value = static_cast<int64_t>(-static_cast<uint64_t>(operand.value));
  if (operand.kind == Kind::integer && next.is('~')) return number(~operand.value, true);
  if (operand.kind == Kind::integer && next.is('!')) return number(operand.value == 0);
  operand.negated = next.is('!');
  return operand;
}

// A cast, a constant such as `(4 * 8)`, or the `(param0)` of a call.
Operand OperandParser::parenthesised(Function& function, int depth) {
  if (lexer_.peek().text == ".s64" || lexer_.peek().text == ".u64") {
    const bool is_unsigned = lexer_.take().text == ".u64";
    lexer_.expect(')');
    Operand operand = term(function, depth);
    operand.is_unsigned = is_unsigned;
    return operand;
  }
  std::vector<Operand> items = list(')', function, depth);
  const bool is_constant =
      items.size() == 1 && (items[0].kind == Kind::integer || items[0].kind == Kind::floating);
  return is_constant ? std::move(items[0]) : Operand{.kind = Kind::list, .items = std::move(items)};
}

Operand OperandParser::named(Function& function, int depth) {
  const std::string_view name = lexer_.word();
  if (auto declared = scopes_.find(name, function)) {
    if (declared->kind != Kind::variable || !lexer_.accept('[')) return *std::move(declared);
    // `table[3]` is `[table+12]`. An index in a register stays beside its array.
    const Operand index = expression(function, depth + 1);
    lexer_.expect(']');
    if (index.kind != Kind::integer) return {.kind = Kind::address, .items = {*declared, index}};
    declared->value = computed("*", index, number(module_.variables[declared->id].element_bytes)).value;
    return {.kind = Kind::address, .items = {*declared}};
  }
  if (name == "WARP_SZ") return number(warp_size);
  const auto [entry, added] = name_ids_.try_emplace(name, module_.names.size());
  if (added) module_.names.push_back(name);
  return {.kind = Kind::name, .id = entry->second};
}

}  // namespace wideload::ptx
