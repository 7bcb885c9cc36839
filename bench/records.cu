// Each thread loads one struct, changes it and stores it to a second array.
#include <wideload/group/records.cuh>

#include "elementwise.cuh"

namespace bench {
namespace {

template <class Field, int Fields>
struct record {
  Field field[Fields];

  __device__ record changed() const {
    record result;
    for (int i = 0; i < Fields; ++i) result.field[i] = field[i] + field[(i + 1) % Fields];
    return result;
  }

  __device__ bool operator==(const record& other) const {
    bool equal = true;
    for (int i = 0; i < Fields; ++i) equal &= field[i] == other.field[i];
    return equal;
  }
};

template <class T>
__global__ void change_records(T* to, const T* from, long long count) {
  __shared__ wl::record_buffer<T, threads> staging;
  const T own = wl::load_record(wl::grid_of<threads>{}, wl::global(from), count, staging);
  wl::store_record(wl::grid_of<threads>{}, wl::global(to), own.changed(), count, staging);
}

template <class T>
__global__ void change_plainly(T* __restrict__ to, const T* __restrict__ from, long long count) {
  const long long i = static_cast<long long>(blockIdx.x) * threads + threadIdx.x;
  if (i < count) to[i] = from[i].changed();
}

// The arrays start `Offset` fields into their allocations.
template <class Field, int Fields, int Offset = 0>
measurement measure() {
  using T = record<Field, Fields>;
  const long long count = gibibyte / sizeof(T);
  const random_array<Field> output(count * Fields + Offset), input(count * Fields + Offset);
  T* to = reinterpret_cast<T*>(output.data() + Offset);
  const T* from = reinterpret_cast<const T*>(input.data() + Offset);
  const timer clock;
  const auto launch = [&](auto kernel) {
    return [&, kernel] { kernel<<<blocks_for(count), threads, 0, clock.stream()>>>(to, from, count); };
  };
  return check_and_time(
      clock, 2 * count * sizeof(T),
      {{"wl::load_record", launch(change_records<T>)}, {"plain C++", launch(change_plainly<T>)}}, output,
      count, [=] __device__(long long i) { return to[i] == from[i].changed(); });
}

const registration records([] {
  add_case("records.3", measure<float, 3>);
  add_case("records.8", measure<float, 8>);
  add_case("records.13", measure<float, 13>);
  add_case("records.32", measure<float, 32>);
  add_sweep_case("sweep.records.13-offset", measure<float, 13, 1>);
  add_sweep_case("sweep.records.2-u8", measure<unsigned char, 2>);
  add_sweep_case("sweep.records.3-u8", measure<unsigned char, 3>);
  add_sweep_case("sweep.records.4-u8", measure<unsigned char, 4>);
  add_sweep_case("sweep.records.7-u8", measure<unsigned char, 7>);
  add_sweep_case("sweep.records.8-u8", measure<unsigned char, 8>);
  add_sweep_case("sweep.records.16-u8", measure<unsigned char, 16>);
  add_sweep_case("sweep.records.2-u16", measure<unsigned short, 2>);
  add_sweep_case("sweep.records.3-u16", measure<unsigned short, 3>);
  add_sweep_case("sweep.records.4-u16", measure<unsigned short, 4>);
  add_sweep_case("sweep.records.8-u16", measure<unsigned short, 8>);
  add_sweep_case("sweep.records.11-u16", measure<unsigned short, 11>);
  add_sweep_case("sweep.records.1-f32", measure<float, 1>);
  add_sweep_case("sweep.records.2-f32", measure<float, 2>);
  add_sweep_case("sweep.records.4-f32", measure<float, 4>);
  add_sweep_case("sweep.records.5-f32", measure<float, 5>);
});

}  // namespace
}  // namespace bench
