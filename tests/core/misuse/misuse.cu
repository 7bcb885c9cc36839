// Each marked line must fail to compile for sm_90, with one error that holds the text above it. The compiler
// clang-format off
// reports an instantiation once, so no two lines share their types.
#include <wideload/operators.cuh>
#include <wideload/wideload.cuh>

struct owner {
  __device__ ~owner() {}
  int handle;
};

__global__ void access(float* raw, const int* read_only, owner* owners) {
  const auto floats = wl::global(raw);
  const auto wide = wl::aligned<32>(floats);
  // error: this 16-byte load needs a 16-byte aligned pointer: promise it with wl::aligned<16>, or use wl::load_n
  wl::load<float4>(floats);
  // error: this 16-byte store needs a 16-byte aligned pointer: promise it with wl::aligned<16>, or use wl::store_n
  wl::store(wide + wl::step<5>, float4{});
  // error: this 8-byte store needs a 8-byte aligned pointer
  wl::store(wide + threadIdx.x, float2{});
  // error: for this size, use wl::load_n
  wl::load<float3>(wide);
  // error: for this size, use wl::store_n
  wl::store(wide, wl::vec<float, 16>{});
  // error: a 32-byte load needs global memory, sm_100 and CUDA 12.9
  wl::load<wl::vec<float, 8>>(wide);
  // error: the value and the pointer hold different kinds of number
  wl::store(floats, 1);
  // error: the lanes are not of the pointer's element type
  wl::store_n(floats, int4{});
  // error: wl::store_n takes a vector
  wl::store_n(floats, 1.0f);
  // error: this pointer is to const
  wl::store(wl::global(read_only), 1);
  // error: a kernel cannot write constant memory
  wl::store_n(wl::constant(raw), float2{});
  // error: wl::read_only and wl::streaming are for global memory
  wl::load(wl::shared(raw), wl::read_only);
  // error: leave wl::whole out
  wl::load(wl::constant(raw), wl::whole);
  // error: wl::read_only and wl::whole are for loads
  wl::store(floats, 1.0f, wl::read_only);
  // error: cannot be moved as bits
  wl::load(wl::global(owners));
}

__global__ void pointers(float* floats, int* ints, char* bytes, short* shorts, void* anything, volatile int* flag) {
  // error: a raw pointer has no memory space
  wl::load<float4>(floats);
  // error: a raw pointer has no memory space
  wl::store_n(ints, int4{});
  // error: a raw pointer has no memory space
  wl::aligned<16>(shorts);
  // error: cannot point to void
  wl::global(anything);
  // error: are not volatile
  wl::global(flag);
  // error: an alignment is a number of bytes and a power of two
  wl::aligned<12>(wl::global(floats));
  // error: this offset would break the pointer's alignment
  wl::aligned<16>(wl::global(ints)) += 1;
  // error: less aligned than its element type
  *wl::global(bytes).as<double>() = 0;
  // error: below that of the element type
  wl::dynamic_shared().take<double, 4>(1);
}

__global__ void vectors(wl::vec<float, 4> floats, wl::vec<int, 4> ints, wl::vec<float, 2> pair) {
  // error: these vectors differ in lane type
  floats + ints;
  // error: these vectors differ in length
  floats + pair;
  // error: would drop this scalar's fraction
  ints *= 0.5f;
  // error: need integer lanes
  floats % floats;
  // error: these lanes are not numbers
  -wl::vec<float3, 2>{};
  // error: the mask differs in length
  select(ints > 0, pair, 0);
  // error: needs two types of one size
  wl::bit_cast<double>(1.0f);
}

__global__ void instructions(float x, int i) {
  // error: the operands differ in type: convert a value with wl::ptx::cvt
  wl::ptx::add(x, i);
  // error: the operands differ in type
  wl::ptx::fma(x, x, 1.0);
  // error: the operands differ in type
  wl::ptx::mul(i, 2u);
  // error: integer arithmetic does not round
  wl::ptx::add<wl::ptx::rz>(i, i);
  // error: this instruction takes float or double
  wl::ptx::sqrt(i);
  // error: an approximate instruction takes a float
  wl::ptx::ex2_approx(i);
  // error: use static_cast between integers
  wl::ptx::cvt<short>(i);
}

struct record {
  float fields[8];
};

__global__ void groups(unsigned* raw, long* longs, const double* doubles, record* records) {
  __shared__ unsigned staged[32];
  __shared__ wl::record_buffer<record, 32> buffer;
  const auto global = wl::global(raw);
  // error: a grid cannot share this range
  wl::copy_range(wl::grid{}, wl::shared(staged), global, 32);
  // error: a grid cannot share this range
  wl::copy_range(wl::grid_of<32>{}, wl::shared(staged), global, 32);
  // error: a copy moves bytes and converts nothing
  wl::copy_range(wl::warp{}, wl::global(longs), wl::global(doubles), 32);
  // error: this pointer is to const
  wl::copy_range(wl::warp{}, wl::global(doubles), wl::global(doubles), 32);
  // error: a raw pointer has no memory space
  wl::copy_range(wl::warp{}, global, raw, 32);
  // error: wl::whole is for one thread's loads
  wl::for_each_vector(wl::warp{}, global, 32, [](auto, auto) {}, wl::whole);
  // error: asynchronous copies go between global and shared memory
  wl::copy_range_async(wl::block{}, global, global + 32, 32);
  // error: the buffer is for another type than the pointer
  wl::load_record(wl::block{}, global, 32, buffer);
  // error: records are staged from global memory
  wl::load_record(wl::block{}, wl::shared(records), 32, buffer);
  // error: a block has 1 to 1024 threads
  wl::block_of<2048>::size();
}

struct own_group {
  __device__ int rank() const { return 0; }
  __device__ int size() const { return 1; }
};

__global__ void functions(float* raw, short* shorts) {
  const auto global = wl::global(raw);
  // error: write [&](wl::index_t first, auto values)
  wl::for_each_vector(wl::warp{}, global, 32, [](wl::index_t, wl::vec<float, 4>) {});
  // error: the function must take one element of each input
  wl::transform_range(wl::warp{}, global, wl::zip(global, global), 32, [](float x) { return x; });
  // error: one value for each destination
  wl::transform_range(wl::warp{}, wl::zip(global, global + 32), global, 32, [](float x) { return x; });
  const auto row = wl::load_fragment<4>(wl::warp{}, global, 32);
  // error: the function must take one element of each input
  wl::map(row, [](float4 v) { return v.x; });
  // error: the function must take one element of each input
  wl::map(float4{}, [](float, float) { return 0; });
  // error: a fragment's capacity is what one thread holds
  wl::load_fragment<257>(wl::warp{}, global, 32);
  // error: as a fourth argument
  wl::reduce(wl::warp{}, row, [](float a, float b) { return a * b; });
  // error: the operation must join two values
  wl::reduce(wl::warp{}, 1, [](int a) { return a; });
  // error: a grid's blocks need not run at once
  wl::reduce(wl::grid{}, 1, wl::plus{});
  // error: needs a group whose threads can meet
  wl::reduce(own_group{}, 1, wl::plus{});
  // error: wl::exp needs floating-point lanes
  wl::exp(int2{});
  // error: no atomic sum of this type
  wl::atomic_add(wl::global(shorts), short2{});
}
