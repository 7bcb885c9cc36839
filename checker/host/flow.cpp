#include "host/flow.h"

#include <algorithm>

namespace wideload::host {
namespace {

using analysis::Value;
using Edges = std::vector<std::vector<int>>;

constexpr std::size_t max_paths = 64;

std::vector<int> reverse_postorder(const Function& function) {
  std::vector<int> order;
  std::vector<bool> seen(function.blocks.size());
  seen[0] = true;
  for (std::vector<std::pair<int, std::size_t>> stack{{0, 0}}; !stack.empty();) {
    auto& [block, visited] = stack.back();
    const std::vector<int>& successors = function.blocks[block].successors;
    if (visited == successors.size()) {
      order.push_back(block);
      stack.pop_back();
    } else if (const int next = successors[successors.size() - ++visited]; !seen[next]) {
      seen[next] = true;
      stack.emplace_back(next, 0);
    }
  }
  std::ranges::reverse(order);
  return order;
}

// Marks all that leads to `pending` without passing a block that is marked.
void mark_backwards(const Edges& predecessors, std::vector<int> pending, std::vector<bool>& marked) {
  while (!pending.empty()) {
    const int block = pending.back();
    pending.pop_back();
    if (marked[block]) continue;
    marked[block] = true;
    pending.insert(pending.end(), predecessors[block].begin(), predecessors[block].end());
  }
}

}  // namespace

Flow::Flow(const Function& function, const std::function<bool(const Block&)>& matters)
    : order(reverse_postorder(function)),
      rank(function.blocks.size(), -1),
      is_reachable(function.blocks.size()) {
  Edges predecessors(function.blocks.size());
  std::vector<int> ends;
  for (const int index : order) {
    const Block& block = function.blocks[index];
    is_reachable[index] = true;
    for (const int next : block.successors) predecessors[next].push_back(index);
    const bool returns = !block.statements.empty() && block.statements.back().kind == Statement::Kind::leave;
    if (returns || matters(block)) ends.push_back(index);
  }
  std::vector<bool> is_kept(function.blocks.size());
  mark_backwards(predecessors, ends, is_kept);
  std::erase_if(order, [&](int block) { return !is_kept[block]; });
  for (int place = 0; place < std::ssize(order); ++place) rank[order[place]] = place;

  for (const int header : order) {
    std::vector<int> latches = predecessors[header];
    std::erase_if(latches, [&](int from) { return rank[from] < rank[header]; });
    if (latches.empty()) continue;
    std::vector<bool> is_inside(function.blocks.size());
    is_inside[header] = true;
    mark_backwards(predecessors, latches, is_inside);
    std::vector<int>& body = loops[header];
    std::ranges::copy_if(order, std::back_inserter(body), [&](int block) { return is_inside[block]; });
    is_reducible &= body.front() == header;
  }
}

bool Paths::extend(Path& path, Value test) {
  if (graph_[test].is(0) || std::ranges::count(path, graph_.negation(test)) != 0) return false;
  if (!graph_[test].is(1) && std::ranges::count(path, test) == 0) path.push_back(test);
  return true;
}

Value Paths::condition_of(const Path& path, std::size_t start) {
  Value all = graph_.truth(true);
  for (std::size_t at = start; at < path.size(); ++at) all = graph_.both(all, path[at]);
  return all;
}

std::size_t Paths::shared_by(const std::vector<Path>& paths) {
  auto end = paths[0].end();
  for (const Path& path : paths) end = std::mismatch(paths[0].begin(), end, path.begin(), path.end()).first;
  return end - paths[0].begin();
}

// All of `paths` agree before `depth`.
Value Paths::union_from(const std::vector<Path>& paths, std::size_t depth) {
  std::map<Value, std::vector<Path>> by_next_test;
  for (const Path& path : paths) {
    if (path.size() == depth) return graph_.truth(true);
    by_next_test[path[depth]].push_back(path);
  }
  Value any = graph_.truth(false);
  for (const auto& [test, rest] : by_next_test)
    any = graph_.either(any, graph_.both(test, union_from(rest, depth + 1)));
  return any;
}

Path Paths::joined(std::vector<Path> paths) {
  // The else of `a && b` is one union, which has to come apart again to meet the then.
  for (std::size_t index = 0; index < paths.size(); ++index) {
    const auto parts = joins_.find(paths[index]);
    if (parts == joins_.end() || paths.size() + parts->second.size() > max_paths) continue;
    paths[index] = parts->second.front();
    paths.insert(paths.end(), parts->second.begin() + 1, parts->second.end());
  }
  Path path = paths[0];
  path.resize(shared_by(paths));
  const Value any = union_from(paths, path.size());
  if (graph_[any].is(1)) return path;
  path.push_back(any);
  joins_.emplace(path, std::move(paths));
  return path;
}

}  // namespace wideload::host
