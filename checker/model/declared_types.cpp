#include "model/declared_types.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace wideload::analysis {
namespace {

using ptx::DebugEntry;
using Kind = DebugEntry::Kind;
using Reference = DebugEntry::Reference;
using std::uint64_t;

constexpr int max_depth = 64;
constexpr int max_steps = 4096;  // In the walk over one type. Fields past it keep their offsets for names.
constexpr uint64_t max_bytes = 1 << 30;
constexpr int pointer_bytes = 8;

// A number or a pointer inside a type.
struct Leaf {
  std::string path;  ///< ".shape[1]"
  uint64_t offset;
  Reference type;
};

class Types {
 public:
  explicit Types(const ptx::DebugInfo& info) : info_(info) {}

  const DebugEntry& at(Reference reference) const {
    static const DebugEntry none;
    const auto found = info_.find(reference);
    return found == info_.end() ? none : found->second;
  }

  const DebugEntry& declaration_of(Reference reference) const {
    const DebugEntry& entry = at(reference);
    return entry.declaration != 0 ? at(entry.declaration) : entry;
  }

  Parameter parameter(std::string name, Reference type, int pointee_alignment) const {
    Parameter made = scalar(std::move(name), type, pointee_alignment);
    if (bare(type).kind != Kind::record) return made;
    for (const Leaf& leaf : leaves_of(type)) {
      if (leaf.offset >= max_bytes) continue;
      made.fields.push_back(scalar(made.name + leaf.path, leaf.type, 0));
      made.fields.back().offset = static_cast<int>(leaf.offset);
    }
    return made;
  }

 private:
  // Without typedefs and qualifiers.
  const DebugEntry& bare(Reference type) const {
    for (int depth = 0; depth < max_depth && at(type).kind == Kind::alias; ++depth) type = at(type).type;
    return at(type);
  }

  uint64_t bytes_of(Reference type, int depth = 0) const {
    const DebugEntry& entry = bare(type);
    if (entry.kind == Kind::pointer) return pointer_bytes;
    if (entry.kind != Kind::array || depth > max_depth) return std::min(entry.bytes, max_bytes);
    uint64_t bytes = bytes_of(entry.type, depth + 1);
    for (const Reference dimension : entry.children)
      bytes = std::min(bytes * std::min(at(dimension).count, max_bytes), max_bytes);
    return bytes;
  }

  std::string name_of(Reference type, int depth = 0) const {
    const DebugEntry& entry = bare(type);
    if (entry.kind == Kind::pointer && depth < max_depth) return name_of(entry.type, depth + 1) + "*";
    return entry.name.empty() ? at(type).name : outline(entry.name);
  }

  // Base classes, anonymous unions, and the one member of a library's wrapper are not written in source.
  static bool is_transparent(const DebugEntry& member, const DebugEntry& record) {
    return member.name.empty() || member.name.starts_with("__b_") || member.name.starts_with("__v_") ||
           (member.name.starts_with('_') && record.children.size() == 1);
  }

  void gather(const Leaf& part, int depth, int& steps, std::vector<Leaf>& leaves) const {
    const DebugEntry& entry = bare(part.type);
    if (depth > max_depth || ++steps > max_steps) return;
    if (entry.kind == Kind::array) return gather_elements(part, depth, steps, leaves);
    if (entry.kind != Kind::record) return leaves.push_back(part);
    for (const Reference child : entry.children) {
      const DebugEntry& member = at(child);
      if (member.kind != Kind::member || !member.offset || member.is_bit_field) continue;
      const std::string path = is_transparent(member, entry) ? part.path : part.path + "." + member.name;
      gather({path, part.offset + *member.offset, member.type}, depth + 1, steps, leaves);
    }
  }

  void gather_elements(const Leaf& part, int depth, int& steps, std::vector<Leaf>& leaves) const {
    const DebugEntry& array = bare(part.type);
    const uint64_t step = bytes_of(array.type), count = step == 0 ? 0 : bytes_of(part.type) / step;
    // One long array must not use up the steps of the fields after it.
    constexpr uint64_t most_elements = 256;
    for (uint64_t index = 0; index < std::min(count, most_elements) && steps < max_steps; ++index) {
      std::string subscripts;
      uint64_t rest = index;
      for (auto dimension = array.children.rbegin(); dimension != array.children.rend(); ++dimension) {
        const uint64_t extent = std::max<uint64_t>(at(*dimension).count, 1);
        subscripts.insert(0, fmt::format("[{}]", rest % extent));
        rest /= extent;
      }
      gather({part.path + subscripts, part.offset + index * step, array.type}, depth + 1, steps, leaves);
    }
  }

  std::vector<Leaf> leaves_of(Reference type) const {
    std::vector<Leaf> leaves;
    int steps = 0;
    gather({"", 0, type}, 0, steps, leaves);
    return leaves;
  }

  // Short and unsigned integers often carry the bits of floats.
  Content content_of(Reference type) const {
    const DebugEntry& entry = bare(type);
    return entry.is_float                        ? Content::floating
           : entry.is_signed && entry.bytes >= 4 ? Content::integer
                                                 : Content::data;
  }

  DataType data_type(Reference type, int alignment) const {
    // Of `__half`, the debug information says only that it holds a short.
    if (const DataType built_in = built_in_type(bare(type).name);
        built_in.alignment != 0 && bare(type).kind == Kind::record &&
        static_cast<uint64_t>(built_in.bytes) == bytes_of(type))
      return built_in;
    const std::vector<Leaf> leaves = leaves_of(type);
    const uint64_t bytes = bytes_of(type);
    if (leaves.empty() || bytes == 0) return {};
    const auto size_of = [&](const Leaf& leaf) { return bytes_of(leaf.type); };
    const auto [smallest, largest] = std::ranges::minmax(leaves, {}, size_of);
    const bool is_one_sort = std::ranges::all_of(
        leaves, [&](const Leaf& leaf) { return content_of(leaf.type) == content_of(largest.type); });

    // `alignas` can only raise the alignment to a power of two that divides the size.
    const uint64_t most = uint64_t{1} << std::countr_zero(bytes);
    const bool is_settled = most <= size_of(largest) || bare(type).kind == Kind::array;
    return {.alignment = alignment != 0 ? alignment
                         : is_settled   ? static_cast<int>(std::min(most, size_of(largest)))
                                        : 0,
            .element_bytes = size_of(smallest) == size_of(largest) ? static_cast<int>(size_of(largest)) : 0,
            .content = is_one_sort ? content_of(largest.type) : Content::data,
            .bytes = static_cast<int>(bytes)};
  }

  Parameter scalar(std::string name, Reference type, int pointee_alignment) const {
    const bool is_pointer = bare(type).kind == Kind::pointer;
    return {.name = std::move(name),
            .type = name_of(type),
            .is_pointer = is_pointer,
            .data = is_pointer ? data_type(bare(type).type, pointee_alignment) : data_type(type, 0),
            .bytes = static_cast<int>(bytes_of(type))};
  }

  const ptx::DebugInfo& info_;
};

// The members of a pack all have its name, so they become `inputs[0]`, `inputs[1]` and so on.
std::string name_among(const std::vector<const DebugEntry*>& parameters, std::size_t index) {
  const std::string& name = parameters[index]->name;
  if (name.empty()) return fmt::format("arg{}", index);
  if (std::ranges::count(parameters, name, &DebugEntry::name) == 1) return name;
  return fmt::format("{}[{}]", name,
                     std::ranges::count(std::span(parameters).first(index), name, &DebugEntry::name));
}

}  // namespace

DeclaredTypes::DeclaredTypes(ptx::DebugInfo info) : info_(std::move(info)) {
  const Types types(info_);
  for (const auto& [reference, entry] : info_) {
    if (entry.kind != Kind::function) continue;
    const DebugEntry& declared = entry.symbol.empty() ? types.declaration_of(reference) : entry;
    functions_[stable_name(declared.symbol.empty() ? declared.name : declared.symbol)] = &entry;
  }
}

void DeclaredTypes::describe(std::string_view symbol, std::vector<Parameter>& parameters,
                             std::span<const int> pointee_alignments) const {
  const auto function = functions_.find(stable_name(symbol));
  if (function == functions_.end()) return;
  const Types types(info_);
  std::vector<const DebugEntry*> declared;
  for (const Reference child : function->second->children) {
    if (types.at(child).kind == Kind::parameter) declared.push_back(&types.declaration_of(child));
  }
  if (declared.size() != parameters.size()) return;
  for (std::size_t index = 0; index < declared.size(); ++index) {
    Parameter described = types.parameter(name_among(declared, index), declared[index]->type,
                                          index < pointee_alignments.size() ? pointee_alignments[index] : 0);
    // The symbol spells a type with its namespaces.
    if (described.is_pointer == parameters[index].is_pointer && !parameters[index].type.empty())
      described.type = parameters[index].type;
    parameters[index] = std::move(described);
  }
}

}  // namespace wideload::analysis
