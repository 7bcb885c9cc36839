#include "baseline/match.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <deque>
#include <set>

#include "model/signature.h"
#include "support/demangle.h"
#include "support/text.h"

namespace wideload::baseline {

const std::array<Identity, 6> identities{
    [](const Kernel& kernel) { return join({kernel.name, kernel.arch, kernel.file}, "\n"); },
    [](const Kernel& kernel) { return join({kernel.name, kernel.arch}, "\n"); },
    [](const Kernel& kernel) {
      return join({std::string(without_parameters(kernel.name)), kernel.arch}, "\n");
    },
    [](const Kernel& kernel) { return join({kernel.name, kernel.file}, "\n"); },
    [](const Kernel& kernel) { return kernel.name; },
    [](const Kernel& kernel) { return std::string(without_parameters(kernel.name)); }};

namespace {

std::string contents_of(const Kernel& kernel) {
  std::multiset<std::string> facts{
      fmt::format("{} {} {}", join(kernel.parameters, " "), kernel.has_ptx, kernel.open_calls)};
  for (const auto& [kind, bytes] : kernel.widest) facts.insert(fmt::format("{} {}", kind, bytes));
  for (const Access& access : kernel.accesses) {
    std::string fact = fmt::format("{} {} {} {}", access.kind, access.object, access.code, access.bytes);
    for (const auto& [question, reason] : access.open) fact += fmt::format(" {}", wording_of(question).id);
    facts.insert(std::move(fact));
  }
  for (const auto& requirement : kernel.requirements)
    facts.insert(fmt::format("{} {}", requirement.text(), requirement.follows_from_type));
  for (const auto& requirement : kernel.ensured) facts.insert("ensured " + requirement.text());
  for (const Finding& known : kernel.findings)
    facts.insert(fmt::format("{} {}", name_of(known.finding.severity), known.finding.message));
  return join({facts.begin(), facts.end()}, "\n");
}

std::string template_of(const Kernel& kernel) {
  return analysis::family_of(kernel.name) + "\n" + kernel.arch;
}
std::string template_and_contents(const Kernel& kernel) {
  return template_of(kernel) + "\n" + contents_of(kernel);
}

// A header's kernel is compiled into many units, and may come out differently in some of them.
struct Variant {
  const Kernel* kernel;
  std::int64_t copies_left;
  bool is_matched = false;
};
using Variants = std::vector<Variant>;

// Widest first, so that what is left over is paired like with like.
Variants variants_of(const Kernels& kernels) {
  std::map<std::string, std::size_t> places;
  Variants all;
  for (const Kernel& kernel : kernels) {
    const auto [place, added] = places.try_emplace(whole_identity(kernel), all.size());
    if (added) all.push_back({&kernel, 0});
    all[place->second].copies_left += kernel.copies;
  }
  std::ranges::stable_sort(all, {}, [](const Variant& variant) {
    int width = 0;
    for (const auto& [kind, bytes] : variant.kernel->widest) width += std::clamp(bytes, 0, 1 << 16);
    return std::pair(-width, std::string_view(variant.kernel->name));
  });
  return all;
}

enum class Among { all_copies, unmatched };

std::vector<Match> take_matches(Identity identity, Among among, Variants& before, Variants& after) {
  const auto is_free = [&](const Variant& variant) {
    return among == Among::all_copies ? variant.copies_left > 0 : !variant.is_matched;
  };
  std::map<std::string, std::deque<Variant*>> candidates;
  for (Variant& old : before) {
    if (is_free(old)) candidates[identity(*old.kernel)].push_back(&old);
  }
  // A variant that has no match yet comes before the spare copies of one that has.
  for (auto& [key, queue] : candidates)
    std::ranges::stable_partition(queue, [](const Variant* old) { return !old->is_matched; });

  std::vector<Match> matches;
  for (const bool is_spare : {false, true}) {
    for (Variant& now : after) {
      if (candidates.empty() || now.is_matched != is_spare || !is_free(now)) continue;
      const auto found = candidates.find(identity(*now.kernel));
      while (found != candidates.end() && !found->second.empty() && is_free(now)) {
        Variant& old = *found->second.front();
        const std::int64_t copies = std::min(old.copies_left, now.copies_left);
        old.copies_left -= copies;
        now.copies_left -= copies;
        old.is_matched = now.is_matched = true;
        matches.push_back({old.kernel, now.kernel});
        if (!is_free(old)) found->second.pop_front();
      }
    }
  }
  return matches;
}

std::vector<const Kernel*> unmatched(const Variants& variants) {
  std::vector<const Kernel*> kernels;
  for (const Variant& variant : variants) {
    if (!variant.is_matched) kernels.push_back(variant.kernel);
  }
  std::ranges::sort(kernels);  // In the order of their list.
  return kernels;
}

}  // namespace

std::string whole_identity(const Kernel& kernel) {
  return identities[0](kernel) + "\n" + contents_of(kernel);
}

Matching match(const Kernels& before, const Kernels& after) {
  Variants old = variants_of(before), now = variants_of(after);
  // Version 1 did not count copies, so any new variant may be one of them.
  for (Variant& variant : old) {
    if (variant.kernel->version == 1) variant.copies_left = INT_MAX;
  }
  Matching matching;
  const auto append = [](std::vector<Match>& all, const std::vector<Match>& more) {
    all.insert(all.end(), more.begin(), more.end());
  };
  matching.unchanged = static_cast<int>(take_matches(whole_identity, Among::all_copies, old, now).size());
  for (const Identity identity : identities)
    append(
        matching.changed,
        take_matches(identity, identity == identities[0] ? Among::all_copies : Among::unmatched, old, now));
  std::ranges::sort(matching.changed, {},
                    [](const Match& pair) { return std::pair(pair.after, pair.before); });
  matching.only_before = unmatched(old);
  matching.only_after = unmatched(now);
  for (const Identity identity : {template_and_contents, template_of})
    append(matching.replaced, take_matches(identity, Among::unmatched, old, now));
  return matching;
}

}  // namespace wideload::baseline
