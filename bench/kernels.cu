// Users' kernels on misaligned arrays, each beside a plain one: scaling, the examples' Adam, and their
// epilogue.
#include <random>

#include "../examples/kernels/adam.cuh"
#include "../examples/kernels/epilogue.cuh"
#include "elementwise.cuh"

namespace bench {
namespace {

template <class T>
__global__ void scale_range(T* to, const T* from, long long count) {
  wl::transform_range(wl::grid{}, wl::global(to), wl::global(from), count, [](T x) { return x + x; });
}

template <class T>
__global__ void scale_vectors(T* to, const T* from, long long count) {
  constexpr int lanes = 16 / sizeof(T);
  const long long i = (static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x) * lanes;
  const auto values = wl::load_n<lanes>(wl::global(from) + i, count - i);
  wl::store_n(wl::global(to) + i, values + values, count - i);
}

// With as many elements for each thread, a block's width apart.
template <class T>
__global__ void scale_plainly(T* __restrict__ to, const T* __restrict__ from, long long count) {
  constexpr int lanes = 16 / sizeof(T);
  const long long first = static_cast<long long>(blockIdx.x) * threads * lanes + threadIdx.x;
  T values[lanes] = {};
  for (int i = 0; i < lanes; ++i) {
    if (first + i * threads < count) values[i] = from[first + i * threads];
  }
  for (int i = 0; i < lanes; ++i) {
    if (first + i * threads < count) to[first + i * threads] = values[i] + values[i];
  }
}

template <class T>
measurement measure_scale() {
  constexpr long long count = gibibyte / sizeof(T) - 7;
  const random_array<T> output(count + 3), input(count + 1);
  T *to = output.data() + 3, *from = input.data() + 1;
  const timer clock;
  const auto with = [&](const char* name, auto kernel, int bytes_each) {
    return contender{name, [=, &clock] {
                       kernel<<<blocks_for(gibibyte / bytes_each), threads, 0, clock.stream()>>>(to, from,
                                                                                                 count);
                     }};
  };
  return check_and_time(clock, 2 * count * sizeof(T),
                        {with("wl::transform_range", scale_range<T>, 32),
                         with("wl::load_n", scale_vectors<T>, 16), with("plain C++", scale_plainly<T>, 16)},
                        output, count,
                        [=] __device__(long long i) { return to[i] == static_cast<T>(from[i] + from[i]); });
}

__global__ void adam_plainly(const example::adam_piece* pieces, example::adam_settings s) {
  const example::adam_piece p = pieces[blockIdx.x];
  for (int i = threadIdx.x; i < p.count; i += blockDim.x) {
    const float gradient = p.gradients[i], value = p.values[i];
    const float mean = s.decay * p.means[i] + (1 - s.decay) * gradient;
    const float square = s.square_decay * p.squares[i] + (1 - s.square_decay) * gradient * gradient;
    p.values[i] = value - s.rate * mean / (sqrtf(square) + s.epsilon);
    p.means[i] = mean;
    p.squares[i] = square;
  }
}

// 2,000 tensors of odd sizes follow each other in each of four buffers. With `skew`, each buffer is that many
// elements further from alignment than the one before.
measurement measure_adam(int skew) {
  std::mt19937 random(1);
  std::vector<int> sizes(2000);
  long long total = 0;
  for (int& size : sizes) total += size = static_cast<int>(random() % 75000) | 1;
  const long long pitch = (total + 63) / 64 * 64 + skew;
  const random_array<float> ours(4 * pitch), theirs(4 * pitch);
  float *got = ours.data(), *expected = theirs.data();
  for_each_index<<<blocks_for(4 * pitch), threads>>>(4 * pitch, [=] __device__(long long i) {
    expected[i] = got[i] = i < 3 * pitch ? got[i] : fabsf(got[i]);
  });

  constexpr int piece = 2048;
  std::vector<example::adam_piece> pieces;
  for (float* at : {got, expected}) {
    for (const int size : sizes) {
      for (int done = 0; done < size; done += piece, at += pieces.back().count)
        pieces.push_back({at, at + pitch, at + 2 * pitch, at + 3 * pitch, std::min(piece, size - done)});
    }
  }
  const random_array<example::adam_piece> table(static_cast<long long>(pieces.size()));
  check(cudaMemcpy(table.data(), pieces.data(), pieces.size() * sizeof(pieces[0]), cudaMemcpyDefault));
  const auto blocks = static_cast<unsigned>(pieces.size() / 2);
  const timer clock;
  const std::vector<contender> contenders = {
      {"wl::transform_range",
       [&] { example::adam<<<blocks, threads, 0, clock.stream()>>>(table.data(), {1e-3F}); }},
      {"plain C++",
       [&] { adam_plainly<<<blocks, threads, 0, clock.stream()>>>(table.data() + blocks, {1e-3F}); }}};
  for (const contender& each : contenders) each.call();
  require_all(
      4 * pitch, [=] __device__(long long i) { return fabsf(got[i] - expected[i]) < 1e-6F; },
      "wl::transform_range");
  return time_beside_copy(clock, 7 * total * sizeof(float), contenders);
}

__device__ float sum_at(long long row, long long column) {
  return static_cast<float>(static_cast<int>(row) * 3 + static_cast<int>(column));
}

enum class writer { tile, overlapping, plain };

template <writer Writer>
__global__ void __launch_bounds__(256) write_tiles(wl::matrix<float> c, float beta) {
  const int top = blockIdx.y * 128,
            left =
                blockIdx.x * (Writer == writer::overlapping ? example::result_tile::overlapping_step : 128);
  example::thread_sums sums;
#pragma unroll
  for (int i = 0; i < 64; ++i) {
    const int row = top + threadIdx.x / 16 + i / 8 * 16,
              column = left + threadIdx.x % 16 * 4 + i / 4 % 2 * 64 + i % 4;
    const float sum = sums[i / 8][i / 4 % 2][i % 4] = sum_at(row, column);
    if (Writer != writer::plain || row >= c.rows || column >= c.columns) continue;
    float& element = c.data[row * c.ld + column];
    element = beta == 0 ? sum : sum + beta * element;
  }
  if constexpr (Writer == writer::tile) example::write_sums(c.from(top, left), sums, beta);
  if constexpr (Writer == writer::overlapping)
    example::write_sums(c.from(top, left), sums, 0, wl::overlapping{left});
}

template <writer Writer>
measurement measure_epilogue(float beta) {
  constexpr int columns = 8191, rows = 32768, shared_bytes = sizeof(example::result_tile);
  const random_array<float> output(1LL * rows * columns);
  const wl::matrix<float> c{output.data(), rows, columns, columns};
  check(cudaFuncSetAttribute(write_tiles<Writer>, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  const int step = Writer == writer::overlapping ? example::result_tile::overlapping_step : 128;
  const timer clock;
  return check_and_time(
      clock, (beta == 0 ? 1 : 2) * sizeof(float) * rows * columns,
      {{"wl::store_tile",
        [&] {
          write_tiles<Writer>
              <<<dim3((columns + step - 1) / step, rows / 128), 256, shared_bytes, clock.stream()>>>(c, beta);
        }},
       {"plain C++",
        [&] {
          write_tiles<writer::plain>
              <<<dim3((columns + 127) / 128, rows / 128), 256, 0, clock.stream()>>>(c, beta);
        }}},
      output, 1LL * rows * columns,
      [=] __device__(long long i) { return c.data[i] == sum_at(i / columns, i % columns); });
}

const registration kernels([] {
  add_case("kernel.scale-u8", measure_scale<unsigned char>);
  add_case("kernel.scale-bf16", measure_scale<__nv_bfloat16>);
  add_case("kernel.scale-f32", measure_scale<float>);
  add_case("kernel.adam", [] { return measure_adam(0); });
  add_case("kernel.adam-skewed", [] { return measure_adam(1); });
  add_case("kernel.epilogue-8191", [] { return measure_epilogue<writer::tile>(0); });
  add_case("kernel.epilogue-8191-overlapping", [] { return measure_epilogue<writer::overlapping>(0); });
  add_case("kernel.epilogue-8191-beta", [] { return measure_epilogue<writer::tile>(1); });
});

}  // namespace
}  // namespace bench
