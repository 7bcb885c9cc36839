// Two tables of odd widths are joined side by side in one launch, and another picks some rows of the result.
#include <wideload/device/copy_batch.cuh>
#include <wideload/device/gather.cuh>

#include "example.cuh"

int main() {
  example::require_gpu();
  constexpr int rows = 5000, left_width = 3, right_width = 46, width = left_width + right_width, chosen = 999;
  const example::array<int> left(rows * left_width, [](int i) { return -i; });
  const example::array<int> right(rows * right_width, [](int i) { return i; });
  const example::array<int> indices(chosen, [](int i) { return i * 7919 % rows; });
  const example::array<int> joined(rows * width), picked(chosen * width);

  const auto table = wl::view(joined.data(), {rows, width});
  example::check(
      wl::copy_batch({{table.slice<1>(0, left_width), wl::view(left.data(), {rows, left_width})},
                      {table.slice<1>(left_width, width), wl::view(right.data(), {rows, right_width})}}));
  example::check(wl::gather(wl::view(picked.data(), {chosen, width}), table, indices.data()));

  return example::verify("elements", chosen * width, [&](int i) {
    const int row = indices[i / width], column = i % width;
    return picked[i] == (column < left_width ? left[row * left_width + column]
                                             : right[row * right_width + column - left_width]);
  });
}
