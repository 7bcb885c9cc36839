// A tile in shared memory: its inputs as they are, and the tables that say where each element lies.
//
// After the tables are made no index is taken apart again, whatever the rank: element p of line l is at
// places[p] + lines[l].
#pragma once

#include "../arch/async.cuh"
#include "../chunk/unaligned.cuh"
#include "../vec/element.cuh"
#include "tile_places.cuh"

namespace wl::detail {

template <int Inputs>
struct staged_tile : located_tile<Inputs> {
  using located_tile<Inputs>::plan;

  address shared;
  addresses<1 + Inputs> base;  // Of the plan's offsets.

  template <size_t I>
  WL_HOST_DEVICE void list_segments(u32 thread) const {
    const staged_input& input = plan.inputs[I];
    WL_NO_UNROLL
    for (u32 segment = thread; segment < input.segments; segment += block_threads) {
      u32 step = segment;
      u32 item = input.per_line.split(step);
      const place in_line = this->template place_in_line<I>(item, input.spread);
      const auto line = this->line_at(step, input.spread);
      const place of_line = this->template place_of_line<I>(line);

      const u32 to = input.data + in_line.shared + of_line.shared;
      const u32 phase = to % chunk_bytes;
      chunk_run run{static_cast<int>(in_line.global + of_line.global - phase), to - phase,
                    static_cast<int>(phase) + this->segments[I].bytes};
      if (item >= this->items || line.step >= this->ranged) {
        run.bytes = 0;
      } else if (run.from < input.first_readable ||
                 run.from + run.bytes + chunk_bytes > input.end_of_readable) {
        load_ends(input, base.of[1 + I], run);
      }
      put(input.segment_table, segment,
          segment_entry{run.from, static_cast<u16>(run.to), static_cast<u16>(run.bytes)});
    }
  }

  // A thread keeps to one chunk of every segment, or of a long one to several.
  template <size_t I>
  WL_HOST_DEVICE void load_segments(u32 thread) const {
    const staged_input& input = plan.inputs[I];
    u32 first = thread;
    u32 offset = input.loaders.split(first) * chunk_bytes;
    if (first >= input.segments_at_once) return;
    WL_NO_UNROLL
    for (; offset < input.longest; offset += block_threads * chunk_bytes) {
      const address chunks = global_address(base.of[1 + I] + offset);
      WL_NO_UNROLL
      for (u32 segment = first; segment < input.segments; segment += input.segments_at_once) {
        const auto entry = get<segment_entry>(input.segment_table, segment);
        if (offset >= entry.bytes) continue;
        const address to = at(input.banks(entry.to + offset) & ~15U);
        const address from = start_of_chunk(chunks + entry.from);
        if (input.is_dense) {
          start_chunk_copy<prefetch::two_lines>(to, from);
        } else {
          start_chunk_copy(to, from);
        }
      }
    }
  }

  template <size_t I>
  WL_HOST_DEVICE void list_places(u32 thread) const {
    const staged_input& input = plan.inputs[I];
    const u32 lanes = 1U << plan.lanes_log2;
    WL_NO_UNROLL
    for (u32 element = thread; element < input.period.value() + lanes - 1; element += block_threads) {
      const auto entry = static_cast<place_entry>(this->template place_of_element<I>(element));
      const u32 row = input.place_table + (element >> plan.lanes_log2) * plan.place_row;
      const u32 column = element & (lanes - 1);
      put(row, column, entry);
      if (lanes > 1 && element >= lanes) put(row - plan.place_row, column + lanes, entry);
    }
  }

  // The last threads do this, since the first ones list places.
  template <size_t... I>
  WL_HOST_DEVICE void list_lines(u32 thread, std::index_sequence<I...>) const {
    WL_NO_UNROLL
    for (u32 number = block_threads - 1 - thread; number < this->lines(); number += block_threads) {
      const auto line = this->line_at(number);
      const line_entry<Inputs> entry{static_cast<int>(this->start_of(line)),
                                     {plan.inputs[I].data + this->template place_of_line<I>(line).shared...}};
      put(plan.line_table, number, entry);
    }
  }

  WL_HOST_DEVICE line_entry<Inputs> line(u32 number) const {
    return get<line_entry<Inputs>>(plan.line_table, number);
  }

  // Of the byte `offset` into a line's window.
  WL_HOST_DEVICE address in_destination(const line_entry<Inputs>& line, int offset) const {
    return global_address(base.of[0] + (line.start + offset));
  }

  WL_HOST_DEVICE address at(u32 offset) const { return shared + offset; }

 private:
  struct chunk_run {
    int from;
    u32 to;
    int bytes;
  };

  template <class Entry>
  WL_HOST_DEVICE void put(u32 table, u32 index, const Entry& entry) const {
    store_in_pieces<least<int>(sizeof(Entry), 8), space::shared>(at(table + index * u32{sizeof(Entry)}),
                                                                 copy_bits<words<sizeof(Entry)>>(entry));
  }

  template <class Entry>
  WL_HOST_DEVICE Entry get(u32 table, u32 index) const {
    return copy_bits<Entry>(load_in_pieces<sizeof(Entry), least<int>(sizeof(Entry), 8), space::shared>(
        at(table + index * u32{sizeof(Entry)})));
  }

  // Loads those bytes of a segment whose chunks reach outside the input, and takes them off the run.
  WL_HOST_DEVICE void load_ends(const staged_input& input, u64 its_base, chunk_run& run) const {
    await_earlier_kernels_alone();
    const auto load_bytes = [&](int begin, int end) {
      WL_NO_UNROLL
      for (int i = begin; i < end; ++i) {
        store_words<1, space::shared>(
            at(input.banks(run.to + i)),
            load_words<1, space::global>(global_address(its_base + (run.from + i))));
      }
    };
    if (run.from < input.first_readable) {
      load_bytes(input.first_readable - run.from, least(run.bytes, chunk_bytes));
      run = {run.from + chunk_bytes, run.to + chunk_bytes, greatest(run.bytes - chunk_bytes, 0)};
    }
    const int last_chunk = (run.bytes - 1) & -chunk_bytes;
    if (run.bytes > 0 && run.from + last_chunk + chunk_bytes > input.end_of_readable) {
      load_bytes(last_chunk, run.bytes);
      run.bytes = last_chunk;
    }
  }
};

}  // namespace wl::detail
