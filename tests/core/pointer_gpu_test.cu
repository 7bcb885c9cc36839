#ifndef NDEBUG  // Promises are tested in release builds too.
#define NDEBUG
#endif

#include <wideload/wideload.cuh>

#include "trap_test.cuh"

namespace {

using wl::space;
using SharedOnGpu = support::gpu_test;

struct arrays {
  wl::dynamic_shared memory;
  wl::ptr<char, space::shared, 16> odd = memory.take<char>(3);
  wl::ptr<int, space::shared, 16> wide = memory.take<int>(4);
  wl::ptr<int, space::shared, 256> far{memory.take<int, 256>(4)};
};

__global__ void carve(int* result) {
  __shared__ char before[5];  // Keeps the dynamic memory off a round address.
  __shared__ wl::shared_array<int, 4> fixed;
  const arrays a{};
  before[threadIdx.x] = 1;
  wl::store(wl::shared(fixed), int4{2, 2, 2, 2});
  wl::store_n(a.odd, wl::vec<char, 3>(3));
  wl::store(a.wide, int4{4, 4, 4, 4});
  wl::store(a.far, int4{5, 5, 5, 5});
  const auto offset = static_cast<int>(__cvta_generic_to_shared(a.far.get()) % 256);
  wl::store_n(wl::global(result),
              wl::vec<int, 6>{before[0], fixed[3], a.odd[2], a.wide[3], a.far[0], offset});
}

TEST_F(SharedOnGpu, ArraysAreAlignedAndDisjoint) {
  const support::device_array<int> result(6);
  carve<<<1, 1, arrays().memory.bytes()>>>(result.data());
  EXPECT_EQ(result.to_host(), (std::vector<int>{1, 2, 3, 4, 5, 0}));
}

__constant__ int constant_value = 1;

template <space Claimed>
__device__ int load_as(const int* raw) {
  if constexpr (Claimed == space::global) return wl::load(wl::global(raw));
  if constexpr (Claimed == space::shared) return wl::load(wl::shared(raw));
  if constexpr (Claimed == space::constant) return wl::load(wl::constant(raw));
}

// The pointer's origin is chosen at run time, so that the test of its space is not folded away.
template <space Claimed>
__global__ void read_from(space actual, int* global_value) {
  __shared__ int shared_value;
  shared_value = 2;
  *global_value = 3;
  const int* raw = actual == space::constant ? &constant_value
                   : actual == space::shared ? &shared_value
                                             : global_value;
  *global_value = load_as<Claimed>(raw);
}

using PointerOnGpu = support::gpu_test;

TEST_F(PointerOnGpu, TheRightSpaceDoesNotTrap) {
  const support::device_array<int> value(1);
  read_from<space::constant><<<1, 1>>>(space::constant, value.data());
  EXPECT_EQ(value.to_host()[0], 1);
  read_from<space::shared><<<1, 1>>>(space::shared, value.data());
  EXPECT_EQ(value.to_host()[0], 2);
  read_from<space::global><<<1, 1>>>(space::global, value.data());
  EXPECT_EQ(value.to_host()[0], 3);
}

using PointerTrap = support::trap_test;

// Here the compiler sees that the space is wrong, and must survive it.
template <space Claimed, space Actual>
__global__ void read_from_known(int* global_value) {
  __shared__ int shared_values[2];
  shared_values[threadIdx.x] = 2;
  const int* raw = Actual == space::constant ? &constant_value
                   : Actual == space::shared ? shared_values
                                             : global_value;
  *global_value = load_as<Claimed>(raw + threadIdx.x);
}

TEST_F(PointerTrap, WrongSpaceThatTheCompilerSees) {
  for (const auto kernel :
       {read_from_known<space::global, space::constant>, read_from_known<space::global, space::shared>,
        read_from_known<space::shared, space::constant>, read_from_known<space::shared, space::global>,
        read_from_known<space::constant, space::shared>, read_from_known<space::constant, space::global>}) {
    expect_failure([kernel](int* memory) { kernel<<<1, 1>>>(memory); });
  }
}

TEST_F(PointerTrap, ConstantAsGlobalAtRunTime) {
  expect_failure([](int* memory) { read_from<space::global><<<1, 1>>>(space::constant, memory); });
}

TEST_F(PointerTrap, SharedAsGlobal) {
  expect_failure([](int* memory) { read_from<space::global><<<1, 1>>>(space::shared, memory); });
}

TEST_F(PointerTrap, GlobalAsShared) {
  expect_failure([](int* memory) { read_from<space::shared><<<1, 1>>>(space::global, memory); });
}

TEST_F(PointerTrap, GlobalAsConstant) {
  expect_failure([](int* memory) { read_from<space::constant><<<1, 1>>>(space::global, memory); });
}

TEST_F(PointerTrap, TooLittleDynamicSharedMemory) {
  expect_failure([](int* memory) { carve<<<1, 1, 32>>>(memory); });
}

__global__ void promise_too_much(int* memory) { wl::store(wl::aligned<16>(wl::global(memory) + 1), int4{}); }

TEST_F(PointerTrap, BrokenPromise) {
  expect_failure([](int* memory) { promise_too_much<<<1, 1>>>(memory); });
}

template <class Group>
__global__ void write_rank(int* memory) {
  memory[Group::rank()] = 1;
}

TEST_F(PointerTrap, LaunchOfAnotherShapeThanItsGroup) {
  expect_failure([](int* memory) { write_rank<wl::block_of<64>><<<1, 32>>>(memory); });
  expect_failure([](int* memory) { write_rank<wl::block_of<32>><<<1, dim3(32, 2)>>>(memory); });
  expect_failure([](int* memory) { write_rank<wl::grid_of<32>><<<dim3(1, 2), 32>>>(memory); });
}

}  // namespace
