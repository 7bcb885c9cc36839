// A five-point stencil from five views of one array, against a loop.
#pragma once

#include <gtest/gtest.h>

#include <random>
#include <vector>
#include <wideload/detail/zip.cuh>
#include <wideload/view.cuh>

namespace transform_cases {

struct five_points {
  template <class T>
  WL_HOST_DEVICE T operator()(T centre, T up, T down, T left, T right) const {
    return static_cast<T>(centre + 3U * up + 5U * down + 7U * left + 11U * right);
  }
};

// `run(result, grid, call)` gives the first once `call(to, from, transform)` has had copies of both.
template <class T, class Run>
void check_stencils(const Run& run) {
  std::mt19937 random(sizeof(T));
  for (int trial = 0; trial < 12; ++trial) {
    const int rows = 3 + static_cast<int>(random() % 50), columns = 140 + static_cast<int>(random() % 500);
    std::vector<T> grid(rows * columns), result(rows * columns, 7), expected = result;
    for (T& value : grid) value = static_cast<T>(random());
    for (int i = columns; i < (rows - 1) * columns; ++i) {
      if (i % columns == 0 || i % columns == columns - 1) continue;
      expected[i] = five_points{}(grid[i], grid[i - columns], grid[i + columns], grid[i - 1], grid[i + 1]);
    }
    const auto call = [&](T* to, const T* from, const auto& transform) {
      const auto at = [&](auto* first, int offset) {
        return wl::view(first + columns + 1 + offset, {rows - 2, columns - 2}, {columns, 1});
      };
      transform(at(to, 0), at(from, 0), at(from, -columns), at(from, columns), at(from, -1), at(from, 1));
    };
    ASSERT_EQ(run(result, grid, call), expected) << "trial " << trial;
  }
}

}  // namespace transform_cases
