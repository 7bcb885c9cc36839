// The ways from a tile in shared memory to its lines in the destination.
//
//   memory    |. . . . . a b c|d e f g h i j k|l m . . . . . .|
//
// A thread gathers d to k and stores them as one chunk. The elements at a line's two edges go one to a
// thread. Results of other sizes make no chunks, and pass through shared memory again.
#pragma once

#include "tile_gather.cuh"

namespace wl::detail {

// Calls `visit` with each of a thread's chunks: the number of its line, that line, and its offset in the
// window. A warp takes a group of chunks from each of four lines. Those are neighbours in a transposed input,
// so its lanes share words, or at least keep to different banks.
template <int Inputs, class Visit>
WL_HOST_DEVICE void for_each_chunk(const staged_tile<Inputs>& t, u32 thread, const Visit& visit) {
  WL_NO_UNROLL
  for (u32 group = thread / lanes_per_line; group < t.plan.groups; group += block_threads / lanes_per_line) {
    u32 along = group;
    const u32 number = t.plan.lines.split(along);
    if (number >= t.lines()) continue;
    const line_entry<Inputs> line = t.line(number);
    const u32 from_sector = along * group_bytes + thread % lanes_per_line * chunk_bytes;
    visit(number, line, static_cast<int>(from_sector) - line.skew());
  }
}

template <class Job>
struct chunk_writer {
  static constexpr int inputs = Job::inputs;
  static constexpr int size = sizeof(typename Job::output);
  static constexpr int lanes = chunk_bytes / size;
  static constexpr bool gathers_bytes = lanes == chunk_bytes && Job::input_bytes == 1;
  // Left to itself, ptxas gathers bytes in 32 registers, and so few at a time. sm_75 holds only four blocks.
  static constexpr int resident_blocks = !gathers_bytes ? 0 : architecture == 75 ? 4 : resident_byte_tiles;
  using tile = staged_tile<inputs>;

  Job job;

  template <class Block>
  WL_HOST_DEVICE void operator()(const Block& block, const tile& t) const {
    block.each_thread([&](u32 thread) {
      store_chunks(t, thread, std::make_index_sequence<inputs>{});
      if constexpr (lanes > 1) store_edges(t, thread);
    });
  }

 private:
  // With a halo, a line's share starts where the sector of its window does.
  WL_HOST_DEVICE static int least_offset(const tile& t) {
    return t.plan.halo != 0 && t.start != 0 ? -sector_bytes : 0;
  }

  template <int Bytes>
  WL_HOST_DEVICE static void swap_halves_if(bool swaps, words<Bytes>& bits) {
    const words<Bytes> before = bits;
    WL_UNROLL
    for (int i = 0; i < Bytes / 4; ++i) bits.word[i] = swaps ? before.word[i ^ Bytes / 8] : before.word[i];
  }

  template <size_t... I>
  WL_HOST_DEVICE void store_chunks(const tile& t, u32 thread, std::index_sequence<I...>) const {
    // Lines that start equally far into a sector have the same places, and a thread's lines mostly do.
    constexpr bool keeps_places = lanes >= 4 && inputs * lanes <= 32;  // More would cost too many registers.
    int known_offset = -sector_bytes;
    element_places<lanes> places[inputs] = {};
    const bool may_swap = gathers_bytes && t.plan.swaps_halves;
    bool swaps = false;
    const int first = least_offset(t), last = t.length * size - chunk_bytes;
    for_each_chunk(t, thread, [&](u32 /*number*/, const line_entry<inputs>& line, int offset) {
      if (offset < first || offset > last) return;
      if (!keeps_places || offset != known_offset) {
        ((places[I] = places_from<lanes, lanes>(t, t.plan.inputs[I], offset >> log2_of(size))), ...);
        if (may_swap) {
          swaps = takes_second_half_first(places[0].pairs.word[0] + places[0].base + line.place[0], thread);
          swap_halves_if(swaps, places[0].pairs);
        }
      }
      known_offset = offset;
      chunk value = job.template apply<lanes>(
          0, lanes, gather_elements<typename Job::template input<I>, I>(t, line, places[I])...);
      if (may_swap) swap_halves_if(swaps, value);
      store_words<chunk_bytes, space::global>(start_of_chunk(t.in_destination(line, offset)), value);
    });
  }

  // `lanes` threads take the chunk in which a line starts, and as many the one in which it ends.
  WL_HOST_DEVICE void store_edges(const tile& t, u32 thread) const {
    const int first = least_offset(t), end = t.length * size;
    // Counted from a line's sector. With a halo, what lies further on is the next window's.
    const u32 reach = t.plan.halo != 0 ? t.plan.window.value() * size : end + sector_bytes;
    if (!t.plan.has_edges || (first < 0 && static_cast<u32>(end) == reach)) return;
    const bool is_at_end = thread / lanes % 2 != 0;
    WL_NO_UNROLL
    for (u32 number = thread / (2 * lanes); number < t.lines(); number += block_threads / (2 * lanes)) {
      const line_entry<inputs> line = t.line(number);
      const int from_sector = (line.skew() + (is_at_end ? end : 0)) & -chunk_bytes;
      const int chunk_offset = from_sector - line.skew();
      // A line that starts and ends in one chunk is left to the threads at the end.
      const bool is_edge = is_at_end ? static_cast<u32>(from_sector) < reach
                                     : chunk_offset < first && chunk_offset + chunk_bytes <= end;
      const int offset = chunk_offset + static_cast<int>(thread % lanes) * size;
      if (!is_edge || offset < first || offset >= end) continue;
      store_words<size, space::global>(
          t.in_destination(line, offset) & (0 - address{size}),
          result_for<lanes>(job, t, line, offset >> log2_of(size), std::make_index_sequence<inputs>{}));
    }
  }
};

template <class Job>
struct buffer_writer {
  static constexpr int inputs = Job::inputs;
  static constexpr int size = sizeof(typename Job::output);
  static constexpr int resident_blocks = 0;
  using tile = staged_tile<inputs>;

  Job job;

  template <class Block>
  WL_HOST_DEVICE void operator()(const Block& block, const tile& t) const {
    block.each_thread([&](u32 thread) { fill(t, thread); });
    block.sync();
    block.each_thread([&](u32 thread) { store(t, thread); });
  }

 private:
  WL_HOST_DEVICE static address in_buffer(const tile& t, u32 number, int offset) {
    return t.at(t.plan.buffer_banks(t.plan.buffer + number * t.plan.buffer_line + sector_bytes + offset));
  }

  WL_HOST_DEVICE void fill(const tile& t, u32 thread) const {
    constexpr int piece = common_alignment(size, chunk_bytes);
    WL_NO_UNROLL
    for (u32 index = thread; index < t.lines() * t.plan.window.value(); index += block_threads) {
      u32 number = index;
      const int element = static_cast<int>(t.plan.window.split(number));
      if (element >= t.length) continue;
      const auto result = result_for<1>(job, t, t.line(number), element, std::make_index_sequence<inputs>{});
      WL_UNROLL
      for (int offset = 0; offset < size; offset += piece)
        store_words<piece, space::shared>(in_buffer(t, number, element * size + offset),
                                          piece_of<piece>(result, offset));
    }
  }

  WL_HOST_DEVICE static void store(const tile& t, u32 thread) {
    for_each_chunk(t, thread, [&](u32 number, const line_entry<inputs>& line, int offset) {
      const int begin = greatest(-offset, 0), end = least(t.length * size - offset, chunk_bytes);
      if (begin >= end) return;
      constexpr int grain = piece_bytes<typename Job::output>;
      const int low = offset & -chunk_bytes;
      const chunk value = realign<grain>(
          load_words<chunk_bytes, space::shared>(in_buffer(t, number, low)),
          load_words<chunk_bytes, space::shared>(in_buffer(t, number, low + chunk_bytes)), offset - low);
      store_part<grain>(chunk_at<space::global>(start_of_chunk(t.in_destination(line, offset))), value, begin,
                        end);
    });
  }
};

// For copies of any unit but single bytes. A kernel for each would take a sixth longer to compile.
struct unit_writer {
  static constexpr int inputs = 1;
  static constexpr int resident_blocks = 0;

  template <int Unit>
  explicit unit_writer(const copy_job<Unit>& /*job*/) {}

  template <class Block>
  WL_HOST_DEVICE void operator()(const Block& block, const staged_tile<1>& t) const {
    if (t.plan.output_bytes == 2) return chunk_writer<copy_job<2>>{}(block, t);
    if (t.plan.output_bytes == 4) return chunk_writer<copy_job<4>>{}(block, t);
    if (t.plan.output_bytes == 8) return chunk_writer<copy_job<8>>{}(block, t);
    chunk_writer<copy_job<16>>{}(block, t);
  }
};

}  // namespace wl::detail
