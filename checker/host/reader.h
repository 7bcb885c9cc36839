// What the walks over one unit's functions share.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "host/call_graph.h"
#include "host/flow.h"
#include "host/launches.h"
#include "host/memory.h"

namespace wideload::host {

/// Where a walk is: the tests that led there, and what memory holds.
struct State {
  Path path;
  Contents contents;
};

struct Call {
  std::string symbol;  ///< Empty where the callee is not known.
  std::vector<Value> arguments;
  Type result{};
  bool may_be_a_kernel = false;  ///< It has no result, and its caller has a <<<>>>.
};

/// Ends the walk of a function that is too long, or whose loops cannot be followed.
struct GivenUp {
  analysis::Reason reason;
};

struct Reader {
  Reader(const Code& code, const ptx::Module& device, Launches& found)
      : calls(code, device),
        launches(found),
        values(found.values),
        graph(values.graph),
        memory(values),
        paths(graph) {}

  /// A constant that stands for a function's address.
  Value address_of(std::string_view function);
  /// Empty for any other value.
  std::string function_at(Value address) const;

  /// Records that kernels or launchers, which `value` holds, went to code that is not read.
  void let_go(Value value);

  CallGraph calls;
  Launches& launches;
  Values& values;
  analysis::Graph& graph;
  Memory memory;
  Paths paths;

  std::string launcher{};
  std::vector<const Function*> stack{};
  const Statement* line = nullptr;  ///< The innermost of the user's statements that is being walked.
  std::vector<Value> iterations{};
  std::set<Value> lent{};                 ///< For the launches to come.
  std::int64_t steps = 0, last_step = 0;  ///< The statements walked so far, and where the budget ends.

  std::set<const Function*> walked{}, too_long{};
  std::vector<const Function*>
      unread{};  ///< Lead to a launch, and are called in a way that was not followed.
  std::map<std::string, Place, std::less<>> globals{};
  std::map<std::pair<std::string, std::vector<Value>>, Value> results{};  ///< Of calls that were not read.
  std::map<std::string, std::string, std::less<>> signatures{};
  std::vector<std::string> functions{};  ///< Whose addresses were taken.
  std::map<std::string, std::size_t> addresses{};
  std::map<Value, std::pair<Value, std::string>> dimensions{};  ///< For `x.sizes()`, x and "size".
  Place configuration = memory.variable(values.zeros());  ///< From a <<<>>> whose kernel is yet to be called.
};

/// Walks a function, and leaves in `state` what holds on its return. Nothing if it never returns.
std::optional<Value> walk(Reader& reader, const Function& function, const std::vector<Value>& arguments,
                          State& state);

/// The same for any call, whether it is inlined, known from a library, or not read.
std::optional<Value> perform(Reader& reader, const Call& call, State& state);

}  // namespace wideload::host
