// The statements in a line of a dump: assignments, calls and PHI nodes.
#include "host/gimple/scanning.h"
#include "host/gimple/syntax.h"
#include "support/text.h"

namespace wideload::host {
namespace {

using std::string_view;

std::vector<Operand> parse_operands(string_view list) {
  std::vector<Operand> operands;
  for (const string_view item : split_outside(list, ", ")) operands.push_back(parse_operand(item));
  return operands;
}

// A call has a blank before its parenthesis. That of a virtual function starts with OBJ_TYPE_REF(...).
bool parse_call(string_view text, Statement& statement) {
  const std::size_t opening = text.ends_with(')') ? last_group(text) : text.npos;
  if (opening == text.npos || opening < 2 || text[opening - 1] != ' ') return false;
  statement.kind = Statement::Kind::call;
  statement.operands = parse_operands(text.substr(opening + 1, text.size() - opening - 2));
  string_view callee = text.substr(0, opening - 1);
  take(callee, "*");  // Marks a name that `asm` gave.
  statement.operands.insert(statement.operands.begin(), parse_operand(callee));
  return true;
}

}  // namespace

void parse_expression(string_view text, Statement& statement) {
  const std::vector<string_view> words = split_outside(text, " ");
  const auto set = [&](string_view operation, std::vector<Operand> operands) {
    statement.operation = operation;
    statement.operands = std::move(operands);
  };
  if (words.empty() || contains(text, "MEM <") || contains(text, "VIEW_CONVERT_EXPR"))
    return set("", {parse_operand(text)});
  if (words[0].ends_with("_EXPR") && words.size() > 1 && words[1].starts_with('<') && text.ends_with('>'))
    return set(words[0], parse_operands(text.substr(words[0].size() + 2, text.size() - words[0].size() - 3)));
  if (words.size() == 2 && words[0].starts_with('(')) return set("cast", {parse_operand(words[1])});
  if (words.size() == 3) return set(words[1], {parse_operand(words[0]), parse_operand(words[2])});
  if (words.size() == 1 && parse_operand(text).kind != Operand::Kind::number &&
      (text[0] == '-' || text[0] == '~' || text[0] == '!'))
    return set(text.substr(0, 1), {parse_operand(text.substr(1))});
  set("", {parse_operand(text)});
}

std::optional<Statement> parse_assignment(string_view text) {
  text = text.substr(0, find_outside(text, ";"));
  Statement statement;
  if (const std::size_t equals = find_outside(text, " ="); equals != text.npos) {
    statement.result = parse_operand(text.substr(0, equals));
    text.remove_prefix(equals + 2);
    take(text, "{v}");
    text = trim(text);
  }
  if (text.starts_with("{CLOBBER")) {
    statement.kind = Statement::Kind::forget;
    const bool is_whole = statement.result.kind == Operand::Kind::variable && statement.result.steps.empty();
    return is_whole ? std::optional(statement) : std::nullopt;
  }
  if (!parse_call(text, statement)) parse_expression(text, statement);
  return statement;
}

Statement parse_phi(string_view text) {
  constexpr string_view mark = " = PHI <";
  const std::size_t at = text.find(mark);
  Statement phi{Statement::Kind::phi, parse_operand(text.substr(0, at))};
  text.remove_prefix(at + mark.size());
  for (const string_view item : split_outside(text, ", ")) {
    const std::size_t opening = item.rfind('(');
    if (opening == item.npos) continue;
    phi.operands.push_back(parse_operand(item.substr(0, opening)));
    phi.blocks.push_back(leading_number(item.substr(opening + 1)));
  }
  return phi;
}

}  // namespace wideload::host
