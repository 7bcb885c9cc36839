#include "host/memory.h"

#include <set>

#include "support/text.h"

namespace wideload::host {
namespace {

// Longer paths come of casts that go round in circles.
constexpr std::size_t longest_path = 32;

bool is_unknown(const std::string& step) { return step.starts_with("[?"); }

}  // namespace

Place Memory::variable(Value initial) {
  const Value object = values_.whole(Source::opaque, "");
  variables_.emplace(object, initial);
  return {object};
}

Value Memory::initial(Value object) {
  const auto found = variables_.find(object);
  return found != variables_.end() ? found->second : values_.pointee(object);
}

Value Memory::address_of(const Place& place) {
  if (place.path.empty() && !is_variable(place.object)) return place.object;
  const auto [known, added] = addresses_.try_emplace(place);
  if (!added) return known->second;
  known->second = values_.leaf({.is_reference = true}, "...", {Type::Kind::reference});
  places_.emplace(known->second, place);
  return known->second;
}

Place Memory::element(Place array, std::int64_t index) {
  if (!array.path.empty() && is_unknown(array.path.back())) return unknown_element(std::move(array), 0);
  array.path.push_back("[" + std::to_string(index) + "]");
  return array;
}

Place Memory::unknown_element(Place array, Value index) {
  array.path.push_back("[?" + std::to_string(index) + "]");
  return array;
}

Place Memory::place_at(Value pointer, std::int64_t offset, int element_bytes) {
  Value base = pointer;
  bool is_known = true;
  while (graph_[base].op == Op::add && graph_[base].known.origin.is_address()) {
    const analysis::Node& sum = graph_[base];
    const bool is_left = graph_[sum.a].known.origin.is_address();
    const analysis::Node& step = graph_[is_left ? sum.b : sum.a];
    is_known &= step.is_constant();
    offset = static_cast<std::int64_t>(offset + step.detail);
    base = is_left ? sum.a : sum.b;
  }
  const auto found = places_.find(base);
  Place place = found != places_.end() ? found->second : Place{base};
  if (is_known && offset == 0) return place;

  std::int64_t index = 0;
  if (!place.path.empty() && place.path.back().starts_with('[')) {
    const std::string last = place.path.back();
    const auto start = parse_integer<int>(std::string_view(last).substr(1, last.size() - 2));
    is_known &= start.has_value();
    index = start.value_or(0);
    place.path.pop_back();
  }
  if (!is_known || element_bytes == 0 || offset % element_bytes != 0)
    return unknown_element(std::move(place), graph_.binary_with(Op::add, pointer, is_known ? offset : 0));
  return element(std::move(place),
                 static_cast<std::int64_t>(index + static_cast<std::uint64_t>(offset / element_bytes)));
}

Value Memory::read(const Contents& contents, const Place& place) {
  const auto found = contents.find(place.object);
  Value value = found != contents.end() ? found->second : initial(place.object);
  for (const std::string& step : place.path) value = values_.part(value, step);
  return value;
}

Value Memory::replaced(Value whole, const Place& place, std::size_t depth, Value value) {
  if (depth == place.path.size()) return value;
  const std::string& step = place.path[depth];
  if (is_unknown(step) || depth == longest_path) return values_.whole(Source::opaque, "...");
  return values_.with_part(whole, step, replaced(values_.part(whole, step), place, depth + 1, value));
}

void Memory::write(Contents& contents, const Place& place, Value value) {
  contents[place.object] = replaced(read(contents, {place.object}), place, 0, value);
  Place& changed = written.emplace_back(place);
  changed.path.erase(std::ranges::find_if(changed.path, is_unknown), changed.path.end());
}

void Memory::forget_reachable(Contents& contents, Value value, Source source, const std::string& name) {
  std::set<Place> seen;
  for (std::vector<Value> pending = values_.stored_in(value); !pending.empty();) {
    const Value pointer = pending.back();
    pending.pop_back();
    if (!graph_[pointer].known.origin.is_address()) continue;
    Place place = place_at(pointer);
    if (!place.path.empty() && place.path.back().starts_with('[')) place.path.pop_back();
    // A caller's object that was only read is taken to stay, so that a test of it still covers a later use.
    if (!(is_variable(place.object) || contents.contains(place.object)) || !seen.insert(place).second)
      continue;
    std::ranges::copy(values_.stored_in(read(contents, place)), std::back_inserter(pending));
    write(contents, place, values_.whole(source, name));
  }
}

Contents Memory::merged(Value condition, const Contents& yes, Contents no) {
  for (auto& [object, value] : no) {
    const auto other = yes.find(object);
    value = graph_.select(condition, other != yes.end() ? other->second : initial(object), value);
  }
  for (const auto& [object, value] : yes) {
    if (!no.contains(object)) no.emplace(object, graph_.select(condition, value, initial(object)));
  }
  return no;
}

}  // namespace wideload::host
