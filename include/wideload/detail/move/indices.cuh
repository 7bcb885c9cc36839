// From an index in memory to the row that it names.
#pragma once

#include "../launch/body.cuh"
#include "../layout/strided.cuh"
#include "../promise.cuh"

namespace wl::detail {

struct lookup {
  strided_dimension<3> rows;  // Those that an index may name. Only the indexed side has a stride.
  int index_bytes;
  bool is_signed;
  bool counts_from_end;

  WL_HOST_DEVICE words<8> load(u64 index) const {
    if (index_bytes == 8) return load_words<8, space::global>(global_address(index));
    return {{load_words<4, space::global>(global_address(index)).word[0], 0}};
  }

  // The row that an index names. It may be out of range.
  WL_HOST_DEVICE u64 row_of(const words<8>& bits) const {
    const auto row =
        index_bytes == 4 && is_signed ? index_t{static_cast<int>(bits.word[0])} : copy_bits<index_t>(bits);
    return counts_from_end && row < 0 ? row + rows.extent : row;
  }

  WL_HOST_DEVICE bool has(u64 row) const { return row < static_cast<u64>(rows.extent); }
};

WL_HOST_DEVICE void require_indices(bool are_in_range) {
  if (!are_in_range) WL_FAIL("an index of wl::gather or wl::scatter is out of range");
}

}  // namespace wl::detail
