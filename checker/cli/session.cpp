#include "cli/session.h"

#include <fmt/core.h>

#include <algorithm>

#include "host/launches.h"
#include "project/filter.h"
#include "support/text.h"

namespace wideload::cli {
namespace {

// A unit's launches are counted with its first kernel.
void count_launches(const input::Unit& unit, Examined& first, bool lists_open) {
  std::map<SourceLine, analysis::Reason> lost;
  if (unit.has_unread_host) lost[{unit.path}] = analysis::Reason::unread_host;
  if (unit.host) {
    std::set<SourceLine> sites;
    for (const host::Launch& launch : unit.host->followed) sites.insert(launch.site);
    first.verdict.launches = static_cast<int>(sites.size());
    lost = unit.host->not_followed;
  }
  for (const auto& [site, reason] : lost) {
    ++first.verdict.gaps[{analysis::Question::launch, reason}];
    if (lists_open)
      ++first.open[{.source = site,
                    .kernel = "",
                    .access = "",
                    .question = analysis::Question::launch,
                    .reason = reason}];
  }
}

// In a whole build, a kernel that no other unit names has only its own unit's launches.
void drop_met_findings(Survey& judged) {
  for (Examined& kernel : judged.kernels) {
    if (!judged.foreign || judged.foreign->contains(kernel.symbol)) continue;
    kernel.verdict.drop_met();
    std::erase_if(kernel.record.findings,
                  [](const baseline::Finding& known) { return known.finding.is_met; });
  }
}

}  // namespace

Session::Session(const Arguments& arguments)
    : arguments_(arguments), launch_(analysis::parse_launch(arguments.block, arguments.assumptions)) {
  // Of `diff OLD NEW`, the new side says how both are read.
  const bool is_diff = arguments.command == Arguments::Command::diff;
  const std::vector<std::string>& inputs = arguments.inputs;
  const bool starts_at_build = inputs.empty() || (is_diff && !arguments.build.empty());
  const std::string& start = starts_at_build ? arguments.build : is_diff ? inputs.back() : inputs.front();
  const auto file =
      arguments.config.empty() ? project::find_config(start) : std::filesystem::path(arguments.config);
  if (file) config_ = project::read_config(*file);
}

project::Request Session::request() const {
  project::Request request{
      arguments_.inputs, arguments_.build, arguments_.archs.empty() ? config_.archs : arguments_.archs,
      config_.flags,     arguments_.nvcc,  arguments_.jobs};
  request.flags.insert(request.flags.end(), arguments_.nvcc_flags.begin(), arguments_.nvcc_flags.end());
  return request;
}

analysis::Launches Session::launches() const {
  return [this](std::string_view symbol) { return config_.launch_of(symbol, launch_); };
}

Survey Session::inventory() const {
  return survey(request(), config_, {.facts = false, .inventory = true}, [](const input::Unit& unit) {
    std::vector<Examined> kernels;
    for (analysis::KernelInventory& kernel : analysis::take_inventory(unit))
      kernels.push_back({.symbol = kernel.symbol, .inventory = std::move(kernel)});
    return kernels;
  });
}

Survey Session::views() const {
  return survey(request(), config_, {.host = !arguments_.skips_host}, [&](const input::Unit& unit) {
    std::vector<Examined> kernels;
    analysis::analyse_each(unit, launches(), [&](const analysis::KernelFacts& facts) {
      kernels.push_back({.symbol = facts.symbol, .views = analysis::views_of_line(facts, arguments_.line)});
    });
    return kernels;
  });
}

Survey Session::judge(const project::Request& request, input::Needs needs, bool keeps_records) const {
  needs.host = !arguments_.skips_host;
  Survey judged = survey(request, config_, needs, [&](const input::Unit& unit) {
    std::map<std::string, analysis::KernelInventory> inventories;
    if (needs.inventory) {
      for (const analysis::KernelInventory& kernel : analysis::take_inventory(unit))
        inventories.emplace(kernel.symbol, kernel);
    }
    input::Sources sources;
    std::vector<Examined> kernels;
    analysis::analyse_each(unit, launches(), [&](const analysis::KernelFacts& facts) {
      const SourceLine start = facts.locate(facts.site).source;
      if (config_.excludes(start.file)) return;
      Examined& kernel = kernels.emplace_back(Examined{facts.symbol});
      kernel.verdict.add(
          facts, [&](rules::Finding& finding) { return project::fate_of(finding, start, config_, sources); });
      if (keeps_records) kernel.record = baseline::record_of(facts, kernel.verdict, sources);
      kernel.record.has_launches |= unit.has_unread_host;
      if (const auto inventory = inventories.find(facts.symbol); inventory != inventories.end())
        baseline::add_widest(kernel.record, inventory->second);
      if (arguments_.lists_open) kernel.open = report::open_lines_of(facts);
    });
    if (!kernels.empty()) count_launches(unit, kernels.front(), arguments_.lists_open);
    return kernels;
  });
  drop_met_findings(judged);
  return judged;
}

// Whether the configuration can have been written for no other kernels than those of this run.
bool Session::covers_configuration(const project::Request& request) const {
  if (!arguments_.config.empty() || request.inputs.empty()) return true;
  return std::ranges::any_of(
      request.inputs, [&](const std::string& input) { return project::is_within(config_.file, input); });
}

// A misspelt name must not pass for a fact that holds.
void Session::check_settings(const project::Request& request, Survey& judged) const {
  const auto is_unused = [&](const analysis::Assumption& fact, const project::KernelSettings* settings) {
    bool has_kernel = false;
    for (const Examined& kernel : judged.kernels) {
      if (settings != nullptr && !settings->applies_to(kernel.symbol)) continue;
      if (std::ranges::count(kernel.verdict.kernels.front().assumable, fact.name) != 0) return false;
      has_kernel = true;
    }
    return has_kernel;
  };
  for (const analysis::Assumption& fact : launch_.assumptions) {
    if (is_unused(fact, nullptr))
      judged.errors.push_back(fmt::format("--assume: no kernel has a parameter named '{}'", fact.name));
  }
  const bool is_whole = judged.errors.empty() && covers_configuration(request);
  for (const project::KernelSettings& settings : config_.kernels) {
    if (std::ranges::none_of(judged.kernels,
                             [&](const Examined& kernel) { return settings.applies_to(kernel.symbol); })) {
      (is_whole ? judged.errors : judged.remarks)
          .push_back(fmt::format("{}: the [[kernel]] table '{}' matches no kernel{}",
                                 shown_path(config_.file), settings.pattern, is_whole ? "" : " of this run"));
    }
    // No error, since one file serves for sources and for binaries that have lost their names.
    for (const analysis::Assumption& fact : settings.launch.assumptions) {
      if (!is_unused(fact, &settings)) continue;
      judged.remarks.push_back(fmt::format("{}: no kernel '{}' has a parameter named '{}'",
                                           shown_path(config_.file), settings.pattern, fact.name));
    }
  }
}

}  // namespace wideload::cli
