#pragma once

#include "cli/arguments.h"
#include "cli/units.h"
#include "rules/analyse.h"

namespace wideload::cli {

/// The command line and wideload.toml together, and the ways to read inputs under them.
class Session {
 public:
  explicit Session(const Arguments& arguments);

  const project::Config& config() const { return config_; }

  /// The inputs of the command line, with the configured flags and architectures.
  project::Request request() const;

  Survey inventory() const;
  Survey views() const;

  /// Gives each kernel a verdict, and a record for comparing it if one is wanted.
  Survey judge(const project::Request& request, input::Needs needs, bool keeps_records) const;

  /// Adds an error for each --assume or [[kernel]] table that is meant for these kernels, and fits none.
  void check_settings(const project::Request& request, Survey& judged) const;

 private:
  analysis::Launches launches() const;
  bool covers_configuration(const project::Request& request) const;

  const Arguments& arguments_;
  analysis::Launch launch_;
  project::Config config_;
};

}  // namespace wideload::cli
