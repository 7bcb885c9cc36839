#include "project/targets.h"

#include <algorithm>
#include <tuple>

#include "input/toolchain.h"
#include "support/text.h"

namespace wideload::project {
namespace {

using input::generation_of;

// "sm_90a" for "compute_90a", "lto_90a" and "sm_90a". Empty for any other word.
std::string real_name(std::string_view word) {
  const auto parts = split(word, '_');
  return parts.size() == 2 && generation_of(word) != 0 ? "sm_" + std::string(parts[1]) : "";
}

auto age_of(const Target& target) {
  return std::tuple(generation_of(target.virtual_arch), target.virtual_arch, generation_of(target.arch));
}

Target newest(const Targets& built) {
  return std::ranges::max(built, {}, [&](const Target& target) {
    // The PTX that is shipped beside code for sm_90a is often that of sm_90.
    const bool ships_ptx = std::ranges::any_of(built, [&](const Target& other) {
      return other.ships_ptx && generation_of(other.virtual_arch) == generation_of(target.virtual_arch);
    });
    return std::pair(ships_ptx, age_of(target));
  });
}

Target run_by(const std::string& card, Targets built) {
  std::erase_if(built, [&](const Target& target) {
    return is_digit(card.back()) ? generation_of(target.arch) != generation_of(card) : target.arch != card;
  });
  return built.empty() ? Target{card, card} : std::ranges::max(built, {}, age_of);
}

}  // namespace

bool is_older(const std::string& first, const std::string& second) {
  return std::pair(generation_of(first), first) < std::pair(generation_of(second), second);
}

Targets targets_of(std::string_view arch, std::string_view code) {
  // Both lists hold it, in every toolkit that Wideload knows.
  if (arch == "all" || arch == "all-major") return {{input::default_arch, input::default_arch}};
  const std::string virtual_arch = real_name(arch);
  if (virtual_arch.empty()) return {};
  const auto codes = words_of(code);
  const bool ships_ptx = codes.empty() || contains(code, "compute_");
  Targets targets;
  for (const std::string_view word : codes) {
    if (word.starts_with("sm_")) targets.push_back({virtual_arch, std::string(word), ships_ptx});
  }
  if (targets.empty()) targets.push_back({virtual_arch, virtual_arch, ships_ptx});
  // Code for a family is listed under the plain name too: arch=compute_100f,code=sm_100.
  for (Target& target : targets) {
    if (generation_of(target.arch) == generation_of(virtual_arch)) target.arch = virtual_arch;
  }
  return targets;
}

Targets targets_of(std::string_view gencode) {
  const auto words = words_of(gencode);
  const auto arch = std::ranges::find(words, "arch");
  if (words.end() - arch < 2) return {};
  std::string code(gencode);
  code.erase(arch[1].data() - gencode.data(), arch[1].size());
  return targets_of(arch[1], code);
}

Targets choose_targets(const Targets& built, const std::vector<std::string>& wanted) {
  Targets chosen;
  const auto add = [&](Target target) {
    target.ships_ptx = false;
    if (std::ranges::count(chosen, target) == 0) chosen.push_back(std::move(target));
  };
  if (wanted.empty() && !built.empty()) add(newest(built));
  for (const std::string& card : wanted) {
    if (card == every_arch) {
      std::ranges::for_each(built, add);
    } else {
      add(run_by(card, built));
    }
  }
  return chosen.empty() ? Targets(1) : chosen;
}

}  // namespace wideload::project
