// Integer division, as kernels and their plans need it.
#pragma once

#include "../config.cuh"

namespace wl::detail {

WL_HOST_DEVICE constexpr index_t divide_up(index_t a, index_t b) { return (a + b - 1) / b; }
WL_HOST_DEVICE constexpr index_t round_up(index_t a, index_t b) { return divide_up(a, b) * b; }
// For a power of two that is known only at run time, where a division would slow the planning.
WL_HOST_DEVICE constexpr index_t align_up(index_t a, index_t power) { return (a + power - 1) & -power; }

// Divides numbers below 2^31 with one multiplication (Granlund and Montgomery, 1994).
class divisor {
 public:
  divisor() = default;
  explicit divisor(index_t value) : negated_(0 - static_cast<u32>(value)), shift_(31) {
    while (index_t{1} << (shift_ - 31) < value) ++shift_;
    multiplier_ = static_cast<u32>(((u64{1} << shift_) - 1) / static_cast<u64>(value) + 1);
  }

  WL_HOST_DEVICE u32 value() const { return 0 - negated_; }

  // Leaves the quotient in `number` and returns the remainder.
  WL_HOST_DEVICE u32 split(u32& number) const {
    const auto quotient = static_cast<u32>(u64{number} * multiplier_ >> shift_);
    const u32 remainder = number + quotient * negated_;
    number = quotient;
    return remainder;
  }

 private:
  u32 negated_;  // The GPU multiplies and adds in one instruction, but does not subtract.
  u32 multiplier_;
  u32 shift_;
};

}  // namespace wl::detail
