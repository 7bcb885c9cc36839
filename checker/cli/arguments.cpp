#include "cli/arguments.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "input/toolchain.h"
#include "project/targets.h"
#include "support/text.h"

namespace wideload::cli {
namespace {

std::string check_arch(const std::string& arch) {
  return input::is_arch(arch) || arch == project::every_arch
             ? ""
             : "'" + arch + "' is not an architecture such as sm_90";
}

template <class Target>
void add_arch(CLI::App& command, const std::string& name, Target& target, const std::string& help) {
  command.add_option(name, target, help)
      ->allow_extra_args(false)
      ->check(CLI::Validator(check_arch, ""))
      ->type_name("sm_NN");
}

void add_format(CLI::App& command, Arguments& arguments, const std::vector<std::string>& formats) {
  command.add_option("--format", arguments.format, "Output format")->check(CLI::IsMember(formats));
}

void add_input_options(CLI::App& command, Arguments& arguments) {
  command.add_option("input", arguments.inputs, "CUDA sources, PTX, binaries or directories")
      ->type_name("PATH");
  command
      .add_option("-p", arguments.build,
                  "A directory with compile_commands.json, or a script that builds a PyTorch extension")
      ->type_name("BUILD");
  add_arch(command, "--arch", arguments.archs,
           "Architecture, repeatable, or all (default: the input's own, or sm_90)");
  command.add_option("--config", arguments.config, "Instead of the nearest wideload.toml")->type_name("FILE");
  command.add_option("--nvcc", arguments.nvcc, "The nvcc to compile with")->type_name("PATH");
  command.add_option("-j,--jobs", arguments.jobs, "Units read at once (default: one for each processor)")
      ->check(CLI::PositiveNumber.description(""));
  command
      .add_option("--assume", arguments.assumptions,
                  "A fact about a parameter, repeatable: ld=1001, 'n%4==0'")
      ->allow_extra_args(false)
      ->type_name("FACT");
  command.add_option("--block", arguments.block, "The block's shape: 256, 32,8")->type_name("X[,Y[,Z]]");
  command.add_flag("--no-host", arguments.skips_host, "Do not read the host code for its launches");
  command.footer("Everything after -- is passed to nvcc.");
}

}  // namespace

std::variant<Arguments, ExitStatus> parse_arguments(std::vector<std::string> words) {
  Arguments arguments;
  const auto separator = std::ranges::find(words, "--");
  if (separator != words.end()) arguments.nvcc_flags.assign(separator + 1, words.end());
  words.erase(separator, words.end());

  CLI::App app("Finds memory-access faults in CUDA code, with no GPU.", "wideload");
  app.set_version_flag("--version", "wideload " WIDELOAD_VERSION);
  app.require_subcommand(1);
  app.failure_message([](const CLI::App*, const CLI::Error& error) {
    return "wideload: error: " + printable(error.what()) + "\nRun with --help for the usage.\n";
  });

  CLI::App& inspect = *app.add_subcommand("inspect", "List every access, with its width in PTX and in SASS");
  add_input_options(inspect, arguments);
  add_format(inspect, arguments, {"text", "json"});
  inspect.add_option("--line", arguments.line, "Draw a warp's lanes for the accesses on this source line")
      ->check(CLI::PositiveNumber.description(""));

  CLI::App& check = *app.add_subcommand("check", "Report faults");
  add_input_options(check, arguments);
  check.add_flag("--strict", arguments.strict, "Fail on notes too");
  check.add_flag("--not-judged", arguments.lists_open, "List by line the questions that were left open");
  const std::vector<std::string> formats{"text", "json", "sarif", "github"};
  add_format(check, arguments, formats);
  check.add_option("--baseline", arguments.baseline, "Report only findings that it lacks")->type_name("FILE");
  check
      .add_option("--sass", arguments.sass, "Whether PTX is assembled; auto spares over 8 MiB without lines")
      ->check(CLI::IsMember({"auto", "always", "never"}));

  CLI::App& diff = *app.add_subcommand("diff", "Report what got narrower or stricter from OLD to NEW");
  add_input_options(diff, arguments);
  diff.get_option("input")->description("OLD, then NEW: sources, PTX, binaries, directories or baselines");
  add_format(diff, arguments, formats);
  add_arch(diff, "--old-arch", arguments.before.arch, "The architecture of OLD");
  add_arch(diff, "--new-arch", arguments.after.arch, "The architecture of NEW");
  diff.add_option("--old-nvcc", arguments.before.nvcc, "The nvcc for OLD")->type_name("PATH");
  diff.add_option("--new-nvcc", arguments.after.nvcc, "The nvcc for NEW")->type_name("PATH");

  CLI::App& baseline =
      *app.add_subcommand("baseline", "Save widths, requirements and findings for diff and check");
  add_input_options(baseline, arguments);
  baseline.add_option("-o,--output", arguments.baseline, "Default: as configured, or wideload-baseline.json")
      ->type_name("FILE");

  CLI::App& rule = *app.add_subcommand("rule", "Explain a rule, or list them all");
  rule.add_option("name", arguments.rule, "The rule's name");

  try {
    std::ranges::reverse(words);  // CLI11 takes them from the back.
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitStatus::clean : ExitStatus::failure;
  }
  if (check.parsed()) arguments.command = Arguments::Command::check;
  if (diff.parsed()) arguments.command = Arguments::Command::diff;
  if (baseline.parsed()) arguments.command = Arguments::Command::baseline;
  if (rule.parsed()) arguments.command = Arguments::Command::rule;
  return arguments;
}

}  // namespace wideload::cli
