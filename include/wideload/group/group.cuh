// The threads that share a piece of work. A group is a value with rank() and size(), and each of its threads
// makes the same call. Any other type with those two members, of any integer types, serves as well, and so do
// cooperative groups.
#pragma once

#include "../detail/arch/warp.cuh"
#include "../detail/promise.cuh"

namespace wl {

struct cluster;
struct grid;
template <int Threads>
struct grid_of;

namespace detail {
template <class Group>
inline constexpr bool spans_blocks = false;
template <>
inline constexpr bool spans_blocks<grid> = true;
template <int Threads>
inline constexpr bool spans_blocks<grid_of<Threads>> = true;
template <>
inline constexpr bool spans_blocks<cluster> = true;

template <class Group, class = void>
inline constexpr bool is_cooperative = false;
template <class Group>
inline constexpr bool is_cooperative<Group, decltype(void(some<Group>().thread_rank()))> = true;

template <class Group>
WL_HOST_DEVICE auto rank_in(const Group& group) {
  if constexpr (is_cooperative<Group>) {
    return group.thread_rank();
  } else {
    return group.rank();
  }
}

// 0 where the compiler does not know it.
template <class Group, class = int>
inline constexpr int known_size = 0;
template <class Group>
inline constexpr int known_size<Group, require<(Group::size() > 0)>> = Group::size();
}  // namespace detail

#ifdef __CUDACC__

// The calling thread's block, of any shape. Threads are ranked as the hardware packs them into warps.
struct block {
  static WL_DEVICE int rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
  static WL_DEVICE int size() { return blockDim.x * blockDim.y * blockDim.z; }
  static WL_DEVICE void sync() { __syncthreads(); }
};

// A one-dimensional block whose size the compiler knows, so that loops over it unroll.
template <int Threads>
struct block_of {
  static_assert(Threads >= 1 && Threads <= 1024,
                "a block has 1 to 1024 threads: give the launch's block size");

  static WL_DEVICE int rank() {
    WL_EXPECT(blockDim.x == Threads && (blockDim.y | blockDim.z) == 1,
              "the block is not of wl::block_of's size: launch that many threads along x, or use wl::block");
    return threadIdx.x;
  }
  static WL_HOST_DEVICE constexpr int size() { return Threads; }
  static WL_DEVICE void sync() { __syncthreads(); }
};

// The calling thread's warp. The last one of a block may have fewer than 32 threads.
struct warp {
  static constexpr int full_size = 32;

  static WL_DEVICE int rank() { return block::rank() & (full_size - 1); }
  static WL_DEVICE int size() {
    const int left = block::size() - (block::rank() & -full_size);
    return left < full_size ? left : full_size;
  }
  // Which warp of the block it is.
  static WL_DEVICE int index() { return static_cast<unsigned>(block::rank()) / full_size; }
};

// The calling thread's part of its warp, in a block whose size is a multiple of `Threads`.
template <int Threads>
struct lanes {
  static_assert(Threads <= warp::full_size && detail::is_power_of_two(Threads),
                "wl::lanes has 1, 2, 4, 8, 16 or 32 threads: for more, use wl::block");

  static WL_DEVICE int rank() {
    WL_EXPECT(block::size() % Threads == 0,
              "the block's size is no multiple of wl::lanes': launch whole groups");
    return block::rank() & (Threads - 1);
  }
  static WL_HOST_DEVICE constexpr int size() { return Threads; }
  // Which group of the block it is.
  static WL_DEVICE int index() { return static_cast<unsigned>(block::rank()) / Threads; }
};

// The blocks of the calling thread's cluster. Before sm_90, or in a launch without clusters, that is its
// block.
struct cluster {
  static WL_DEVICE int rank() {
    return static_cast<int>(detail::block_in_cluster()) * block::size() + block::rank();
  }
  static WL_DEVICE int size() { return static_cast<int>(detail::blocks_in_cluster()) * block::size(); }
};

// All the threads of the launch, block after block.
struct grid {
  static WL_DEVICE index_t rank() {
    const detail::u64 blocks_before =
        detail::u64{blockIdx.z * gridDim.y + blockIdx.y} * gridDim.x + blockIdx.x;
    return blocks_before * static_cast<unsigned>(block::size()) + static_cast<unsigned>(block::rank());
  }
  static WL_DEVICE index_t size() { return index_t{gridDim.z} * gridDim.y * gridDim.x * block::size(); }
};

// A one-dimensional grid of block_of<Threads>. Its cheaper rank shows in kernels that move a few bytes a
// thread.
template <int Threads>
struct grid_of {
  static WL_DEVICE index_t rank() {
    WL_EXPECT((gridDim.y | gridDim.z) == 1, "wl::grid_of is for grids along x alone: use wl::grid");
    return detail::u64{blockIdx.x} * Threads + static_cast<unsigned>(block_of<Threads>::rank());
  }
  static WL_DEVICE index_t size() { return index_t{gridDim.x} * Threads; }
};

#endif

}  // namespace wl
