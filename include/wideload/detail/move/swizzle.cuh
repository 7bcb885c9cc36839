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

inline constexpr int bank_row_bytes = 128;

// The lanes that shared memory serves at once, when each accesses a piece of that size.
constexpr int lanes_at_once(int piece) { return bank_row_bytes / greatest(piece, 4); }

// The swizzle under which the fewest pairs of lanes collide. `offset_of` takes a lane.
template <class Offset>
swizzle best_swizzle(int piece, const Offset& offset_of) {
  constexpr int most_lanes = lanes_at_once(1);
  const int lanes = lanes_at_once(piece), word_log2 = log2_of(bank_row_bytes / lanes);
  u32 offsets[most_lanes];
  for (int lane = 0; lane < lanes; ++lane) offsets[lane] = offset_of(lane);

  const auto collisions = [&](swizzle trial) {
    u16 last_word[most_lanes] = {};
    u8 words[most_lanes] = {};
    int pairs = 0;
    for (int lane = 0; lane < lanes; ++lane) {
      const u32 word = (trial(offsets[lane]) >> word_log2) + lanes, bank = word & (lanes - 1);
      const u8 is_new = last_word[bank] != word ? 1 : 0;  // Lanes on one word share it.
      pairs += words[bank] * is_new;
      words[bank] += is_new;
      last_word[bank] = static_cast<u16>(word);
    }
    return pairs;
  };
  swizzle best;
  int fewest = collisions(best);
  for (u32 shift = swizzle::least_shift; shift <= swizzle::most_shift && fewest > 0; ++shift) {
    const int pairs = collisions(swizzle(shift));
    if (pairs < fewest) best = swizzle(shift);
    fewest = least(fewest, pairs);
  }
  return best;
}

}  // namespace wl::detail
