// Integer division, as kernels and their plans need it.
#pragma once

#include "../config.cuh"

namespace wl::detail {

WL_HOST_DEVICE constexpr index_t divide_up(index_t a, index_t b) { return (a + b - 1) / b; }
WL_HOST_DEVICE constexpr index_t round_up(index_t a, index_t b) { return divide_up(a, b) * b; }

// Divides numbers below 2^31 with one multiplication (Granlund and Montgomery, 1994).
class divisor {
 public:
  divisor() = default;
  explicit divisor(index_t value) : value_(static_cast<u32>(value)), shift_(0) {
    while ((u64{1} << shift_) < value_) ++shift_;
    multiplier_ = static_cast<u32>((((u64{1} << shift_) - value_) << 32) / value_ + 1);
  }

  WL_HOST_DEVICE u32 value() const { return value_; }

  // Leaves the quotient in `number` and returns the remainder.
  WL_HOST_DEVICE u32 split(u32& number) const {
#ifdef __CUDA_ARCH__
    const u32 high = __umulhi(number, multiplier_);
#else
    const u32 high = static_cast<u32>(u64{number} * multiplier_ >> 32);
#endif
    const u32 quotient = (high + number) >> shift_;
    const u32 remainder = number - quotient * value_;
    number = quotient;
    return remainder;
  }

 private:
  u32 value_;
  u32 multiplier_;
  u32 shift_;
};

}  // namespace wl::detail
