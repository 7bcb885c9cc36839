// What only sm_90a has: products of a warpgroup, which is four warps, and registers that move between
// warpgroups. With them go the tensor copies of sm_90.
#pragma once

#include "barrier.cuh"
#include "tensor_core.cuh"
#include "warp.cuh"

// A debug build cannot move registers between warpgroups.
#if defined(__CUDA_ARCH_FEAT_SM90_ALL) && !defined(__CUDACC_DEBUG__)
#define WL_HAS_WARPGROUPS 1
#else
#define WL_HAS_WARPGROUPS 0
#endif

namespace wl::detail {

inline constexpr int warpgroup_threads = 128;

// What one tensor copy brings: 64 lines of 64 16-bit elements, with the chunks of line i swizzled by i % 8.
inline constexpr int box_side = 64;
inline constexpr int box_line_bytes = 2 * box_side;
inline constexpr int box_bytes = box_side * box_line_bytes;

#if WL_HAS_WARPGROUPS

WL_DEVICE void sync_some(u32 name, u32 threads) {
  asm volatile("bar.sync %0, %1;" ::"r"(name), "r"(threads) : "memory");
}

template <int Count>
WL_DEVICE void lower_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
}
template <int Count>
WL_DEVICE void raise_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
}

// After plain stores to what the tensor cores read next.
WL_DEVICE void publish_boxes() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

WL_DEVICE void prefetch_tensor_map(const void* map) { asm volatile("prefetch.tensormap [%0];" ::"l"(map)); }

// A box of a tensor map, to the first `blocks` blocks of the cluster, or with 1, to this one.
WL_DEVICE void start_box_load(u32 shared, const void* map, int x, int y, int z, phase_barrier done,
                              u32 blocks) {
  if (blocks == 1) {
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes "
        "[%0], [%1, {%2, %3, %4}], [%5];" ::"r"(shared),
        "l"(map), "r"(x), "r"(y), "r"(z), "r"(done.at)
        : "memory");
  } else {
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
        "[%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(shared),
        "l"(map), "r"(x), "r"(y), "r"(z), "r"(done.at), "h"(static_cast<u16>((1 << blocks) - 1))
        : "memory");
  }
}

// True in one lane of the warp, in a way that lets the compiler keep that lane's work in uniform registers.
WL_DEVICE bool is_elected() {
  u32 elected;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }" : "=r"(elected));
  return elected != 0;
}

// An operand in boxes that follow each other, whose lines run along k or across it.
template <bool IsKMajor>
struct boxed {
  u64 descriptor;

  WL_DEVICE static boxed at(u32 shared) {
    constexpr u64 eight_lines = 8 * box_line_bytes, swizzle_128 = 1;
    return {swizzle_128 << 62 | eight_lines / 16 << 32 | box_bytes / 16 << 16 | shared % (1 << 18) / 16};
  }
  // From 16 * `square` on along k.
  WL_DEVICE boxed from(int square) const { return {descriptor + square * (IsKMajor ? 2 : box_line_bytes)}; }
};

// clang-format off
#define WL_SUMS_0 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, " \
  "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define WL_SUMS_1 WL_SUMS_0 ", " \
  "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, " \
  "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define WL_SUMS_2 WL_SUMS_1 ", " \
  "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, " \
  "%80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"
#define WL_SUMS_3 WL_SUMS_2 ", " \
  "%96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, " \
  "%112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"
#define WL_8(i) "+f"(s[i][0]), "+f"(s[i][1]), "+f"(s[i][2]), "+f"(s[i][3]), \
                "+f"(s[i][4]), "+f"(s[i][5]), "+f"(s[i][6]), "+f"(s[i][7])
#define WL_32(i) WL_8(i), WL_8((i) + 1), WL_8((i) + 2), WL_8((i) + 3)
#define WL_OPCODE(type, n, sums, keeps)                                                                       \
  "{ .reg .pred p; setp.ne.u32 p, %" #keeps ", 0; wgmma.mma_async.sync.aligned.m64n" #n "k16.f32." type "."   \
  type " {" sums "}, "
// The inputs' numbers follow those of the sums: a to g.
#define WL_FROM_REGISTERS(type, n, sums, a, b, c, d, e, f, g, ...)                                            \
  asm volatile(WL_OPCODE(type, n, sums, a) "{%" #b ", %" #c ", %" #d ", %" #e "}, %" #f ", p, 1, 1, %" #g "; }" \
               : __VA_ARGS__ : "r"(keeps_sums), "r"(left.word[0]), "r"(left.word[1]), "r"(left.word[2]),      \
                 "r"(left.word[3]), "l"(right.descriptor), "n"(RightIsKMajor ? 0 : 1))
#define WL_FROM_BOXES(type, n, sums, a, b, c, d, e, f, g, ...)                                                \
  asm volatile(WL_OPCODE(type, n, sums, a) "%" #b ", %" #c ", p, 1, 1, %" #d ", %" #e "; }"                   \
               : __VA_ARGS__ : "r"(keeps_sums), "l"(left.descriptor), "l"(right.descriptor),                  \
                 "n"(LeftIsKMajor ? 0 : 1), "n"(RightIsKMajor ? 0 : 1))
#define WL_EACH_TYPE(form, n, ...)                                                                            \
  if constexpr (16 * Squares == (n) && is_same<T, __half>) form("f16", n, __VA_ARGS__);                       \
  if constexpr (16 * Squares == (n) && !is_same<T, __half>) form("bf16", n, __VA_ARGS__)
#define WL_EACH_WIDTH(form)                                                                                   \
  WL_EACH_TYPE(form, 64, WL_SUMS_0, 32, 33, 34, 35, 36, 37, 38, WL_32(0));                                    \
  WL_EACH_TYPE(form, 128, WL_SUMS_1, 64, 65, 66, 67, 68, 69, 70, WL_32(0), WL_32(4));                         \
  WL_EACH_TYPE(form, 192, WL_SUMS_2, 96, 97, 98, 99, 100, 101, 102, WL_32(0), WL_32(4), WL_32(8));            \
  WL_EACH_TYPE(form, 256, WL_SUMS_3, 128, 129, 130, 131, 132, 133, 134, WL_32(0), WL_32(4), WL_32(8), WL_32(12))
// clang-format on

// Starts s += left times the transpose of right, or without `keeps_sums`, s = that. Each warp has 16 rows.
template <class T, int Squares, bool RightIsKMajor>
WL_DEVICE void start_warpgroup_product(float (&s)[Squares][8], const chunk& left, boxed<RightIsKMajor> right,
                                       u32 keeps_sums) {
  WL_EACH_WIDTH(WL_FROM_REGISTERS);
}

template <class T, int Squares, bool LeftIsKMajor, bool RightIsKMajor>
WL_DEVICE void start_warpgroup_product(float (&s)[Squares][8], boxed<LeftIsKMajor> left,
                                       boxed<RightIsKMajor> right, u32 keeps_sums) {
  WL_EACH_WIDTH(WL_FROM_BOXES);
}

#undef WL_EACH_WIDTH
#undef WL_EACH_TYPE
#undef WL_FROM_BOXES
#undef WL_FROM_REGISTERS
#undef WL_OPCODE
#undef WL_32
#undef WL_8
#undef WL_SUMS_3
#undef WL_SUMS_2
#undef WL_SUMS_1
#undef WL_SUMS_0

WL_DEVICE void open_warpgroup_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
WL_DEVICE void commit_warpgroup_products() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

// The compiler does not know that the products use their sums until here.
template <int Squares>
WL_DEVICE void await_warpgroup_products(float (&sums)[Squares][8]) {
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  WL_UNROLL
  for (int i = 0; i < 8 * Squares; ++i) asm volatile("" : "+f"(sums[i / 8][i % 8]));
}

// Each column gets the sums of the next. Four lanes hold eight columns, two each.
template <int Squares>
WL_DEVICE void move_sums_left(float (&sums)[Squares][8]) {
  const u32 lane = threadIdx.x % 4, ones = ~hidden_zero();
  WL_UNROLL
  for (int i = 0; i < 8 * Squares; i += 2) {
    float &first = sums[i / 8][i % 8], &second = sums[i / 8][i % 8 + 1];
    const int next = i + 4 < 8 * Squares ? i + 4 : i;
    first = __shfl_sync(~0U, lane == 0 ? sums[next / 8][next % 8] : first, static_cast<int>(lane + 1), 4);
    // A swap by three exclusive ors. With a temporary, ptxas keeps two sets of sums and spills.
    asm volatile(
        "lop3.b32 %0, %0, %1, %2, 0x78; lop3.b32 %1, %1, %0, %2, 0x78; lop3.b32 %0, %0, %1, %2, 0x78;"
        : "+f"(first), "+f"(second)
        : "r"(ones));
  }
}

#endif

}  // namespace wl::detail
