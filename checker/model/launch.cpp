#include "model/launch.h"

#include <algorithm>
#include <numeric>

#include "support/error.h"
#include "support/text.h"

namespace wideload::analysis {
namespace {

constexpr int max_threads = 1024;
constexpr std::int64_t max_modulus = 1 << 20;

ptx::Dimensions parse_block(std::string_view text) {
  std::vector<int> extents;
  for (const std::string_view part : split(text, ','))
    extents.push_back(parse_integer<int>(trim(part)).value_or(0));
  const bool valid =
      extents.size() <= 3 && std::ranges::all_of(extents, [](int n) { return n > 0 && n <= max_threads; });
  extents.resize(3, 1);
  const ptx::Dimensions block{extents[0], extents[1], extents[2]};
  if (!valid || block.volume() > max_threads) {
    throw Error("--block '{}' is not a shape of at most {} threads, such as 256 or 32,8", text, max_threads);
  }
  return block;
}

Assumption parse_assumption(std::string_view text) {
  const std::size_t equals = std::min(text.find('='), text.size());
  std::string_view right = text.substr(equals);
  for (int signs = 0; signs < 2 && right.starts_with('='); ++signs) right.remove_prefix(1);
  const auto left = split(text.substr(0, equals), '%');
  const auto value = parse_integer<std::int64_t>(trim(right));
  const std::int64_t modulus = left.size() == 2 ? parse_integer<std::int64_t>(trim(left[1])).value_or(0) : 0;
  const bool valid = value && !trim(left[0]).empty() &&
                     (left.size() == 1 || (*value >= 0 && *value < modulus && modulus <= max_modulus));
  if (!valid) throw Error("--assume '{}' is not a fact such as ld=1001 or n%4==0", text);
  return {std::string(trim(left[0])), modulus, *value};
}

// Two facts about one name become one.
void merge(Assumption& into, Assumption other) {
  if (other.modulus == 0) std::swap(into, other);
  const auto meets = [&](std::int64_t value) {
    return other.modulus == 0 ? value == other.value
                              : (value % other.modulus + other.modulus) % other.modulus == other.value;
  };
  const std::int64_t modulus = std::lcm(into.modulus, other.modulus);
  while (!meets(into.value) && modulus <= max_modulus && into.value + into.modulus < modulus &&
         into.modulus != 0) {
    into.value += into.modulus;
  }
  if (!meets(into.value)) throw Error("the --assume facts about {} contradict each other", into.name);
  into.modulus = modulus;
}

}  // namespace

std::string Assumption::text() const {
  return modulus == 0 ? fmt::format("{} == {}", name, value)
                      : fmt::format("{} % {} == {}", name, modulus, value);
}

Launch with_field_names(Launch launch, const std::vector<Parameter>& parameters) {
  for (Assumption& assumption : launch.assumptions) {
    if (const Parameter* field = field_named(parameters, assumption.name)) assumption.name = field->name;
  }
  return launch;
}

Launch parse_launch(std::string_view block, const std::vector<std::string>& assumptions) {
  Launch launch;
  if (!block.empty()) launch.block = parse_block(block);
  for (const std::string& text : assumptions) {
    const Assumption assumption = parse_assumption(text);
    const auto earlier = std::ranges::find(launch.assumptions, assumption.name, &Assumption::name);
    if (earlier == launch.assumptions.end()) {
      launch.assumptions.push_back(assumption);
    } else {
      merge(*earlier, assumption);
    }
  }
  return launch;
}

}  // namespace wideload::analysis
