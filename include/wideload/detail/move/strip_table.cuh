// What a kernel knows of each of its strips, and which of them has a column of the destination.
#pragma once

#include "../launch/guided_search.cuh"
#include "../launch/packed_bodies.cuh"
#include "strips.cuh"

namespace wl::detail {

inline constexpr size_t strip_entry_bytes = 2 * chunk_bytes;

// Each takes an entry and a guide.
constexpr u32 strips_in(size_t parameter_bytes) {
  return static_cast<u32>(parameter_bytes / (strip_entry_bytes + sizeof(u16)));
}

inline constexpr u32 few_strips = strips_in(short_parameters), most_strips = strips_in(long_parameters);

// An `Entry` is made from a strip and its first column, and has the column where that strip ends.
template <class Entry, u32 Capacity>
class strip_table {
  static_assert(sizeof(Entry) == strip_entry_bytes);

 public:
  strip_table(const strip* strips, u32 count)
      : search_(count, static_cast<u32>(row_bytes_of(strips, count)),
                [&](u32 i) { return strips[i].dst - strips->dst; }) {
    for (u32 i = 0; i < count; ++i)
      entries_[i] = copy_bits<stored>(Entry(strips[i], static_cast<int>(strips[i].dst - strips->dst)));
  }

  WL_HOST_DEVICE Entry operator[](u32 number) const {
    const stored loaded = through_l1(entries_[number]);
    return copy_bits<Entry>(loaded);
  }

  WL_HOST_DEVICE u32 find(int column) const {
    return search_.find(column, sought_by::thread, [&](u32 i) -> u32 { return (*this)[i - 1].end_column; });
  }

 private:
  struct stored {
    uint4 halves[2];
  };

  guided_search<Capacity> search_;
  stored entries_[Capacity] = {};
};

}  // namespace wl::detail
