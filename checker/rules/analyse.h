#pragma once

#include <functional>

#include "input/unit.h"
#include "model/facts.h"
#include "model/launch.h"

namespace wideload::analysis {

/// How the kernel with this symbol is launched.
using Launches = std::function<Launch(std::string_view symbol)>;

/// Hands over the facts of one kernel at a time, so that they need not all be held.
void analyse_each(const input::Unit& unit, const Launches& launches,
                  const std::function<void(const KernelFacts&)>& use);

inline void analyse_unit(const input::Unit& unit, const Launch& launch,
                         const std::function<void(const KernelFacts&)>& use) {
  analyse_each(unit, [&](std::string_view) { return launch; }, use);
}

}  // namespace wideload::analysis
