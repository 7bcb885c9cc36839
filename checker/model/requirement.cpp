#include "model/requirement.h"

#include <fmt/core.h>

#include <algorithm>

namespace wideload::analysis {

std::string Requirement::text() const { return fmt::format("{} % {} == {}", quantity, modulus, remainder); }

bool Requirement::implies(const Requirement& other) const {
  if (modulus % other.modulus != 0 || remainder % other.modulus != other.remainder) return false;
  return quantity == other.quantity ||
         (other.remainder == 0 && std::ranges::count(other.factors, quantity) != 0);
}

void require(std::vector<Requirement>& all, const Requirement& added) {
  if (std::ranges::any_of(all, [&](const Requirement& old) { return old.implies(added); })) return;
  std::erase_if(all, [&](const Requirement& old) { return added.implies(old); });
  all.push_back(added);
}

}  // namespace wideload::analysis
