// The tensor cores' instructions for 16-bit floats, which sum in fp32.
//
// A warp holds 16 x 16 elements in four registers a lane. With g = lane / 4 and t = lane % 4, they have
// columns 2t and 2t + 1 of row g, the same of row g + 8, and then both again 8 columns on. Eight sums lie
// likewise.
#pragma once

#include "../traits.cuh"
#include "memory.cuh"

namespace wl::detail {

#ifdef __CUDACC__
// NOLINTBEGIN(bugprone-branch-clone): it does not look into asm.

// Each lane gives the address of 8 elements: lanes 0 to 7 those for the first register, and so on.
template <bool Transposes>
WL_DEVICE chunk load_matrices(address shared) {
  chunk c;
  const auto at = static_cast<u32>(shared);
  if constexpr (Transposes) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(c.word[0]), "=r"(c.word[1]), "=r"(c.word[2]), "=r"(c.word[3])
                 : "r"(at)
                 : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(c.word[0]), "=r"(c.word[1]), "=r"(c.word[2]), "=r"(c.word[3])
                 : "r"(at)
                 : "memory");
  }
  return c;
}

// The reverse. Before sm_90 it cannot transpose.
template <bool Transposes>
WL_DEVICE void store_matrices(address shared, const chunk& c) {
  const auto at = static_cast<u32>(shared);
  if constexpr (Transposes) {
    asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(at),
                 "r"(c.word[0]), "r"(c.word[1]), "r"(c.word[2]), "r"(c.word[3])
                 : "memory");
  } else if constexpr (architecture >= 90) {
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(at), "r"(c.word[0]),
                 "r"(c.word[1]), "r"(c.word[2]), "r"(c.word[3])
                 : "memory");
  } else {
    const u32 lane = threadIdx.x % 32;
    WL_UNROLL
    for (int i = 0; i < 4; ++i)
      store_words<4, space::shared>(__shfl_sync(~0U, at, 8 * i + lane / 4) + lane % 4 * 4, {c.word[i]});
  }
}

// Two floats, each rounded to the nearest T. From sm_80 on.
template <class T>
WL_DEVICE u32 rounded_pair(float low, float high) {
  u32 pair;
  if constexpr (is_same<T, __half>) {
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  } else {
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  }
  return pair;
}

// An asm string must be a literal, so only macros can join a type or a width to an opcode.
// clang-format off
#define WL_MMA(type)                                                                                          \
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32." type "." type ".f32 {%0, %1, %2, %3}, "               \
               "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                                                \
               : "+f"(s[0]), "+f"(s[1]), "+f"(s[2]), "+f"(s[3])                                               \
               : "r"(left.word[0]), "r"(left.word[1]), "r"(left.word[2]), "r"(left.word[3]),                  \
                 "r"(right.word[half]), "r"(right.word[half + 2]))
// clang-format on

// sums += left times the transpose of right. From sm_80 on.
template <class T>
WL_DEVICE void multiply_in_warp(float (&sums)[8], const chunk& left, const chunk& right) {
  WL_UNROLL
  for (int half = 0; half < 2; ++half) {
    float* s = sums + 4 * half;
    if constexpr (is_same<T, __half>) {
      WL_MMA("f16");
    } else {
      WL_MMA("bf16");
    }
  }
}

#undef WL_MMA

// NOLINTEND(bugprone-branch-clone)
#endif

}  // namespace wl::detail
