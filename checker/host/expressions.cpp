#include "host/expressions.h"

namespace wideload::host {
namespace {

using Kind = Statement::Kind;

std::optional<Op> arithmetic_named(std::string_view name, bool is_signed) {
  static const std::map<std::string_view, std::pair<Op, Op>> operations{
      {"+", {Op::add, Op::add}},       {"-", {Op::sub, Op::sub}},         {"*", {Op::mul, Op::mul}},
      {"/", {Op::div_u, Op::div_s}},   {"/[ex]", {Op::div_u, Op::div_s}}, {"%", {Op::rem_u, Op::rem_s}},
      {"<<", {Op::shl, Op::shl}},      {">>", {Op::shr_u, Op::shr_s}},    {"&", {Op::bit_and, Op::bit_and}},
      {"|", {Op::bit_or, Op::bit_or}}, {"^", {Op::bit_xor, Op::bit_xor}}};
  const auto found = operations.find(name);
  if (found == operations.end()) return std::nullopt;
  return is_signed ? found->second.second : found->second.first;
}

class Evaluation {
 public:
  Evaluation(Reader& reader, Frame& frame, const Statement& statement, const State& state)
      : reader_(reader),
        values_(reader.values),
        graph_(reader.graph),
        frame_(frame),
        statement_(statement),
        state_(state) {}

  Value evaluate() {
    const std::string& name = statement_.operation;
    if (statement_.operands.empty()) return values_.unknown();
    if (name.empty()) {
      const bool is_float = statement_.operands[0].kind == Operand::Kind::unknown &&
                            frame_.type_of(statement_.result).kind == Type::Kind::other;
      return is_float ? values_.unknown(Source::setting) : frame_.read(statement_.operands[0], state_);
    }
    if (const Value test = comparison(); test != no_value) return graph_.resize(test, 64);
    Type type = frame_.type_of(statement_.result);
    if (type.kind == Type::Kind::other || operand_type().kind == Type::Kind::other)
      return values_.unknown(Source::setting);
    if (type.kind == Type::Kind::unknown && name != "cast") type = operand_type();
    const Value a = frame_.number(statement_.operands[0], state_);
    if (statement_.operands.size() == 1) return unary(type, a);
    const Value b = frame_.number(statement_.operands[1], state_);
    if (name == "MIN_EXPR") return graph_.select(less(type, a, b), a, b);
    if (name == "MAX_EXPR") return graph_.select(less(type, a, b), b, a);
    const auto op = arithmetic_named(name, type.is_signed);
    return op ? values_.compute(*op, type, a, b) : values_.unknown();
  }

  std::vector<Value> ways_of() {
    if (statement_.kind == Kind::test) {
      const Value test = comparison();
      return {test != no_value ? test : values_.truth(values_.number(values_.unknown(), {}))};
    }
    std::vector<Value> ways;
    for (std::size_t at = 1; statement_.kind == Kind::choose && at + 1 < statement_.operands.size();
         at += 2) {
      const Value value = frame_.number(statement_.operands[0], state_);
      const Value first = frame_.number(statement_.operands[at], state_),
                  end = frame_.number(statement_.operands[at + 1], state_);
      ways.push_back(first == end
                         ? values_.compare(Op::equal, value, first)
                         : graph_.negation(graph_.either(less({}, value, first), less({}, end, value))));
    }
    return ways;
  }

 private:
  Type operand_type() const {
    for (const Operand& operand : statement_.operands) {
      if (frame_.type_of(operand).kind != Type::Kind::unknown) return frame_.type_of(operand);
    }
    return {};
  }

  Value less(const Type& type, Value a, Value b) {
    return values_.compare(type.is_signed || type.bits < 64 ? Op::less_s : Op::less_u, a, b);
  }

  // No value for any other operation.
  Value comparison() {
    const std::string& name = statement_.operation;
    const bool is_equality = name == "==" || name == "!=";
    if (statement_.operands.size() != 2 ||
        !(is_equality || name == "<" || name == ">" || name == "<=" || name == ">="))
      return no_value;
    const Type type = operand_type();
    if (type.kind == Type::Kind::other)
      return values_.truth(values_.number(values_.unknown(Source::setting), {Type::Kind::boolean, 8, false}));
    Value a = frame_.number(statement_.operands[0], state_),
          b = frame_.number(statement_.operands[1], state_);
    if (name == ">" || name == "<=") std::swap(a, b);
    const Value test = is_equality ? values_.compare(Op::equal, a, b) : less(type, a, b);
    if (reader_.line != nullptr && graph_[test].has(analysis::from_congruence) &&
        !reader_.launches.tests.contains(test))
      reader_.launches.tests[test] = reader_.calls.line_of(*reader_.line);
    return name == "!=" || name == "<=" || name == ">=" ? graph_.negation(test) : test;
  }

  Value unary(const Type& type, Value a) {
    const std::string& name = statement_.operation;
    const Value zero = values_.constant(0), negative = values_.compute(Op::sub, type, zero, a);
    if (name == "cast") return values_.converted(a, type);
    if (name == "-") return negative;
    if (name == "ABS_EXPR") return graph_.select(values_.compare(Op::less_s, a, zero), negative, a);
    if (name != "~" && name != "!") return values_.unknown();
    if (type.kind == Type::Kind::boolean) return graph_.resize(graph_.negation(values_.truth(a)), 64);
    return values_.compute(Op::sub, type, values_.constant(-1), a);
  }

  Reader& reader_;
  Values& values_;
  analysis::Graph& graph_;
  Frame& frame_;
  const Statement& statement_;
  const State& state_;
};

}  // namespace

Value evaluate(Reader& reader, Frame& frame, const Statement& assignment, const State& state) {
  return Evaluation(reader, frame, assignment, state).evaluate();
}

std::vector<Value> ways_of(Reader& reader, Frame& frame, const Statement& branch, const State& state) {
  return Evaluation(reader, frame, branch, state).ways_of();
}

}  // namespace wideload::host
