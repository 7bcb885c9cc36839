// The operations that PTX's integer and predicate instructions are reduced to, and their exact meaning.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>

namespace wideload::analysis {

using u64 = std::uint64_t;
using i64 = std::int64_t;
__extension__ using u128 = unsigned __int128;
__extension__ using Wide = __int128;

/// The index of a node in a Graph.
using Value = int;
inline constexpr Value no_value = -1;

enum class Op : std::uint8_t {
  constant,
  parameter,   ///< Of the kernel. The detail is a ParameterField.
  special,     ///< The detail is a Special.
  variable,    ///< The address of Module::variables[detail], in its own space.
  unknown,     ///< The result of an instruction that is not modelled.
  load,        ///< What was read `detail` bytes past `a`. An atomic has a `b`: its result differs by thread.
  shuffle,     ///< `a` as lane `b` has it.
  loop_value,  ///< `a` on entering a loop, then `b` of the iteration before.
  counter,     ///< How often something has happened in a loop.
  after_loop,  ///< `a` as the last iteration of a loop left it.
  loop_exit,   ///< The same, for the condition of a loop's only exit.
  to_generic,  ///< The detail of these three is a Space.
  from_generic,
  is_space,
  zero_extend,
  sign_extend,
  truncate,
  select,      ///< `a ? b : c`
  count_ones,  ///< `apply_unary` computes these three.
  leading_zeros,
  reverse_bits,
  // Those that `apply` computes:
  add,
  sub,
  mul,
  mul_high_u,
  mul_high_s,
  div_u,
  div_s,
  rem_u,
  rem_s,
  shl,
  shr_u,
  shr_s,
  bit_and,
  bit_or,
  bit_xor,
  equal,
  less_u,
  less_s,
};

/// The first four are followed by their y and z.
enum Special : std::uint8_t {
  thread_index = 0,
  block_size = 3,
  block_index = 6,
  grid_size = 9,
  lane_index = 12
};

inline constexpr int warp_size = 32;

inline bool is_binary(Op op) { return op >= Op::add; }
inline bool is_division(Op op) { return op >= Op::div_u && op <= Op::rem_s; }
inline bool is_comparison(Op op) { return op >= Op::equal; }
inline bool is_ordering(Op op) { return op > Op::equal; }

/// Whether the result has the low bits of its one operand.
inline bool keeps_low_bits(Op op) { return op >= Op::after_loop && op <= Op::truncate && op != Op::is_space; }

inline u64 low_mask(int bits) { return bits >= 64 ? ~u64{0} : (u64{1} << bits) - 1; }
inline i64 as_signed(u64 value, int bits) { return static_cast<i64>(value << (64 - bits)) >> (64 - bits); }

inline u64 apply_unary(Op op, int bits, u64 a) {
  if (op == Op::count_ones) return std::popcount(a);
  if (op == Op::leading_zeros) return bits - std::bit_width(a);
  u64 reversed = 0;
  for (int bit = 0; bit < bits; ++bit) reversed = reversed << 1 | (a >> bit & 1);
  return reversed;
}

/// `a op b` for operands of `bits` bits. Nothing for a division whose result PTX leaves open.
inline std::optional<u64> apply(Op op, int bits, u64 a, u64 b) {
  const u64 mask = low_mask(bits);
  const i64 signed_a = as_signed(a, bits), signed_b = as_signed(b, bits);
  if (is_division(op) && b == 0) return std::nullopt;
  switch (op) {
    case Op::add:
      return (a + b) & mask;
    case Op::sub:
      return (a - b) & mask;
    case Op::mul:
      return a * b & mask;
    case Op::mul_high_u:
      return static_cast<u64>(u128{a} * b >> bits);
    case Op::mul_high_s:
      return static_cast<u64>(Wide{signed_a} * signed_b >> bits) & mask;
    case Op::div_u:
      return a / b;
    case Op::div_s:
      return (signed_b == -1 ? -a : static_cast<u64>(signed_a / signed_b)) & mask;
    case Op::rem_u:
      return a % b;
    case Op::rem_s:
      return signed_b == -1 ? 0 : static_cast<u64>(signed_a % signed_b) & mask;
    case Op::shl:
      return b >= static_cast<u64>(bits) ? 0 : a << b & mask;
    case Op::shr_u:
      return b >= static_cast<u64>(bits) ? 0 : a >> b;
    case Op::shr_s:
      return static_cast<u64>(signed_a >> std::min<u64>(b, 63)) & mask;
    case Op::bit_and:
      return a & b;
    case Op::bit_or:
      return a | b;
    case Op::bit_xor:
      return a ^ b;
    case Op::equal:
      return a == b;
    case Op::less_u:
      return a < b;
    case Op::less_s:
      return signed_a < signed_b;
    default:
      return std::nullopt;
  }
}

}  // namespace wideload::analysis
