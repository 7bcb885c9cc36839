// How a unit's host code launches its kernels.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "host/values.h"
#include "support/location.h"

namespace wideload::host {

/// One way from a launcher to a launch, with every call on it inlined.
struct Launch {
  std::string kernel;    ///< Its symbol in the PTX.
  std::string launcher;  ///< The symbol of the outermost function, whose parameters are the inputs.
  SourceLine site;
  Value guard = no_value;
  std::array<Value, 3> grid{}, block{};
  Value shared_bytes = no_value;
  std::vector<Value> arguments{};
  std::vector<Value> iterations{};  ///< Of the loops that it stands in.
  std::set<Value> lent{};  ///< Callers' pointers that a function which was not read may have written through.
};

/// A call of a function that was not read, which may do a kernel's work in its place.
struct Handoff {
  std::string launcher;
  Value guard = no_value;
  std::vector<Value> pointers;
};

struct Launches {
  /// For forgetting what a walk has found that is given up or made again.
  using Mark = std::pair<std::size_t, std::size_t>;
  Mark mark() const { return {followed.size(), handoffs.size()}; }
  void go_back_to(Mark earlier) {
    followed.resize(earlier.first);
    handoffs.resize(earlier.second);
  }

  Values values;
  std::vector<Launch> followed;
  std::vector<Handoff> handoffs;
  std::map<Value, SourceLine> tests;  ///< Where each comparison stands.

  std::map<SourceLine, analysis::Reason> not_followed;
  std::set<std::string> launched_unseen;  ///< Kernels that this unit may launch in other ways too.
  std::set<std::string> dead;             ///< Kernels that are named only on paths which no input takes.
  std::set<std::string> exported;         ///< Kernels that other units can launch.
  std::set<std::string> foreign;          ///< The symbols that the unit uses and does not define.
};

/// Throws an Error if the dump cannot be read. The kernels of CUB, Thrust and Wideload are left out.
std::unique_ptr<Launches> read_launches(std::string_view dump, const ptx::Module& device);

}  // namespace wideload::host
