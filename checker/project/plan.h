// From what the user named to the units that are to be read.
#pragma once

#include <string>
#include <vector>

#include "input/unit.h"
#include "project/config.h"
#include "project/flags.h"

namespace wideload::project {

struct Request {
  std::vector<std::string> inputs{};
  std::string build{};  ///< A build directory or its database. Sources among `inputs` then select from it.
  std::vector<std::string> archs{};
  std::vector<std::string> flags{};
  std::string compiler{};  ///< Empty for the build's own, or the nvcc on PATH.
  unsigned jobs = 0;
};

/// Something to tell the user about a file.
struct Message {
  std::string path, text;

  bool operator==(const Message&) const = default;
};

struct Plan {
  std::vector<input::Origin> units;
  std::vector<Message> remarks, errors;
  bool has_a_whole_build = false;  ///< No CUDA unit of some build was left out.
};

/// An input that fails adds an error, and stops no other.
Plan make_plan(const Request& request, const Config& config);

/// The nvcc that the request names, or the one on PATH.
std::string compiler_of(const Request& request);

/// The request's flags, sorted as a build's are.
BuildFlags given_flags(const Request& request);

/// What to say of the architectures that are checked, of those that are built.
std::string choice_among(const Targets& built, const Targets& chosen);

}  // namespace wideload::project
