// What the bodies of the library's kernels share. A body is an object that a block and a thread are passed
// to, so that tests can run it on the CPU.
#pragma once

#include "../chunk/realign.cuh"

namespace wl::detail {

inline constexpr int block_threads = 256;
inline constexpr int sector_bytes = 32;

constexpr index_t divide_up(index_t a, index_t b) { return (a + b - 1) / b; }
constexpr index_t round_up(index_t a, index_t b) { return divide_up(a, b) * b; }

// Divides numbers below 2^31 with one multiplication (Granlund and Montgomery, 1994).
class divisor {
 public:
  divisor() = default;
  explicit divisor(index_t value) : value_(static_cast<u32>(value)) {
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
  u32 value_ = 1;
  u32 multiplier_ = 1;
  u32 shift_ = 0;
};

WL_HOST_DEVICE address global_address(u64 generic) {
  return address_in<space::global>(reinterpret_cast<const void*>(generic));
}

WL_HOST_DEVICE chunk_at<space::global> global_chunk(u64 generic) {
  return chunk_at<space::global>(global_address(generic));
}

}  // namespace wl::detail
