// Each marked line must fail to compile, with one error that holds the text above it.
// clang-format off
#include <wideload/device/copy.cuh>
#include <wideload/device/gather.cuh>

void copies(float* floats, const double* doubles, int* ints, short* shorts) {
  // error: the destination is const: it comes first
  wl::copy(wl::view(doubles, {4}), wl::view(doubles, {4}));
  // error: converts nothing: give both sides the same element type
  wl::copy(floats, ints, 4);
  // error: the views have different ranks
  wl::copy(wl::view(floats, {2, 2}), wl::view(floats, {4}));
  // error: indices are integers of 32 or 64 bits
  wl::gather(wl::view(floats, {2}), wl::view(floats, {4}), shorts);
  // error: the view has no such dimension
  wl::view(shorts, {2, 2}).flip<2>();
  // error: permute needs each dimension once
  wl::view(shorts, {2, 2}).permute<1, 1>();
}
