// The values of host code, in the same graph as a kernel's, so that the same provers and solver serve.
//
// Every value has 64 bits, extended as its type says. What the code does not compute is a leaf: a parameter
// of a made-up program, which stands for "all launches of this unit".
//
// A struct or an array is one value too, a whole, whose parts are made when they are first asked for. Of
// `void launch(matrix m)`, m is the whole of an input; `m.pitch = 8` makes a new whole with that part
// replaced; and `m.rows` of either is the one leaf "m.rows". Where paths meet, wholes are selected as
// numbers are.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "host/gimple/code.h"
#include "lower/program.h"

namespace wideload::host {

using analysis::no_value;
using analysis::Op;
using analysis::Value;

/// Where something that the code does not compute comes from.
enum class Source : std::uint8_t {
  input,       ///< A caller chooses it.
  iteration,   ///< The number of finished iterations of a loop.
  allocation,  ///< An aligned address.
  setting,     ///< Not known, but no test of the arguments: a property of the card, a float, a global.
  opaque,      ///< Not known, and perhaps the outcome of any test.
};

struct Leaf {
  Source source = Source::opaque;
  Value owner = no_value;  ///< The whole that it is a part of, or the pointer that it was read through.
  std::string part{};
  Value bytes = no_value;  ///< Of an allocation, if that is known.
  bool is_reference = false;
};

class Values {
 public:
  Values();
  Values(const Values&) = delete;

  // Wholes.
  Value whole(Source source, std::string name);
  Value unknown(Source source = Source::opaque) { return whole(source, "..."); }
  Value zeros() const { return zeros_; }
  bool is_whole(Value value) const { return graph[value].has(analysis::from_own_memory); }

  /// `name` is a field's, with or without its number, or an index such as "[2]".
  Value part(Value whole, const std::string& name);
  Value with_part(Value whole, const std::string& name, Value part);

  /// What a pointer points to before anything is stored there.
  Value pointee(Value pointer);

  /// The arms of a value's selects, each with its condition. The value itself if there are too many.
  std::vector<std::pair<Value, Value>> cases_of(Value value);

  /// The numbers that were stored in a value, at any depth, with the arms of selects taken apart.
  std::vector<Value> stored_in(Value value) const;

  // Numbers.
  Value constant(std::int64_t value) { return graph.constant(value, 64); }
  Value leaf(const Leaf& about, std::string name, const Type& type);
  Value allocation(Value bytes);

  /// Calls the result of a function that was not read by the variable that takes it: "rows" for "atoi()".
  void name_after(Value number, std::string_view variable);

  /// A value read as a number of this type. Of a whole that makes a leaf.
  Value number(Value value, const Type& type);
  Value converted(Value number, const Type& type);
  Value compute(Op op, const Type& type, Value a, Value b);

  /// The greatest power of two up to `most`, as a choice among constants.
  Value greatest_power_dividing(Value number, analysis::u64 most);

  /// These two give a predicate.
  Value compare(Op op, Value a, Value b);
  Value truth(Value number) { return graph.negation(compare(Op::equal, number, constant(0))); }

  /// Any node that is no parameter counts as opaque.
  const Leaf& about(Value leaf) const;
  /// Whether a leaf was read from what a pointer points to, at any depth.
  bool lies_behind(Value leaf, Value pointer) const;
  std::vector<Value> leaves_in(const std::vector<Value>& values) const;

  /// `value` with the nodes in `replaced` replaced. All that was rebuilt is added there.
  Value rebuilt(Value value, std::unordered_map<Value, Value>& replaced);

 private:
  struct Whole {
    Source source = Source::opaque;
    std::string name{};
    Value owner = no_value;
    std::string part{};
    Value rest = no_value;  // Has the parts that were not stored. None for a whole from a source.
    std::map<std::string, Value> stored{};
  };

  Value add(Whole whole);
  Value part_from_source(Value whole, const std::string& name);
  Value lowest_bit_in(Value a, Value b);
  Value compare_cases(Op op, Value a, Value b, int& budget);
  Value compare_plainly(Op op, Value a, Value b);

  ptx::Module module_;
  ptx::Function function_;

 public:
  analysis::Program program;
  analysis::Graph& graph;

 private:
  std::unordered_map<Value, Whole> wholes_;
  std::unordered_map<Value, Leaf> leaves_;
  std::map<std::pair<Value, std::string>, Value> parts_;
  std::unordered_map<Value, Value> numbers_, pointees_;
  Value zeros_;
};

}  // namespace wideload::host
