#include "cli/commands.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "baseline/accepted.h"
#include "baseline/compare.h"
#include "baseline/file.h"
#include "cli/session.h"
#include "project/database.h"
#include "report/annotations.h"
#include "report/check_text.h"
#include "report/diff_text.h"
#include "report/inventory_text.h"
#include "report/json.h"
#include "report/manual.h"
#include "report/picture.h"
#include "rules/ranking.h"
#include "support/error.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace wideload::cli {
namespace {

constexpr const char* default_baseline = "wideload-baseline.json";

struct Outcome {
  std::string report;
  std::vector<std::string> errors{};
  std::vector<std::string> remarks{};
  bool has_findings = false;
};

report::Style style() { return report::Style::for_stream(STDOUT_FILENO); }

// The part that `member` names, of every kernel.
template <class Part>
std::vector<Part> take_all(Survey& survey, Part Examined::* member) {
  std::vector<Part> parts;
  parts.reserve(survey.kernels.size());
  for (Examined& kernel : survey.kernels) parts.push_back(std::move(kernel.*member));
  return parts;
}

Outcome inspect(const Arguments& arguments, const Session& session) {
  Survey survey = session.inventory();
  const auto kernels = take_all(survey, &Examined::inventory);
  return {arguments.format == "json" ? report::inventory_json(kernels, survey.errors)
                                     : report::inventory_text(kernels, style()),
          survey.errors, survey.remarks};
}

Outcome draw(const Arguments& arguments, const Session& session) {
  Survey survey = session.views();
  std::vector<analysis::WarpView> views;
  for (Examined& kernel : survey.kernels) std::ranges::move(kernel.views, std::back_inserter(views));
  if (views.empty() && survey.errors.empty()) {
    throw Error(
        "{}: line {} has no access to global or shared memory; leave out --line to list those that do",
        arguments.inputs.empty() ? arguments.build : join(arguments.inputs, ", "), arguments.line);
  }
  return {arguments.format == "json" ? report::views_json(views, survey.errors)
                                     : report::pictures(views, style()),
          survey.errors, survey.remarks};
}

std::string annotations(const Arguments& arguments, const rules::Findings& findings, const Outcome& outcome) {
  return (arguments.format == "sarif" ? report::sarif : report::github)(findings, outcome.errors,
                                                                        outcome.remarks);
}

rules::Verdict verdict_beyond(const baseline::Kernels& known, Survey& survey) {
  const baseline::Accepted accepted(known);
  rules::Findings all;
  for (Examined& kernel : survey.kernels) {
    std::ranges::move(kernel.verdict.findings, std::back_inserter(all));
    kernel.verdict.findings = accepted.new_findings(kernel.record);
  }
  rules::Verdict verdict = rules::combine(take_all(survey, &Examined::verdict));
  verdict.known = static_cast<int>(rules::one_per_cause(std::move(all)).size() - verdict.findings.size());
  return verdict;
}

baseline::Kernels read_baseline(const std::string& path, Outcome& outcome) {
  baseline::Kernels kernels = baseline::read_baseline(path);
  if (!kernels.empty() && kernels.front().version < baseline::current_version) {
    outcome.remarks.push_back(
        fmt::format("{}: is of version {}, so what this release is the first to find counts as new; run "
                    "`wideload baseline` on the accepted code to upgrade it",
                    path, kernels.front().version));
  }
  return kernels;
}

report::OpenLines open_lines(const Survey& survey) {
  report::OpenLines all;
  for (const Examined& kernel : survey.kernels) {
    for (const auto& [line, count] : kernel.open) all[line] += count;
  }
  return all;
}

Outcome check(const Arguments& arguments, const Session& session) {
  const std::string& path = arguments.baseline.empty() ? session.config().baseline : arguments.baseline;
  const bool has_baseline = !path.empty();
  Outcome outcome;
  const baseline::Kernels known = has_baseline ? read_baseline(path, outcome) : baseline::Kernels{};
  const input::Needs needs{.sass_without_lines = arguments.sass == "always",
                           .sass = arguments.sass != "never"};
  Survey survey = session.judge(session.request(), needs, has_baseline);
  session.check_settings(session.request(), survey);
  rules::Verdict verdict =
      has_baseline ? verdict_beyond(known, survey) : rules::combine(take_all(survey, &Examined::verdict));
  verdict.findings = rules::for_reading(std::move(verdict.findings));

  outcome.errors = survey.errors;
  std::ranges::copy(survey.remarks, std::back_inserter(outcome.remarks));
  for (const auto& [input, count] : survey.without_ptx) {
    outcome.errors.push_back(
        fmt::format("{}: holds no PTX to analyse for {}; build it with -lineinfo, or give its source", input,
                    counted(count, "kernel")));
  }
  const bool is_strict = arguments.strict || session.config().strict;
  outcome.has_findings =
      std::ssize(verdict.findings) > (is_strict ? 0 : verdict.count(rules::Severity::note));
  if (arguments.format == "json") {
    outcome.report = report::check_json(verdict, open_lines(survey), outcome.errors);
  } else if (arguments.format != "text") {
    outcome.report = annotations(arguments, verdict.findings, outcome);
  } else if (!verdict.kernels.empty()) {
    outcome.report = report::check_text(verdict, open_lines(survey), style());
  }
  return outcome;
}

// Settings are written for the present code, so they need not fit the old.
enum class Age { old, present };

baseline::Kernels records(const Session& session, const project::Request& request, Age age,
                          Outcome& outcome) {
  Survey survey = session.judge(request, {.inventory = true}, true);
  if (age == Age::present) session.check_settings(request, survey);
  std::ranges::move(survey.errors, std::back_inserter(outcome.errors));
  for (const std::string& remark : survey.remarks) {
    if (std::ranges::count(outcome.remarks, remark) == 0) outcome.remarks.push_back(remark);
  }
  return take_all(survey, &Examined::record);
}

Outcome save_baseline(const Arguments& arguments, const Session& session) {
  std::string path = arguments.baseline.empty() ? session.config().baseline : arguments.baseline;
  if (path.empty()) path = default_baseline;
  Outcome outcome;
  const baseline::Kernels kernels = records(session, session.request(), Age::present, outcome);
  if (outcome.errors.empty()) {
    baseline::write_baseline(path, kernels);
    outcome.report = fmt::format("{}: {}\n", printable(path), counted(std::ssize(kernels), "kernel"));
  } else {
    outcome.errors.push_back(path + ": not written, since it would not be whole");
  }
  return outcome;
}

baseline::Kernels side_of_diff(project::Request request, const Arguments::Side& side, Age age,
                               const Session& session, Outcome& outcome) {
  const std::filesystem::path only = request.inputs.size() == 1 ? request.inputs.front() : "";
  if ((extension_of(only) == ".json" && only.filename() != project::database_name) ||
      (!only.empty() && only == session.config().baseline)) {
    baseline::Kernels kernels = read_baseline(only, outcome);
    std::erase_if(kernels, [&](const baseline::Kernel& kernel) {
      return input::is_arch(side.arch) && kernel.arch != side.arch;
    });
    return kernels;
  }
  if (!side.arch.empty()) request.archs = {side.arch};
  if (!side.nvcc.empty()) request.compiler = side.nvcc;
  return records(session, request, age, outcome);
}

Outcome diff(const Arguments& arguments, const Session& session) {
  project::Request old = session.request(), now = old;
  if (old.inputs.size() + (old.build.empty() ? 0 : 1) > 1) {
    old.inputs.resize(1);
    old.build.clear();
    now.inputs.erase(now.inputs.begin());
  } else if (arguments.before == arguments.after) {
    if (session.config().baseline.empty())
      throw Error("diff takes OLD and NEW; or one input, and another architecture or nvcc for each side");
    old.inputs = {session.config().baseline};
    old.build.clear();
  }
  Outcome outcome;
  const baseline::Kernels before = side_of_diff(old, arguments.before, Age::old, session, outcome);
  const baseline::Kernels after = side_of_diff(now, arguments.after, Age::present, session, outcome);
  const baseline::Comparison comparison = baseline::compare(before, after);
  if (comparison.compared == 0 && outcome.errors.empty())
    outcome.errors.emplace_back("the two sides have no kernel in common, so nothing was compared");
  outcome.has_findings = !comparison.regressions.empty();
  if (arguments.format == "json") {
    outcome.report = report::diff_json(comparison, outcome.errors);
  } else if (arguments.format != "text") {
    Outcome noted = outcome;
    for (const auto& kernel : comparison.only_before)
      noted.remarks.push_back("only in the old: " + kernel.kernel);
    for (const auto& kernel : comparison.only_after)
      noted.remarks.push_back("only in the new: " + kernel.kernel);
    outcome.report = annotations(arguments, comparison.regressions, noted);
  } else if (!before.empty() && !after.empty()) {
    outcome.report = report::diff_text(comparison, style());
  }
  return outcome;
}

// Whoever asked for a format gets it, also from a run that could not start.
Outcome failed(const Arguments& arguments, const std::string& error) {
  Outcome outcome{"", {error}};
  if (arguments.format == "sarif" || arguments.format == "github") {
    outcome.report = annotations(arguments, {}, outcome);
  } else if (arguments.format != "json") {
    return outcome;
  } else if (arguments.command == Arguments::Command::check) {
    outcome.report = report::check_json({}, {}, outcome.errors);
  } else if (arguments.command == Arguments::Command::diff) {
    outcome.report = report::diff_json({}, outcome.errors);
  } else {
    outcome.report = arguments.line > 0 ? report::views_json({}, outcome.errors)
                                        : report::inventory_json({}, outcome.errors);
  }
  return outcome;
}

Outcome outcome_of(const Arguments& arguments) try {
  using Command = Arguments::Command;
  if (arguments.command == Command::rule)
    return {arguments.rule.empty() ? report::rule_list() : report::rule_section(arguments.rule)};
  if (arguments.inputs.empty() && arguments.build.empty()) throw Error("name an input, or a build with -p");
  const Session session(arguments);
  if (arguments.command == Command::check) return check(arguments, session);
  if (arguments.command == Command::diff) return diff(arguments, session);
  if (arguments.command == Command::baseline) return save_baseline(arguments, session);
  return arguments.line > 0 ? draw(arguments, session) : inspect(arguments, session);
} catch (const std::exception& error) {
  return failed(arguments, error.what());
}

void print_messages(std::string_view label, const std::vector<std::string>& messages) {
  for (const std::string& text : messages) {
    const std::string message = fmt::format("wideload: {}: {}", label, text);
    // If this fails there is nowhere left to say so, and the status still tells the outcome.
    for (const auto line : split(message, '\n')) std::fputs((printable(line) + "\n").c_str(), stderr);
  }
}

}  // namespace

ExitStatus run(const Arguments& arguments) {
  catch_interrupts();
  Outcome outcome = outcome_of(arguments);
  std::ignore = hold_interrupts();  // What an interrupt made fail is no error to report.
  print_messages("note", outcome.remarks);
  std::fwrite(outcome.report.data(), 1, outcome.report.size(), stdout);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    outcome.errors.emplace_back("cannot write the report");
  print_messages("error", outcome.errors);
  if (!outcome.errors.empty()) return ExitStatus::failure;
  return outcome.has_findings ? ExitStatus::findings : ExitStatus::clean;
}

}  // namespace wideload::cli
