// A gather along a later axis, from rows that are too long to stay in L1 but fit shared memory.
//
// A block looks up each column's place in a source row once. Then it takes a few rows at a time: it copies
// them in whole, and each thread picks an aligned chunk of the result out of them.
#pragma once

#include "../arch/async.cuh"
#include "../vec/element.cuh"
#include "gathered_columns.cuh"

namespace wl::detail {

// Shared memory holds a table of places, whose first and last are repeated for a sector's worth, and then the
// rows.
struct shuffle_space {
  using place = u16;

  shuffle_space(const gathered_columns& columns, int unit)
      : places((columns.dst.bytes + 2 * sector_bytes) / unit),
        first_row(round_up(places * index_t{sizeof(place)}, chunk_bytes) + chunk_bytes),
        pitch(round_up(columns.source_row_bytes() + chunk_bytes - 1, chunk_bytes)) {}

  bool fits() const { return first_row + pitch <= most_shared_bytes; }

  index_t places, first_row, pitch;
};

// For packed rows in the source, and a shuffle_space that fits.
template <int Unit>
class row_shuffle {
  using place = shuffle_space::place;
  static constexpr int lanes = chunk_bytes / Unit;

 public:
  static constexpr int threads = block_threads;
  static constexpr int resident_blocks = gathered_columns::resident_blocks;

  row_shuffle(const gathered_columns& columns, const device_profile& profile) : columns_(columns) {
    const shuffle_space space(columns, Unit);
    places_ = static_cast<int>(space.places);
    first_row_ = static_cast<int>(space.first_row);
    loads_ = divisor(space.pitch / chunk_bytes);
    stores_ = divisor(round_up(columns.dst.bytes + sector_bytes - 1, sector_bytes) / chunk_bytes);
    // Four rows pay for the table, but each multiprocessor must get two blocks.
    const index_t share = columns.dst.all_rows() / (index_t{profile.multiprocessors} * 2);
    const index_t room = least<index_t>(most_shared_bytes / 2, most_shared_bytes - first_row_) / space.pitch;
    rows_at_once_ = static_cast<int>(greatest<index_t>(least(room, share), 1));
    rows_per_block_ = static_cast<int>(round_up(std::clamp<index_t>(share, 1, 4), rows_at_once_));
    blocks_per_plane_ = divisor(divide_up(columns.dst.rows.extent, rows_per_block_));
  }

  u32 blocks() const { return static_cast<u32>(columns_.dst.planes.extent * blocks_per_plane_.value()); }
  int shared_bytes() const { return first_row_ + rows_at_once_ * pitch(); }

  template <class Block>
  WL_HOST_DEVICE void operator()(const Block& block) const {
    u32 plane = block.number;
    const int first = static_cast<int>(blocks_per_plane_.split(plane)) * rows_per_block_;
    const int end = least(first + rows_per_block_, static_cast<int>(columns_.dst.rows.extent));
    const address shared = block.shared();
    await_earlier_kernels();
    WL_NO_UNROLL
    for (int row = first; row < end; row += rows_at_once_) {
      const some_rows rows{
          columns_.dst.origin + plane * columns_.dst.planes.stride[0] + row * columns_.dst.rows.stride[0],
          columns_.source.origin + index_t{plane} * columns_.source.plane_stride +
              index_t{row} * columns_.source.row_stride,
          least<u32>(end - row, rows_at_once_), shared};
      if (row != first) block.sync();
      block.each_thread([&](u32 thread) {
        load(rows, thread);
        if (row == first) list_places(shared, thread);
        await_chunk_copies();
      });
      block.sync();
      block.each_thread([&](u32 thread) { store(rows, thread); });
    }
  }

 private:
  struct some_rows {
    u64 dst;
    u64 source;
    u32 count;
    address shared;
  };

  WL_HOST_DEVICE int row_bytes() const { return static_cast<int>(columns_.dst.bytes); }
  WL_HOST_DEVICE int pitch() const { return static_cast<int>(loads_.value()) * chunk_bytes; }
  WL_HOST_DEVICE u64 source_of(const some_rows& rows, u32 row) const {
    return rows.source + index_t{row} * columns_.source.row_stride;
  }
  WL_HOST_DEVICE address copy_of(const some_rows& rows, u32 row) const {
    return rows.shared + (first_row_ + row * pitch());
  }

  WL_HOST_DEVICE void list_places(address table, u32 thread) const {
    constexpr int batch = 4;
    WL_NO_UNROLL
    for (int first = static_cast<int>(thread); first < places_; first += batch * threads) {
      int columns[batch];
      u64 offsets[batch];
      WL_UNROLL
      for (int i = 0; i < batch; ++i)
        columns[i] = greatest(least((first + i * threads) * Unit - sector_bytes, row_bytes() - Unit), 0);
      columns_.find_offsets(columns, offsets);
      WL_UNROLL
      for (int i = 0; i < batch; ++i) {
        const int number = first + i * threads;
        if (number < places_)
          store_words<sizeof(place), space::shared>(table + number * u32{sizeof(place)},
                                                    {{static_cast<u32>(offsets[i])}});
      }
    }
  }

  WL_HOST_DEVICE void load(const some_rows& rows, u32 thread) const {
    WL_NO_UNROLL
    for (u32 index = thread; index < rows.count * loads_.value(); index += threads) {
      u32 row = index;
      const u32 done = loads_.split(row) * chunk_bytes;
      const u64 source = source_of(rows, row);
      const address from = global_address(start_of_chunk(source + done));
      const address to = copy_of(rows, row) + done;
      const int begin = static_cast<int>(source % chunk_bytes - done);
      const int end = begin + static_cast<int>(columns_.source_row_bytes());
      if (begin <= 0 && end >= chunk_bytes) {
        start_chunk_copy(to, from);
      } else if (end > 0) {
        store_words<chunk_bytes, space::shared>(to,
                                                load_part<Unit>(chunk_at<space::global>(from), begin, end));
      }
    }
  }

  WL_HOST_DEVICE void store(const some_rows& rows, u32 thread) const {
    WL_NO_UNROLL
    for (u32 index = thread; index < rows.count * stores_.value(); index += threads) {
      u32 row = index;
      const u32 done = stores_.split(row) * chunk_bytes;
      const u64 line = rows.dst + row * columns_.dst.rows.stride[0];
      const int column = static_cast<int>(done - line % sector_bytes);
      const int begin = greatest(-column, 0), end = least(row_bytes() - column, chunk_bytes);
      if (begin >= end) continue;
      const address places =
          rows.shared + static_cast<u32>(column + sector_bytes) / Unit * u32{sizeof(place)};
      const chunk value = pick(copy_of(rows, row) + source_of(rows, row) % chunk_bytes, places);
      store_part<Unit>(global_chunk(start_of_chunk(line + column)), value, begin, end);
    }
  }

  WL_HOST_DEVICE static chunk pick(address row, address places) {
    constexpr int at_once = least<int>(lanes, chunk_bytes / sizeof(place));
    chunk value{};
    WL_UNROLL
    for (int done = 0; done < lanes; done += at_once) {
      const auto pairs =
          read_pieces_at<at_once * sizeof(place), sizeof(place), space::shared>(places + done * sizeof(place))
              .bits();
      WL_UNROLL
      for (int i = 0; i < at_once; ++i) {
        const auto offset = static_cast<place>(pairs.word[i / 2] >> i % 2 * 16);
        merge_piece(value, (done + i) * Unit, load_words<Unit, space::shared>(row + offset));
      }
    }
    return value;
  }

  gathered_columns columns_;
  int places_;
  int first_row_;
  int rows_at_once_;
  int rows_per_block_;
  divisor loads_, stores_;  // For a row.
  divisor blocks_per_plane_;
};

}  // namespace wl::detail
