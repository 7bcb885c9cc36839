#include "host/gimple.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "support/error.h"
#include "support/text.h"

namespace wideload::host {
namespace {

using std::string_view;

constexpr int max_nesting = 16;

bool take(string_view& text, string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool is_all_digits(string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }

int leading_number(string_view text) {
  return parse_integer<int>({text.begin(), std::ranges::find_if_not(text, is_digit)}).value_or(-1);
}

// The first `wanted` outside parentheses and square brackets.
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

// Takes all up to `closer`, whose opening bracket has been taken.
string_view take_bracketed(string_view& text, string_view closer) {
  const std::size_t end = std::min(find_outside(text, closer), text.size());
  const string_view inside = text.substr(0, end);
  text.remove_prefix(std::min(end + closer.size(), text.size()));
  return inside;
}

// The parenthesis that opens the last one in `text`.
std::size_t last_group(string_view text) {
  int depth = 0;
  for (std::size_t at = text.rfind(')') + 1; at-- > 0;) {
    depth += (text[at] == ')') - (text[at] == '(');
    if (depth == 0) return at;
  }
  return string_view::npos;
}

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

Type parse_type(string_view text) {
  const std::size_t star = text.find_first_of("*&");
  if (star == text.npos) return number_type(text);
  const std::size_t last = text.find_last_of("*&");
  const bool is_to_function_or_array = contains(text, "(") || contains(text, "[");
  const Type pointee = star == last ? number_type(text.substr(0, star)) : Type{Type::Kind::pointer};
  return {text[last] == '&' && !is_to_function_or_array ? Type::Kind::reference : Type::Kind::pointer, 64,
          false, pointee.kind == Type::Kind::unknown || is_to_function_or_array ? 0 : pointee.bits / 8};
}

// Pointers end in B, and offsets below zero are printed without a sign.
std::optional<std::int64_t> parse_number(string_view text) {
  if (text.ends_with('B')) text.remove_suffix(1);
  if (const auto large = parse_integer<std::uint64_t>(text)) return static_cast<std::int64_t>(*large);
  return parse_integer<std::int64_t>(text);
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

bool is_temporary(string_view name) { return variable_of(name).size() != name.size(); }

Operand parse_operand(string_view text, int depth = 0);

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
  return dereferenced(parse_operand(parts[0], depth + 1), *offset);
}

Operand take_base(string_view& text, int depth) {
  if (take(text, "(")) return parse_operand(take_bracketed(text, ")"), depth + 1);
  if (text.starts_with("MEM[") || text.starts_with("MEM <")) {
    text.remove_prefix(std::min(text.find("[("), text.size()));
    return take(text, "[") ? parse_memory(take_bracketed(text, "]"), depth) : Operand{};
  }
  if (take(text, "VIEW_CONVERT_EXPR<")) {
    text.remove_prefix(std::min(text.find(">("), text.size()));
    return take(text, ">(") ? parse_operand(take_bracketed(text, ")"), depth + 1) : Operand{};
  }
  const string_view name = take_name(text);
  if (name.empty() || is_digit(name[0])) return {};
  return {is_temporary(name) ? Operand::Kind::temporary : Operand::Kind::variable, std::string(name)};
}

Operand parse_operand(string_view text, int depth) {
  text = trim(text);
  if (depth > max_nesting) return {};
  if (const auto number = parse_number(text)) return {Operand::Kind::number, "", *number};
  if (text == "{}") return {Operand::Kind::zeros};
  if (text.starts_with('"') || text.starts_with("&\""))
    return {Operand::Kind::text, std::string(split(text, '"')[1])};
  if (take(text, "*")) return dereferenced(parse_operand(text, depth + 1), 0);
  const bool is_address = take(text, "&");
  Operand operand = is_address && text.starts_with('*') ? parse_operand(std::exchange(text, {}), depth + 1)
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

std::vector<Operand> parse_operands(string_view list) {
  std::vector<Operand> operands;
  for (const string_view item : split_outside(list, ", ")) operands.push_back(parse_operand(item));
  return operands;
}

// `a`, `-a`, `(int) a`, `a + b` or `MIN_EXPR <a, b>`.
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
  if (words.size() == 1 && !parse_number(text) && (text[0] == '-' || text[0] == '~' || text[0] == '!'))
    return set(text.substr(0, 1), {parse_operand(text.substr(1))});
  set("", {parse_operand(text)});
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

// `x_3 = PHI <0(2), x_7(5)>`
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

class FunctionParser {
 public:
  FunctionParser(Function& function, std::vector<std::string>& files) : function_(function), files_(files) {}

  void parse(string_view text) {
    string_view signature;
    bool has_opened = false;
    for (const string_view line : split(text, '\n')) {
      if (!has_opened && line == "{") parse_signature(signature);
      if (!has_opened) {
        has_opened = line == "{";
        signature = line;
      } else if (line.starts_with(";;")) {
        parse_comment(trim(line.substr(2)));
      } else if (const std::string bare = without_places(line); exits_.empty()) {
        declare(trim(bare));
      } else {
        parse_statement(trim(bare));
      }
    }
    link_blocks();
  }

 private:
  // How a block ends, in the dump's own numbers and labels.
  struct Exits {
    int number = 0;
    std::vector<int> listed{}, gotos{};
    std::vector<std::string> cases{};
    bool unwinds = false;
  };

  // Takes out each `[file:line:column] `, remembering the first, and each string that is no name.
  std::string without_places(string_view line) {
    std::string bare;
    line_ = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
      if (line[at] == '"') {
        const std::size_t start = at + 1;
        for (at = start; at < line.size() && line[at] != '"';) at += line[at] == '\\' ? 2 : 1;
        const string_view text = line.substr(start, at - start);
        bare += '"' + std::string(std::ranges::all_of(text, is_word) ? text : "") + '"';
        continue;
      }
      const bool may_be_place = line[at] == '[' && (bare.empty() || contains(" (&*<[)", {&bare.back(), 1}));
      const std::size_t end = may_be_place ? line.find("] ", at) : line.npos;
      if (end != line.npos && note_place(line.substr(at + 1, end - at - 1))) {
        at = end + 1;
      } else {
        bare += line[at];
      }
    }
    return bare;
  }

  bool note_place(string_view place) {
    place = place.substr(0, place.find(" discrim "));
    const std::size_t column = place.rfind(':');
    if (column == place.npos || !is_all_digits(place.substr(column + 1)) || contains(place, "["))
      return false;
    const std::size_t line = place.substr(0, column).rfind(':');
    if (line_ != 0 || line == place.npos) return true;
    const string_view path = place.substr(0, line);
    if (file_ < 0 || files_[file_] != path) {
      file_ = static_cast<int>(std::ranges::find(files_, path) - files_.begin());
      if (file_ == std::ssize(files_)) files_.emplace_back(path);
    }
    line_ = std::max(leading_number(place.substr(line + 1)), 0);
    return true;
  }

  // `const long intD.12 sizesD.40[2] = {...};`
  std::string declare(string_view text) {
    if (contains(text, "[value-expr:") || text.starts_with("static ")) return "";
    if (text.ends_with(';')) text.remove_suffix(1);
    const std::size_t blank = text.rfind(' ');
    if (blank == text.npos) return "";
    string_view rest = text.substr(blank + 1);
    const string_view name = take_name(rest);
    const Type type = rest.empty() ? parse_type(text.substr(0, blank)) : Type{Type::Kind::other};
    function_.types.emplace(name, type);
    // A temporary names its variable without the number, so two variables of one name cannot be told apart.
    const auto [known, added] = function_.types.emplace(without_number(name), type);
    if (known->second.bits != type.bits || known->second.is_signed != type.is_signed) known->second = {};
    return std::string(name);
  }

  void parse_signature(string_view signature) {
    const std::size_t opening = signature.ends_with(')') ? last_group(signature) : signature.npos;
    if (opening == signature.npos) return;
    for (const string_view parameter :
         split_outside(signature.substr(opening + 1, signature.size() - opening - 2), ", "))
      function_.parameters.push_back(declare(parameter));
  }

  void parse_comment(string_view text) {
    if (take(text, "basic block ")) {
      exits_.push_back({leading_number(text)});
      function_.blocks.emplace_back();
    }
    lists_successors_ = take(text, "succ:") || (lists_successors_ && is_all_digits(text));
    if (lists_successors_ && !exits_.empty()) exits_.back().listed.push_back(leading_number(trim(text)));
  }

  // `c_2(D)) <default: <L3> [INV], case 1: <L0> [INV], case 2 ... 3: <L1> [INV]>`
  Statement parse_switch(string_view text) {
    Statement statement{.kind = Statement::Kind::choose,
                        .operands = {parse_operand(take_bracketed(text, ") <"))}};
    std::string otherwise;
    for (string_view way : split_outside(text, ", ")) {
      const std::size_t colon = way.find(": ");
      if (colon == way.npos) continue;
      const std::string label(split(way.substr(colon + 2), ' ').front());
      way = way.substr(0, colon);
      if (!take(way, "case ")) {
        otherwise = label;
        continue;
      }
      const auto words = split(way, ' ');
      statement.operands.push_back(parse_operand(words.front()));
      statement.operands.push_back(parse_operand(words.back()));
      exits_.back().cases.push_back(label);
    }
    exits_.back().cases.push_back(otherwise);
    return statement;
  }

  static std::optional<Statement> parse_assignment(string_view text) {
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
      const bool is_whole =
          statement.result.kind == Operand::Kind::variable && statement.result.steps.empty();
      return is_whole ? std::optional(statement) : std::nullopt;
    }
    if (!parse_call(text, statement)) parse_expression(text, statement);
    return statement;
  }

  void parse_statement(string_view text) {
    std::optional<Statement> statement;
    if (take(text, "goto <bb ")) {
      exits_.back().gotos.push_back(leading_number(text));
    } else if (text.ends_with(':')) {
      labels_[std::string(text.substr(0, text.size() - 1))] = static_cast<int>(exits_.size()) - 1;
    } else if (text.starts_with("resx ") || text.starts_with("eh_dispatch ")) {
      exits_.back().unwinds = true;
    } else if (contains(text, " = PHI <") && take(text, "# ")) {
      statement = parse_phi(text);
    } else if (take(text, "if (")) {
      statement = {Statement::Kind::test};
      parse_expression(take_bracketed(text, ")"), *statement);
    } else if (take(text, "switch (")) {
      statement = parse_switch(text);
    } else if (text == "return;" || take(text, "return ")) {
      statement = {Statement::Kind::leave};
      if (text != "return;") statement->operands = {parse_operand(text.substr(0, text.rfind(';')))};
    } else if (contains(text, ";") && !text.starts_with("//") && !text.starts_with("__asm__")) {
      statement = parse_assignment(text);
    }
    if (!statement) return;
    statement->file = line_ == 0 ? -1 : file_;
    statement->line = line_;
    function_.blocks.back().statements.push_back(*std::move(statement));
  }

  // A block without a goto runs into the next, unless that is not among its successors.
  void link_blocks() {
    std::map<int, int> indices{{0, -1}};  // Block 0 is where a call comes from.
    for (int index = 0; index < std::ssize(exits_); ++index) indices[exits_[index].number] = index;
    const auto lookup = [&](const auto& map, const auto& key) {
      const auto found = map.find(key);
      if (found == map.end()) throw Error("{} goes to a block that it does not have", function_.symbol);
      return found->second;
    };
    for (int index = 0; index < std::ssize(exits_); ++index) {
      const Exits& exits = exits_[index];
      Block& block = function_.blocks[index];
      for (const int number : exits.gotos) block.successors.push_back(lookup(indices, number));
      for (const std::string& label : exits.cases) block.successors.push_back(lookup(labels_, label));
      if (std::ranges::count(block.successors, -1) != 0)
        throw Error("{} goes back to its caller", function_.symbol);
      if (block.successors.empty() && !exits.unwinds && index + 1 < std::ssize(exits_) &&
          std::ranges::count(exits.listed, exits_[index + 1].number) != 0)
        block.successors.push_back(index + 1);
      for (Statement& statement : block.statements) {
        for (int& from : statement.blocks) from = lookup(indices, from);
      }
    }
  }

  Function& function_;
  std::vector<std::string>& files_;
  std::vector<Exits> exits_;
  std::map<std::string, int> labels_;
  bool lists_successors_ = false;
  int file_ = -1, line_ = 0;
};

}  // namespace

std::string_view without_number(std::string_view variable) {
  const std::size_t at = variable.rfind("D.");
  return at != variable.npos && is_all_digits(variable.substr(at + 2)) ? variable.substr(0, at) : variable;
}

std::string_view variable_of(std::string_view temporary) {
  const string_view name = temporary.substr(0, temporary.find("(D)"));
  const std::size_t at = name.rfind('_');
  return at != name.npos && is_all_digits(name.substr(at + 1)) ? name.substr(0, at) : temporary;
}

Type Function::type_of(std::string_view name) const {
  auto found = types.find(name);
  if (found == types.end() && !variable_of(name).empty()) found = types.find(variable_of(name));
  return found == types.end() ? Type{} : found->second;
}

const Function* Code::function_named(std::string_view symbol) const {
  if (const auto found = functions.find(symbol); found != functions.end()) return &found->second;
  // The constructor of a whole object, C1, is mostly an alias of that of a base, C2.
  for (std::size_t at = 1; symbol.starts_with("_ZN") && (at = symbol.find('1', at + 1)) != symbol.npos;) {
    if (symbol[at - 1] != 'C' && symbol.substr(at - 2, 2) != "CI") continue;
    std::string alias(symbol);
    alias[at] = '2';
    if (const auto found = functions.find(alias); found != functions.end()) return &found->second;
  }
  return nullptr;
}

Code parse_gimple(std::string_view dump) {
  constexpr string_view opening = "\n;; Function ", after_symbol = ", funcdef_no=";
  Code code;
  for (std::size_t start = dump.find(opening); start != dump.npos;) {
    const std::size_t end = dump.find(opening, start + 1);
    const string_view text = dump.substr(start + 1, end - start - 1);
    start = end;
    const string_view heading = text.substr(0, text.find(after_symbol));
    if (heading.size() == text.size()) throw Error("a function has a heading that is not known");
    string_view symbol = heading.substr(heading.rfind('(') + 1);
    take(symbol, "*");
    Function& function = code.functions[std::string(symbol)] = {std::string(symbol), {}, {}, {}};
    FunctionParser(function, code.files).parse(text);
    if (function.blocks.empty()) throw Error("{} has no blocks", symbol);
  }
  if (code.functions.empty()) throw Error("it has no functions");
  return code;
}

}  // namespace wideload::host
