// What the analysis could neither prove nor show, and why.
#pragma once

#include <array>
#include <string_view>

#include "support/memory.h"

namespace wideload::analysis {

enum class Question {
  alignment,
  pattern,  ///< Sectors and banks.
  bounds,   ///< Of an array whose size is known.
  widths,   ///< And local memory: what only SASS tells.
  calls,
  everything,  ///< But local memory.
  launch,
};

enum class Reason {
  loaded_data,
  not_followed,
  not_reached,
  unknown_space,
  unknown_place,
  outside_its_array,
  unknown_launch,
  not_bounded,
  tensor_map,
  texture,
  tensor_memory,
  matrix_descriptor,
  unknown_instruction,
  irreducible_flow,
  opaque_call,
  past_call_limits,
  debug_build,
  not_assembled,
  no_ptx,
  unread_host,
  kernel_in_memory,
  exception_handler,
};

struct Wording {
  std::string_view id;  ///< Stays the same from release to release, so files may hold it.
  std::string_view text;
};

/// In the order of the enumerators.
inline constexpr std::array question_wordings{
    Wording{"alignment", "alignment"}, Wording{"pattern", "sectors and banks"},
    Wording{"bounds", "bounds"},       Wording{"widths", "widths and local memory"},
    Wording{"calls", "calls"},         Wording{"everything", "all but local memory"},
    Wording{"launch", "launches"}};

inline constexpr std::array reason_wordings{
    Wording{"loaded-data", "data-dependent addresses"},
    Wording{"not-followed", "address arithmetic that was not followed"},
    Wording{"not-reached", "paths that no input was found for"},
    Wording{"unknown-space", "pointers into an unknown space"},
    Wording{"unknown-place", "variables whose place is not known"},
    Wording{"outside-its-array", "addresses outside their array in every launch tried"},
    Wording{"unknown-launch", "block or grid shapes that are not declared"},
    Wording{"not-bounded", "indices whose range was not proved"},
    Wording{"tensor-map", "tensor-map copies"},
    Wording{"texture", "textures and surfaces"},
    Wording{"tensor-memory", "tensor memory"},
    Wording{"matrix-descriptor", "operands that a matrix descriptor places"},
    Wording{"unknown-instruction", "instructions or forms of address that are not known"},
    Wording{"irreducible-flow", "loops with several entries"},
    Wording{"opaque-call", "external, indirect or recursive functions"},
    Wording{"past-call-limits", "functions past the limits on depth and size"},
    Wording{"debug-build", "a debug build, -G"},
    Wording{"not-assembled", "PTX that was not assembled"},
    Wording{"no-ptx", "kernels without PTX"},
    Wording{"unread-host", "units whose host code could not be read"},
    Wording{"kernel-in-memory", "kernels that a table or a caller's pointer names"},
    Wording{"exception-handler", "handlers of exceptions"}};

/// Why an access of this kind has no address to judge.
inline Reason why_no_address(AccessKind kind, Space space) {
  if (kind == AccessKind::tensor_copy && space == Space::global) return Reason::tensor_map;
  if (kind == AccessKind::texture) return Reason::texture;
  if (kind == AccessKind::tensor_memory) return Reason::tensor_memory;
  if (kind == AccessKind::matrix_descriptor) return Reason::matrix_descriptor;
  return kind == AccessKind::unknown ? Reason::unknown_instruction : Reason::irreducible_flow;
}

inline Wording wording_of(Question question) { return question_wordings[static_cast<int>(question)]; }
inline Wording wording_of(Reason reason) { return reason_wordings[static_cast<int>(reason)]; }

}  // namespace wideload::analysis
