#include "host/values.h"

#include <unordered_set>

#include "analysis/naming.h"
#include "support/text.h"

namespace wideload::host {
namespace {

using analysis::Bits;
using analysis::Node;
using analysis::u64;

constexpr int allocation_alignment_bits = 8;
constexpr int max_cases = 64;
constexpr std::size_t longest_name = 80;

// `m->` is what m points to. The standard library's own fields are not written in source.
std::string name_of_part(std::string_view whole, std::string_view part) {
  if (part.starts_with("_M_") || whole.size() > longest_name) return std::string(whole);
  const bool is_pointee = whole.ends_with("->");
  if (part.starts_with('[') && is_pointee) whole.remove_suffix(2);
  return std::string(whole) + (part.starts_with('[') || is_pointee ? "" : ".") + std::string(part);
}

// `&array` is also a pointer to its first element, so that and the array stand in for each other.
const std::string first_element = "[0]";

bool is_index(const std::string& part) { return part.starts_with('['); }

bool is_extension(const Node& node) { return node.op == Op::zero_extend || node.op == Op::sign_extend; }

}  // namespace

Values::Values() : program{module_, function_, {}}, graph(program.graph), zeros_(add({})) {}

Value Values::add(Whole whole) {
  const Value value =
      graph.fresh(Op::unknown, 64, {.bits = Bits::any(64), .ingredients = analysis::from_own_memory});
  wholes_.emplace(value, std::move(whole));
  return value;
}

Value Values::whole(Source source, std::string name) { return add({source, std::move(name)}); }

Value Values::part_from_source(Value whole, const std::string& name) {
  const auto [known, added] = parts_.try_emplace({whole, name});
  if (!added) return known->second;
  const auto found = wholes_.find(whole);
  if (found == wholes_.end()) return known->second = this->whole(Source::opaque, "...");
  // An element at an index that is not known may be one that is tested under another name.
  const bool is_vague = name.starts_with("[?");
  return known->second = add({is_vague ? Source::opaque : found->second.source,
                              name_of_part(found->second.name, is_vague ? "[...]" : name), whole, name});
}

Value Values::part(Value whole, const std::string& name) {
  if (whole == zeros_ || (name == first_element && !is_whole(whole))) return whole;
  if (const Node& node = graph[whole]; node.op == Op::select && is_whole(whole)) {
    if (const auto known = parts_.find({whole, name}); known != parts_.end()) return known->second;
    const Value yes = part(node.b, name), no = part(node.c, name);
    return parts_[{whole, name}] = graph.select(node.a, yes, no);
  }
  const auto found = wholes_.find(whole);
  if (found == wholes_.end() || found->second.rest == no_value || name.starts_with("[?"))
    return part_from_source(whole, std::string(without_number(name)));
  const auto& stored = found->second.stored;
  if (const auto exact = stored.find(name); exact != stored.end()) return exact->second;
  if (name == first_element && !is_index(stored.begin()->first)) return whole;
  if (!is_index(name) && stored.contains(first_element)) return part(stored.at(first_element), name);
  if (const auto plain = stored.find(std::string(without_number(name))); plain != stored.end())
    return plain->second;
  const auto numbered = stored.lower_bound(name + "D.");
  if (numbered != stored.end() && without_number(numbered->first) == name) return numbered->second;
  return part(found->second.rest, name);
}

Value Values::with_part(Value whole, const std::string& name, Value part) {
  const auto found = wholes_.find(whole);
  Whole changed =
      found != wholes_.end() && found->second.rest != no_value ? found->second : Whole{.rest = whole};
  if (const auto first = changed.stored.find(first_element);
      first != changed.stored.end() && !is_index(name)) {
    first->second = with_part(first->second, name, part);
  } else {
    changed.stored.erase(std::string(without_number(name)));
    changed.stored[name] = part;
  }
  return add(std::move(changed));
}

Value Values::pointee(Value pointer) {
  const auto [known, added] = pointees_.try_emplace(pointer);
  if (!added) return known->second;
  const Leaf& leaf = about(pointer);
  const std::string name = analysis::describe(program, pointer) + (leaf.is_reference ? "" : "->");
  return known->second =
             add({leaf.source == Source::allocation ? Source::opaque : leaf.source, name, pointer});
}

std::vector<std::pair<Value, Value>> Values::cases_of(Value value) {
  std::vector<std::pair<Value, Value>> cases, pending{{graph.truth(true), value}};
  while (!pending.empty()) {
    const auto [condition, next] = pending.back();
    pending.pop_back();
    if (cases.size() + pending.size() > max_cases) return {{graph.truth(true), value}};
    const Node& node = graph[next];
    if (node.op != Op::select) {
      cases.emplace_back(condition, next);
      continue;
    }
    pending.emplace_back(graph.both(condition, graph.negation(node.a)), node.c);
    pending.emplace_back(graph.both(condition, node.a), node.b);
  }
  return cases;
}

std::vector<Value> Values::stored_in(Value value) const {
  std::vector<Value> numbers, pending{value};
  std::unordered_set<Value> seen;
  while (!pending.empty()) {
    const Value next = pending.back();
    pending.pop_back();
    if (next == no_value || !seen.insert(next).second) continue;
    if (const auto found = wholes_.find(next); found != wholes_.end()) {
      pending.push_back(found->second.rest);
      for (const auto& [name, part] : found->second.stored) pending.push_back(part);
    } else if (graph[next].op == Op::select) {
      pending.insert(pending.end(), {graph[next].b, graph[next].c});
    } else {
      numbers.push_back(next);
    }
  }
  return numbers;
}

Value Values::leaf(const Leaf& about, std::string name, const Type& type) {
  const int width = type.kind == Type::Kind::other ? 64 : type.bits;
  Bits bits = type.kind == Type::Kind::boolean ? Bits::between(0, 1) : Bits::any(width);
  if (about.source == Source::iteration) bits = Bits::between(0, analysis::low_mask(31));
  if (about.source == Source::allocation) bits = Bits::ending_in(0, allocation_alignment_bits, 64);
  if (about.source == Source::allocation || about.is_reference)
    bits.low = u64{1} << allocation_alignment_bits;

  const auto index = static_cast<std::uint32_t>(function_.parameters.size());
  function_.parameters.push_back(static_cast<int>(module_.variables.size()));
  module_.variables.emplace_back();
  program.setting.parameters.push_back({.name = std::move(name),
                                        .type = "",
                                        .is_pointer = type.is_address(),
                                        .data = {.alignment = type.pointee_bytes}});
  const Value value =
      graph.named(Op::parameter, width, std::bit_cast<u64>(analysis::ParameterField{index, 0}),
                  {bits, {}, analysis::Content::integer, analysis::from_parameter});
  if (type.is_address())
    graph.set_origin(value, {analysis::Origin::Kind::address, true, Space::global, value});
  leaves_.emplace(value, about);
  return graph.resize(value, 64, type.is_signed);
}

Value Values::allocation(Value bytes) {
  return leaf({.source = Source::allocation, .bytes = bytes}, "allocation", {Type::Kind::pointer});
}

void Values::name_after(Value number, std::string_view variable) {
  while (analysis::keeps_low_bits(graph[number].op)) number = graph[number].a;
  if (graph[number].op != Op::parameter || about(number).owner != no_value ||
      !std::ranges::all_of(variable, is_word))
    return;
  std::string& name = program.setting.parameters[graph[number].field().index].name;
  if (!variable.empty() && (name.ends_with("()") || name == "...")) name = variable;
}

Value Values::number(Value value, const Type& type) {
  if (!is_whole(value)) return value;
  if (value == zeros_) return constant(0);
  if (const auto known = numbers_.find(value); known != numbers_.end()) return known->second;
  if (const Node& node = graph[value]; node.op == Op::select) {
    const Value yes = number(node.b, type), no = number(node.c, type);
    return numbers_[value] = graph.select(node.a, yes, no);
  }
  const auto found = wholes_.find(value);
  if (found == wholes_.end()) return numbers_[value] = leaf({}, "...", type);
  const Whole& whole = found->second;
  if (whole.rest != no_value) {
    const bool is_array = is_index(whole.stored.begin()->first);
    return numbers_[value] = is_array ? number(part(value, first_element), type) : leaf({}, "...", type);
  }
  const bool is_float = type.kind == Type::Kind::other && whole.source == Source::input;
  const Leaf about{is_float ? Source::setting : whole.source, whole.owner, whole.part, no_value,
                   type.kind == Type::Kind::reference};
  const bool is_pointee = whole.name.ends_with("->");
  return numbers_[value] =
             leaf(about, is_pointee ? whole.name.substr(0, whole.name.size() - 2) + "[0]" : whole.name, type);
}

Value Values::converted(Value number, const Type& type) {
  if (type.kind != Type::Kind::integer || type.bits == 64) return number;
  const Bits& bits = graph[number].known.bits;
  if (bits.high <= analysis::low_mask(type.bits - type.is_signed)) return number;
  return graph.resize(graph.resize(number, type.bits), 64, type.is_signed);
}

Value Values::greatest_power_dividing(Value number, u64 most) {
  Value power = constant(1);
  for (u64 next = 2; next <= most; next *= 2)
    power = graph.select(compare(Op::equal, graph.binary_with(Op::bit_and, number, next - 1), constant(0)),
                         graph.constant(next, 64), power);
  return power;
}

// `x & -x`, where x has a bit that is known to be set.
Value Values::lowest_bit_in(Value a, Value b) {
  if (a > b) std::swap(a, b);
  while (analysis::keeps_low_bits(graph[b].op)) b = graph[b].a;
  const u64 ones = graph[a].known.bits.ones & 0xff;
  const bool is_negated =
      graph[b].op == Op::sub && graph[graph[b].a].is(0) && graph[b].b == graph.resize(a, graph[b].width);
  return is_negated && ones != 0 ? greatest_power_dividing(a, ones & -ones) : no_value;
}

// A signed number never overflows, so it may as well be computed in 64 bits.
Value Values::compute(Op op, const Type& type, Value a, Value b) {
  const auto as_predicate = [&](Value number) {
    return graph[number].known.bits.high <= 1 ? truth(number) : no_value;
  };
  if (type.kind == Type::Kind::boolean && op >= Op::bit_and && as_predicate(a) != no_value &&
      as_predicate(b) != no_value)
    return graph.resize(graph.binary(op, truth(a), truth(b)), 64);
  if (const Value lowest = op == Op::bit_and ? lowest_bit_in(a, b) : no_value; lowest != no_value)
    return lowest;
  if ((op == Op::rem_s || op == Op::rem_u) && graph[b].is(1)) return constant(0);
  if (type.is_signed || type.bits == 64) return graph.binary(op, a, b);
  const Value left = graph.resize(a, type.bits), right = graph.resize(b, type.bits);
  return graph.resize(graph.binary(op, left, right), 64);
}

// The solver and the provers know `n < 4` better than the same of n extended to 64 bits.
Value Values::compare_plainly(Op op, Value a, Value b) {
  const Node& wide = graph[graph[a].is_constant() ? b : a];
  if (!is_extension(wide)) return graph.binary(op, a, b);
  const int width = graph[wide.a].width;
  const bool is_signed = wide.op == Op::sign_extend;
  const auto fits = [&](Value side) {
    return graph.resize(graph.resize(side, width), 64, is_signed) == side;
  };
  // No `int` is above 2^31, which is where a size that doubles stops.
  if (op == Op::less_s && graph[a].is_constant() && !fits(a))
    return graph.truth(static_cast<std::int64_t>(graph[a].detail) < 0);
  if (!fits(a) || !fits(b)) return graph.binary(op, a, b);
  const Value left = graph.resize(a, width), right = graph.resize(b, width);
  if (width == 1 && op == Op::equal) return graph.negation(graph.binary(Op::bit_xor, left, right));
  return graph.binary(op == Op::less_s && !is_signed ? Op::less_u : op, left, right);
}

// With `width = n % 4 == 0 ? 4 : 1`, a later `width == 4` is the test of n itself.
Value Values::compare_cases(Op op, Value a, Value b, int& budget) {
  const bool is_left = graph[b].is_constant();
  const Node& node = graph[is_left ? a : b];
  const bool has_cases = node.op == Op::select && graph[is_left ? b : a].is_constant() &&
                         (graph[node.b].is_constant() || graph[node.c].is_constant() ||
                          graph[node.b].op == Op::select || graph[node.c].op == Op::select);
  if (!has_cases || --budget < 0) return compare_plainly(op, a, b);
  const auto in = [&](Value arm) { return compare_cases(op, is_left ? arm : a, is_left ? b : arm, budget); };
  const Value yes = in(node.b), no = in(node.c);
  return graph.select(node.a, yes, no);
}

Value Values::compare(Op op, Value a, Value b) {
  // Two pointers into one array differ as their offsets do.
  if (const Value root = graph[a].known.origin.root; root != no_value && root == graph[b].known.origin.root) {
    std::unordered_map<Value, Value> offsets{{root, constant(0)}};
    if (graph[a].op != Op::select && graph[b].op != Op::select) {
      a = rebuilt(a, offsets);
      b = rebuilt(b, offsets);
      op = op == Op::less_u ? Op::less_s : op;
    }
  }
  int budget = max_cases;
  return compare_cases(op, a, b, budget);
}

const Leaf& Values::about(Value leaf) const {
  static const Leaf opaque;
  const auto found = leaves_.find(leaf);
  return found == leaves_.end() ? opaque : found->second;
}

bool Values::lies_behind(Value leaf, Value pointer) const {
  Value owner = about(leaf).owner;
  while (owner != no_value && owner != pointer) {
    const auto whole = wholes_.find(owner);
    owner = whole != wholes_.end() ? whole->second.owner : about(owner).owner;
  }
  return owner != no_value;
}

std::vector<Value> Values::leaves_in(const std::vector<Value>& values) const {
  std::vector<Value> leaves, pending = values;
  std::unordered_set<Value> seen;
  while (!pending.empty()) {
    const Value next = pending.back();
    pending.pop_back();
    if (next == no_value || graph[next].is_constant() || !seen.insert(next).second) continue;
    const Node& node = graph[next];
    if (node.a == no_value) leaves.push_back(next);
    pending.insert(pending.end(), {node.a, node.b, node.c});
  }
  std::ranges::sort(leaves);
  return leaves;
}

Value Values::rebuilt(Value value, std::unordered_map<Value, Value>& replaced) {
  if (const auto known = replaced.find(value); known != replaced.end()) return known->second;
  const Node& node = graph[value];
  if (node.a == no_value) return value;
  const Value a = rebuilt(node.a, replaced);
  if (node.op == Op::select && graph[a].is_constant())
    return replaced[value] = rebuilt(graph[a].is(1) ? node.b : node.c, replaced);
  if (node.b == no_value) {
    const bool resizes = is_extension(node) || node.op == Op::truncate;
    return replaced[value] = resizes ? graph.resize(a, node.width, node.op == Op::sign_extend)
                                     : graph.unary(node.op, a, node.width, node.detail);
  }
  const Value b = rebuilt(node.b, replaced);
  return replaced[value] = node.op == Op::select ? graph.select(a, b, rebuilt(node.c, replaced))
                                                 : graph.binary(node.op, a, b);
}

}  // namespace wideload::host
