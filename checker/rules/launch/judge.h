// Judges a kernel's requirements at each of its launches.
//
// A requirement is met where the launcher's guard proves it. Otherwise the launcher's inputs are varied until
// it fails, the kernel is run with them until a thread goes wrong, and the launcher's code tells whether its
// author expects such inputs. Without all three the requirement stays a contract, now the launcher's.
#pragma once

#include "analysis/context.h"
#include "rules/launch/binding.h"
#include "rules/launch/host.h"

namespace wideload::analysis {

/// Tells the simulation the numbers that all launches agree on. Call it before anything is judged.
void take_constant_arguments(Host& host, Context& context);

/// Fills `kernel.launches`, once all else is judged.
void judge_launches(Host& host, Context& context, KernelFacts& kernel);

}  // namespace wideload::analysis
