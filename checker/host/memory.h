// The host's memory on one path: a value for each object that was written.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "host/values.h"

namespace wideload::host {

/// An object is a variable, or what a pointer from elsewhere points to.
struct Place {
  Value object = no_value;
  std::vector<std::string> path{};

  auto operator<=>(const Place&) const = default;
};

using Contents = std::map<Value, Value>;

class Memory {
 public:
  explicit Memory(Values& values) : values_(values), graph_(values.graph) {}

  /// A new object, which holds `initial` until it is written.
  Place variable(Value initial);
  bool is_variable(Value object) const { return variables_.contains(object); }

  Value address_of(const Place& place);

  /// Where a pointer leads. One that is a choice of several leads to an object of its own.
  Place place_at(Value pointer, std::int64_t offset = 0, int element_bytes = 0);
  static Place element(Place array, std::int64_t index);
  static Place unknown_element(Place array, Value index);

  Value read(const Contents& contents, const Place& place);
  void write(Contents& contents, const Place& place, Value value);

  /// Forgets what was written to all that `value` points to, at any depth.
  void forget_reachable(Contents& contents, Value value, Source source, const std::string& name);

  /// `yes` where the condition holds, and else `no`.
  Contents merged(Value condition, const Contents& yes, Contents no);

  /// Every write so far, in order.
  std::vector<Place> written;

 private:
  Value initial(Value object);
  Value replaced(Value whole, const Place& place, std::size_t depth, Value value);

  Values& values_;
  analysis::Graph& graph_;
  std::map<Value, Value> variables_;
  std::map<Place, Value> addresses_;
  std::map<Value, Place> places_;
};

}  // namespace wideload::host
