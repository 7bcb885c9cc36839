// Runs a function on symbolic values, block by block, and merges the states where paths meet.
#pragma once

#include "host/frame.h"

namespace wideload::host {

/// From one block to another, where -1 is the function's start or its end.
struct Edge {
  int from, to;
  State state;
  Value result = no_value;  ///< Of a return.
};
using Edges = std::vector<Edge>;

Edges take_edges_to(int block, Edges& edges);
std::vector<Path> paths_of(const Edges& edges);

class Walk {
 public:
  Walk(Reader& reader, const Function& function, const std::vector<Value>& arguments);

  /// Leaves in `state` what holds on the return. Nothing if it never returns.
  std::optional<Value> run(State& state);

  /// Returns the edges that leave `blocks`, or go back to `header`, whose phis have their values already.
  Edges run_blocks(const std::vector<int>& blocks, Edges edges, int header);

  /// The values that a block's phis get from these edges.
  Temporaries phis_of(int block, const Edges& edges);
  State merged(Edges edges);

  Frame frame;

 private:
  template <class Pick>
  Value selected(const Edges& edges, Pick pick);
  bool call(const Statement& statement, State& state);
  void run_block(int index, State state, Edges& out);

  Reader& reader_;
  Values& values_;
  analysis::Graph& graph_;
  const Function& function_;
  const Flow& flow_;
  bool has_configured_ = false;  // It has come to a <<<>>>.
  const Statement* line_ = reader_.line;
};

/// Runs the loop that starts at `header`, whose phis have their first values, and returns the ways out of it.
Edges run_loop(Reader& reader, Walk& walk, const Function& function, int header, const State& entry);

}  // namespace wideload::host
