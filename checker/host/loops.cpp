// A loop is run until one iteration stands for all. In `for (i = 0; i < n; ++i, p += ld)`, a trial run takes
// i from 0 to 1 and p to p + ld. The next starts from `i = k` and `p + k * ld`, for a new leaf k, and is kept
// because it ends at k + 1. A value that does not move so becomes unknown, and the loop is run again.
// A loop that ends within a few iterations, as `while (n % width != 0) width /= 2`, is then unrolled after
// all. So is one that doubles a constant until it passes a size.
#include <ranges>

#include "host/walk.h"
#include "prove/expansion.h"

namespace wideload::host {
namespace {

constexpr int max_runs_of_a_loop = 5, max_unrolled_iterations = 8;
constexpr int max_doublings = 64;
constexpr std::int64_t max_unrolled_steps = 20'000;

class Loop {
 public:
  Loop(Reader& reader, Walk& walk, const Function& function, int header, const State& entry)
      : reader_(reader),
        values_(reader.values),
        graph_(reader.graph),
        memory_(reader.memory),
        walk_(walk),
        function_(function),
        blocks_(reader.calls.flow_of(function).loops.at(header)),
        header_(header),
        entry_(entry) {}

  Edges run() {
    for (const Statement& phi : function_.blocks[header_].statements) {
      if (phi.kind == Statement::Kind::phi) starts_[phi.result.name] = walk_.frame.temporary(phi.result.name);
    }
    iteration_ = values_.leaf({Source::iteration}, "iteration", {});
    // A kernel that the loop picks is unknown while one run stands for all, and known once it is unrolled.
    Launches& launches = reader_.launches;
    const auto start_again = [&, start = launches.mark(), not_followed = launches.not_followed,
                              unseen = launches.launched_unseen] {
      launches.go_back_to(start);
      launches.not_followed = not_followed;
      launches.launched_unseen = unseen;
    };
    for (int run = 0; run < max_runs_of_a_loop; ++run) {
      start_again();
      auto exits = run_for_all(run == 0);
      if (!exits) continue;
      if (!may_be_short_ || reader_.iterations.size() > 1) return *std::move(exits);
      start_again();
      if (auto unrolled = unroll()) return *std::move(unrolled);
      start_again();
      exits = run_for_all(false);
      if (exits) return *std::move(exits);
    }
    throw GivenUp{analysis::Reason::past_call_limits};
  }

 private:
  // A phi's name, or a place.
  using Varying = std::pair<std::string, Place>;
  // The condition under which an iteration is the last, and the temporaries after it.
  using Ending = std::pair<Value, Temporaries>;
  struct Motion {
    Value start;
    Value step;  // None once it is known not to move evenly.
  };

  bool is_same_number(Value a, Value b) {
    analysis::Induction induction(graph_);
    analysis::Expansion expansion(graph_, induction);
    return !values_.is_whole(a) && !values_.is_whole(b) && expansion.of(a) == expansion.of(b);
  }

  Value after(const Motion& motion, Value iterations) {
    return graph_.binary(Op::add, motion.start, graph_.binary(Op::mul, motion.step, iterations));
  }

  // As a polynomial, `p + ld - p` is `ld`.
  Value difference(Value end, Value start) {
    if (values_.is_whole(end) || values_.is_whole(start)) return no_value;
    analysis::Induction induction(graph_);
    analysis::Expansion expansion(graph_, induction);
    return value_of(graph_, expansion.of(end).plus(expansion.of(start), -1), analysis::Atoms::as_signed);
  }

  Edges run_body(State state) {
    return walk_.run_blocks(blocks_, {{-1, header_, std::move(state)}}, header_);
  }

  State at_any_iteration() {
    State state = entry_;
    for (const auto& [varying, motion] : motions_) {
      const auto& [name, place] = varying;
      const Value value = motion.step == no_value ? values_.unknown() : after(motion, iteration_);
      if (name.empty()) memory_.write(state.contents, place, value);
      if (!name.empty()) walk_.frame.temporaries[name] = values_.number(value, function_.type_of(name));
    }
    return state;
  }

  // Returns whether a value went from `start` to `end` as the loop's motions said.
  bool observe(const Varying& varying, Value start, Value end, bool is_trial) {
    const auto [known, added] =
        motions_.try_emplace(varying, Motion{start, is_trial ? difference(end, start) : no_value});
    Motion& motion = known->second;
    if (added || motion.step == no_value) return !added;
    if (is_same_number(end, after(motion, graph_.binary_with(Op::add, iteration_, 1)))) return true;
    may_be_short_ |= graph_[motion.start].is_constant() && graph_[motion.step].is_constant();
    motion.step = no_value;
    return false;
  }

  // Nothing unless this run stands for all iterations.
  std::optional<Edges> run_for_all(bool is_trial) {
    State state = at_any_iteration();
    const int oldest_of_the_run = graph_.size();
    const auto written = std::ssize(memory_.written);
    reader_.iterations.push_back(iteration_);
    Edges exits = run_body(std::move(state));
    reader_.iterations.pop_back();
    Edges again = take_edges_to(header_, exits);
    if (again.empty()) return exits;

    bool is_settled = !is_trial;
    for (const auto& [name, end] : walk_.phis_of(header_, again))
      is_settled &= observe({name, {}}, starts_[name], end, is_trial);
    const State last = walk_.merged(std::move(again));
    std::set<Place> places(memory_.written.begin() + written, memory_.written.end());
    for (const auto& [varying, motion] : motions_) {
      if (varying.first.empty()) places.insert(varying.second);
    }
    places.erase(reader_.configuration);
    for (const Place& place : places) {
      if (place.object >= (memory_.is_variable(place.object) ? iteration_ : oldest_of_the_run)) continue;
      is_settled &= observe({"", place}, memory_.read(entry_.contents, place),
                            memory_.read(last.contents, place), is_trial);
    }
    if (!is_settled) return std::nullopt;
    const Value goes_on = reader_.paths.condition_of(last.path, entry_.path.size());
    for (int count = 0; count <= max_unrolled_iterations && !may_be_short_; ++count) {
      std::unordered_map<Value, Value> then{{iteration_, values_.constant(count)}};
      may_be_short_ = graph_[values_.rebuilt(goes_on, then)].is(0);
    }
    // A loop with one way out ends by it.
    if (exits.size() == 1) exits[0].state.path = entry_.path;
    return exits;
  }

  // Whether a phi has been doubled in each of so many iterations, as `size` in `while (size < n) size *= 2`.
  bool has_doubled(const Temporaries& phis, int iterations) {
    return std::ranges::any_of(phis, [&](const auto& phi) {
      const analysis::Node& start = graph_[starts_.at(phi.first)];
      return start.is_constant() && start.detail != 0 && graph_[phi.second].is(start.detail << iterations);
    });
  }

  // A temporary leaves the loop as the last iteration that ran has set it.
  void take_temporaries_from(const std::vector<Ending>& endings) {
    Temporaries& temporaries = walk_.frame.temporaries;
    if (!endings.empty()) temporaries = endings.back().second;
    for (const auto& [condition, then] : endings | std::views::reverse) {
      for (const auto& [name, value] : then)
        temporaries[name] = graph_.select(condition, value, temporaries[name]);
    }
  }

  // Nothing if it does not end soon.
  std::optional<Edges> unroll() {
    Edges exits;
    State state = entry_;
    Temporaries phis = starts_;
    std::vector<Ending> endings;
    const std::int64_t last_step =
        std::min(reader_.steps + max_unrolled_steps, reader_.last_step - max_unrolled_steps / 20);
    const Launches::Mark start = reader_.launches.mark();
    int last_iteration = max_unrolled_iterations;
    for (int iteration = 0; iteration <= last_iteration && reader_.steps < last_step; ++iteration) {
      if (iteration == max_unrolled_iterations && reader_.launches.mark() == start &&
          has_doubled(phis, iteration))
        last_iteration = max_doublings + 1;
      const std::size_t written = memory_.written.size();
      for (const auto& [name, value] : phis) walk_.frame.temporaries[name] = value;
      Edges out = run_body(std::move(state));
      Edges again = take_edges_to(header_, out);
      if (!out.empty())
        endings.emplace_back(
            reader_.paths.condition_of(reader_.paths.joined(paths_of(out)), entry_.path.size()),
            walk_.frame.temporaries);
      std::ranges::move(out, std::back_inserter(exits));
      Temporaries next = again.empty() ? Temporaries{} : walk_.phis_of(header_, again);
      // A size that has wrapped around to zero stays there, and the loop never ends.
      const bool is_stuck =
          iteration > max_unrolled_iterations && next == phis && memory_.written.size() == written;
      if (again.empty() || is_stuck) {
        take_temporaries_from(endings);
        return exits;
      }
      phis = std::move(next);
      state = walk_.merged(std::move(again));
    }
    return std::nullopt;
  }

  Reader& reader_;
  Values& values_;
  analysis::Graph& graph_;
  Memory& memory_;
  Walk& walk_;
  const Function& function_;
  const std::vector<int>& blocks_;
  const int header_;
  const State& entry_;
  Temporaries starts_;  // Of its phis.
  Value iteration_ = no_value;
  std::map<Varying, Motion> motions_;
  bool may_be_short_ = false;
};

}  // namespace

Edges run_loop(Reader& reader, Walk& walk, const Function& function, int header, const State& entry) {
  return Loop(reader, walk, function, header, entry).run();
}

}  // namespace wideload::host
