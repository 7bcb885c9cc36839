#include "analysis/warp_view.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace wideload::analysis {

std::vector<WarpView> views_of_line(const KernelFacts& kernel, int line) {
  std::vector<WarpView> views;
  std::set<std::tuple<SourceLine, std::string, Direction, int, int, int>> seen;
  for (const AccessFacts& access : kernel.accesses) {
    if (!access.pattern && !access.pattern_unknown) continue;
    const Location at = kernel.locate(access.site);
    if (at.source.line != line && std::ranges::count(at.callers, line, &SourceLine::line) == 0) continue;
    const Pattern pattern = access.pattern.value_or(Pattern{});
    if (seen.emplace(at.source, access.object, access.direction, pattern.bytes, pattern.sectors,
                     pattern.passes)
            .second) {
      views.push_back({kernel.name, kernel.arch, at.source, access});
    }
  }
  return views;
}

}  // namespace wideload::analysis
