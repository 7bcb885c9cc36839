#include "host/frame.h"

#include "model/signature.h"

namespace wideload::host {

Frame::Frame(Reader& reader, const Function& function, const std::vector<Value>& arguments)
    : reader_(reader),
      values_(reader.values),
      graph_(reader.graph),
      memory_(reader.memory),
      function_(function) {
  for (std::size_t index = 0; index < std::min(arguments.size(), function_.parameters.size()); ++index) {
    const std::string& name = function_.parameters[index];
    variables_.emplace(name, memory_.variable(arguments[index]));
    arguments_.emplace(without_number(name), arguments[index]);
  }
}

Type Frame::type_of(const Operand& operand) const {
  if (operand.is_address) return {Type::Kind::pointer, 64, false};
  return operand.steps.empty() ? function_.type_of(operand.name) : Type{};
}

Place Frame::variable(const std::string& name) {
  const bool is_local = function_.types.contains(name) || name == "<retval>";
  auto& places = is_local ? variables_ : reader_.globals;
  if (const auto known = places.find(name); known != places.end()) return known->second;
  const std::string shown = analysis::short_name(without_number(name));
  return places[name] = memory_.variable(values_.whole(is_local ? Source::opaque : Source::setting, shown));
}

// A temporary that is neither a parameter nor a variable on entry points to where the result goes.
bool Frame::is_result_pointer(const Operand& operand) const {
  const std::string_view name = variable_of(operand.name);
  return operand.name.ends_with("(D)") && !arguments_.contains(name) &&
         (name.empty() || !function_.types.contains(name));
}

Value Frame::temporary(const std::string& name) {
  if (const auto known = temporaries.find(name); known != temporaries.end()) return known->second;
  if (is_result_pointer({.name = name})) return memory_.address_of(variable("<retval>"));
  const auto argument = arguments_.find(variable_of(name));
  const bool is_passed = name.ends_with("(D)") && argument != arguments_.end();
  return temporaries[name] =
             values_.number(is_passed ? argument->second : values_.unknown(), function_.type_of(name));
}

Place Frame::stepped(Place place, const Step& step) {
  if (step.kind == Step::Kind::field) place.path.push_back(step.name);
  if (step.kind == Step::Kind::field || step.kind == Step::Kind::base_class) return place;
  if (step.kind != Step::Kind::element) return Memory::unknown_element(std::move(place), values_.unknown());
  const Value index = step.name.empty() ? values_.constant(step.offset) : temporary(step.name);
  if (!graph_[index].is_constant()) return Memory::unknown_element(std::move(place), index);
  return Memory::element(std::move(place), static_cast<std::int64_t>(graph_[index].detail));
}

// Each place that an operand may mean, with its condition.
std::vector<std::pair<Value, Place>> Frame::places_of(const Operand& operand) {
  std::vector<std::pair<Value, Place>> places;
  auto step = operand.steps.begin();
  if (operand.kind == Operand::Kind::variable) {
    places.emplace_back(graph_.truth(true), variable(operand.name));
  } else if (operand.kind == Operand::Kind::temporary && step != operand.steps.end()) {
    const int element_bytes = operand.steps.size() == 1 ? function_.type_of(operand.name).pointee_bytes : 0;
    for (const auto& [condition, pointer] : values_.cases_of(temporary(operand.name))) {
      if (!graph_[pointer].is_constant())
        places.emplace_back(condition, memory_.place_at(pointer, step->offset, element_bytes));
    }
    ++step;
  }
  for (; step != operand.steps.end(); ++step) {
    for (auto& [condition, place] : places) place = stepped(std::move(place), *step);
  }
  return places;
}

Value Frame::read(const Operand& operand, const State& state) {
  if (operand.kind == Operand::Kind::number && operand.steps.empty()) return values_.constant(operand.value);
  if (operand.kind == Operand::Kind::zeros) return values_.zeros();
  if (operand.kind == Operand::Kind::text) return values_.unknown(Source::setting);
  if (operand.kind == Operand::Kind::temporary && operand.steps.empty()) return temporary(operand.name);
  const std::string_view symbol = without_number(operand.name);
  if (!function_.types.contains(operand.name) && reader_.calls.code.function_named(symbol) != nullptr)
    return reader_.address_of(symbol);
  Value value = no_value;
  for (const auto& [condition, place] : places_of(operand)) {
    const Value there = operand.is_address ? memory_.address_of(place) : memory_.read(state.contents, place);
    value = value == no_value ? there : graph_.select(condition, there, value);
  }
  return value == no_value ? values_.unknown() : value;
}

Value Frame::number(const Operand& operand, const State& state) {
  Value value = values_.number(read(operand, state), type_of(operand));
  while (graph_[value].op == Op::select) {
    const analysis::Node& choice = graph_[value];
    const bool holds = std::ranges::count(state.path, choice.a) != 0;
    if (!holds && std::ranges::count(state.path, graph_.negation(choice.a)) == 0) break;
    value = holds ? choice.b : choice.c;
  }
  return value;
}

void Frame::write(const Operand& operand, Value value, State& state) {
  if (operand.kind == Operand::Kind::temporary && operand.steps.empty()) {
    value = temporaries[operand.name] = values_.number(value, type_of(operand));
    return values_.name_after(value, variable_of(operand.name));
  }
  if (operand.steps.empty() && function_.types.contains(operand.name))
    values_.name_after(value, without_number(operand.name));
  // A base class has no path of its own, so it cannot be written apart from the rest.
  if (!operand.steps.empty() && operand.steps.back().kind == Step::Kind::base_class)
    value = values_.unknown();
  const auto places = places_of(operand);
  for (const auto& [condition, place] : places) {
    if (!memory_.is_variable(place.object) || reader_.globals.contains(operand.name)) reader_.let_go(value);
    memory_.write(
        state.contents, place,
        places.size() == 1 ? value : graph_.select(condition, value, memory_.read(state.contents, place)));
  }
}

Value Frame::result_of(const Statement& leave, const State& state) {
  const bool is_in_memory = leave.operands.empty() || is_result_pointer(leave.operands[0]);
  return is_in_memory ? memory_.read(state.contents, variable("<retval>")) : read(leave.operands[0], state);
}

void Frame::forget_variables(State& state) const {
  for (const auto& [name, place] : variables_) state.contents.erase(place.object);
}

}  // namespace wideload::host
