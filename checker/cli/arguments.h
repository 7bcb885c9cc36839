#pragma once

#include <string>
#include <variant>
#include <vector>

namespace wideload::cli {

enum class ExitStatus { clean = 0, findings = 1, failure = 2 };

struct Arguments {
  enum class Command { inspect, check, diff, baseline, rule };
  /// What may differ between the two sides of a diff.
  struct Side {
    std::string arch, nvcc;

    bool operator==(const Side&) const = default;
  };

  Command command = Command::inspect;
  std::vector<std::string> inputs;
  std::string build, config, baseline, nvcc;
  std::string sass = "auto";
  unsigned jobs = 0;
  Side before, after;
  std::vector<std::string> archs;
  std::vector<std::string> nvcc_flags;
  std::string format = "text";
  std::vector<std::string> assumptions;
  std::string block;
  bool strict = false, lists_open = false, skips_host = false;
  int line = 0;
  std::string rule;
};

/// A status instead means that help, the version or a usage error has been printed.
std::variant<Arguments, ExitStatus> parse_arguments(std::vector<std::string> words);

}  // namespace wideload::cli
