// The cases of wl::copy_batch, wl::gather and wl::scatter, on bfloat16.
#include <numeric>
#include <random>
#include <wideload/device/copy_batch.cuh>
#include <wideload/device/gather.cuh>

#include "elementwise.cuh"

namespace bench {
namespace {

using wl::index_t;
using element = unsigned short;

// Matrices of `width` columns, joined side by side, or with `is_transposed` each one transposed into the next
// place.
measurement measure_batch(index_t pieces, index_t rows, index_t width, bool is_transposed) {
  const index_t size = rows * width, count = pieces * size;
  const random_array<element> output(count), input(count);
  const auto dst = is_transposed ? wl::view(output.data(), {pieces, width, rows}).transpose()
                                 : wl::view(output.data(), {rows, pieces, width}).permute<1, 0, 2>();
  const wl::view src(input.data(), {pieces, rows, width});
  std::vector<wl::copy_pair> pairs;
  pairs.reserve(pieces);
  for (index_t i = 0; i < pieces; ++i) pairs.push_back({dst.slice<0>(i, i + 1), src.slice<0>(i, i + 1)});

  // Planning a thousand copies takes the host longer than the GPU needs for them, so they are timed in a
  // graph.
  const timer clock;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  check(cudaStreamBeginCapture(clock.stream(), cudaStreamCaptureModeGlobal));
  check(wl::copy_batch(pairs, clock.stream()));
  check(cudaStreamEndCapture(clock.stream(), &graph));
  check(cudaGraphInstantiate(&runnable, graph));
  const measurement result = check_and_time(
      clock, 2 * count * sizeof(element),
      {{"graph", [&] { check(cudaGraphLaunch(runnable, clock.stream())); }},
       {"without a graph", [&] { check(wl::copy_batch(pairs, clock.stream())); }}},
      output, count,
      [=] __device__(long long i) { return dst(i / size, i % size / width, i % width) == src.data()[i]; });
  cudaGraphExecDestroy(runnable);
  cudaGraphDestroy(graph);
  return result;
}

// Rows of that width, in random order. With `is_by_columns`, the columns are in random order instead.
measurement measure_lookup(index_t width, bool is_scatter, bool is_by_columns) {
  const index_t rows = (index_t{1} << 27) / width, count = is_by_columns ? width : rows;
  std::vector<index_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937());
  const random_array<index_t> on_gpu(count);
  const index_t* indices = on_gpu.data();
  check(cudaMemcpy(on_gpu.data(), order.data(), count * sizeof(index_t), cudaMemcpyDefault));
  const random_array<element> output(rows * width), input(rows * width);
  const auto view_of = [&](element* data) {
    const wl::view all(data, {rows, width});
    return is_by_columns ? all.transpose() : all;
  };
  const auto dst = view_of(output.data()), src = view_of(input.data());
  const timer clock;
  const auto call = [&] {
    check(is_scatter ? wl::scatter(dst, src, indices, clock.stream())
                     : wl::gather(dst, src, indices, clock.stream()));
  };
  return check_and_time(clock, 2 * dst.size() * sizeof(element), {{"wideload", call}}, output, dst.size(),
                        [=] __device__(long long i) {
                          const index_t row = i / dst.extent(1), column = i % dst.extent(1);
                          return is_scatter ? dst(indices[row], column) == src(row, column)
                                            : dst(row, column) == src(indices[row], column);
                        });
}

const registration batches([] {
  struct pieces {
    index_t count, rows, width;
  };
  const auto name = [](const pieces& p) {
    return std::to_string(p.count) + "x" + std::to_string(p.rows) + "x" + std::to_string(p.width);
  };
  for (const pieces p :
       {pieces{2, 16384, 4099}, pieces{2, 1 << 23, 3}, pieces{3, 1 << 24, 1}, pieces{27, 1 << 21, 1},
        pieces{27, 131072, 17}, pieces{200, 2048, 131}, pieces{20, 8192, 501}, pieces{20, 8192, 601},
        pieces{1000, 4096, 15}, pieces{1000, 1, 50001}}) {
    add_sweep_case("cat." + name(p), [p] { return measure_batch(p.count, p.rows, p.width, false); });
  }
  for (const pieces p : {pieces{1000, 301, 197}, pieces{4000, 63, 127}}) {
    add_sweep_case("batch.transposes." + name(p),
                   [p] { return measure_batch(p.count, p.rows, p.width, true); });
  }
  for (const index_t width : {7, 46, 64, 197, 1001, 2730}) {
    add_sweep_case("gather." + std::to_string(width),
                   [width] { return measure_lookup(width, false, false); });
    add_sweep_case("scatter." + std::to_string(width),
                   [width] { return measure_lookup(width, true, false); });
  }
  for (const index_t width : {118, 1619, 4096, 50257})
    add_sweep_case("columns." + std::to_string(width),
                   [width] { return measure_lookup(width, false, true); });
});

}  // namespace
}  // namespace bench
