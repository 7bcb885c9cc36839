// The load and store instructions. On the host the same calls copy bytes and assert their alignment, so that
// everything built on them runs without a GPU.
#pragma once

#include "../config.cuh"

#ifndef __CUDACC_RTC__  // NVRTC has assert and memcpy built in.
#include <assert.h>
#include <string.h>
#endif

namespace wl {

enum class space { global, shared, constant };

namespace detail {

// `Bytes` bytes in registers, little-endian. One or two bytes sit at the bottom of a word.
template <int Bytes>
struct words {
  u32 word[(Bytes + 3) / 4];
};

inline constexpr int sector_bytes = 32;
inline constexpr int chunk_bytes = 16;
using chunk = words<chunk_bytes>;

// Bits that modify an access.
enum hint : u32 { no_hints = 0, read_only_hint = 1, streaming_hint = 2, whole_hint = 4, exact_hint = 8 };

// The widest access of the target that is being compiled. The host's pass over a kernel must accept whatever
// one of the device's passes does.
#if !defined(__CUDA_ARCH__) || \
    (__CUDA_ARCH__ >= 1000 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1209)
template <space S>
inline constexpr int widest_access = S == space::global ? 32 : 16;
#else
template <space S>
inline constexpr int widest_access = 16;
#endif

// An address as the instructions of its space take it. Shared and constant ones need only 32 bits, and ptxas
// drops the rest.
using address = u64;

template <space S>
WL_HOST_DEVICE address address_in(const void* generic) {
#ifdef __CUDA_ARCH__
  if constexpr (S == space::global) return __cvta_generic_to_global(generic);
  if constexpr (S == space::shared) return __cvta_generic_to_shared(generic);
  if constexpr (S == space::constant) return __cvta_generic_to_constant(generic);
#else
  return reinterpret_cast<address>(generic);
#endif
}

// In one instruction. Written in C++, the factors are widened first wherever one is used twice.
WL_HOST_DEVICE address stepped(address from, int steps, int step_bytes) {
#ifdef __CUDA_ARCH__
  asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(from) : "r"(steps), "r"(step_bytes));
  return from;
#else
  return from + index_t{steps} * step_bytes;
#endif
}

// Stops the kernel unless the pointer is in the space. This folds away where the compiler sees the pointer's
// origin. The host cannot tell.
template <space S>
WL_HOST_DEVICE void trap_outside([[maybe_unused]] const void* generic) {
#ifdef __CUDA_ARCH__
  if (S == space::global   ? __isGlobal(generic)
      : S == space::shared ? __isShared(generic)
                           : __isConstant(generic))
    return;
  __trap();
  // Otherwise nvcc goes on to compile a cast between two spaces, and crashes on it.
  __builtin_unreachable();
#endif
}

#ifdef __CUDACC__
// The third argument of the launch.
WL_DEVICE u32 dynamic_shared_bytes() {
  u32 bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return bytes;
}

// A zero that ptxas cannot foresee.
WL_DEVICE u32 hidden_zero() { return dynamic_shared_bytes() >> 31; }

// The same address, but ptxas must take it for each thread's own. Where it knows that a warp shares a word,
// it may compute on the word's halves in uniform registers, and for a word that came from one of several
// branches, 13.0 to 13.5 then take the upper half from the wrong register.
WL_DEVICE address as_threads_own(address at) { return at + (threadIdx.x & hidden_zero()) * 32; }

// ptxas narrows a load whose words are not all used, so this makes each word depend on the others. A volatile
// load would stay whole too, but in global memory it bypasses L1 and takes no hints.
template <int Words>
WL_DEVICE void use_every_word(u32 (&word)[Words]) {
  u32 zero = hidden_zero();
  WL_UNROLL
  for (int i = 0; i < Words; ++i) zero &= word[i];
  WL_UNROLL
  for (int i = 0; i < Words; ++i) word[i] ^= zero;
}
#endif

// An asm string must be a literal, so only a macro can join an opcode to each width.
// clang-format off
#define WL_LOAD(opcode, w, at)                                                                                \
  if constexpr (Bytes == 1) asm volatile(opcode ".u8 %0, [%1];" : "=r"((w)[0]) : "l"(at) : "memory");         \
  if constexpr (Bytes == 2) asm volatile(opcode ".u16 %0, [%1];" : "=r"((w)[0]) : "l"(at) : "memory");        \
  if constexpr (Bytes == 4) asm volatile(opcode ".b32 %0, [%1];" : "=r"((w)[0]) : "l"(at) : "memory");        \
  if constexpr (Bytes == 8)                                                                                   \
    asm volatile(opcode ".v2.b32 {%0, %1}, [%2];" : "=r"((w)[0]), "=r"((w)[1]) : "l"(at) : "memory");         \
  if constexpr (Bytes == 16)                                                                                  \
    asm volatile(opcode ".v4.b32 {%0, %1, %2, %3}, [%4];"                                                     \
                 : "=r"((w)[0]), "=r"((w)[1]), "=r"((w)[2]), "=r"((w)[3]) : "l"(at) : "memory");              \
  if constexpr (Bytes == 32)                                                                                  \
    asm volatile(opcode ".v8.b32 {%0, %1, %2, %3, %4, %5, %6, %7}, [%8];"                                     \
                 : "=r"((w)[0]), "=r"((w)[1]), "=r"((w)[2]), "=r"((w)[3]),                                    \
                   "=r"((w)[4]), "=r"((w)[5]), "=r"((w)[6]), "=r"((w)[7]) : "l"(at) : "memory")

#define WL_STORE(opcode, at, w)                                                                               \
  if constexpr (Bytes == 1) asm volatile(opcode ".u8 [%0], %1;" :: "l"(at), "r"((w)[0]) : "memory");          \
  if constexpr (Bytes == 2) asm volatile(opcode ".u16 [%0], %1;" :: "l"(at), "r"((w)[0]) : "memory");         \
  if constexpr (Bytes == 4) asm volatile(opcode ".b32 [%0], %1;" :: "l"(at), "r"((w)[0]) : "memory");         \
  if constexpr (Bytes == 8)                                                                                   \
    asm volatile(opcode ".v2.b32 [%0], {%1, %2};" :: "l"(at), "r"((w)[0]), "r"((w)[1]) : "memory");           \
  if constexpr (Bytes == 16)                                                                                  \
    asm volatile(opcode ".v4.b32 [%0], {%1, %2, %3, %4};"                                                     \
                 :: "l"(at), "r"((w)[0]), "r"((w)[1]), "r"((w)[2]), "r"((w)[3]) : "memory");                  \
  if constexpr (Bytes == 32)                                                                                  \
    asm volatile(opcode ".v8.b32 [%0], {%1, %2, %3, %4, %5, %6, %7, %8};"                                     \
                 :: "l"(at), "r"((w)[0]), "r"((w)[1]), "r"((w)[2]), "r"((w)[3]),                              \
                    "r"((w)[4]), "r"((w)[5]), "r"((w)[6]), "r"((w)[7]) : "memory")
// clang-format on

// One instruction. One or two bytes are extended with zeros.
template <int Bytes, space S, u32 Hints = no_hints>
WL_HOST_DEVICE words<Bytes> load_words(address at) {
  words<Bytes> value{};
#ifdef __CUDA_ARCH__
  constexpr bool whole = (Hints & whole_hint) != 0;
  constexpr u32 caching = Hints & (read_only_hint | streaming_hint);
  // Where it knows the alignment, ptxas widens loads of 8 and 4 bytes to one of their whole chunk, which
  // reads outside an array that ends there. It must not see that they are neighbours.
  if constexpr ((Hints & exact_hint) != 0 && Bytes == 4 && S != space::constant)
    at += hidden_zero() * chunk_bytes;
  if constexpr (S == space::constant) {
    WL_LOAD("ld.const", value.word, at);
  } else if constexpr (S == space::shared && whole) {
    WL_LOAD("ld.volatile.shared", value.word, at);  // In SASS, a plain load that is never narrowed.
  } else if constexpr (S == space::shared) {
    WL_LOAD("ld.shared", value.word, at);
  } else if constexpr (caching == no_hints) {
    WL_LOAD("ld.global", value.word, at);
  } else if constexpr (caching == read_only_hint) {
    WL_LOAD("ld.global.nc", value.word, at);
  } else if constexpr (caching == streaming_hint) {
    WL_LOAD("ld.global.cs", value.word, at);
  } else {
    WL_LOAD("ld.global.cs.nc", value.word, at);
  }
  if constexpr (S == space::global && whole && Bytes > 4) use_every_word(value.word);
#else
  assert(at % Bytes == 0 && "misaligned load");
  memcpy(value.word, reinterpret_cast<const void*>(at), Bytes);
#endif
  return value;
}

// One instruction.
template <int Bytes, space S, u32 Hints = no_hints>
WL_HOST_DEVICE void store_words(address at, const words<Bytes>& value) {
#ifdef __CUDA_ARCH__
  if constexpr (S == space::shared) {
    WL_STORE("st.shared", at, value.word);
  } else if constexpr ((Hints & streaming_hint) != 0) {
    WL_STORE("st.global.cs", at, value.word);
  } else {
    WL_STORE("st.global", at, value.word);
  }
#else
  assert(at % Bytes == 0 && "misaligned store");
  memcpy(reinterpret_cast<void*>(at), value.word, Bytes);
#endif
}

#undef WL_LOAD
#undef WL_STORE

// Starts a sector on its way from DRAM to L2.
WL_HOST_DEVICE void prefetch_to_l2([[maybe_unused]] address global) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(global));
#endif
}

// The `Memory` of chunk/realign.cuh: the chunk at a multiple of 16, given as a generic pointer or as an
// address.
template <space S, u32 Hints = no_hints>
class chunk_at {
 public:
  WL_HOST_DEVICE explicit chunk_at(address base) : base_(base) {}
  WL_HOST_DEVICE explicit chunk_at(const void* generic) : base_(address_in<S>(generic)) {}

  template <int Bytes>
  WL_HOST_DEVICE words<Bytes> load(int offset) const {
    return load_words<Bytes, S, Hints>(base_ + offset);
  }

  template <int Bytes>
  WL_HOST_DEVICE void store(int offset, const words<Bytes>& value) const {
    store_words<Bytes, S, Hints>(base_ + offset, value);
  }

 private:
  address base_;
};

}  // namespace detail
}  // namespace wl
