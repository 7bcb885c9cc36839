// Wide rows. A thread owns one aligned chunk of the destination, and shifts it together from the two chunks
// of the source that cover it.
#pragma once

#include "indexing.cuh"

namespace wl::detail {

template <int Grain>
class row_copy {
 public:
  explicit row_copy(const copy_layout& layout)
      : source_{layout.src_range}, row_bytes_(static_cast<int>(layout.run)), rows_(layout) {
    // Counting chunks from the row's sector keeps two warps from each writing half of one.
    const int alignment = layout.run >= 256 ? sector_bytes : chunk_bytes;
    const index_t padded_row = round_up(layout.greatest_dst_phase(alignment) + layout.run, alignment);
    phase_mask_ = alignment - 1;
    chunks_per_row_ = divisor(padded_row / chunk_bytes);
    chunks_ = static_cast<u32>(layout.bytes() / layout.run * chunks_per_row_.value());
  }

  u32 blocks() const { return static_cast<u32>(divide_up(chunks_, block_threads)); }

  WL_HOST_DEVICE void operator()(u32 block, u32 thread) const {
    u32 index = block * block_threads + thread;
    if (index >= chunks_) return;
    const int column = static_cast<int>(chunks_per_row_.split(index));
    const address_pair row = rows_.find(index);
    const int offset = column * chunk_bytes - static_cast<int>(row.dst & phase_mask_);
    const int begin = offset < 0 ? -offset : 0;
    const int end = row_bytes_ - offset < chunk_bytes ? row_bytes_ - offset : chunk_bytes;
    if (begin >= end) return;
    const auto dst = global_chunk((row.dst + offset) & ~u64{15});
    if constexpr (Grain == chunk_bytes) {
      dst.store<chunk_bytes>(0, global_chunk((row.src + offset) & ~u64{15}).load<chunk_bytes>(0));
    } else {
      store_part<Grain>(dst, fetch(row.src + offset, begin, end), begin, end);
    }
  }

 private:
  // The 16 bytes at `src`, of which only [begin, end) need be right.
  WL_HOST_DEVICE chunk fetch(u64 src, int begin, int end) const {
    const u64 at = src & ~u64{15};
    const int phase = static_cast<int>(src & 15);
    const bool needs_low = phase + begin < chunk_bytes;
    const bool needs_high = phase + end > chunk_bytes;
    chunk low{};
    chunk high{};
    if (source_.holds(at, 2 * chunk_bytes)) {
      if (needs_low) low = global_chunk(at).load<chunk_bytes>(0);
      if (needs_high) high = global_chunk(at).load<chunk_bytes>(chunk_bytes);
    } else {
      if (needs_low) low = source_.load<Grain>(at);
      if (needs_high) high = source_.load<Grain>(at + chunk_bytes);
    }
    return realign<Grain>(low, high, phase);
  }

  source_chunks source_;
  int row_bytes_;
  u32 phase_mask_;
  divisor chunks_per_row_;
  u32 chunks_;
  run_finder rows_;
};

}  // namespace wl::detail
