#include "model/expression.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "support/error.h"
#include "support/text.h"

namespace wideload::analysis {
namespace {

using Kind = Expression::Kind;
using Term = Expression::Term;
using std::int64_t;
using std::uint64_t;

constexpr std::size_t max_terms = 64;  // A product that multiplies out to more is unknown.
constexpr std::size_t max_degree = 16;
constexpr int widest_shift = 62;

struct Spelling {
  std::string_view name;
  std::string_view infix{};
};
constexpr std::array<Spelling, static_cast<int>(Kind::sum) + 1> spellings{{{"constant"},
                                                                           {"symbol"},
                                                                           {"unknown"},
                                                                           {"length"},
                                                                           {"element"},
                                                                           {"quotient", "/"},
                                                                           {"remainder", "%"},
                                                                           {"shift_left", "<<"},
                                                                           {"shift_right", ">>"},
                                                                           {"bit_and", "&"},
                                                                           {"bit_or", "|"},
                                                                           {"bit_xor", "^"},
                                                                           {"minimum"},
                                                                           {"maximum"},
                                                                           {"less", "<"},
                                                                           {"equal", "=="},
                                                                           {"choice"},
                                                                           {"product", "*"},
                                                                           {"sum", "+"}}};

std::string_view infix_of(Kind kind) { return spellings[static_cast<int>(kind)].infix; }

int64_t wrapping_sum(int64_t a, int64_t b) { return static_cast<int64_t>(static_cast<uint64_t>(a) + b); }
int64_t wrapping_product(int64_t a, int64_t b) { return static_cast<int64_t>(static_cast<uint64_t>(a) * b); }

bool commutes(Kind kind) { return kind >= Kind::bit_and && kind <= Kind::choice && kind != Kind::less; }

// All of C++'s integer types of 32 bits or more agree on these operands.
std::optional<int64_t> compute(Kind kind, int64_t a, int64_t b) {
  constexpr int64_t largest = std::numeric_limits<std::int32_t>::max();
  if (a < 0 || b < 0 || a > largest || b > largest) return std::nullopt;
  switch (kind) {
    case Kind::quotient:
      return b == 0 ? std::nullopt : std::optional(a / b);
    case Kind::remainder:
      return b == 0 ? std::nullopt : std::optional(a % b);
    case Kind::shift_left:
      return b > 31 ? std::nullopt : std::optional(a << b);
    case Kind::shift_right:
      return b > 31 ? std::nullopt : std::optional(a >> b);
    case Kind::bit_and:
      return a & b;
    case Kind::bit_or:
      return a | b;
    case Kind::bit_xor:
      return a ^ b;
    case Kind::minimum:
      return std::min(a, b);
    case Kind::maximum:
      return std::max(a, b);
    case Kind::less:
      return a < b;
    case Kind::equal:
      return a == b;
    default:
      return std::nullopt;
  }
}

Expression multiplied_out(const std::vector<Expression>& factors) {
  Expression product = Expression::constant(1);
  for (const Expression& factor : factors) {
    const std::vector<Term> left = product.terms(), right = factor.terms();
    if (left.size() * right.size() > max_terms) return Expression::unknown();
    std::vector<Term> terms;
    for (const Term& ours : left) {
      for (const Term& theirs : right) {
        Term& term =
            terms.emplace_back(Term{wrapping_product(ours.coefficient, theirs.coefficient), ours.atoms});
        term.atoms.insert(term.atoms.end(), theirs.atoms.begin(), theirs.atoms.end());
        if (term.atoms.size() > max_degree) return Expression::unknown();
      }
    }
    product = Expression::of(std::move(terms));
  }
  return product;
}

// What is added comes before what is subtracted, and the constant last.
std::string polynomial_text(std::vector<Term> terms) {
  std::ranges::stable_partition(terms,
                                [](const Term& term) { return term.coefficient > 0 && !term.atoms.empty(); });
  std::string text;
  for (const Term& term : terms) {
    const bool is_negative = term.coefficient < 0;
    const uint64_t size = is_negative ? -static_cast<uint64_t>(term.coefficient) : term.coefficient;
    std::vector<std::string> factors;
    if (size != 1 || term.atoms.empty()) factors.push_back(std::to_string(size));
    for (const Expression& atom : term.atoms) factors.push_back(atom.operand_text());
    if (!text.empty()) text += is_negative ? " - " : " + ";
    if (text.empty() && is_negative) text += '-';
    text += join(factors, " * ");
  }
  return text;
}

}  // namespace

Expression Expression::constant(int64_t value) {
  Expression made;
  made.value_ = value;
  return made;
}

Expression Expression::symbol(std::string name) {
  Expression made(Kind::symbol, {});
  made.name_ = std::move(name);
  return made;
}

Expression Expression::unknown() { return {Kind::unknown, {}}; }

Expression Expression::of(std::vector<Term> terms) {
  for (Term& term : terms) std::ranges::sort(term.atoms);
  std::ranges::sort(terms, [](const Term& a, const Term& b) {
    return a.atoms.empty() != b.atoms.empty() ? b.atoms.empty() : a.atoms < b.atoms;
  });
  std::vector<Expression> summands;
  for (auto term = terms.begin(); term != terms.end();) {
    const auto first = term;
    int64_t coefficient = 0;
    for (; term != terms.end() && term->atoms == first->atoms; ++term)
      coefficient = wrapping_sum(coefficient, term->coefficient);
    std::vector<Expression> factors = std::move(first->atoms);
    // Two unknowns need not be the same number, so they never cancel.
    if (std::ranges::count(factors, Kind::unknown, &Expression::kind) != 0 && term - first > 1)
      coefficient = 1;
    if (coefficient == 0) continue;
    if (coefficient != 1 || factors.empty()) factors.insert(factors.begin(), constant(coefficient));
    summands.push_back(factors.size() == 1 ? std::move(factors[0])
                                           : Expression(Kind::product, std::move(factors)));
  }
  if (summands.empty()) return {};
  return summands.size() == 1 ? std::move(summands[0]) : Expression(Kind::sum, std::move(summands));
}

// Compilers spell a product, a quotient or a remainder with shifts and masks as they like.
Expression Expression::binary(Kind kind, Expression left, Expression right) {
  const auto rank = [](const Expression& operand) { return operand.kind_ == Kind::constant; };
  if (commutes(kind) && (rank(left) != rank(right) ? rank(left) : right < left)) std::swap(left, right);
  if (right.kind_ != Kind::constant) return {kind, {std::move(left), std::move(right)}};

  const int64_t k = right.value_;
  if (left.kind_ == Kind::constant) {
    if (const auto result = compute(kind, left.value_, k)) return constant(*result);
  }
  const bool is_shift = k >= 0 && k <= widest_shift;
  if (kind == Kind::shift_left && is_shift) return left * constant(int64_t{1} << k);
  if (kind == Kind::shift_right && is_shift) return binary(Kind::quotient, left, constant(int64_t{1} << k));
  if (kind == Kind::quotient && k == 1) return left;
  if (kind == Kind::bit_and && k > 0 && k < int64_t{1} << widest_shift &&
      std::has_single_bit(static_cast<uint64_t>(k) + 1))
    return binary(Kind::remainder, left, constant(k + 1));
  if (kind == Kind::bit_and && k < 0 && k > -(int64_t{1} << widest_shift) &&
      std::has_single_bit(-static_cast<uint64_t>(k)))
    return constant(-k) * binary(Kind::quotient, left, constant(-k));
  return {kind, {std::move(left), std::move(right)}};
}

Expression Expression::of(Kind kind, std::vector<Expression> operands) {
  if (kind == Kind::product) return multiplied_out(operands);
  if (kind == Kind::sum) {
    std::vector<Term> terms;
    for (const Expression& operand : operands) std::ranges::move(operand.terms(), std::back_inserter(terms));
    return of(std::move(terms));
  }
  const std::size_t wanted = kind == Kind::unknown ? 0 : kind <= Kind::length ? 1 : 2;
  if (kind < Kind::unknown || operands.size() != wanted)
    throw Error("'{}' is no operation on {}", name_of(kind), counted(std::ssize(operands), "operand"));
  if (wanted < 2) return {kind, std::move(operands)};
  return binary(kind, std::move(operands[0]), std::move(operands[1]));
}

std::vector<Term> Expression::terms() const {
  if (kind_ == Kind::constant) return value_ == 0 ? std::vector<Term>{} : std::vector{Term{value_}};
  if (kind_ == Kind::product) {
    if (operands_[0].kind_ != Kind::constant) return {{1, operands_}};
    return {{operands_[0].value_, {operands_.begin() + 1, operands_.end()}}};
  }
  if (kind_ != Kind::sum) return {{1, {*this}}};
  std::vector<Term> all;
  all.reserve(operands_.size());
  for (const Expression& summand : operands_) all.push_back(std::move(summand.terms()[0]));
  return all;
}

bool Expression::has(Kind kind) const {
  return kind_ == kind ||
         std::ranges::any_of(operands_, [&](const Expression& part) { return part.has(kind); });
}

std::vector<std::string> Expression::symbols() const {
  if (kind_ == Kind::symbol) return {name_};
  std::vector<std::string> names;
  for (const Expression& operand : operands_) std::ranges::move(operand.symbols(), std::back_inserter(names));
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

Expression Expression::substituted(const std::function<Expression(const std::string&)>& replacement) const {
  if (kind_ == Kind::symbol) return replacement(name_);
  if (operands_.empty()) return *this;
  std::vector<Expression> replaced;
  replaced.reserve(operands_.size());
  for (const Expression& operand : operands_) replaced.push_back(operand.substituted(replacement));
  return of(kind_, std::move(replaced));
}

std::optional<int64_t> Expression::evaluate(const Values& values) const {
  if (kind_ == Kind::constant) return value_;
  if (kind_ == Kind::symbol) return values(name_);
  if (operands_.size() < 2) return std::nullopt;
  std::optional<int64_t> result = operands_[0].evaluate(values);
  for (auto operand = operands_.begin() + 1; result && operand != operands_.end(); ++operand) {
    const auto next = operand->evaluate(values);
    if (!next) return std::nullopt;
    if (kind_ == Kind::sum) {
      result = wrapping_sum(*result, *next);
    } else if (kind_ == Kind::product) {
      result = wrapping_product(*result, *next);
    } else {
      result = compute(kind_, *result, *next);
    }
  }
  return result;
}

std::string Expression::text() const {
  switch (kind_) {
    case Kind::constant:
      return std::to_string(value_);
    case Kind::symbol:
      return name_;
    case Kind::unknown:
      return "...";
    case Kind::element:
      return fmt::format("{}[{}]", operands_[0].operand_text(), operands_[1].text());
    case Kind::length:
      return fmt::format("length({})", operands_[0].text());
    case Kind::minimum:
    case Kind::maximum:
      return fmt::format("{}({}, {})", name_of(kind_).substr(0, 3), operands_[0].text(), operands_[1].text());
    case Kind::choice:
      return fmt::format("(... ? {} : {})", operands_[0].text(), operands_[1].text());
    case Kind::product:
    case Kind::sum:
      return polynomial_text(terms());
    default:
      return fmt::format("{} {} {}", operands_[0].operand_text(), infix_of(kind_),
                         operands_[1].operand_text());
  }
}

std::string Expression::operand_text() const { return infix_of(kind_).empty() ? text() : "(" + text() + ")"; }

std::strong_ordering Expression::operator<=>(const Expression& other) const {
  const auto order = std::tie(kind_, value_, name_) <=> std::tie(other.kind_, other.value_, other.name_);
  if (order != 0) return order;
  return std::lexicographical_compare_three_way(operands_.begin(), operands_.end(), other.operands_.begin(),
                                                other.operands_.end());
}

Expression operator+(const Expression& left, const Expression& right) {
  return Expression::of(Kind::sum, {left, right});
}
Expression operator-(const Expression& left, const Expression& right) {
  return left + Expression::constant(-1) * right;
}
Expression operator*(const Expression& left, const Expression& right) {
  return multiplied_out({left, right});
}

std::string_view name_of(Kind kind) { return spellings[static_cast<int>(kind)].name; }

std::optional<Kind> expression_kind_named(std::string_view name) {
  const auto found = std::ranges::find(spellings, name, &Spelling::name);
  if (found == spellings.end()) return std::nullopt;
  return static_cast<Kind>(found - spellings.begin());
}

}  // namespace wideload::analysis
