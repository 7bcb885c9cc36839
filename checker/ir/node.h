#pragma once

#include <cstdint>

#include "ir/bits.h"
#include "ir/operation.h"
#include "ptx/module.h"
#include "support/memory.h"

namespace wideload::analysis {

/// What an address points into.
struct Origin {
  enum class Kind : std::uint8_t { number, address, unclear };
  Kind kind = Kind::number;
  bool is_generic = false;       ///< As against an offset into its space.
  Space space = Space::generic;  ///< Generic if it is not known.
  Value root = no_value;         ///< The variable or pointer, if it is always the same one.

  bool is_address() const { return kind == Kind::address; }
  bool operator==(const Origin&) const = default;
};

/// What sort of number a value holds. A register's class does not say.
enum class Content : std::uint8_t {
  data,  ///< From memory or a literal: could be either.
  integer,
  floating,
  crafted,  ///< Put together bit by bit, so the programmer knows what it is.
};

/// A set of these says what went into a value.
enum Ingredient : std::uint16_t {
  from_thread = 1 << 0,
  from_block = 1 << 1,
  from_shape = 1 << 2,  ///< The size of the block or the grid.
  from_iteration = 1 << 3,
  from_parameter = 1 << 4,  ///< One that is no pointer.
  from_pointer = 1 << 5,
  from_data = 1 << 6,
  from_lane_data = 1 << 7,     ///< Data that differs from thread to thread.
  from_remainder = 1 << 8,     ///< The low bits of something, or a division.
  from_congruence = 1 << 9,    ///< A test of a remainder for equality.
  from_hidden_test = 1 << 10,  ///< Something not modelled that may have looked at an alignment.
  from_own_memory = 1 << 11,   ///< Read from shared memory, so the kernel made it and no caller chooses it.
};
inline constexpr int from_position = from_thread | from_block | from_iteration;
inline constexpr int from_run_time = from_parameter | from_data;

/// What holds for a value in every thread, on every path.
struct Known {
  Bits bits{};
  Origin origin{};
  Content content = Content::data;
  int ingredients = 0;

  bool operator==(const Known&) const = default;
};

inline Known anything(int width) {
  return {Bits::any(width), {Origin::Kind::unclear}, Content::crafted, from_position | from_run_time};
}

struct ParameterField {
  std::uint32_t index, offset;
};

struct Node {
  Op op = Op::unknown;
  int width = 0;  ///< In bits; a predicate has one.
  Value a = no_value, b = no_value, c = no_value;
  u64 detail = 0;
  Known known{};
  int loop = -1;  ///< The innermost loop that it changes in.
  int depth = 0;
  const ptx::Instruction* instruction = nullptr;  ///< The first to compute it.

  bool has(int ingredients) const { return (known.ingredients & ingredients) != 0; }
  bool is_constant() const { return op == Op::constant; }
  bool is(u64 constant) const { return op == Op::constant && detail == constant; }
  ParameterField field() const { return std::bit_cast<ParameterField>(detail); }
};

}  // namespace wideload::analysis
