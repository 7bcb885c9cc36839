// Which functions of a unit lead to its kernels, and where a walk has to start.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "host/flow.h"
#include "host/gimple/code.h"
#include "ptx/module.h"
#include "support/location.h"

namespace wideload::host {

struct Kernel {
  std::string symbol;  ///< In the PTX. That of its function on the host may differ.
  std::size_t parameters = 0;
};

class CallGraph {
 public:
  CallGraph(const Code& unit, const ptx::Module& device);

  /// By the symbol of the host's function. Null for others, and for a library's kernels.
  const Kernel* kernel_named(std::string_view symbol) const;

  bool leads_to_a_launch(const Function& function) const { return leading_.contains(&function); }

  bool is_named(std::string_view symbol) const {
    const Function* function = code.function_named(symbol);
    return called_.contains(function) || address_taken_.contains(function);
  }

  /// nvcc's own functions, and the kernels on the host's side.
  bool is_stub(std::string_view symbol) const;

  /// Those that lead to a launch, and that other units can call.
  std::vector<const Function*> launchers() const;

  /// The other ones that no call in the unit accounts for, as a function that is handed to a thread.
  std::vector<const Function*> callbacks() const;

  /// Whether another unit can name it. A template is taken to be instantiated anew wherever it is used.
  bool is_exported(std::string_view symbol) const;

  const Flow& flow_of(const Function& function);
  bool is_by_the_user(const Statement& statement) const;
  SourceLine line_of(const Statement& statement) const;

  const Code& code;
  std::map<std::string, Kernel, std::less<>> kernels;
  std::set<std::string> foreign;

 private:
  void find_kernels(const ptx::Module& device);
  bool names_the_way(const Statement& statement) const;

  std::vector<Author> authors_;  // By file.
  std::set<std::string, std::less<>> stubs_;
  std::set<const Function*> leading_, called_, address_taken_;
  std::map<const Function*, Flow> flows_;
};

/// The symbols that a statement names, as functions or as variables.
std::vector<std::string_view> symbols_in(const Statement& statement);

/// Whether a function of the CUDA runtime starts a launch.
bool starts_a_launch(std::string_view symbol);

}  // namespace wideload::host
