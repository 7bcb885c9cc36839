// Atomic additions of several neighbouring numbers.
#pragma once

#include "../../bit_cast.cuh"
#include "memory.cuh"

namespace wl::detail {

#ifdef __CUDACC__

// A `Memory` of chunk/realign.cuh whose stores add. Each number is atomic, and a piece as a whole is not.
template <class T, space Space>
struct adding_chunk {
  address base;

  template <int Bytes>
  WL_DEVICE void store(int offset, const words<Bytes>& value) const {
    const address at = base + offset;
    [[maybe_unused]] const u32* w = value.word;
    // An asm string must be a literal, so only a macro can join a type to each width.
    // clang-format off
#define WL_ADD(type, reg, as)                                                                                 \
    if constexpr (Bytes == 8) asm volatile("red.global.add." type("v2") " [%0], {%1, %2};"                    \
                                           :: "l"(at), reg(as(w[0])), reg(as(w[1])) : "memory");              \
    else asm volatile("red.global.add." type("v4") " [%0], {%1, %2, %3, %4};"                                 \
                      :: "l"(at), reg(as(w[0])), reg(as(w[1])), reg(as(w[2])), reg(as(w[3])) : "memory")
#define WL_F32(lanes) lanes ".f32"
#define WL_F16(lanes) "noftz." lanes ".f16x2"
#define WL_BF16(lanes) "noftz." lanes ".bf16x2"
    constexpr bool has_vectors = architecture >= 90 && Space == space::global && Bytes >= 8;
    // NOLINTBEGIN(bugprone-branch-clone): it does not look into asm.
    if constexpr (has_vectors && is_same<T, float>) { WL_ADD(WL_F32, "f", __uint_as_float); }
    else if constexpr (has_vectors && is_same<T, __half>) { WL_ADD(WL_F16, "r", u32); }
    else if constexpr (has_vectors && is_same<T, __nv_bfloat16>) { WL_ADD(WL_BF16, "r", u32); }
    else add_each(at, value);
    // NOLINTEND(bugprone-branch-clone)
#undef WL_ADD
#undef WL_F32
#undef WL_F16
#undef WL_BF16
    // clang-format on
  }

  template <int Bytes>
  WL_DEVICE static void add_each(address at, const words<Bytes>& value) {
    using pair = conditional<is_same<T, __half>, __half2, __nv_bfloat162>;
    using unit = conditional<is_float16<T> && Bytes >= 4, pair,
                             wrapping<conditional<is_same<T, unsigned long>, u64, T>>>;
    struct units {
      unit of[greatest<int>(Bytes / sizeof(unit), 1)];
    };
    auto* to = static_cast<unit*>(Space == space::global ? __cvta_global_to_generic(at)
                                                         : __cvta_shared_to_generic(at));
    const auto parts = copy_bits<units>(value);
    WL_UNROLL
    for (const unit& part : parts.of) atomicAdd(to++, part);
  }
};

#endif

}  // namespace wl::detail
