// Arithmetic on whole numbers in the names of the source, such as `cols * row + 4`.
//
// Every Expression is in canonical form, so two that the laws of a ring make equal are equal as values:
// `(a + b) * c` and `c * b + a * c` both become the sum {product {a, c}, product {b, c}}. Sums and products
// are multiplied out and sorted, a product's coefficient comes first, and a sum's constant last. Any other
// operation is an atom, whose operands are canonical in turn.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wideload::analysis {

class Expression {
 public:
  enum class Kind : std::uint8_t {
    constant,
    symbol,   ///< A parameter, a field of one, a variable, or a built-in such as `blockDim.x`.
    unknown,  ///< What has no name or is too large to state. It is shown as "...".
    length,   ///< The number of elements in the array that is the operand.
    element,  ///< Of an array, at an index.
    quotient,
    remainder,
    shift_left,
    shift_right,
    bit_and,
    bit_or,
    bit_xor,
    minimum,
    maximum,
    less,
    equal,
    choice,  ///< One of two operands, by a condition that is not stated.
    product,
    sum,
  };

  /// A coefficient, and the atoms that it multiplies in ascending order.
  struct Term;

  Expression() = default;  ///< Zero.
  static Expression constant(std::int64_t value);
  static Expression symbol(std::string name);
  static Expression unknown();

  /// The canonical form of an operation. Throws an Error if it does not take that many operands.
  static Expression of(Kind kind, std::vector<Expression> operands);
  static Expression of(std::vector<Term> terms);

  // A kind with a value, a name or operands is the whole of an Expression, and all that a file need hold.
  Kind kind() const { return kind_; }
  std::int64_t value() const { return value_; }
  const std::string& name() const { return name_; }
  const std::vector<Expression>& operands() const { return operands_; }

  /// As a polynomial. A constant comes last, and zero has no terms.
  std::vector<Term> terms() const;
  bool has(Kind kind) const;
  std::vector<std::string> symbols() const;  ///< Each once, in ascending order.

  /// With each symbol replaced by what `replacement` gives for its name.
  Expression substituted(const std::function<Expression(const std::string&)>& replacement) const;

  /// Nothing if a symbol has no value, or if the result would depend on the width or the signedness of the
  /// source's types: only sums and products may wrap, since their low bits stay the same.
  using Values = std::function<std::optional<std::int64_t>(const std::string&)>;
  std::optional<std::int64_t> evaluate(const Values& values) const;

  std::string text() const;          ///< "cols * row + 4"
  std::string operand_text() const;  ///< The same, in parentheses unless it is a single word or call.

  bool operator==(const Expression& other) const { return (*this <=> other) == 0; }
  std::strong_ordering operator<=>(const Expression& other) const;

 private:
  Expression(Kind kind, std::vector<Expression> operands) : kind_(kind), operands_(std::move(operands)) {}
  static Expression binary(Kind kind, Expression left, Expression right);

  Kind kind_ = Kind::constant;
  std::int64_t value_ = 0;
  std::string name_;
  std::vector<Expression> operands_;
};

struct Expression::Term {
  std::int64_t coefficient = 0;
  std::vector<Expression> atoms{};
};

Expression operator+(const Expression& left, const Expression& right);
Expression operator-(const Expression& left, const Expression& right);
Expression operator*(const Expression& left, const Expression& right);

/// The enumerator's own spelling, which files may hold: "shift_left".
std::string_view name_of(Expression::Kind kind);
std::optional<Expression::Kind> expression_kind_named(std::string_view name);

}  // namespace wideload::analysis
