// Keeps the lanes of a warp out of each other's banks of shared memory.
//
// Some higher bits of an offset permute the chunks of its 128 bytes. Lanes that read at 0, 512, 1024 and 1536
// would all meet in bank 0; with a shift of 5 they read at 0, 528, 1056 and 1584.
#pragma once

#include "../launch/body.cuh"

namespace wl::detail {

struct swizzle {
  static constexpr u32 least_shift = 3;
  static constexpr u32 most_shift = 9;  // Past it, bits of the upper offset would reach the lower one's mask.

  u32 shift = 0;
  u32 mask = 0;  // Once in each half, so that two offsets can be swizzled in one word.

  swizzle() = default;
  explicit swizzle(u32 its_shift) : shift(its_shift), mask(0x00700070) {}

  WL_HOST_DEVICE u32 operator()(u32 offset) const { return offset ^ (offset >> shift & mask); }
};

// A swizzle moves whole chunks, so lanes whose bytes lie equally far into their chunks keep to 8 banks. At an
// odd stride, the byte 8 further on lies in the other half of its chunk. So every other group of 8 lanes
// starts its 16 bytes with the half that takes it there.
WL_HOST_DEVICE bool takes_second_half_first(u32 first_place, u32 lane) {
  return ((first_place ^ lane) & 8) != 0;
}

// For lanes that read `step` bytes apart, give or take a phase, and `eight_steps` from the first to the
// ninth. Its shift takes the bits in which neighbours differ: the lowest where they are evenly spaced, and
// otherwise the highest. Lanes that are an odd number of chunks apart need none, or exactly any distance
// that is no number of chunks.
inline swizzle swizzle_for(int step, int eight_steps) {
  if (step % chunk_bytes != 0 && eight_steps == 8 * step) return {};
  const auto in_chunks = [](int bytes) { return (greatest(bytes, -bytes) + chunk_bytes / 2) / chunk_bytes; };
  const int chunks = greatest(in_chunks(step), 1);
  const bool is_even = chunks * 8 == in_chunks(eight_steps);
  if (is_even && chunks % 2 == 1) return {};
  const auto bit = static_cast<u32>(log2_of(is_even ? common_alignment(chunks, 0) : chunks));
  return swizzle(greatest(least(bit, swizzle::most_shift), swizzle::least_shift));
}

}  // namespace wl::detail
