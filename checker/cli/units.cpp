#include "cli/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "cli/progress.h"
#include "host/launches.h"
#include "support/parallel.h"
#include "support/text.h"

namespace wideload::cli {
namespace {

using project::Message;

// ptxas takes about three seconds for each MB.
constexpr std::uintmax_t most_ptx_to_assemble = 8 << 20;

struct Job {
  input::Origin origin;
  std::vector<Examined> kernels{};
  std::vector<std::string> remarks{};
  std::string error{};
  std::vector<std::string> kernels_without_ptx{};
  std::set<std::string> foreign{};
  bool has_ptx = false, has_kernel = false, hides_launches = false;

  std::string name() const { return input::name_of_member(origin.path, origin.member); }
};

void run(std::vector<Job>& jobs, unsigned threads, const project::Config& config, const input::Needs& needs,
         const Examine& examine) {
  // The largest go first, so that none is left to run alone.
  std::vector<std::size_t> order(jobs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t index) { return jobs[index].origin.ptx_bytes; });
  Progress progress(jobs.size());
  in_parallel(jobs.size(), threads, [&](std::size_t next) {
    Job& job = jobs[order[next]];
    try {
      input::Unit unit = input::load_unit(job.origin, needs);
      const auto is_excluded = [&](const std::string& file) { return config.excludes(file); };
      unit.ptx.lines.exclude(is_excluded);
      unit.sass.lines.exclude(is_excluded);
      job.has_kernel = input::has_kernel(unit);
      job.kernels_without_ptx = unit.kernels_without_ptx;
      job.has_ptx = !unit.ptx.functions.empty();
      job.remarks = unit.remarks;
      job.hides_launches = unit.has_unread_host || job.origin.kind != input::Origin::Kind::source;
      if (unit.host) job.foreign = unit.host->foreign;
      job.kernels = examine(unit);
    } catch (const std::exception& error) {
      job.error = error.what();
    }
    job.origin.fatbin.reset();
    progress.advance();
  });
}

// With -rdc a binary holds each kernel twice: as it was compiled, and as it was linked.
void drop_linked_copies(std::vector<Job>& jobs) {
  std::vector<Job*> best_first;
  best_first.reserve(jobs.size());
  for (Job& job : jobs) best_first.push_back(&job);
  std::ranges::stable_sort(
      best_first, {}, [](const Job* job) { return std::pair(job->origin.may_be_linked, !job->has_ptx); });
  std::set<std::tuple<std::string, int, std::string>> seen;
  for (Job* job : best_first) {
    const input::Origin& origin = job->origin;
    const auto key = [&](const std::string& symbol) {
      return std::tuple(origin.path, input::generation_of(origin.options.arch), symbol);
    };
    if (origin.may_be_linked)
      std::erase_if(job->kernels_without_ptx,
                    [&](const std::string& symbol) { return seen.contains(key(symbol)); });
    std::erase_if(job->kernels, [&](const Examined& kernel) {
      return !seen.insert(key(kernel.symbol)).second && origin.may_be_linked;
    });
  }
}

// A remark that holds for many files is made once.
std::vector<std::string> folded(const std::vector<Message>& remarks) {
  std::map<std::string, std::set<std::string>> paths;
  for (const Message& remark : remarks) paths[remark.text].insert(remark.path);
  std::vector<std::string> lines;
  for (const auto& [path, text] : remarks) {
    const auto others = std::ssize(paths[text]) - 1;
    if (others >= 0)
      lines.push_back(
          fmt::format("{}{}: {}", path, others > 0 ? " and " + counted(others, "other file") : "", text));
    paths[text].clear();
  }
  return lines;
}

}  // namespace

Survey survey(const project::Request& request, const project::Config& config, input::Needs needs,
              const Examine& examine) {
  project::Plan plan = project::make_plan(request, config);
  std::vector<Job> jobs;
  std::uintmax_t ptx_bytes = 0;
  for (input::Origin& origin : plan.units) {
    ptx_bytes += origin.ptx_bytes;
    jobs.push_back({std::move(origin)});
  }
  needs.sass_without_lines |= ptx_bytes <= most_ptx_to_assemble;
  run(jobs, request.jobs, config, needs, examine);
  drop_linked_copies(jobs);

  Survey all;
  const bool has_kernel = std::ranges::any_of(jobs, &Job::has_kernel);
  for (Job& job : jobs) {
    if (!job.error.empty()) {
      plan.errors.push_back({job.name(), job.error});
    } else if (!job.has_kernel && !job.origin.was_found) {
      (has_kernel ? plan.remarks : plan.errors)
          .push_back({job.name(),
                      "holds no kernel; a template is only compiled where it is launched or instantiated"});
    }
    for (const std::string& remark : job.remarks) plan.remarks.push_back({job.origin.path, remark});
    if (!job.kernels_without_ptx.empty()) all.without_ptx[job.name()] += std::ssize(job.kernels_without_ptx);
    std::ranges::move(job.kernels, std::back_inserter(all.kernels));
  }
  if (all.kernels.empty() && all.without_ptx.empty() && plan.errors.empty()) {
    plan.errors.push_back(
        {request.inputs.empty() ? request.build : join(request.inputs, ", "),
         config.excluded.empty() ? "holds no kernel" : "holds no kernel that is not excluded"});
  }
  if (plan.has_a_whole_build && plan.errors.empty() && std::ranges::none_of(jobs, &Job::hides_launches)) {
    all.foreign.emplace();
    for (Job& job : jobs) all.foreign->merge(job.foreign);
  }
  all.remarks = folded(plan.remarks);
  plan.errors.erase(std::unique(plan.errors.begin(), plan.errors.end()), plan.errors.end());
  for (const auto& [path, text] : plan.errors) all.errors.push_back(fmt::format("{}: {}", path, text));
  return all;
}

}  // namespace wideload::cli
