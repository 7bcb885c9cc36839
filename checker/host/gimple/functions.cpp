// Reads a dump function by function: the declarations, the blocks, and the ways between those.
#include <algorithm>

#include "host/gimple/scanning.h"
#include "host/gimple/syntax.h"
#include "support/error.h"
#include "support/text.h"

namespace wideload::host {
namespace {

using std::string_view;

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
