#include "host/torch.h"

#include <fmt/core.h>

#include "model/signature.h"
#include "support/text.h"

namespace wideload::host {
namespace {

constexpr int max_rank = 8;
const std::string data = "data_ptr()";

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) != 0;
}

// The same sizes, in other memory.
Value with_new_storage(Values& values, Value tensor, Value pointer) {
  tensor = values.with_part(tensor, data, pointer);
  const Value strides = values.whole(Source::setting, "");
  for (int axis = -max_rank; axis < max_rank; ++axis) {
    const std::string stride = fmt::format("stride({})", axis);
    tensor = values.with_part(tensor, stride, values.part(strides, stride));
  }
  return tensor;
}

Value along(Values& values, Value tensor, std::string_view query, Value axis) {
  const analysis::Node& node = values.graph[values.number(axis, {})];
  if (!node.is_constant()) return values.whole(Source::opaque, fmt::format("{}(...)", query));
  return values.part(tensor, fmt::format("{}({})", query, static_cast<std::int64_t>(node.detail)));
}

}  // namespace

bool is_about_tensors(std::string_view signature) {
  const bool is_torchs = signature.starts_with("at::") || signature.starts_with("c10::") ||
                         signature.starts_with("torch::") || signature.starts_with("caffe2::");
  return is_torchs &&
         (contains(signature, "Tensor") || contains(signature, "cuda::") || contains(signature, "Guard"));
}

std::optional<Value> perform_on_tensors(Reader& reader, const Call& call, std::string_view signature,
                                        State& state) {
  Values& values = reader.values;
  if (call.arguments.empty()) return std::nullopt;
  const std::string qualified = analysis::family_of(signature.substr(0, signature.rfind(')') + 1));
  const auto words = words_of(qualified);
  if (words.size() < 2) return std::nullopt;
  const std::string_view name = words.back(), scope = words[words.size() - 2];
  const auto place_of = [&](std::size_t index) {
    return reader.memory.place_at(values.number(call.arguments[index], {Type::Kind::reference}));
  };
  const auto object = [&](std::size_t index) { return reader.memory.read(state.contents, place_of(index)); };

  if (contains(qualified, "ArrayRef::operator[]") && call.arguments.size() == 2) {
    const auto listed = reader.dimensions.find(object(0));
    if (listed == reader.dimensions.end()) return std::nullopt;
    const auto& [tensor, query] = listed->second;
    return reader.memory.address_of(reader.memory.variable(along(values, tensor, query, call.arguments[1])));
  }
  if (!is_about_tensors(signature)) return std::nullopt;
  if (is_among(scope, {"at", "torch"})) {
    if (is_among(name, {"empty", "zeros", "ones", "full"}))
      return values.with_part(values.whole(Source::setting, std::string(name) + "()"), data,
                              values.allocation(no_value));
    if (is_among(name, {"empty_like", "zeros_like", "ones_like", "full_like"}))
      return with_new_storage(values, object(0), values.allocation(no_value));
  }
  const bool is_copy =
      call.arguments.size() == 2 &&
      (contains(signature, "Tensor::Tensor(") || contains(signature, "Tensor::operator=(")) &&
      (contains(signature, "Tensor const&)") || contains(signature, "Tensor&&)"));
  if (is_copy) {
    reader.memory.write(state.contents, place_of(0), object(1));
    return call.arguments[0];
  }
  if (!is_among(scope, {"Tensor", "TensorBase"})) return std::nullopt;
  if (is_among(name, {"size", "stride"}) && call.arguments.size() == 2)
    return along(values, object(0), name, call.arguments[1]);
  if (is_among(name, {"data_ptr", "const_data_ptr", "mutable_data_ptr", "data"}))
    return values.part(object(0), data);
  if (is_among(name, {"numel", "dim", "is_contiguous"}))
    return values.part(object(0), std::string(name) + "()");
  if (name == "clone") return with_new_storage(values, object(0), values.allocation(no_value));
  // A slice may be contiguous, and is then not copied.
  if (name == "contiguous") return with_new_storage(values, object(0), values.part(object(0), data));
  if (!is_among(name, {"sizes", "strides"})) return std::nullopt;
  const Value list = values.whole(Source::opaque, std::string(name) + "()");
  reader.dimensions[list] = {object(0), std::string(name.substr(0, name.size() - 1))};
  return list;
}

bool may_follow_from(const Values& values, Value leaf, const std::vector<Value>& tested) {
  const Leaf& wanted = values.about(leaf);
  std::vector<std::string_view> queries;
  for (const Value other : tested) {
    const Leaf& about = values.about(other);
    if (other != leaf && about.owner == wanted.owner && about.part.ends_with(')'))
      queries.emplace_back(about.part);
  }
  const auto asks = [&](std::string_view start) {
    return std::ranges::any_of(queries, [&](std::string_view query) { return query.starts_with(start); });
  };
  const std::string_view query = wanted.part;
  const bool is_contiguous = asks("is_contiguous");
  if (query == "numel()") return asks("size(") || (is_contiguous && asks("stride("));
  if (query.starts_with("stride(") && is_contiguous) return true;
  if (!query.starts_with("size(") && !query.starts_with("stride(")) return false;
  // Axes are also counted from the end.
  const std::string opening(query.substr(0, query.find('(') + 1));
  const auto counts_otherwise = [&](std::string_view other) {
    return other.starts_with(opening) && contains(other, "-") != contains(query, "-");
  };
  return (is_contiguous && asks("stride(")) || std::ranges::any_of(queries, counts_otherwise);
}

}  // namespace wideload::host
