// The architectures that a command line compiles for, and the choice among them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wideload::project {

/// What `--arch` takes for every architecture that an input or a build has.
inline constexpr const char* every_arch = "all";

/// `-gencode arch=compute_75,code=sm_80` is {"sm_75", "sm_80", false}.
struct Target {
  std::string virtual_arch;  ///< What the source sees as __CUDA_ARCH__.
  std::string arch;          ///< What its PTX is assembled for.
  bool ships_ptx = false;

  bool operator==(const Target&) const = default;
};

using Targets = std::vector<Target>;

/// Of two architectures, whether the first is for an earlier card. sm_90 comes before sm_90a.
bool is_older(const std::string& first, const std::string& second);

/// From the values of nvcc's -arch and -code. `code` may be a list, or empty.
Targets targets_of(std::string_view arch, std::string_view code);

/// From the value of -gencode.
Targets targets_of(std::string_view gencode);

/// A target for each of `wanted`: the one in `built` that such a card runs, or else that card's own. With
/// none wanted, it is the newest that ships PTX, or else the newest. An empty target leaves it to the
/// compiler.
Targets choose_targets(const Targets& built, const std::vector<std::string>& wanted);

}  // namespace wideload::project
