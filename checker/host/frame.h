// The variables of one call, and the operands that name them.
#pragma once

#include "host/reader.h"

namespace wideload::host {

using Temporaries = std::map<std::string, Value, std::less<>>;

class Frame {
 public:
  Frame(Reader& reader, const Function& function, const std::vector<Value>& arguments);

  Type type_of(const Operand& operand) const;
  Value read(const Operand& operand, const State& state);
  /// Without the arms that the path has ruled out, such as a field that only another path leaves unset.
  Value number(const Operand& operand, const State& state);
  void write(const Operand& operand, Value value, State& state);

  Value temporary(const std::string& name);
  Place variable(const std::string& name);

  /// What a `return` gives.
  Value result_of(const Statement& leave, const State& state);
  void forget_variables(State& state) const;

  Temporaries temporaries;

 private:
  bool is_result_pointer(const Operand& operand) const;
  Place stepped(Place place, const Step& step);
  std::vector<std::pair<Value, Place>> places_of(const Operand& operand);

  Reader& reader_;
  Values& values_;
  analysis::Graph& graph_;
  Memory& memory_;
  const Function& function_;
  std::map<std::string, Place, std::less<>> variables_;
  Temporaries arguments_;
};

}  // namespace wideload::host
