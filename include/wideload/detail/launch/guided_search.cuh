// Finds which of many ranges, listed in a kernel's parameters, holds a number.
//
// A search of all of them would miss the constant cache at every step. So a guide names the range of every
// 2^shift-th number, and only what lies between two guides is searched.
#pragma once

#include "body.cuh"

namespace wl::detail {

enum class sought_by { block, thread };

// Ranges follow each other from 0 on, and `start_of` gives the first number of each.
template <u32 Guides>
class guided_search {
 public:
  template <class StartOf>
  guided_search(u32 ranges, u32 end, const StartOf& start_of) {
    while (end >> shift_ >= Guides) ++shift_;
    u32 range = 0;
    for (u32 guide = 0; guide <= Guides; ++guide) {
      while (range + 1 < ranges && static_cast<u64>(start_of(range + 1)) <= u64{guide} << shift_) ++range;
      guide_[guide] = static_cast<u16>(range);
    }
  }

  template <class StartOf>
  WL_HOST_DEVICE u32 find(u32 number, sought_by who, const StartOf& start_of) const {
    const u16& guide = guide_[number >> shift_];
    const u16* bounds = who == sought_by::block ? &guide : &through_l1(guide);
    u32 low = bounds[0], high = bounds[1];
    while (low < high) {
      const u32 middle = (low + high + 1) / 2;
      if (start_of(middle) <= number) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

 private:
  u32 shift_ = 0;
  u16 guide_[Guides + 1];
};

}  // namespace wl::detail
