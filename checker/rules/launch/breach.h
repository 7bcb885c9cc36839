// Looks for the cause of one requirement that a launch does not prove.
#pragma once

#include "rules/launch/binding.h"
#include "rules/launch/demands.h"

namespace wideload::analysis {

/// With its launch and its launcher filled in.
Breach breach_at(const Binding& binding, Breach::Topic topic, int access);

/// `contracts` holds where the launch meets the kernel's other requirements.
Breach search_for_breach(Host& host, Binding& binding, Context& context, const Demand& demand,
                         const Requirement& missing, Value contracts);

}  // namespace wideload::analysis
