// One struct a thread, from an array of structs, with whole coalesced accesses. A warp exchanges its records
// through shared memory, so these calls synchronise the warp, as a shuffle does, and nothing larger.
#pragma once

#include "../detail/group/record_image.cuh"

namespace wl {

// Shared memory for a block of up to `Threads` threads. It is free again when a call returns.
//   __shared__ wl::record_buffer<particle, 256> buffer;
template <class T, int Threads>
struct record_buffer {
  static_assert(Threads >= 1 && Threads <= 1024,
                "a block has 1 to 1024 threads: give the launch's block size");
  static constexpr int warps = (Threads + 31) / 32;
  static constexpr int size =
      detail::is_small_record<T> ? 1 : warps * detail::record_layout<sizeof(T)>::size();

  alignas(16) unsigned char bytes[size];
};

#ifdef __CUDACC__
namespace detail {

// The threads of a warp that have not returned. They must be its first ones, as after a bounds check.
class calling_warp {
 public:
  WL_DEVICE calling_warp() : mask_(__ballot_sync(~0U, 1)) {
    if ((mask_ & (mask_ + 1)) != 0) __trap();
  }

  static WL_DEVICE int rank() { return warp::rank(); }
  WL_DEVICE int size() const { return __popc(mask_); }
  WL_DEVICE void sync() const { __syncwarp(mask_); }

 private:
  u32 mask_;
};

template <class Operand>
using image_of = record_image<typename Operand::element, Operand::grain, Operand::hints>;

// Calls `round(threads, image, slot)` for each batch of the warp's records. The slot is the thread's own, if
// the image holds it.
template <class Group, class Operand, class T, int Threads, class Round>
WL_DEVICE void for_each_round(Group group, Operand array, index_t count, record_buffer<T, Threads>& buffer,
                              const Round& round) {
  constexpr int capacity = record_layout<sizeof(T)>::capacity();
  if (warp::index() >= buffer.warps) __trap();
  const address start = address_in<space::shared>(shared(buffer.bytes).get()) +
                        warp::index() * record_layout<sizeof(T)>::size();
  const calling_warp threads;
  const index_t first = static_cast<index_t>(rank_in(group)) - threads.rank();
  const int records = count <= first ? 0 : count - first < threads.size() ? count - first : threads.size();
  WL_NO_UNROLL
  for (int done = 0; done < warp::full_size && done < records; done += capacity) {
    const image_of<Operand> image(start, {array.byte_at((first + done) * sizeof(T))},
                                  records - done < capacity ? records - done : capacity);
    round(threads, image, threads.rank() - done);
    threads.sync();
  }
}

// Without options, a small record is best left to the compiler, which need not pack its fields into words.
// Finding a wider access at run time pays only from 8 bytes.
template <class T, class Operand>
inline constexpr bool is_plain_access =
    is_small_record<T> && Operand::hints == no_hints && Operand::grain >= alignof(T) &&
    (!have_vectors<T> || (sizeof(T) < 8 && Operand::grain < sizeof(T)));

template <class Group>
inline constexpr bool is_made_of_warps = is_one_of<Group, warp, block> || spans_blocks<Group>;
template <int Threads>
inline constexpr bool is_made_of_warps<block_of<Threads>> = true;

template <class Group, class Operand, class T>
WL_DEVICE constexpr bool are_records() {
  static_assert(is_made_of_warps<Group>,
                "records move a warp at a time: use wl::warp, wl::block or wl::grid");
  static_assert(Operand::is_global, "records are staged from global memory: use wl::load_n or wl::store_n");
  static_assert(is_same<typename Operand::element, T>,
                "the buffer is for another type than the pointer: declare a wl::record_buffer of its type");
  return Operand::is_global && is_same<typename Operand::element, T>;
}

}  // namespace detail

// from[group.rank()], or zeros if that is not below `count`. All the threads of a warp make the call, but for
// any at its end that have returned.
template <class Group, class From, class T, int Threads, detail::hint... Hints>
WL_DEVICE T load_record(Group group, From from, index_t count, record_buffer<T, Threads>& buffer,
                        option<Hints>...) {
  const auto array = detail::source_at<Hints...>(from);
  detail::words<sizeof(T)> bits{};
  [[maybe_unused]] const auto rank = static_cast<index_t>(detail::rank_in(group));
  if constexpr (!detail::are_records<Group, decltype(array), T>()) {
    // Reported above.
  } else if constexpr (detail::is_plain_access<T, decltype(array)>) {
    if (rank < count) return from[rank];
  } else if constexpr (detail::have_vectors<T>) {  // The whole warp is at one phase, so it takes one branch.
    if (rank < count) return load_n<1>(from + rank, 1, option<Hints>{}...)[0];
  } else if constexpr (detail::is_small_record<T>) {
    if (rank < count) bits = array.load_element(rank).bits();
  } else {
    using image_type = detail::image_of<decltype(array)>;
    detail::for_each_round(group, array, count, buffer,
                           [&](detail::calling_warp threads, image_type image, int slot) {
                             image.fill(threads);
                             threads.sync();
                             if (image.holds(slot)) bits = image.read(slot);
                           });
  }
  return detail::copy_bits<T>(bits);
}

// to[group.rank()] = record, if that is below `count`. The same threads make the call.
template <class Group, class To, class T, int Threads, detail::hint... Hints>
WL_DEVICE void store_record(Group group, To to, const T& record, index_t count,
                            record_buffer<T, Threads>& buffer, option<Hints>...) {
  static_assert(detail::store_hints<T, space::global, Hints...>() <=
                detail::streaming_hint);  // For its checks.
  const auto array = detail::destination_at<Hints...>(to);
  const auto bits = detail::copy_bits<detail::words<sizeof(T)>>(record);
  [[maybe_unused]] const auto rank = static_cast<index_t>(detail::rank_in(group));
  if constexpr (!detail::are_records<Group, decltype(array), T>()) {
    // Reported above.
  } else if constexpr (detail::is_plain_access<T, decltype(array)>) {
    if (rank < count) to[rank] = record;
  } else if constexpr (detail::have_vectors<T>) {
    if (rank < count) store_n(to + rank, detail::copy_bits<vec<T, 1>>(bits), 1, option<Hints>{}...);
  } else if constexpr (detail::is_small_record<T>) {
    if (rank < count) array.store_element(rank, bits);
  } else {
    using image_type = detail::image_of<decltype(array)>;
    detail::for_each_round(group, array, count, buffer,
                           [&](detail::calling_warp threads, image_type image, int slot) {
                             if (image.holds(slot)) image.write(slot, bits);
                             threads.sync();
                             image.drain(threads);
                           });
  }
}
#endif

}  // namespace wl
