// Any layout through shared memory, in aligned chunks on both sides. tile_shape.cuh has the terms.
//
// A block first lists where its tile's segments and lines are, and where each element of a line will lie in
// shared memory. After that no index is taken apart again, whatever the rank: element p of line l is at
// places[p] + lines[l]. It copies the segments in as they are, and each thread gathers whole chunks of a
// line.
#pragma once

#include "../arch/async.cuh"
#include "job.cuh"
#include "tile_places.cuh"

namespace wl::detail {

// A thread gathers a chunk's worth of elements, unless they make no chunk or their inputs overfill its
// registers.
template <class Job>
constexpr tile_output tile_output_of() {
  constexpr int size = sizeof(typename Job::output);
  constexpr bool makes_chunks =
      have_vectors<typename Job::output> && chunk_bytes / size * Job::input_bytes <= 128;
  return {makes_chunks ? chunk_bytes / size : 1, !makes_chunks};
}

template <class Job>
class tile_move {
  static constexpr int inputs = Job::inputs;
  static constexpr int size = sizeof(typename Job::output);
  static constexpr int lanes = tile_output_of<Job>().lanes;
  static constexpr bool is_buffered = tile_output_of<Job>().is_buffered;
  static constexpr u32 both_halves = lanes == 1 ? 1 : 0x10001;
  template <size_t I>
  using input_type = typename Job::template input<I>;

 public:
  static constexpr int threads = block_threads;

  tile_move(const Job& job, const tile_plan<inputs>& plan) : job_(job), plan_(plan) {}

  u32 blocks() const { return plan_.blocks; }
  int shared_bytes() const { return plan_.shared_bytes; }
  const void* end_of_use() const { return plan_.dimensions.end_of_use(); }

  template <class Block>
  WL_HOST_DEVICE void operator()(const Block& block) const {
    run(block, std::make_index_sequence<inputs>{});
  }

 private:
  struct tile : located_tile<inputs> {
    address shared;
  };

  // The places of a thread's lanes in each input, two to a word. Lines that start equally far into a sector
  // have the same ones, and a thread's lines mostly do, being 32 apart.
  struct known_places {
    int first = -1;
    u32 pairs[inputs][(lanes + 1) / 2];
  };

  template <class Block, size_t... I>
  WL_HOST_DEVICE void run(const Block& block, std::index_sequence<I...> all) const {
    tile t{{plan_}, block.shared()};
    t.locate(block.number, lanes);
    block.each_thread([&](u32 thread) { (list_segments<I>(t, thread), ...); });
    block.sync();
    block.each_thread([&](u32 thread) {
      await_earlier_kernels();
      (load_segments<I>(t, thread), ...);
      (list_places<I>(t, thread), ...);
      list_lines(t, thread, all);
      await_chunk_copies();
    });
    block.sync();
    if constexpr (is_buffered) {
      block.each_thread([&](u32 thread) { fill_buffer(t, thread, all); });
      block.sync();
    }
    block.each_thread([&](u32 thread) { store_lines(t, thread, all); });
  }

  template <class Entry>
  WL_HOST_DEVICE static void put(const tile& t, u32 table, u32 index, const Entry& entry) {
    store_words<sizeof(Entry), space::shared>(t.shared + static_cast<u32>(table + index * sizeof(Entry)),
                                              copy_bits<words<sizeof(Entry)>>(entry));
  }

  template <class Entry>
  WL_HOST_DEVICE static Entry get(const tile& t, u32 table, u32 index) {
    return copy_bits<Entry>(
        load_words<sizeof(Entry), space::shared>(t.shared + static_cast<u32>(table + index * sizeof(Entry))));
  }

  template <size_t I>
  WL_HOST_DEVICE void list_segments(const tile& t, u32 thread) const {
    const staged_input& input = plan_.inputs[I];
    WL_NO_UNROLL
    for (u32 segment = thread; segment < input.segments; segment += threads) {
      u32 step = segment;
      u32 item = input.per_line.split(step);
      const place in_line = t.template place_in_line<I>(item, input.spread);
      const auto line = t.line_at(step, input.spread);
      const place of_line = t.template place_of_line<I>(line);

      const u32 to = input.data + in_line.shared + of_line.shared;
      const int phase = static_cast<int>(to % chunk_bytes);
      segment_entry entry{in_line.global + of_line.global - phase, to - phase,
                          phase + t.extent_of(input).bytes};
      if (item >= t.items || line.step >= t.ranged) {
        entry.bytes = 0;
      } else if (entry.from < input.readable.begin ||
                 entry.from + entry.bytes + chunk_bytes > input.readable.end) {
        load_ends(t, input, entry);
      }
      put(t, input.segment_table, segment, entry);
    }
  }

  // Loads those bytes of a segment whose chunks reach outside the input, and takes them off the entry.
  WL_HOST_DEVICE static void load_ends(const tile& t, const staged_input& input, segment_entry& entry) {
    await_earlier_kernels();
    const auto load_bytes = [&](int begin, int end) {
      WL_NO_UNROLL
      for (int i = begin; i < end; ++i) {
        store_words<1, space::shared>(t.shared + input.banks(entry.to + i),
                                      load_words<1, space::global>(global_address(entry.from + i)));
      }
    };
    if (entry.from < input.readable.begin) {
      load_bytes(static_cast<int>(input.readable.begin - entry.from), least(entry.bytes, chunk_bytes));
      entry = {entry.from + chunk_bytes, entry.to + chunk_bytes, entry.bytes - chunk_bytes};
    }
    const int last_chunk = (entry.bytes - 1) & -chunk_bytes;
    if (entry.bytes > 0 && entry.from + last_chunk + chunk_bytes > input.readable.end) {
      load_bytes(last_chunk, entry.bytes);
      entry.bytes = last_chunk;
    }
  }

  template <size_t I>
  WL_HOST_DEVICE void load_segments(const tile& t, u32 thread) const {
    const staged_input& input = plan_.inputs[I];
    const u32 chunks = input.segments * input.chunks.value();
    WL_NO_UNROLL
    for (u32 index = thread; index < chunks; index += threads) {
      u32 segment = index;
      const u32 offset = input.chunks.split(segment) * chunk_bytes;
      const auto entry = get<segment_entry>(t, input.segment_table, segment);
      if (static_cast<int>(offset) >= entry.bytes) continue;
      start_chunk_copy<prefetch::line>(t.shared + (input.banks(entry.to + offset) & ~15U),
                                       global_address(entry.from + offset) & ~address{15});
    }
  }

  template <size_t I>
  WL_HOST_DEVICE void list_places(const tile& t, u32 thread) const {
    const staged_input& input = plan_.inputs[I];
    WL_NO_UNROLL
    for (u32 element = thread; element < input.period.value() + lanes - 1; element += threads) {
      const auto entry = static_cast<place_entry>(t.template place_of_element<I>(element));
      const u32 row = input.place_table + element / lanes * place_row_bytes(lanes);
      put(t, row, element % lanes, entry);
      if (lanes > 1 && element >= lanes) put(t, row - place_row_bytes(lanes), element % lanes + lanes, entry);
    }
  }

  // The last threads do this, since the first ones list places.
  template <size_t... I>
  WL_HOST_DEVICE void list_lines(const tile& t, u32 thread, std::index_sequence<I...>) const {
    WL_NO_UNROLL
    for (u32 number = threads - 1 - thread; number < t.lines(); number += threads) {
      const auto line = t.line_at(number);
      (put(t, plan_.inputs[I].line_table, number,
           plan_.inputs[I].data + t.template place_of_line<I>(line).shared),
       ...);
      put(t, plan_.start_table, number, t.start_of(line, size));
    }
  }

  // Those of elements [first, first + lanes) of a line, counted from the first that the tile holds.
  template <size_t I>
  WL_HOST_DEVICE void look_up_places(const tile& t, u32 first, known_places& known) const {
    const staged_input& input = plan_.inputs[I];
    u32 periods = first;
    const u32 entry = input.period.split(periods);
    const u32 base = periods * input.period_step;
    const u32 row = input.place_table + entry / lanes * place_row_bytes(lanes);
    if constexpr (lanes == 1) {
      known.pairs[I][0] = get<place_entry>(t, row, 0) + base;
    } else {
      u32 read[lanes / 2 + 1];  // One more, since the first may be in the middle of a word.
      WL_UNROLL
      for (int i = 0; i <= lanes / 2; ++i) read[i] = get<u32>(t, row + entry % lanes / 2 * 4, i);
      WL_UNROLL
      for (int i = 0; i < lanes / 2; ++i)
        known.pairs[I][i] = funnel_shift(read[i], read[i + 1], entry % 2 * 16) + base * both_halves;
    }
  }

  template <size_t I, int Piece>
  WL_HOST_DEVICE words<sizeof(input_type<I>) * lanes> gather_in_pieces(const tile& t, u32 line,
                                                                       const known_places& known) const {
    constexpr int bytes = sizeof(input_type<I>);
    const staged_input& input = plan_.inputs[I];
    const u32 base = get<u32>(t, input.line_table, line);
    words<bytes * lanes> bits{};
    WL_UNROLL
    for (int lane = 0; lane < lanes; ++lane) {
      WL_UNROLL
      for (int offset = 0; offset < bytes; offset += Piece) {
        const u32 both = input.banks(known.pairs[I][lane / 2] + (base + offset) * both_halves);
        const u32 at = lanes == 1 ? both : lane % 2 == 0 ? both & 0xFFFF : both >> 16;
        merge_piece(bits, lane * bytes + offset, load_words<Piece, space::shared>(t.shared + at));
      }
    }
    return bits;
  }

  template <size_t I>
  WL_HOST_DEVICE words<sizeof(input_type<I>) * lanes> gather(const tile& t, u32 line,
                                                             const known_places& known) const {
    constexpr int widest = common_alignment(sizeof(input_type<I>), chunk_bytes);
    if constexpr (widest > piece_bytes<input_type<I>>) {
      if (!plan_.inputs[I].is_wide) return gather_in_pieces<I, piece_bytes<input_type<I>>>(t, line, known);
    }
    return gather_in_pieces<I, widest>(t, line, known);
  }

  // The results for lanes [begin, end) of the elements from `first` on.
  template <size_t... I>
  WL_HOST_DEVICE words<size * lanes> results(const tile& t, u32 line, int first, int begin, int end,
                                             known_places& known, std::index_sequence<I...>) const {
    constexpr bool keeps_places = lanes >= 4 && inputs * lanes <= 32;  // More would cost too many registers.
    if (!keeps_places || first != known.first) (look_up_places<I>(t, first, known), ...);
    known.first = first;
    return job_.template apply<lanes>(begin, end, gather<I>(t, line, known)...);
  }

  WL_HOST_DEVICE address in_buffer(const tile& t, u32 line, int offset) const {
    return t.shared + plan_.buffer_banks(plan_.buffer + line * plan_.buffer_line + sector_bytes + offset);
  }

  template <class All>
  WL_HOST_DEVICE void fill_buffer(const tile& t, u32 thread, All all) const {
    known_places known;
    constexpr int piece = common_alignment(size, chunk_bytes);
    WL_NO_UNROLL
    for (u32 index = thread; index < t.lines() * plan_.window.value(); index += threads) {
      u32 line = index;
      const int element = static_cast<int>(plan_.window.split(line));
      if (element >= t.length) continue;
      const auto result = results(t, line, t.lead + element, 0, 1, known, all);
      WL_UNROLL
      for (int offset = 0; offset < size; offset += piece) {
        store_words<piece, space::shared>(in_buffer(t, line, element * size + offset),
                                          piece_of<piece>(result, offset));
      }
    }
  }

  // Bytes [begin, end) of the chunk that lies `offset` bytes into a line's window.
  template <class All>
  WL_HOST_DEVICE void store_chunk(const tile& t, u32 line, address to, int offset, int begin, int end,
                                  [[maybe_unused]] known_places& known, [[maybe_unused]] All all) const {
    const chunk_at<space::global> memory(to);
    if constexpr (is_buffered) {
      constexpr int grain = piece_bytes<typename Job::output>;
      const chunk low = load_words<chunk_bytes, space::shared>(in_buffer(t, line, offset & -chunk_bytes));
      const chunk high =
          load_words<chunk_bytes, space::shared>(in_buffer(t, line, (offset & -chunk_bytes) + chunk_bytes));
      store_part<grain>(memory, realign<grain>(low, high, offset & (chunk_bytes - 1)), begin, end);
    } else {
      // A chunk at an end of what the tile holds is gathered from further in, and shifted into place.
      constexpr int size_log2 = log2_of(size);
      const int wanted = t.lead + (offset >> size_log2);
      const int first = greatest(least(wanted, t.lead + t.length - lanes), 0);
      const int shift = (wanted - first) * size;
      const chunk value = results(t, line, first, (begin + shift) / size, (end + shift) / size, known, all);
      if (lanes == 1 || end - begin == chunk_bytes) return memory.store<chunk_bytes>(0, value);
      store_part<size>(memory, realign<size>(value, value, shift & (chunk_bytes - 1)), begin, end);
    }
  }

  // A warp takes a group of chunks from each of four lines. Those are neighbours in a transposed input, so
  // its lanes share words, or at least keep to different banks.
  template <class All>
  WL_HOST_DEVICE void store_lines(const tile& t, u32 thread, All all) const {
    known_places known;
    WL_NO_UNROLL
    for (u32 group = thread / lanes_per_line; group < plan_.groups; group += threads / lanes_per_line) {
      u32 along = group;
      const u32 line = plan_.lines.split(along);
      if (line >= t.lines()) continue;
      const u64 start = get<u64>(t, plan_.start_table, line);
      const int skew = static_cast<int>(start % sector_bytes);
      const int offset =
          static_cast<int>((along * lanes_per_line + thread % lanes_per_line) * chunk_bytes) - skew;
      // With a halo, a line's share starts at the cut, and its chunks end with the share.
      const int first_byte = plan_.halo != 0 && t.start != 0 ? -skew : 0;
      const int begin = greatest(first_byte - offset, 0);
      const int end = least(t.length * size - offset, chunk_bytes);
      if (begin < end)
        store_chunk(t, line, global_address(start + offset) & ~address{15}, offset, begin, end, known, all);
    }
  }

  Job job_;
  tile_plan<inputs> plan_;
};

}  // namespace wl::detail
