#include "lower/frame.h"

namespace wideload::analysis {
namespace {

using Kind = ptx::Operand::Kind;

constexpr int shared_base_bits = 10;  // A kernel's shared memory starts at 0 or at 1024.

}  // namespace

Value Frame::read_register(int id) {
  if (registers[id] == no_value) return graph.unknown(width_of(id), from_thread);
  return graph.seen_from_here(registers[id]);
}

Value Frame::read(const ptx::Operand& operand, int width) {
  Value value = no_value;
  switch (operand.kind) {
    case Kind::integer:
      return graph.constant(width == 1 ? operand.value != 0 : operand.value, width);
    case Kind::floating:
      return graph.unknown(width, 0, Content::floating);
    case Kind::reg:
      value = read_register(operand.id);
      break;
    case Kind::variable:
      value = variable(operand.id);
      break;
    case Kind::name:
      value = special(program.module.names[operand.id]);
      break;
    default:
      return graph.unknown(width, from_thread);
  }
  value = graph.resize(value, width);
  if (operand.negated && width == 1) return graph.negation(value);
  return operand.value == 0 ? value : graph.binary_with(Op::add, value, operand.value);
}

Value Frame::address_in(const ptx::Operand& brackets) {
  return read(brackets, brackets.kind == Kind::reg ? width_of(brackets.id) : 64);
}

void Frame::assign(int id, Value value) {
  overwritten.emplace_back(id, registers[id]);
  registers[id] = value;
}

void Frame::write(const ptx::Operand& operand, Value value, Value condition, bool is_signed) {
  if (operand.kind != Kind::reg) return;
  value = graph.resize(value, width_of(operand.id), is_signed);
  if (!graph[condition].is(1) && registers[operand.id] != no_value) {
    value = graph.select(condition, value, read_register(operand.id));
  }
  assign(operand.id, value);
}

Value Frame::variable(int index) {
  const ptx::Variable& declared = program.module.variables[index];
  Bits bits = Bits::ending_in(0, std::countr_zero(unsigned(declared.alignment)), 64);
  const auto placed = program.setting.shared_offsets.find(index);
  if (placed != program.setting.shared_offsets.end() && declared.alignment < 1 << shared_base_bits) {
    bits = Bits::ending_in(placed->second, shared_base_bits, 64);
  }
  const Value value = graph.named(Op::variable, 64, index, {bits, {}, Content::crafted});
  graph.set_origin(value, {Origin::Kind::address, declared.space == Space::global, declared.space, value});
  return value;
}

Value Frame::special(std::string_view name) {
  const auto make = [&](int which, u64 low, u64 high, int ingredients) {
    return graph.named(Op::special, 32, which, {Bits::between(low, high), {}, Content::integer, ingredients});
  };
  if (name == "%laneid") return make(lane_index, 0, warp_size - 1, from_thread);
  if (name == "%lanemask_lt") {
    const Value own_bit = graph.binary(Op::shl, graph.constant(1, 32), special("%laneid"));
    return graph.binary_with(Op::sub, own_bit, 1);
  }
  const int axis = name.back() - 'x';
  if (name.size() < 3 || axis < 0 || axis > 2) return graph.unknown(64, from_thread);

  name.remove_suffix(2);
  const auto& block = program.setting.block;
  const auto& largest = program.kernel.largest_block;
  const u64 threads = block ? (*block)[axis] : largest ? largest->volume() : 1024;
  const u64 blocks = axis == 0 ? low_mask(31) : low_mask(16);
  if (name == "%tid") {
    program.axes = std::max(program.axes, axis + 1);
    return make(thread_index + axis, 0, threads - 1, from_thread);
  }
  if (name == "%ntid") return make(block_size + axis, block ? threads : 1, threads, from_shape);
  if (name == "%ctaid") return make(block_index + axis, 0, blocks - 1, from_block);
  if (name == "%nctaid") return make(grid_size + axis, 1, blocks, from_shape);
  return graph.unknown(32, from_block);
}

Value Frame::read_parameter(int variable, i64 offset, ptx::Type type) {
  const int width = std::clamp(type.bits, 1, 64);
  const auto position = std::ranges::find(function.parameters, variable);
  if (!function.is_kernel || position == function.parameters.end()) {
    const auto stored = slots.find({variable, offset});
    if (stored == slots.end() || graph[stored->second].width < width)
      return graph.unknown(width, from_thread);
    return graph.resize(graph.seen_from_here(stored->second), width);
  }

  const auto index = static_cast<std::uint32_t>(position - function.parameters.begin());
  const ptx::Variable& declared = program.module.variables[variable];
  const Parameter& parameter = program.setting.parameters[index];
  const auto field = [&](int bits, i64 at, Content content) {
    return graph.named(Op::parameter, bits, std::bit_cast<u64>(ParameterField{index, std::uint32_t(at)}),
                       {Bits::any(bits), {}, content, from_parameter});
  };
  // The compiler may read a part of a number.
  const auto part_of = [&](Value whole, i64 at) {
    return graph.resize(graph.binary_with(Op::shr_u, whole, 8 * static_cast<u64>(at)), width);
  };
  if (declared.is_array) {
    const auto wider = std::ranges::find_if(parameter.fields, [&](const Parameter& number) {
      return !number.is_pointer && number.bytes <= 8 && 8 * number.bytes > width && number.offset <= offset &&
             offset + width / 8 <= number.offset + number.bytes;
    });
    if (wider != parameter.fields.end())
      return part_of(field(8 * wider->bytes, wider->offset, Content::data), offset - wider->offset);
    const Value part = field(width, offset, type.is_float() ? Content::floating : Content::data);
    if (const Parameter* named = program.parameter_of(part); named != nullptr && named->is_pointer)
      graph.set_origin(part, {Origin::Kind::address, true, Space::global, part});
    return part;
  }

  const int bits = std::clamp(declared.type.bits, 1, 64);
  const Value whole = field(bits, 0, declared.type.is_float() ? Content::floating : Content::integer);
  if ((bits == 64 && parameter.is_pointer) || declared.is_pointer) {
    // `.ptr .shared` declares an offset into that space. Any other pointer from the host is global.
    const Space space = declared.pointee_space == Space::generic ? Space::global : declared.pointee_space;
    graph.set_origin(whole, {Origin::Kind::address, space == Space::global, space, whole});
  }
  return part_of(whole, offset);
}

}  // namespace wideload::analysis
