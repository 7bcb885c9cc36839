// Transposes, narrow rows, interleaving and its reverse. A block loads a tile of the source into shared
// memory in whole chunks, then each thread gathers whole chunks of the destination from it. tile_plan.cuh has
// the terms.
#pragma once

#include "../arch/async.cuh"
#include "tile_plan.cuh"

namespace wl::detail {

// `Compound` items have more than one unit.
template <int Grain, bool Compound>
class tile_copy {
 public:
  struct tile {
    u64 dst;     // The start of its first line.
    int lines;   // None in the padding of the last band.
    int window;  // Its offset in a line that starts on a sector.
    u64 src;     // Its lowest address.
    int segments = 1;
    int segment_bytes = Grain;
    int origin = 0;  // Where item 0 of its first line would be in shared memory, modulo 2^32.
  };

  explicit tile_copy(const tile_plan& plan) : plan_(plan) {}

  u32 blocks() const { return plan_.blocks; }
  int shared_bytes() const { return plan_.shared_bytes; }

  WL_HOST_DEVICE tile locate(u32 block) const {
    u32 along = plan_.band.split(block);
    const int first_line = static_cast<int>(plan_.line_tiles.split(block)) * plan_.line.count;
    along += plan_.bands.split(block) * plan_.band.value();
    if (u64{along} * plan_.window >= static_cast<u32>(plan_.line_bytes + plan_.halo)) return {};
    const address_pair batch = plan_.batches.find(block);

    tile t{};
    t.dst = batch.dst + first_line * plan_.line_dst_stride;
    t.lines = least(plan_.line.count, plan_.lines - first_line);
    t.window = static_cast<int>(along) * plan_.window;
    u32 first_item = t.window - least(t.window, plan_.halo);
    u32 last_item = least(t.window + plan_.window, plan_.line_bytes) - 1;
    plan_.item_bytes.split(first_item);
    plan_.item_bytes.split(last_item);

    t.src = batch.src + first_line * plan_.line.stride + first_item * plan_.item.stride;
    if constexpr (Compound) cover(t, plan_.unit, plan_.unit.count);
    cover(t, plan_.item, static_cast<int>(last_item - first_item) + 1);
    cover(t, plan_.line, t.lines);
    t.origin = static_cast<int>(t.origin + static_cast<u32>(t.src & 15) - first_item * plan_.item.pitch);
    return t;
  }

  // `load` ends when the thread's own chunks have arrived; a barrier must follow.
  WL_HOST_DEVICE void load(const tile& t, u32 thread, address shared) const {
    if (t.lines <= 0) return;
    // Only a tile at an end of the source has chunks that must be read in part.
    const u64 extent = (t.segments - 1) * plan_.segment_stride + t.segment_bytes;
    if (t.src >= plan_.source.range.begin + 15 && t.src + extent + 15 <= plan_.source.range.end) {
      for_each_source_chunk(t, thread, [&](u32 to, u64 from) {
        start_chunk_copy(shared + to, global_address(from), plan_.prefetch);
      });
      await_chunk_copies();
    } else {
      for_each_source_chunk(t, thread, [&](u32 to, u64 from) {
        store_words<chunk_bytes, space::shared>(shared + to, plan_.source.load<Grain>(from));
      });
    }
  }

  WL_HOST_DEVICE void store(const tile& t, u32 thread, address shared) const {
    if (t.window < plan_.halo || t.window + plan_.window > plan_.line_bytes) {
      store_chunks<true>(t, thread, shared);
    } else {
      store_chunks<false>(t, thread, shared);
    }
  }

 private:
  WL_HOST_DEVICE static int least(int a, int b) { return a < b ? a : b; }

  // Stretches a tile to `count` steps along an axis.
  WL_HOST_DEVICE static void cover(tile& t, const tile_axis& axis, int count) {
    const int reach = (count - 1) * axis.pitch;
    if (axis.stride < 0) {
      t.src += (count - 1) * axis.stride;
      t.origin -= reach;
    }
    if (axis.segmented) {
      t.segments = count;
    } else {
      t.segment_bytes += reach < 0 ? -reach : reach;
    }
  }

  WL_HOST_DEVICE u32 swizzled(u32 offset) const {
    return offset ^ (offset >> plan_.swizzle_shift & plan_.swizzle_mask);
  }

  template <class Copy>
  WL_HOST_DEVICE void for_each_source_chunk(const tile& t, u32 thread, const Copy& copy) const {
    const u32 chunks = t.segments * plan_.segment_chunks.value();
    WL_NO_UNROLL
    for (u32 index = thread; index < chunks; index += block_threads) {
      u32 segment = index;
      const u32 offset = plan_.segment_chunks.split(segment) * chunk_bytes;
      const u32 start = static_cast<u32>(t.src & 15) + segment * plan_.segment_pitch;
      if (offset >= (start & 15) + t.segment_bytes) continue;
      copy(swizzled(start + offset) & ~15U,
           (t.src + offset + segment * static_cast<u64>(plan_.segment_stride)) & ~u64{15});
    }
  }

  // `AtEdge` tiles reach past an end of their lines.
  template <bool AtEdge>
  WL_HOST_DEVICE void store_chunks(const tile& t, u32 thread, address shared) const {
    const u32 groups = plan_.line.count * (plan_.window / least_window);
    WL_NO_UNROLL
    for (u32 group = thread / lanes_per_line; group < groups; group += block_threads / lanes_per_line) {
      u32 along = group;
      const u32 line = plan_.tile_lines.split(along);
      const u64 line_start = t.dst + line * static_cast<u64>(plan_.line_dst_stride);
      const u32 from_sector = t.window + along * least_window + thread % lanes_per_line * chunk_bytes;
      const int offset = static_cast<int>(from_sector) - static_cast<int>(line_start % sector_bytes);
      if (static_cast<int>(line) >= t.lines) continue;
      if (AtEdge && (offset <= -chunk_bytes || offset >= plan_.line_bytes)) continue;
      const chunk value = gather<AtEdge>(shared, t.origin + line * plan_.line.pitch, offset);
      store_part<Grain>(global_chunk((line_start & ~u64{sector_bytes - 1}) + (from_sector & ~15U)), value,
                        AtEdge ? -offset : 0, AtEdge ? plan_.line_bytes - offset : chunk_bytes);
    }
  }

  // The 16 bytes at `offset` in a line. Those that lie outside it come from anywhere in shared memory.
  template <bool AtEdge>
  WL_HOST_DEVICE chunk gather(address shared, u32 line_origin, int offset) const {
    u32 item = AtEdge ? offset / Grain : static_cast<u32>(offset) / Grain;
    u32 unit = 0;
    if constexpr (Compound) {
      constexpr u32 lead = AtEdge ? chunk_bytes : 0;  // Items added to keep the dividend positive.
      item = offset + lead * plan_.item_bytes.value();
      unit = plan_.item_bytes.split(item) / Grain;
      item -= lead;
    }
    const u32 first = line_origin + item * plan_.item.pitch + unit * plan_.unit.pitch;
    const u32 step = Compound ? plan_.unit.pitch : plan_.item.pitch;
    const u32 leap = plan_.item.pitch - plan_.unit.count * plan_.unit.pitch;
    const u32 last = plan_.shared_bytes - Grain;

    chunk result{};
    WL_UNROLL
    for (int i = 0; i < chunk_bytes / Grain; ++i) {
      u32 at = first + i * step;
      if constexpr (Compound) at += ((unit + i) * plan_.unit_fraction >> unit_fraction_bits) * leap;
      if (AtEdge && at > last) at = last;
      const words<Grain> value = load_words<Grain, space::shared>(shared + swizzled(at));
      WL_UNROLL
      for (int w = 0; w < (Grain + 3) / 4; ++w)
        result.word[i * Grain / 4 + w] += value.word[w] << (i * Grain % 4 * 8);
    }
    return result;
  }

  tile_plan plan_;
};

}  // namespace wl::detail
