// What a way to move a layout would cost.
//
// The constants here and in the profile were fitted together on an H100, so that the cheapest way is the
// fastest one: to 2,000 layouts from 64 KiB to 1 GiB, each timed in about 40 ways.
#pragma once

#include <math.h>

#include "../launch/profile.cuh"
#include "../layout/strided.cuh"

namespace wl::detail {

inline constexpr int cache_line_bytes = 128;
// Transposes whose runs start at multiples of this are 4% faster than at multiples of a line.
inline constexpr int dram_piece_bytes = 256;

// Of single threads.
namespace instructions_for {
inline constexpr float tile = 46;  // For each thread.
inline constexpr float table_entry = 25;
inline constexpr float place = 23;
inline constexpr float table_digit = 6.9F;
inline constexpr float staged_chunk = 67;  // Its load and its store.
inline constexpr float gathered_piece = 3.7F;
inline constexpr float edge_element = 57;
inline constexpr float vector = 52;
inline constexpr float vector_input = 26;
inline constexpr float strided_lane = 8.6F;
inline constexpr float edge_piece = 44;
inline constexpr float element = 13;  // For each operand.
inline constexpr float digit = 3.7F;
inline constexpr float scattered_byte = 3;
}  // namespace instructions_for

// DRAM and L2 count in bytes of DRAM traffic that take as long.
struct cost {
  float dram = 0;       // If none of it is in L2.
  float l2 = 0;         // Requests, whether they hit or not.
  float l1_passes = 0;  // One for each line that a warp's load touches.
  float instructions = 0;
  float blocks = 0;
  int resident_blocks = 8;
  bool is_staged = false;

  // In nanoseconds, for a job that reads and writes `bytes`. The limits overlap, but not perfectly, and
  // nothing overlaps the first block's latency.
  float total(float bytes, const device_profile& profile) const {
    const auto multiprocessors = static_cast<float>(profile.multiprocessors);
    const float per_nanosecond = profile.bytes_per_nanosecond * multiprocessors;
    const float rounds = ceilf(blocks / multiprocessors);  // Of the busiest multiprocessor.
    const float per_instruction = profile.instruction_cost * rounds * multiprocessors / blocks;
    const float latency = instructions / (blocks * block_threads) * profile.instruction_nanoseconds;
    const float lifetime = latency * profile.crowding + (is_staged ? profile.staging_nanoseconds : 0);

    const float limits[] = {
        dram * profile.share_from_dram(bytes), l2, instructions * per_instruction,
        l1_passes * profile.l1_pass_instructions * per_instruction,
        blocks / multiprocessors / static_cast<float>(resident_blocks) * lifetime * per_nanosecond};
    float sum = 0;
    for (const float limit : limits) {
      const float time = limit * (1 / per_nanosecond);
      sum += time * time * (time * time);
    }
    const float start = latency + (is_staged ? profile.staged_start_nanoseconds : 0);
    return sqrtf(sqrtf(sum)) + (profile.is_batched ? 0 : start);
  }
};

// What a job reads and writes, but for gaps.
template <int Operands>
float bytes_moved(const strided_layout<Operands>& layout, int inputs) {
  int each = 0;
  for (int i = 0; i <= inputs; ++i) each += layout.element_bytes[i];
  return static_cast<float>(layout.elements() * each);
}

// Equal runs of bytes in an operand. `start_bits` is the bitwise or of all that moves their starts.
struct byte_runs {
  float count;
  float bytes;
  u64 start_bits;

  // The aligned pieces of that size which they touch, on average.
  float touched(int piece) const {
    return count * (bytes + static_cast<float>(piece - common_alignment(start_bits, piece))) /
           static_cast<float>(piece);
  }
  bool share_sectors() const { return start_bits % sector_bytes != 0; }

  float misalignment() const {
    return count *
           (1 - static_cast<float>(common_alignment(start_bits, dram_piece_bytes)) / dram_piece_bytes);
  }

  void add_as_reads(cost& c, const device_profile& profile) const {
    c.dram += misalignment() * profile.odd_read_cost;
    c.l2 += touched(cache_line_bytes) * profile.read_request_cost;
  }
};

}  // namespace wl::detail
