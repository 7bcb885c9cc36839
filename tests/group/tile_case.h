// Random corners of matrices, and what a tile of one must hold.
#pragma once

#include <random>
#include <vector>

#include "wideload/group/tile.cuh"

namespace support {

// The storage ends with the matrix's last element. No element is zero.
template <class T>
struct tile_case {
  int rows, columns, ld, offset;
  std::vector<T> storage;

  tile_case(std::mt19937& random, int most_rows, int most_columns) {
    const auto up_to = [&](int most) { return static_cast<int>(random() % (most + 1)); };
    const int unit = 1 << up_to(4);
    rows = std::min(1 + up_to(2 * most_rows), most_rows + 1);
    columns = std::min(1 + up_to(2 * most_columns), most_columns + up_to(20));
    ld = (columns + up_to(3) + unit - 1) / unit * unit;
    offset = up_to(3) * unit;
    storage.resize(offset + (rows - 1) * ld + columns);
    for (T& element : storage) element = static_cast<T>(random() | 1);
  }

  wl::matrix<T> over(T* copy) const { return {copy + offset, rows, columns, ld}; }
  T at(int row, int column) const {
    return row < rows && column < columns ? storage[offset + row * ld + column] : 0;
  }

  std::vector<T> tile(int tile_rows, int tile_columns, bool transposed) const {
    std::vector<T> expected;
    for (int r = 0; r < tile_rows; ++r) {
      for (int c = 0; c < tile_columns; ++c) expected.push_back(transposed ? at(c, r) : at(r, c));
    }
    return expected;
  }

  // The storage once every element in the corner has been inverted.
  std::vector<T> inverted(int tile_rows, int tile_columns) const {
    std::vector<T> expected = storage;
    for (int r = 0; r < std::min(rows, tile_rows); ++r) {
      for (int c = 0; c < std::min(columns, tile_columns); ++c) expected[offset + r * ld + c] = ~at(r, c);
    }
    return expected;
  }
};

// One of a row of tiles, which overlap or not.
template <class Group, class T, int Rows, int Columns>
WL_HOST_DEVICE void store_some_tile(Group group, const wl::matrix<T>& to,
                                    const wl::shared_tile<T, Rows, Columns>& tile, int column,
                                    bool overlaps) {
  overlaps ? wl::store_tile(group, to.from(0, column), tile, wl::overlapping{column})
           : wl::store_tile(group, to.from(0, column), tile);
}

template <int Rows, int Columns, class T>
WL_HOST_DEVICE void invert_corner(const wl::matrix<T>& m) {
  wl::vec<T, Columns> tile[Rows];
  wl::load_tile(tile, m);
  for (auto& row : tile) row = ~row;
  wl::store_tile(m, tile);
}

}  // namespace support
