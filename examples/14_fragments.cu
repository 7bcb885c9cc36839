// A softmax that reads each row once, and keeps it in registers for all three passes. The kernel here chooses
// its own group. The one in kernels/softmax.cuh leaves that to wl::for_each_row, and so takes any width.
#include <cmath>

#include "example.cuh"
#include "kernels/softmax.cuh"

// A warp for each row of up to 32 * 32 elements.
__global__ void softmax(float* out, const float* in, int columns) {
  const wl::index_t start = wl::index_t{blockIdx.x} * columns;
  const auto x = wl::load_fragment<32>(wl::warp{}, wl::global(in) + start, columns);
  const float top = wl::reduce(wl::warp{}, x, wl::maximum{});
  const auto powers = wl::map(x, [&](float v) { return expf(v - top); });
  const float sum = wl::reduce(wl::warp{}, powers, wl::plus{});
  wl::store_fragment(wl::global(out) + start, wl::map(powers, [&](float p) { return p / sum; }));
}

int main() {
  example::require_gpu();
  constexpr int rows = 9, columns = 1001;
  const example::array<float> in(rows * columns, [](int i) { return i % 13; });
  const example::array<float> by_warps(rows * columns), by_choice(rows * columns);
  softmax<<<rows, 32>>>(by_warps.data(), in.data(), columns);
  example::check(
      wl::for_each_row<float>(rows, columns, example::softmax<float>{by_choice.data(), in.data()}));

  double sums[rows] = {};
  for (int i = 0; i < rows * columns; ++i) sums[i / columns] += std::exp(in[i]);
  return example::verify("probabilities", rows * columns, [&](int i) {
    const double expected = std::exp(in[i]) / sums[i / columns];
    return std::abs(by_warps[i] / expected - 1) < 1e-5 && std::abs(by_choice[i] / expected - 1) < 1e-5;
  });
}
