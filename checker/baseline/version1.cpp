#include "baseline/version1.h"

#include <algorithm>
#include <array>
#include <set>

#include "support/error.h"
#include "support/text.h"

namespace wideload::baseline {
namespace {

using analysis::Expression;
using Kind = Expression::Kind;

constexpr int max_depth = 64;

// Every operation but a polynomial's own stood in parentheses, so only sums and products need precedence.
class Parser {
 public:
  explicit Parser(std::string_view text) : whole_(text), rest_(text) {}

  Expression all() {
    Expression result = sum(0);
    if (!rest_.empty()) fail();
    return result;
  }

 private:
  [[noreturn]] void fail() const { throw Error("is damaged: '{}' is no quantity", whole_.substr(0, 80)); }

  bool accept(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  Expression sum_before(std::string_view closer, int depth) {
    Expression inner = sum(depth + 1);
    if (!accept(closer)) fail();
    return inner;
  }

  Expression sum(int depth) {
    std::vector<Expression> terms{product(depth)};
    while (rest_.starts_with(" + ") || rest_.starts_with(" - ")) {
      const Expression sign = Expression::constant(accept(" + ") || !accept(" - ") ? 1 : -1);
      terms.push_back(sign * product(depth));
    }
    return Expression::of(Kind::sum, std::move(terms));
  }

  Expression product(int depth) {
    Expression result = accept("-") ? Expression::constant(-1) * element(depth) : element(depth);
    while (accept(" * ")) result = result * (accept("-") ? Expression() - element(depth) : element(depth));
    return result;
  }

  Expression element(int depth) {
    Expression result = atom(depth);
    for (; depth <= max_depth && accept("[...]"); ++depth)
      result = Expression::of(Kind::element, {result, Expression::unknown()});
    return result;
  }

  Expression operation(int depth) {
    static constexpr std::array<std::pair<std::string_view, Kind>, 9> operators{{{" / ", Kind::quotient},
                                                                                 {" % ", Kind::remainder},
                                                                                 {" << ", Kind::shift_left},
                                                                                 {" >> ", Kind::shift_right},
                                                                                 {" & ", Kind::bit_and},
                                                                                 {" | ", Kind::bit_or},
                                                                                 {" ^ ", Kind::bit_xor},
                                                                                 {" == ", Kind::equal},
                                                                                 {" < ", Kind::less}}};
    Expression left = sum(depth + 1);
    for (const auto& [symbol, kind] : operators) {
      if (accept(symbol)) return Expression::of(kind, {left, sum_before(")", depth)});
    }
    if (!accept(")")) fail();
    return left;
  }

  Expression atom(int depth) {
    if (depth > max_depth) fail();
    if (accept("(... ? "))
      return Expression::of(Kind::choice, {sum_before(" : ", depth), sum_before(")", depth)});
    if (accept("min("))
      return Expression::of(Kind::minimum, {sum_before(", ", depth), sum_before(")", depth)});
    if (accept("max("))
      return Expression::of(Kind::maximum, {sum_before(", ", depth), sum_before(")", depth)});
    if (accept("(")) return operation(depth);
    if (accept("...")) return Expression::unknown();
    constexpr std::string_view frame = "the stack frame";
    const std::string_view word =
        rest_.starts_with(frame) ? frame : rest_.substr(0, rest_.find_first_of(" ,()[]"));
    if (word.empty()) fail();
    accept(word);
    const auto number = parse_integer<std::uint64_t>(word);
    return number ? Expression::constant(static_cast<std::int64_t>(*number))
                  : Expression::symbol(std::string(word));
  }

  std::string_view whole_, rest_;
};

bool was_rule_in_version1(std::string_view rule) {
  static constexpr std::array rules{"misaligned",  "unproven-alignment", "tail-overrun",
                                    "wrong-space", "operand-type",       "narrow-access",
                                    "uncoalesced", "bank-conflict",      "local-memory"};
  return std::ranges::count(rules, rule) != 0;
}

}  // namespace

Expression parse_version1_quantity(std::string_view text) { return Parser(text).all(); }

void mark_beyond_version1(Kernel& kernel, const analysis::KernelFacts& facts) {
  std::set<std::string> overrun_by_stores;
  for (const analysis::Tail& tail : facts.overrun_tails) {
    const analysis::AccessFacts& access = facts.accesses[tail.access];
    if (access.direction == Direction::store) {
      overrun_by_stores.insert(access.object);
    } else {
      kernel.beyond_version1.push_back(tail.need);
    }
  }
  for (const analysis::Tail& tail : facts.dropped_tails) kernel.beyond_version1.push_back(tail.need);
  std::ranges::copy_if(
      kernel.requirements, std::back_inserter(kernel.beyond_version1),
      [](const analysis::Requirement& need) { return need.kind == analysis::Requirement::Kind::bound; });

  // An error or a warning is told even if it has been there all along.
  for (Finding& known : kernel.findings) {
    const rules::Finding& finding = known.finding;
    const bool is_tail_of_load =
        finding.rule == "tail-overrun" && !overrun_by_stores.contains(finding.subject);
    known.is_beyond_version1 =
        finding.severity == rules::Severity::note && (is_tail_of_load || !was_rule_in_version1(finding.rule));
  }
}

}  // namespace wideload::baseline
