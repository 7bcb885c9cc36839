// One thread's loads and stores. load and store are one instruction, or do not compile; load_n and store_n
// take any alignment and any count.
#pragma once

#include "bit_cast.cuh"
#include "detail/arch/atomic.cuh"
#include "detail/arch/memory.cuh"
#include "detail/chunk/unaligned.cuh"
#include "pointer.cuh"
#include "vec.cuh"

namespace wl {

template <detail::hint Hint>
struct option {};

// For global loads: nothing writes this memory while the kernel runs (ld.global.nc).
inline constexpr option<detail::read_only_hint> read_only{};
// For global loads and stores: the data is used once, so the caches should evict it first (.cs).
inline constexpr option<detail::streaming_hint> streaming{};
// For global and shared loads: stay one wide instruction even if some lanes are never used.
inline constexpr option<detail::whole_hint> whole{};

namespace detail {

template <space Space, hint... Hints>
WL_HOST_DEVICE constexpr u32 load_hints() {
  static_assert(Space == space::global || ((Hints == whole_hint) && ...),
                "wl::read_only and wl::streaming are for global memory: leave them out");
  static_assert(Space != space::constant || ((Hints != whole_hint) && ...),
                "the hardware reads constant memory in pieces: leave wl::whole out");
  return (u32{no_hints} | ... | Hints);
}

template <class T, space Space, hint... Hints>
WL_HOST_DEVICE constexpr u32 store_hints() {
  static_assert(Space != space::constant,
                "a kernel cannot write constant memory: use cudaMemcpyToSymbol on the host");
  static_assert(Space == space::constant || !is_const<T>,
                "this pointer is to const: store through one that is not");
  static_assert(((Hints == streaming_hint) && ...),
                "wl::read_only and wl::whole are for loads: leave them out");
  return load_hints<Space, Hints...>();
}

// A static_assert's message must be a literal, so a macro writes one for each direction and width.
#define WL_REQUIRE_ALIGNMENT(access, bytes)                                           \
  static_assert(Bytes != (bytes) || Bytes > widest_access<Space> || Align >= (bytes), \
                "this " #bytes "-byte " #access " needs a " #bytes                    \
                "-byte aligned pointer: promise it with wl::aligned<" #bytes ">, or use wl::" #access "_n")
#define WL_REQUIRE_ONE_INSTRUCTION(access)                                                                 \
  static_assert(is_power_of_two(Bytes) && Bytes <= 32,                                                     \
                "one " #access " moves 1, 2, 4, 8, 16 or 32 bytes: for this size, use wl::" #access "_n"); \
  static_assert(Bytes != 32 || Bytes <= widest_access<Space>,                                              \
                "a 32-byte " #access " needs global memory, sm_100 and CUDA 12.9: use wl::" #access        \
                "_n, which takes the widest that the target has");                                         \
  WL_REQUIRE_ALIGNMENT(access, 2);                                                                         \
  WL_REQUIRE_ALIGNMENT(access, 4);                                                                         \
  WL_REQUIRE_ALIGNMENT(access, 8);                                                                         \
  WL_REQUIRE_ALIGNMENT(access, 16);                                                                        \
  WL_REQUIRE_ALIGNMENT(access, 32)

template <int Bytes, space Space, int Align>
WL_HOST_DEVICE void require_one_load() {
  WL_REQUIRE_ONE_INSTRUCTION(load);
}

template <int Bytes, space Space, int Align>
WL_HOST_DEVICE void require_one_store() {
  WL_REQUIRE_ONE_INSTRUCTION(store);
}

#undef WL_REQUIRE_ALIGNMENT
#undef WL_REQUIRE_ONE_INSTRUCTION

// Whether storing a V leaves the bits of one kind of number where another is expected, as store(floats, 1)
// would. Structs are not judged, nor vectors stored to bytes.
template <class T, class V, class Element = lane_of<remove_const<T>>, class Lane = lane_of<V>>
inline constexpr bool mixes_numbers =
    is_number<Element> && is_number<Lane> && !is_same<Element, Lane> &&
    !are_integers_of_one_size<Element, Lane> && !(sizeof(T) == 1 && is_vector<V>);

template <class V, class T>
using loaded_type = remove_const<conditional<is_same<V, void>, T, V>>;

// What divides the address and the size of any number of elements.
template <class T, int Align>
inline constexpr int grain_of = common_alignment(Align | chunk_bytes, sizeof(T));

template <class T, int N>
WL_HOST_DEVICE int bytes_of_first(index_t count) {
  return clamped(count, N) * static_cast<int>(sizeof(T));
}

template <bool InTurn, u32 Hints = no_hints, class V, class T, space Space, int Align>
WL_HOST_DEVICE void store_first(ptr<T, Space, Align> to, const V& value, index_t count) {
  using memory = chunk_at<Space, Hints>;
  const auto bits = copy_bits<words<sizeof(V)>>(value);
  const int size = bytes_of_first<T, lanes_of<V>>(count);
  if constexpr (InTurn) {
    store_in_turn<memory, widest_access<Space>, Align, grain_of<T, Align>>(address_in<Space>(to.get()), bits,
                                                                           size);
  } else {
    store_unaligned<memory, widest_access<Space>, Align, grain_of<T, Align>>(address_in<Space>(to.get()),
                                                                             bits, size);
  }
}

}  // namespace detail

// The V at the address, or without V, the element there. The return type is spelled out because under `auto`,
// nvcc leaves the caller's line out of the errors.
template <class V = void, class T, space Space, int Align, detail::hint... Hints>
WL_HOST_DEVICE detail::loaded_type<V, T> load(ptr<T, Space, Align> from, option<Hints>...) {
  using value = detail::loaded_type<V, T>;
  constexpr detail::u32 hints = detail::load_hints<Space, Hints...>();
  detail::require_one_load<sizeof(value), Space, Align>();
  return detail::copy_bits<value>(
      detail::load_words<sizeof(value), Space, hints>(detail::address_in<Space>(from.get())));
}

template <class V, class T, space Space, int Align, detail::hint... Hints>
WL_HOST_DEVICE void store(ptr<T, Space, Align> to, V value, option<Hints>...) {
  static_assert(
      !detail::mixes_numbers<T, V>,
      "the value and the pointer hold different kinds of number: convert the value, or store its bits "
      "through ptr.as<V>()");
  constexpr detail::u32 hints = detail::store_hints<T, Space, Hints...>();
  detail::require_one_store<sizeof(V), Space, Align>();
  detail::store_words<sizeof(V), Space, hints>(detail::address_in<Space>(to.get()),
                                               detail::copy_bits<detail::words<sizeof(V)>>(value));
}

// The first `count` of N elements, and zeros after them, in the widest aligned pieces that fit. No other byte
// is read. A count outside 0 to N is clamped, so "what is left of the array" is always a valid count.
template <int N, class T, space Space, int Align, detail::hint... Hints>
WL_HOST_DEVICE vec<detail::remove_const<T>, N> load_n(ptr<T, Space, Align> from, index_t count = N,
                                                      option<Hints>...) {
  constexpr detail::u32 exact = sizeof(T) * N >= 12 ? detail::exact_hint : detail::no_hints;
  using memory = detail::chunk_at<Space, detail::load_hints<Space, Hints...>() | exact>;
  detail::address at = detail::address_in<Space>(from.get());
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) < 4 && N > 1) at = detail::as_threads_own(at);
#endif
  return detail::copy_bits<vec<detail::remove_const<T>, N>>(
      detail::load_unaligned<memory, detail::widest_access<Space>, Align, detail::grain_of<T, Align>,
                             sizeof(T) * N>(at, detail::bytes_of_first<T, N>(count)));
}

// Writes the first `count` lanes of a wl::vec or a built-in vector, and no other byte.
template <class V, class T, space Space, int Align, detail::hint... Hints>
WL_HOST_DEVICE void store_n(ptr<T, Space, Align> to, V value, index_t count = detail::lanes_of<V>,
                            option<Hints>...) {
  static_assert(detail::is_vector<V>, "wl::store_n takes a vector: put the value in a wl::vec<T, 1>");
  static_assert(
      !detail::is_vector<V> || detail::is_alike<detail::lane_of<V>, detail::remove_const<T>>,
      "the lanes are not of the pointer's element type: use wl::convert on the vector, or ptr.as<T>()");
  detail::store_first<Space == space::global, detail::store_hints<T, Space, Hints...>()>(to, value, count);
}

// load_n with `fill` in place of the zeros.
template <int N, class T, space Space, int Align, class Fill, detail::hint... Hints,
          detail::require<detail::fills_lane<Fill, detail::remove_const<T>>> = 0>
WL_HOST_DEVICE vec<detail::remove_const<T>, N> load_n(ptr<T, Space, Align> from, index_t count, Fill fill,
                                                      option<Hints>... options) {
  auto values = load_n<N>(from, count, options...);
  WL_UNROLL
  for (int i = 0; i < N; ++i) {
    if (i >= count) values[i] = detail::convert_lane<detail::remove_const<T>>(fill);
  }
  return values;
}

#ifdef __CUDACC__
// Adds the first `count` lanes to memory at any alignment, each atomically, in the widest pieces that the
// target has.
template <class V, class T, space Space, int Align>
WL_DEVICE void atomic_add(ptr<T, Space, Align> to, V value, index_t count = detail::lanes_of<V>) {
  static_assert(detail::store_hints<T, Space>() ==
                detail::no_hints);  // Instantiated for its checks of the pointer.
  static_assert(detail::is_vector<V> && detail::is_alike<detail::lane_of<V>, T>,
                "wl::atomic_add takes a vector of the pointer's element type: use wl::convert, or atomicAdd "
                "for one number");
  static_assert(detail::is_float<T> || detail::integer_bytes<T> >= 4,
                "the hardware has no atomic sum of this type: use floats, or integers of 32 or 64 bits");
  static_assert(Align >= sizeof(T), "an atomic needs its element aligned: promise that with wl::aligned");
  detail::store_unaligned<detail::adding_chunk<T, Space>, detail::chunk_bytes, Align,
                          detail::grain_of<T, Align>>(detail::address_in<Space>(to.get()),
                                                      detail::copy_bits<detail::words<sizeof(V)>>(value),
                                                      detail::bytes_of_first<T, detail::lanes_of<V>>(count));
}
#endif

// The same two with options and no count.
template <int N, class T, space Space, int Align, detail::hint First, detail::hint... Rest>
WL_HOST_DEVICE vec<detail::remove_const<T>, N> load_n(ptr<T, Space, Align> from, option<First> first,
                                                      option<Rest>... rest) {
  return load_n<N>(from, N, first, rest...);
}

template <class V, class T, space Space, int Align, detail::hint First, detail::hint... Rest>
WL_HOST_DEVICE void store_n(ptr<T, Space, Align> to, V value, option<First> first, option<Rest>... rest) {
  store_n(to, value, detail::lanes_of<V>, first, rest...);
}

// These exist for their error message.
template <class V = void, class T, class... Rest>
WL_HOST_DEVICE auto load(T*, Rest...) {
  detail::refuse_raw_pointer<T>();
}
template <int N, class T, class... Rest>
WL_HOST_DEVICE auto load_n(T*, Rest...) {
  detail::refuse_raw_pointer<T>();
}
template <class T, class... Rest>
WL_HOST_DEVICE void store(T*, Rest...) {
  detail::refuse_raw_pointer<T>();
}
template <class T, class... Rest>
WL_HOST_DEVICE void store_n(T*, Rest...) {
  detail::refuse_raw_pointer<T>();
}

}  // namespace wl
