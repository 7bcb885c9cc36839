#include "ptx/parser.h"

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <map>

#include "ptx/lexer.h"
#include "ptx/operands.h"
#include "ptx/scopes.h"
#include "support/error.h"

namespace wideload::ptx {
namespace {

constexpr int max_block_extent = 1024;
constexpr int max_alignment = 1 << 24;
constexpr std::int64_t max_variable_bytes = std::int64_t{1} << 40;

class Parser {
 public:
  explicit Parser(Module& module)
      : module_(module), lexer_(*module.text), operands_(lexer_, scopes_, module) {}

  void parse_module() {
    if (lexer_.peek().text != ".version") throw Error("is not PTX: it does not start with .version");
    while (lexer_.peek().kind != Token::Kind::end) parse_top_level();
    if (module_.target.empty()) lexer_.fail_expecting(".target");
  }

 private:
  void parse_top_level() {
    if (!lexer_.peek().is_directive()) lexer_.fail_expecting("a directive");
    const std::string_view directive = lexer_.peek().text.substr(1);
    if (space_named(directive)) return parse_variables();
    const int line = lexer_.take().line;
    if (directive == "entry" || directive == "func") {
      parse_function(directive == "entry", line);
    } else if (directive == "target") {
      module_.target = lexer_.word();
      while (lexer_.accept(',')) module_.is_debug |= lexer_.word() == "debug";
    } else if (directive == "file") {
      const int file = file_numbered(lexer_.integer());
      module_.lines.rename_file(file, lexer_.string());
      skip_line(line);
    } else if (directive == "section") {
      parse_section();
    } else if (directive == "version" || directive == "address_size") {
      lexer_.take();
    } else if (directive != "visible" && directive != "extern" && directive != "weak" &&
               directive != "common") {
      skip_past(';');
    }
  }

  void parse_section() {
    const std::string_view name = lexer_.word();
    lexer_.expect('{');
    const char* start = lexer_.peek().text.data();
    while (!lexer_.peek().is('}') && lexer_.peek().kind != Token::Kind::end) lexer_.take();
    const char* end = lexer_.peek().text.data();
    lexer_.expect('}');
    if (name == ".debug_info") module_.debug_entries = {start, end};
    if (name == ".debug_abbrev") module_.debug_abbreviations = {start, end};
  }

  void parse_function(bool is_kernel, int line) {
    Function function;
    function.is_kernel = is_kernel;
    function.line = line;
    scopes_.open();
    if (lexer_.peek().text == ".attribute") skip_attribute();
    if (lexer_.peek().is('(')) function.results = parse_parameters();
    function.name = lexer_.word();
    if (lexer_.peek().is('(')) function.parameters = parse_parameters();
    while (lexer_.peek().is_directive()) parse_tuning(function);
    const bool has_body = !lexer_.accept(';');
    if (has_body) parse_body(function);
    scopes_.close(function);
    if (!has_body) return;
    module_.function_index[function.name] = static_cast<int>(module_.functions.size());
    module_.functions.push_back(std::move(function));
  }

  std::vector<int> parse_parameters() {
    std::vector<int> parameters;
    lexer_.expect('(');
    while (!lexer_.accept(')')) {
      if (!parameters.empty()) lexer_.expect(',');
      parameters.push_back(parse_declarator(parse_attributes()));
    }
    return parameters;
  }

  void parse_tuning(Function& function) {
    const std::string_view directive = lexer_.word();
    if (directive == ".pragma") return skip_past(';');
    if (directive != ".maxntid" && directive != ".reqntid") {
      while (lexer_.peek().kind == Token::Kind::number || lexer_.peek().is(',')) lexer_.take();
      return;
    }
    const auto extent = [&] { return std::clamp(lexer_.integer_up_to(INT_MAX), 1, max_block_extent); };
    Dimensions block{extent()};
    if (lexer_.accept(',')) block.y = extent();
    if (lexer_.accept(',')) block.z = extent();
    (directive == ".reqntid" ? function.required_block : function.largest_block) = block;
  }

  void parse_body(Function& function) {
    source_ = -1;
    latest_source_at_.clear();
    const std::size_t outside = scopes_.depth();
    if (!lexer_.peek().is('{')) lexer_.fail_expecting("'{'");
    do {
      if (lexer_.accept('{')) {
        scopes_.open();
        if (scopes_.depth() - outside > max_nesting) {
          lexer_.fail(fmt::format("nesting is past the limit of {} levels", max_nesting));
        }
      } else if (lexer_.accept('}')) {
        scopes_.close(function);
      } else if (lexer_.peek().is_directive()) {
        parse_body_directive(function);
      } else if (!lexer_.accept(';')) {
        parse_statement(function);
      }
    } while (scopes_.depth() > outside);
  }

  void parse_body_directive(Function& function) {
    const std::string_view directive = lexer_.peek().text.substr(1);
    if (directive == "loc") return parse_loc(function);
    if (directive == "reg") return parse_registers();
    if (space_named(directive)) return parse_variables();
    skip_past(';');
  }

  void parse_statement(Function& function) {
    Instruction instruction;
    instruction.inline_asm = lexer_.in_inline_asm();
    if (instruction.inline_asm) instruction.asm_statement = lexer_.asm_statements();
    instruction.line = lexer_.peek().line;
    instruction.source = source_;
    if (lexer_.accept('@')) {
      instruction.guard_negated = lexer_.accept('!');
      const auto guard = scopes_.find(lexer_.word(), function);
      if (!guard || guard->kind != Operand::Kind::reg) lexer_.fail("the guard is not a declared register");
      instruction.guard = guard->id;
    }
    if (lexer_.peek().kind != Token::Kind::word) lexer_.fail_expecting("an instruction or '}'");
    const std::string_view name = lexer_.word();
    const int index = static_cast<int>(function.body.size());
    if (lexer_.accept(':')) return parse_label(name, index);

    instruction.mnemonic = &mnemonic(name);
    if (instruction.mnemonic->opcode == "bra") {
      scopes_.expect_label(lexer_.word(), index);
      lexer_.expect(';');
    } else if (instruction.mnemonic->opcode == "brx") {
      instruction.operands = parse_indexed_branch(function, index);
    } else {
      instruction.operands = operands_.list(';', function);
    }
    function.body.push_back(std::move(instruction));
  }

  void parse_label(std::string_view name, int index) {
    if (lexer_.peek().text != ".branchtargets") return scopes_.declare_label(name, index);
    std::vector<std::string_view>& targets = branch_tables_[name] = {};
    lexer_.take();
    do {
      targets.push_back(lexer_.word());
    } while (lexer_.accept(','));
  }

  // The operands of `brx.idx index, table` become the index, then each label of the table.
  std::vector<Operand> parse_indexed_branch(Function& function, int index) {
    std::vector<Operand> operands = operands_.list(';', function);
    if (operands.size() != 2 || operands[1].kind != Operand::Kind::name) lexer_.fail("brx.idx needs a table");
    for (const auto target : branch_tables_[module_.names[operands[1].id]])
      scopes_.expect_label(target, index);
    operands.pop_back();
    return operands;
  }

  // `inlined_at` names one level. The levels above it are those of the latest .loc for that position.
  void parse_loc(Function& function) {
    const bool is_inside_asm = lexer_.in_inline_asm();
    lexer_.take();
    const Position position = parse_position();
    int caller = -1;
    while (lexer_.accept(',')) {
      if (lexer_.word() == "inlined_at") {
        const Position call = parse_position();
        const auto known = latest_source_at_.find(call);
        caller = known != latest_source_at_.end() ? known->second : module_.lines.add(call[0], call[1], -1);
      } else {
        lexer_.take();
        if (lexer_.accept('+')) lexer_.integer();
      }
    }
    if (is_inside_asm) return;  // LLVM adds the line within the asm's text, which Triton's source lacks.
    if (position[1] == 0 && caller < 0)
      return;  // Line 0 marks code that was moved: the last line is the best guess.
    source_ = latest_source_at_[position] = module_.lines.add(position[0], position[1], caller);
    if (function.source < 0) function.source = source_;
  }

  using Position = std::array<int, 3>;  // File, line, column.
  Position parse_position() {
    return {file_numbered(lexer_.integer()), lexer_.integer_up_to(INT_MAX), lexer_.integer_up_to(INT_MAX)};
  }

  int file_numbered(std::int64_t number) {
    const auto [entry, added] = files_.try_emplace(number);
    if (added) entry->second = module_.lines.add_file("");
    return entry->second;
  }

  void parse_registers() {
    Type type = parse_attributes().type;
    do {
      const std::string_view name = lexer_.word();
      // From sm_100 nvcc declares its float registers untyped, and only their names tell.
      if (name == "%f" || name == "%fd") type.kind = Type::Kind::floating;
      int count = 0;
      if (lexer_.accept('<')) {
        count = lexer_.integer_up_to(INT_MAX);
        lexer_.expect('>');
      }
      scopes_.declare_registers(name, count, type);
    } while (lexer_.accept(','));
    lexer_.expect(';');
  }

  void parse_variables() {
    const Variable attributes = parse_attributes();
    do {
      parse_declarator(attributes);
    } while (lexer_.accept(','));
    skip_past(';');
  }

  Variable parse_attributes() {
    Variable variable;
    int vector_length = 1;
    if (!lexer_.peek().is_directive()) lexer_.fail_expecting("a declaration");
    variable.space = space_named(lexer_.word().substr(1)).value_or(Space::parameter);
    while (lexer_.peek().is_directive()) {
      if (lexer_.peek().text == ".attribute") {
        skip_attribute();
        continue;
      }
      const std::string_view attribute = lexer_.word().substr(1);
      if (attribute == "align") {
        const int alignment = lexer_.integer_up_to(max_alignment);
        if (!std::has_single_bit(unsigned(alignment))) lexer_.fail("an alignment must be a power of two");
        (variable.is_pointer ? variable.pointee_alignment : variable.alignment) = alignment;
      }
      if (attribute == "v2" || attribute == "v4") vector_length = attribute[1] - '0';
      if (variable.is_pointer)
        variable.pointee_space = space_named(attribute).value_or(variable.pointee_space);
      variable.is_pointer |= attribute == "ptr";
      variable.type = type_named(attribute).value_or(variable.type);
    }
    variable.bytes = std::bit_ceil(unsigned(variable.type.bits / 8)) * vector_length;
    variable.element_bytes = static_cast<int>(variable.bytes);
    variable.type.packed |= vector_length > 1;
    variable.alignment = std::max(variable.alignment, variable.element_bytes);
    return variable;
  }

  int parse_declarator(Variable variable) {
    variable.name = lexer_.word();
    while (lexer_.accept('[')) {
      const std::int64_t length = lexer_.peek().is(']') ? 0 : operands_.constant();
      if (length < 0 || (length > 0 && variable.bytes > max_variable_bytes / length)) {
        lexer_.fail("an array is past the limit of 1 TiB");
      }
      variable.bytes *= length;
      variable.is_array = true;
      lexer_.expect(']');
    }
    const int index = static_cast<int>(module_.variables.size());
    module_.variables.push_back(variable);
    scopes_.declare_variable(variable.name, index);
    return index;
  }

  const Mnemonic& mnemonic(std::string_view name) {
    const Mnemonic*& known = mnemonics_[name];
    if (known == nullptr) known = &module_.mnemonics.emplace_back(name);
    return *known;
  }

  void skip_attribute() {
    skip_past(')');
    lexer_.accept(')');  // `.attribute(.unified(1, 2))` nests.
  }

  void skip_past(char last) {
    while (!lexer_.peek().is(last) && lexer_.peek().kind != Token::Kind::end) lexer_.take();
    lexer_.expect(last);
  }

  void skip_line(int line) {
    while (lexer_.peek().line == line && lexer_.peek().kind != Token::Kind::end) lexer_.take();
  }

  Module& module_;
  Lexer lexer_;
  Scopes scopes_;
  OperandParser operands_;
  int source_ = -1;
  std::map<Position, int> latest_source_at_;
  std::unordered_map<std::int64_t, int> files_;
  std::unordered_map<std::string_view, const Mnemonic*> mnemonics_;
  std::unordered_map<std::string_view, std::vector<std::string_view>> branch_tables_;
};

}  // namespace

Module parse(std::string text) {
  Module module;
  module.text = std::make_unique<const std::string>(std::move(text));
  Parser(module).parse_module();
  return module;
}

}  // namespace wideload::ptx
