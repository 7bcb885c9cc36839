// The order in which a function's blocks are walked, and the conditions under which they run.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "host/gimple/code.h"
#include "ir/graph.h"

namespace wideload::host {

struct Flow {
  /// Blocks from which the function neither returns nor gets to one that `matters` are left out. That spares
  /// all the code which words an error.
  Flow(const Function& function, const std::function<bool(const Block&)>& matters);

  std::vector<int> order;                 ///< Reverse postorder.
  std::vector<int> rank;                  ///< By block: its place in `order`, or -1.
  std::vector<bool> is_reachable;         ///< By block: without an exception.
  std::map<int, std::vector<int>> loops;  ///< By header: the blocks of its loop, in order.
  bool is_reducible = true;
};

/// The tests that hold on the way to a block, the outermost first.
using Path = std::vector<analysis::Value>;

/// Keeps paths short where they meet: {a, b}, {a, !b} and {!a} make {}.
class Paths {
 public:
  explicit Paths(analysis::Graph& graph) : graph_(graph) {}

  /// Adds a test. Returns false if the path is then impossible.
  bool extend(Path& path, analysis::Value test);

  /// The conjunction of the tests from `start` on.
  analysis::Value condition_of(const Path& path, std::size_t start = 0);

  /// The length of what all have in common.
  static std::size_t shared_by(const std::vector<Path>& paths);

  Path joined(std::vector<Path> paths);

 private:
  analysis::Value union_from(const std::vector<Path>& paths, std::size_t depth);

  analysis::Graph& graph_;
  std::map<Path, std::vector<Path>> joins_;  // What each path that ends in a union was made of.
};

}  // namespace wideload::host
