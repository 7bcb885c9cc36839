// The cases of wl::transform: a + b.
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
  constexpr long long side = 16383;
  const random_array<T> output(side * side), a(side * side), b(side * side);
  const auto square = [](const random_array<T>& matrix) { return wl::view(matrix.data(), {side, side}); };
  return measure<T>(timer(), output, {square(output), square(a), square(b).transpose()});
}

const registration transforms([] {
  add_case("transform.offsets-u8", measure_offsets);
  add_case("transform.slices-bf16", measure_slices<bf16, 4099>);
  add_sweep_case("sweep.transform.short-rows-u8", measure_slices<unsigned char, 67>);
  add_sweep_case("sweep.transform.short-rows-bf16", measure_slices<bf16, 67>);
  add_sweep_case("sweep.transform.transposed-bf16", measure_transposed<bf16>);
  add_sweep_case("sweep.transform.transposed-f32", measure_transposed<float>);
});

}  // namespace
}  // namespace bench
