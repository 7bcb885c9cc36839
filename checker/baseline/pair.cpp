#include "baseline/pair.h"

#include <algorithm>
#include <functional>

#include "baseline/renaming.h"
#include "support/text.h"

namespace wideload::baseline {
namespace {

constexpr int widest_scalar = 4;

using analysis::Expression;
using analysis::Requirement;

Expression without_indices(const Expression& expression) {
  if (expression.operands().empty()) return expression;
  std::vector<Expression> operands;
  operands.reserve(expression.operands().size());
  for (const Expression& operand : expression.operands()) operands.push_back(without_indices(operand));
  if (expression.kind() == Expression::Kind::element) operands[1] = Expression::unknown();
  return Expression::of(expression.kind(), std::move(operands));
}

Requirement without_indices(const Requirement& need) {
  const Expression quantity = without_indices(need.quantity);
  return need.kind == Requirement::Kind::bound
             ? Requirement::bound(quantity, need.limit)
             : Requirement::congruence(quantity, need.modulus, need.remainder);
}

// Version 1 cut every quantity off at the third level, so only the names above that can be compared.
bool may_have_been_cut_from(const Requirement& old, const Requirement& now) {
  const std::function<bool(const Expression&)> is_cut = [&](const Expression& part) {
    if (part.kind() == Expression::Kind::element) return is_cut(part.operands()[0]);
    return part.kind() == Expression::Kind::unknown || std::ranges::any_of(part.operands(), is_cut);
  };
  return is_cut(old.quantity) && old.modulus % now.modulus == 0 &&
         std::ranges::includes(now.quantity.symbols(), old.quantity.symbols());
}

std::set<std::string> objects_of(const Kernel& kernel) {
  std::set<std::string> objects;
  for (const Access& access : kernel.accesses) objects.insert(access.object);
  for (const Finding& known : kernel.findings) objects.insert(known.finding.subject);
  return objects;
}

// Widest first. Without lines, only the widest access to each object can be compared.
std::vector<Access> comparable(std::vector<Access> accesses, bool by_line) {
  std::ranges::stable_sort(accesses, std::greater(), &Access::bytes);
  std::set<std::pair<std::string, std::string>> seen;
  std::vector<Access> kept;
  for (Access& access : accesses) {
    if (by_line || seen.emplace(access.kind, access.object).second) kept.push_back(std::move(access));
  }
  return kept;
}

// What the lines of a loop that was unrolled by hand have in common.
std::string without_numbers(std::string code) {
  std::erase_if(code, [](char c) { return is_digit(c) || c == ' ' || c == '+' || c == '*'; });
  return code;
}

// Takes out of both lists, one for one, the items that match.
template <class Item, class Matches>
std::vector<std::pair<Item, Item>> take_pairs(std::vector<Item>& before, std::vector<Item>& after,
                                              Matches matches) {
  std::vector<std::pair<Item, Item>> pairs;
  for (auto old = before.begin(); old != before.end();) {
    const auto match = std::ranges::find_if(after, [&](const Item& item) { return matches(*old, item); });
    if (match == after.end()) {
      ++old;
      continue;
    }
    pairs.emplace_back(std::move(*old), std::move(*match));
    old = before.erase(old);
    after.erase(match);
  }
  return pairs;
}

}  // namespace

Pair::Pair(const Kernel& before, const Kernel& after)
    : before_(in_names_of(before, after)),
      after_(after),
      objects_before_(objects_of(before_)),
      objects_after_(objects_of(after)) {}

// An object without a name may be any, and one that is gone may be one that is new.
bool Pair::is_same_object(const std::string& before, const std::string& after) const {
  return before == after || before.empty() || after.empty() ||
         (!objects_after_.contains(before) && !objects_before_.contains(after));
}

// A line's text is only a hint: lines get edited, and ptxas gives a merged access to any of its lines.
std::vector<WidthChange> Pair::changes_by_line() const {
  const bool by_line = before_.has_lines && after_.has_lines;
  std::vector<Access> before = comparable(before_.accesses, by_line),
                      after = comparable(after_.accesses, by_line);
  const auto alike = [&](const Access& old, const Access& now) {
    return old.kind == now.kind && is_same_object(old.object, now.object);
  };
  const auto unchanged = take_pairs(before, after, [](const Access& old, const Access& now) {
    return std::tie(old.kind, old.object, old.code, old.bytes) ==
           std::tie(now.kind, now.object, now.code, now.bytes);
  });
  const std::vector<Access> edited = after;
  take_pairs(before, after,
             [&](const Access& old, const Access& now) { return alike(old, now) && old.bytes == now.bytes; });

  std::vector<WidthChange> changes;
  const auto take_changes = [&](auto matches) {
    for (auto& [old, now] : take_pairs(
             before, after, [&](const Access& a, const Access& b) { return alike(a, b) && matches(a, b); }))
      changes.push_back({std::move(old), std::move(now)});
  };
  take_changes(
      [](const Access& old, const Access& now) { return !old.code.empty() && old.code == now.code; });
  take_changes([](const Access& old, const Access& now) { return now.bytes > old.bytes; });
  // Several accesses that became one wider one.
  std::erase_if(before, [&](const Access& old) {
    return std::ranges::any_of(changes, [&](const WidthChange& change) {
      return alike(old, *change.after) && change.after->bytes > std::max(old.bytes, change.before.bytes);
    });
  });
  take_changes([](const Access& old, const Access& now) { return now.bytes < old.bytes; });

  for (const Access& old : before) {
    const auto covers = [&](const Access& now) { return alike(old, now) && now.bytes >= old.bytes; };
    const bool was_rolled_up =
        std::ranges::any_of(edited, covers) || std::ranges::any_of(unchanged, [&](const auto& same) {
          return covers(same.second) && without_numbers(same.second.code) == without_numbers(old.code);
        });
    if (old.bytes > widest_scalar && !was_rolled_up) changes.push_back({old, std::nullopt});
  }
  return changes;
}

std::vector<WidthChange> Pair::width_changes() const {
  std::vector<WidthChange> changes;
  if (before_.has_ptx && after_.has_ptx) changes = changes_by_line();
  // A binary's own SASS may differ from what the ptxas at hand makes of its PTX.
  for (const auto& [kind, bytes] : before_.widest) {
    const auto found = after_.widest.find(kind);
    const int now = found == after_.widest.end() ? 0 : found->second;
    const bool is_told = std::ranges::any_of(changes, [&](const WidthChange& change) {
      const bool grew = change.after && change.after->bytes > change.before.bytes;
      return change.before.kind == kind && grew == (now > bytes);
    });
    if (now == bytes || is_told || (now == 0 && bytes <= widest_scalar)) continue;
    changes.push_back({{kind, "", "", bytes}, std::nullopt});
    if (now != 0) changes.back().after = {kind, "", "", now, {after_.source, {}}};
  }
  return changes;
}

bool Pair::was_required(const Requirement& now) const {
  if (implies(before_.requirements, now)) return true;
  const bool is_version1 = before_.version == 1;
  if (is_version1 && implies(after_.beyond_version1, now)) return true;

  // An index that cannot be stated, as that of a loop, may be any other.
  const bool is_vague = now.quantity.has(Expression::Kind::unknown);
  std::vector<Requirement> vague;
  for (const Requirement& old : before_.requirements) {
    if (is_version1 && may_have_been_cut_from(old, now)) return true;
    if (is_vague || old.quantity.has(Expression::Kind::unknown)) vague.push_back(without_indices(old));
  }
  return implies(vague, without_indices(now));
}

std::vector<Requirement> Pair::new_requirements() const {
  if (!before_.has_ptx) return {};
  std::vector<Requirement> added = after_.requirements;
  std::erase_if(added, [&](const Requirement& now) {
    const auto is_of_the_block = [](const std::string& name) { return name.starts_with("blockDim."); };
    return now.follows_from_type || was_required(now) ||
           (has_lost_its_launches() && std::ranges::any_of(now.quantity.symbols(), is_of_the_block));
  });
  return added;
}

std::vector<Requirement> Pair::lost_guards() const {
  std::vector<Requirement> lost;
  std::ranges::copy_if(after_.requirements, std::back_inserter(lost), [&](const Requirement& now) {
    return after_.has_launches && !now.follows_from_type && implies(before_.ensured, now) &&
           !implies(after_.ensured, now);
  });
  return lost;
}

// A line that is open now must not be one that was, and one that was judged must be missing.
std::vector<LostAnswer> Pair::lost_answers() const {
  if (before_.version == 1 || before_.has_lines != after_.has_lines) return {};
  std::set<analysis::Question> questions;
  for (const Access& access : after_.accesses) {
    for (const auto& [question, reason] : access.open) questions.insert(question);
  }
  // An address that is no longer followed may have lost its space too.
  const auto alike = [&](const Access& old, const Access& now) {
    return split(old.kind, ' ').front() == split(now.kind, ' ').front() &&
           is_same_object(old.object, now.object);
  };
  const auto same = [&](const Access& old, const Access& now) {
    return old.code == now.code && alike(old, now);
  };
  std::vector<LostAnswer> lost;
  for (const analysis::Question question : questions) {
    std::vector<Access> was_open, was_judged, open, judged;
    for (const Access& old : before_.accesses)
      (old.open.contains(question) ? was_open : was_judged).push_back(old);
    for (const Access& now : after_.accesses) (now.open.contains(question) ? open : judged).push_back(now);
    const auto take_lost = [&](auto matches) {
      take_pairs(was_open, open, matches);
      take_pairs(was_judged, judged, matches);
      for (auto& [old, now] : take_pairs(was_judged, open, matches))
        if (before_.has_launches == after_.has_launches || old.code != now.code)
          lost.push_back({std::move(now), question});
    };
    take_lost(same);
    take_lost(alike);
  }
  return lost;
}

bool Pair::hides_accesses_in_calls() const {
  return before_.version > 1 && after_.open_calls > before_.open_calls &&
         after_.accesses.size() < before_.accesses.size();
}

bool Pair::is_compiled_alike(const std::string& code) const {
  const auto widths = [&](const Kernel& kernel) {
    std::set<std::pair<std::string, int>> all;
    for (const Access& access : kernel.accesses) {
      if (access.code == code) all.emplace(access.kind, access.bytes);
    }
    return all;
  };
  return !code.empty() && !widths(after_).empty() && widths(before_) == widths(after_);
}

std::vector<Finding> Pair::new_findings() const {
  std::vector<Finding> before = before_.findings, added = after_.findings;
  const auto covers = [&](const Finding& old, const Finding& now) {
    return old.finding.rule == now.finding.rule && old.finding.severity >= now.finding.severity &&
           (is_same_object(old.finding.subject, now.finding.subject) || !before_.has_ptx);
  };
  take_pairs(before, added, [&](const Finding& old, const Finding& now) {
    return covers(old, now) && old.code == now.code;
  });
  take_pairs(before, added, covers);
  const bool by_line = before_.has_lines && after_.has_lines;
  std::erase_if(added, [&](const Finding& now) {
    if (before_.version == 1 && now.is_beyond_version1) return true;
    if (now.finding.severity == rules::Severity::note &&
        (has_lost_its_launches() ? is_compiled_alike(now.code) : !before_.has_launches && now.finding.launch))
      return true;
    if (!by_line)
      return std::ranges::any_of(before_.findings, [&](const Finding& old) { return covers(old, now); });
    // Unrolling shows neighbours that were as narrow before.
    return now.finding.rule == "narrow-access" && is_compiled_alike(now.code);
  });
  return added;
}

}  // namespace wideload::baseline
