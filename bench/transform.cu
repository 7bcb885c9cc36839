// The cases of wl::transform.
#include <cuda_fp16.h>

#include <wideload/device/transform.cuh>

#if __has_include(<cub/device/device_transform.cuh>)
#include <cub/device/device_transform.cuh>
#define HAS_CUB_TRANSFORM
#endif

#include "elementwise.cuh"

namespace bench {
namespace {

using byte = unsigned char;
using bf16 = __nv_bfloat16;

struct add {
  __device__ byte operator()(byte a, byte b) const { return a + b; }
  __device__ float operator()(float a, float b) const { return a + b; }
  __device__ bf16 operator()(bf16 a, bf16 b) const {
    return __float2bfloat16(__bfloat162float(a) + __bfloat162float(b));
  }
};

template <class T>
struct operands {
  wl::view<T, 2> to;
  wl::view<const T, 2> a;
  wl::view<const T, 2> b;
};

// What one writes without a library: an element a thread, in the destination's order.
template <class T>
struct add_plainly {
  operands<T> views;

  __device__ void operator()(unsigned i) const {
    const unsigned columns = views.to.extent(1), row = i / columns, column = i % columns;
    views.to(row, column) = add{}(views.a(row, column), views.b(row, column));
  }
};

template <class T>
measurement measure(const timer& clock, const random_array<T>& output, const operands<T>& views,
                    std::vector<contender> contenders = {}) {
  const long long count = views.to.size();
  contenders.insert(contenders.begin(),
                    {"wl::transform", [&] {
                       check(wl::transform(views.to, wl::zip(views.a, views.b), add{}, clock.stream()));
                     }});
  contenders.push_back({"plain C++", [&] {
                          for_each_index<<<blocks_for(count), threads, 0, clock.stream()>>>(
                              count, add_plainly<T>{views});
                        }});
  return check_and_time(clock, 3 * count * sizeof(T), contenders, output, count, [=] __device__(long long i) {
    const long long row = i / views.to.extent(1), column = i % views.to.extent(1);
    return static_cast<float>(views.to(row, column)) ==
           static_cast<float>(add{}(views.a(row, column), views.b(row, column)));
  });
}

measurement measure_offsets() {
  constexpr long long count = gibibyte;
  const random_array<byte> output(count + 16), first(count + 16), second(count + 16);
  byte* to = output.data() + 6;
  const byte* a = first.data() + 1;
  const byte* b = second.data() + 11;
  const timer clock;
  std::vector<contender> peers;
#ifdef HAS_CUB_TRANSFORM
  peers.push_back({"CUB", [&] {
                     check(cub::DeviceTransform::Transform(cuda::std::make_tuple(a, b), to, count, add{},
                                                           clock.stream()));
                   }});
#endif
  return measure(clock, output, {{to, {1, count}}, {a, {1, count}}, {b, {1, count}}}, peers);
}

// out[:, 1:-1] = a[:, :-2] + b[:, 2:]
template <class T, int Columns>
measurement measure_slices() {
  constexpr long long rows = gibibyte / sizeof(T) / Columns;
  const random_array<T> output(rows * Columns), a(rows * Columns), b(rows * Columns);
  const auto slice = [](const random_array<T>& matrix, int first) {
    return wl::view(matrix.data(), {rows, Columns}).template slice<1>(first, first + Columns - 2);
  };
  return measure<T>(timer(), output, {slice(output, 1), slice(a, 0), slice(b, 2)});
}

// out = a + b.T
template <class T>
measurement measure_transposed() {
  constexpr long long columns = 4099, rows = gibibyte / 2 / sizeof(T) / columns | 1;
  const random_array<T> output(rows * columns), a(rows * columns), b(rows * columns);
  return measure<T>(timer(), output,
                    {{output.data(), {rows, columns}},
                     {a.data(), {rows, columns}},
                     wl::view(b.data(), {columns, rows}).transpose()});
}

template <class Function, class Dst, class... Inputs>
struct is_result {
  wl::view<Dst, 2> to;
  wl::detail::zipped<wl::view<Inputs, 2>...> inputs;

  __device__ bool operator()(long long i) const {
    const long long row = i / to.extent(1), column = i % to.extent(1);
    const Dst expected =
        inputs.apply([&](const wl::view<Inputs, 2>&... input) { return Function{}(input(row, column)...); });
    bool is_same = true;
    for (unsigned b = 0; b < sizeof(Dst); ++b)
      is_same &=
          reinterpret_cast<const byte*>(&expected)[b] == reinterpret_cast<const byte*>(&to(row, column))[b];
    return is_same;
  }
};

// The inputs are views of one array, which the limit reads once.
template <class Function, class Dst, class First, class... Rest>
measurement measure_function(const random_array<Dst>& output, wl::view<Dst, 2> to, wl::view<First, 2> first,
                             wl::view<Rest, 2>... rest) {
  const timer clock;
  const auto inputs = wl::zip(first, rest...);
  return check_and_time(
      clock, to.size() * (sizeof(Dst) + sizeof(First)),
      {{"wl::transform", [&] { check(wl::transform(to, inputs, Function{}, clock.stream())); }}}, output,
      to.size(), is_result<Function, Dst, First, Rest...>{to, inputs});
}

struct laplacian {
  template <class T>
  __device__ T operator()(T centre, T up, T down, T left, T right) const {
    const auto value = [](T x) { return static_cast<float>(x); };
    return fmaf(-4, value(centre), value(up) + value(down) + value(left) + value(right));
  }
};

template <class T, int Side>
measurement measure_stencil() {
  const random_array<T> output(1LL * Side * Side), input(1LL * Side * Side);
  const auto inside = [](const random_array<T>& grid, int top, int left) {
    return wl::view(grid.data(), {Side, Side})
        .template slice<0>(top, top + Side - 2)
        .template slice<1>(left, left + Side - 2);
  };
  return measure_function<laplacian>(output, inside(output, 1, 1), inside(input, 1, 1), inside(input, 0, 1),
                                     inside(input, 2, 1), inside(input, 1, 0), inside(input, 1, 2));
}

struct normalise {
  __device__ float operator()(byte value) const { return fmaf(value, 1 / 127.5F, -1); }
};

measurement measure_planar() {
  constexpr long long pixels = gibibyte / 12 | 1;
  const random_array<float> planes(3 * pixels);
  const random_array<byte> image(3 * pixels);
  return measure_function<normalise>(planes, wl::view(planes.data(), {3, pixels}),
                                     wl::view(image.data(), {pixels, 3}).transpose());
}

struct widen {
  __device__ float operator()(bf16 value) const { return __bfloat162float(value); }
};

template <int Columns>
measurement measure_conversion() {
  constexpr long long rows = (1 << 27) / Columns;
  const random_array<float> output(rows * Columns);
  const random_array<bf16> input(rows * Columns);
  return measure_function<widen>(output, wl::view(output.data(), {Columns, rows}),
                                 wl::view(input.data(), {rows, Columns}).transpose());
}

struct quantised {
  __half scale;
  signed char values[32];
};

struct halves {
  __half values[32];
};

struct dequantise {
  __device__ halves operator()(const quantised& block) const {
    halves result;
    for (int i = 0; i < 32; ++i)
      result.values[i] = __float2half(__half2float(block.scale) * static_cast<float>(block.values[i]));
    return result;
  }
};

measurement measure_structs() {
  constexpr long long count = gibibyte / sizeof(halves);
  const random_array<halves> output(count);
  const random_array<quantised> input(count);
  return measure_function<dequantise>(output, wl::view(output.data(), {1, count}),
                                      wl::view(input.data(), {1, count}));
}

const registration transforms([] {
  add_case("transform.offsets-u8", measure_offsets);
  add_case("transform.slices-bf16", measure_slices<bf16, 4099>);
  add_case("transform.transposed-bf16", measure_transposed<bf16>);
  add_case("transform.stencil", measure_stencil<float, 8199>);
  add_case("transform.rgb-to-planar", measure_planar);
  add_case("transform.structs", measure_structs);
  add_sweep_case("sweep.transform.short-rows-u8", measure_slices<unsigned char, 67>);
  add_sweep_case("sweep.transform.short-rows-bf16", measure_slices<bf16, 67>);
  add_sweep_case("sweep.transform.transposed-f32", measure_transposed<float>);
  add_sweep_case("sweep.transform.stencil-4099", measure_stencil<float, 4099>);
  add_sweep_case("sweep.transform.stencil-16385", measure_stencil<float, 16385>);
  add_sweep_case("sweep.transform.stencil-bf16", measure_stencil<bf16, 8199>);
  add_sweep_case("convert.transposed-197", measure_conversion<197>);
  add_sweep_case("convert.transposed-1001", measure_conversion<1001>);
  add_sweep_case("convert.transposed-4096", measure_conversion<4096>);
});

}  // namespace
}  // namespace bench
