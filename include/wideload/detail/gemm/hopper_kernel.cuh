// The product for Hopper. The left operand and C may be odd; the right operand is aligned, or taken in
// passes.
//
// A block stays on its multiprocessor and takes tile after tile. Its four warpgroups hand them on:
//
//   loader  --stages-->  two multipliers  --result tile-->  writer
//
// So one tile is realigned and written while the next is multiplied. The left operand reaches the tensor
// cores through registers, and is realigned on the way. The blocks of a cluster share the loads of the right
// one.
#pragma once

#include <cuda.h>

#include "../../shared.cuh"
#include "../arch/hopper.cuh"
#include "result_tile.cuh"

namespace wl::detail {

template <class T, int Columns>
struct hopper_shape {
  static constexpr int rows = 128, threads = 3 * warpgroup_threads;
  static constexpr int left_bytes = 2 * raw_square::bytes;
  template <bool IsTransposed>
  using results = result_tile<T, rows, Columns, IsTransposed>;

  static constexpr int box_alignment = 1024, barrier_bytes = 256;
  static constexpr int stage_bytes = left_bytes + Columns * box_line_bytes;
  static constexpr int result_bytes = greatest(results<false>::bytes, results<true>::bytes);
  static constexpr int stages = (227 * 1024 - box_alignment - barrier_bytes - result_bytes) / stage_bytes;
  static constexpr int used_bytes = stages * stage_bytes + result_bytes + barrier_bytes;
  static constexpr int shared_bytes = used_bytes + box_alignment;
  static_assert(stage_bytes % box_alignment == 0 && (2 + 3 * stages) * sizeof(u64) <= barrier_bytes);
};

// The lines that one tensor copy brings, where `blocks` share the loads of an operand's `rows`.
WL_HOST_DEVICE int box_lines(const line_matrix& x, int rows, int blocks) {
  return (x.is_k_major ? rows : step_depth) / blocks;
}

template <class Epilogue>
struct hopper_arguments {
  CUtensorMap right[longest_period];  // One for each pass,
  CUtensorMap left[longest_period];   // or each residue.
  tiled_product product;
  Epilogue epilogue;
};

#if WL_HAS_WARPGROUPS

template <class T, int Columns, class Epilogue>
class hopper_block {
  using shape = hopper_shape<T, Columns>;
  static constexpr u32 multipliers = 2 * warpgroup_threads, raw_loaders = 64;
  enum barrier_name : u32 { multipliers_name = 1, writers_name, first_multiplier_name };

 public:
  WL_DEVICE explicit hopper_block(const hopper_arguments<Epilogue>& given)
      : given_(given),
        p_(given.product),
        shared_(static_cast<u32>(address_in<space::shared>(
            dynamic_shared().take<u8, shape::box_alignment>(shape::used_bytes).get()))) {}

  WL_DEVICE void run() const {
    if (threadIdx.x == 0) set_up();
    __syncthreads();
    if (p_.cluster > 1) sync_cluster<ordering::none>();
    await_earlier_kernels();
    const u32 warp = __shfl_sync(~0U, threadIdx.x / 32, 0);
    if (32 * warp < multipliers) {
      raise_registers<216>();
      multiply_tiles(warp);
    } else {
      lower_registers<72>();
      if (32 * warp < multipliers + loaders()) {
        load_tiles(32 * warp == multipliers);
      } else if (p_.partials.data == nullptr) {
        p_.c_is_transposed ? write_tiles<true>() : write_tiles<false>();
      }
    }
  }

 private:
  // A place in the ring of stages.
  struct turn {
    u32 stage = 0;
    u32 parity = 0;

    WL_DEVICE void advance() {
      parity ^= stage + 1 == shape::stages ? 1 : 0;
      stage = stage + 1 == shape::stages ? 0 : stage + 1;
    }
  };

  // A tile's place among this block's.
  struct round {
    u32 parity;
    bool is_last;
  };

  WL_DEVICE u32 left_tile(turn at) const { return shared_ + at.stage * shape::stage_bytes; }
  WL_DEVICE u32 right_tile(turn at) const { return left_tile(at) + shape::left_bytes; }
  WL_DEVICE u32 result_memory() const { return shared_ + shape::stages * shape::stage_bytes; }
  WL_DEVICE phase_barrier barrier(u32 index) const {
    return {result_memory() + shape::result_bytes + 8 * index};
  }
  WL_DEVICE phase_barrier results_vacant() const { return barrier(0); }
  WL_DEVICE phase_barrier results_put() const { return barrier(1); }
  WL_DEVICE phase_barrier loaded(turn at) const { return barrier(2 + 3 * at.stage); }
  WL_DEVICE phase_barrier vacant(turn at) const { return barrier(3 + 3 * at.stage); }
  // A raw tile is this block's alone. Each thread that reads it arrives, or racecheck would not credit it.
  WL_DEVICE phase_barrier raw_vacant(turn at) const { return barrier(4 + 3 * at.stage); }
  WL_DEVICE u32 rank_in_cluster() const { return blockIdx.x & (p_.cluster - 1); }

  WL_DEVICE u32 first_tile() const { return (blockIdx.x >> (p_.cluster - 1)) * p_.run; }
  WL_DEVICE u32 loaders() const { return p_.left.is_aligned ? 32 : raw_loaders; }
  WL_DEVICE u32 writers() const { return warpgroup_threads - loaders(); }

  // They are more, and have nothing better to do where k is short, or after the last tile.
  WL_DEVICE bool multipliers_write(const product_tile& t, round r) const {
    return r.is_last || t.steps * p_.passes <= short_steps;
  }

  WL_DEVICE void set_up() const {
    if (p_.left.is_aligned) prefetch_tensor_map(&given_.left[p_.tile(first_tile(), 0).residue]);
    prefetch_tensor_map(given_.right);
    results_vacant().initialise(writers());
    results_put().initialise(multipliers);
    for (u32 stage = 0; stage < shape::stages; ++stage) {
      loaded({stage}).initialise(p_.left.is_aligned ? 1 : 1 + raw_loaders);
      vacant({stage}).initialise(multipliers / 32 * p_.cluster);
      raw_vacant({stage}).initialise(multipliers);
    }
    publish_barriers();
  }

  template <class Visit>
  WL_DEVICE void for_each_tile(const Visit& visit) const {
    const u32 gap = ((gridDim.x >> (p_.cluster - 1)) - 1) * p_.run;
    u32 parity = 0, left_in_run = p_.run;
    WL_NO_UNROLL
    for (u32 number = first_tile(), next = 0; number < p_.count(); number = next, parity ^= 1) {
      next = number + 1 + (left_in_run == 1 ? gap : 0);
      left_in_run = left_in_run == 1 ? p_.run : left_in_run - 1;
      visit(p_.tile(number, rank_in_cluster()), round{parity, next >= p_.count()});
    }
  }

  // The boxes of one operand that a block loads for a tile. With `blocks` of 2, it loads half of each for
  // both.
  struct box_loads {
    const CUtensorMap* map;
    bool is_k_major;
    int row, depth, batch, boxes;
    u32 offset, blocks;

    WL_DEVICE box_loads(const CUtensorMap& its_map, const line_matrix& x, const product_tile& t,
                        int first_row, int rows, u32 its_blocks, u32 rank)
        : map(&its_map), is_k_major(x.is_k_major), blocks(its_blocks) {
      const int first_line = static_cast<int>(rank) * box_lines(x, rows, 2);
      row = first_row + (is_k_major ? first_line : 0);
      depth = t.first_step * step_depth + (is_k_major ? 0 : first_line);
      batch = x.batch_pitch == 0 ? 0 : static_cast<int>(t.batch);
      boxes = is_k_major ? 1 : rows / box_side;
      offset = first_line * box_line_bytes;
    }

    WL_DEVICE void start(u32 tile, int step, phase_barrier done) const {
      const int k = depth + step * step_depth;
      WL_NO_UNROLL
      for (int box = 0; box < boxes; ++box)
        start_box_load(tile + offset + box * box_bytes, map, is_k_major ? k : row + box * box_side,
                       is_k_major ? row : k, batch, done, blocks);
    }
  };

  WL_DEVICE void load_pass(const product_tile& t, int pass, bool loads_boxes, turn& at) const {
    const box_loads left(given_.left[t.residue + pass], p_.left, t, t.row, shape::rows, 1, 0);
    box_loads right(given_.right[pass], p_.right, t, t.column, Columns, p_.cluster, rank_in_cluster());
    right.depth -= t.head;
    raw_loader<raw_loaders, 2> raw(p_.left, t.batch, t.row, t.first_step, threadIdx.x % raw_loaders);
    WL_NO_UNROLL
    for (int step = 0; step < t.steps; ++step, at.advance()) {
      if (loads_boxes) vacant(at).await(at.parity ^ 1);
      if (loads_boxes && is_elected()) {
        loaded(at).arrive_announcing((Columns + (p_.left.is_aligned ? shape::rows : 0)) * box_line_bytes);
        if (p_.left.is_aligned) left.start(left_tile(at), step, loaded(at));
        right.start(right_tile(at), step, loaded(at));
      }
      if (p_.left.is_aligned) continue;
      raw_vacant(at).await(at.parity ^ 1);
      if (raw.start_next(left_tile(at))) __threadfence_block();
      loaded(at).arrive_after_chunk_copies();
    }
  }

  WL_DEVICE void load_tiles(bool loads_boxes) const {
    turn at;
    for_each_tile([&](const product_tile& t, round) {
      WL_NO_UNROLL
      for (int pass = 0; pass < p_.passes; ++pass) load_pass(t, pass, loads_boxes, at);
    });
    // The other block must not arrive at a barrier of one that has ended.
    for (int i = 0; i < shape::stages && p_.cluster > 1 && loads_boxes; ++i, at.advance())
      vacant(at).await(at.parity ^ 1);
  }

  using sums_type = warp_sums<Columns / 16>;

  WL_DEVICE void multiply_tiles(u32 warp) const {
    sums_type sums;
    sums.top = static_cast<int>(warp * 16);
    sums.left = 0;
    turn at;
    for_each_tile([&](const product_tile& t, round r) {
      if (t.head != 0) clear_heads(t, at);
      p_.right.is_k_major ? multiply<true>(t, sums, at) : multiply<false>(t, sums, at);
      p_.c_is_transposed ? put<true>(t, sums, r) : put<false>(t, sums, r);
    });
  }

  template <bool RightIsKMajor>
  WL_DEVICE void multiply(const product_tile& t, sums_type& sums, turn& at) const {
    if (!p_.left.is_aligned) return multiply_raw<RightIsKMajor>(t, sums, at);
    if (p_.left.is_k_major) return multiply_boxes<true, RightIsKMajor>(t, sums, at);
    if constexpr (RightIsKMajor) {
      multiply_boxes<false, true>(t, sums, at);
    } else {
      multiply_in_passes(t, sums, at);
    }
  }

  // `tiling::passes` has the picture. Before each pass, the sums have moved left by its share of a chunk.
  WL_DEVICE void multiply_in_passes(const product_tile& t, sums_type& sums, turn& at) const {
    WL_NO_UNROLL
    for (int pass = 0, moves = 0;;) {
      multiply_boxes<false, false>(t, sums, at, pass);
      if (++pass == p_.passes) return;
      WL_NO_UNROLL
      do move_sums_left(sums.of);
      while (++moves * p_.passes < pass * longest_period);
    }
  }

  // `left` gives the left operand's squares. At step 0 the sums start afresh.
  template <bool RightIsKMajor, class Left>
  WL_DEVICE void multiply_step(sums_type& sums, int step, turn& at, const Left& left) const {
    const auto right = boxed<RightIsKMajor>::at(right_tile(at));
    open_warpgroup_products();
    WL_UNROLL
    for (int s = 0; s < step_depth / 16; ++s)
      start_warpgroup_product<T>(sums.of, left(s), right.from(s), s > 0 ? 1 : step);
    commit_warpgroup_products();
    await_warpgroup_products(sums.of);
    if (threadIdx.x % 32 < p_.cluster) vacant(at).arrive_in(threadIdx.x % 32);
    at.advance();
  }

  template <bool LeftIsKMajor, bool RightIsKMajor>
  WL_DEVICE void multiply_boxes(const product_tile& t, sums_type& sums, turn& at, int pass = 0) const {
    int step = 0;
    WL_NO_UNROLL
    do {
      const auto left = boxed<LeftIsKMajor>::at(left_tile(at) + sums.top / box_side * box_bytes);
      loaded(at).await(at.parity);
      const int steps_before = step | pass;  // Only whether it is 0 matters.
      multiply_step<RightIsKMajor>(sums, steps_before, at, [&](int s) { return left.from(s); });
    } while (++step < t.steps);
  }

  // What comes before a peeled row in its first chunk meets zeros of the right operand, but NaN times 0 is
  // NaN.
  WL_DEVICE void clear_heads(const product_tile& t, turn at) const {
    const u32 half = threadIdx.x / warpgroup_threads, row = threadIdx.x % warpgroup_threads / 2;
    const address first = left_tile(at) + half * box_bytes + row * box_line_bytes + row % 8 * chunk_bytes;
    loaded(at).await(at.parity);
    WL_NO_UNROLL
    for (int i = static_cast<int>(threadIdx.x % 2); i < t.head; i += 2)
      store_words<half_bytes, space::shared>(first + i * half_bytes, {});
    publish_boxes();
    sync_some(first_multiplier_name + half, warpgroup_threads);
  }

  // While one warpgroup reads its rows, the other has the tensor cores.
  template <bool RightIsKMajor>
  WL_DEVICE void multiply_raw(const product_tile& t, sums_type& sums, turn& at) const {
    const operand_reader reader(p_.left.is_k_major, false, p_.left.at_step(t.batch, t.row, 0),
                                sums.top % step_depth, threadIdx.x % 32);
    int step = 0;
    WL_NO_UNROLL
    do {
      loaded(at).await(at.parity);
      row_fragments rows = reader.read(left_tile(at) + sums.top / step_depth * raw_square::bytes);
      const int depth = p_.depth - (t.first_step + step) * step_depth;
      if (depth < step_depth) rows.keep_first(depth, threadIdx.x);
      raw_vacant(at).arrive();
      multiply_step<RightIsKMajor>(sums, step, at, [&](int s) { return rows.squares[s]; });
    } while (++step < t.steps);
  }

  template <bool IsTransposed>
  WL_DEVICE void put(const product_tile& t, sums_type& sums, round r) const {
    const typename shape::template results<IsTransposed> results(result_memory(), p_, t);
    if (p_.partials.data != nullptr) return results.write_partial(sums);
    results_vacant().await(r.parity);
    if (p_.beta != 0) {
      results.add_old_values(sums);
      sync_some(multipliers_name, multipliers);
    }
    results.put(sums, given_.epilogue);
    if (multipliers_write(t, r)) {
      sync_some(multipliers_name, multipliers);
      results.write(threadIdx.x, multipliers);
    }
    results_put().arrive();
  }

  template <bool IsTransposed>
  WL_DEVICE void write_tiles() const {
    const u32 thread = threadIdx.x - multipliers - loaders();
    for_each_tile([&](const product_tile& t, round r) {
      const typename shape::template results<IsTransposed> results(result_memory(), p_, t);
      results.prepare(thread, writers());
      results_vacant().arrive();
      results.prefetch_ends(thread, writers());
      results_put().await(r.parity);
      if (!multipliers_write(t, r)) results.write(thread, writers());
      if (p_.beta != 0) sync_some(writers_name, writers());
    });
  }

  const hopper_arguments<Epilogue>& given_;
  const tiled_product& p_;
  u32 shared_;
};

#endif

namespace {  // Each unit has its own: see launch/launcher.cuh.

// Compiled for any other target it is empty, which its launch bound tells the host.
template <class T, int Columns, class Epilogue>
__global__ void __launch_bounds__(WL_HAS_WARPGROUPS ? hopper_shape<T, Columns>::threads : 32, 1)
    hopper_kernel([[maybe_unused]] const __grid_constant__ hopper_arguments<Epilogue> given) {
#if WL_HAS_WARPGROUPS
  hopper_block<T, Columns, Epilogue>(given).run();
#endif
}

}  // namespace
}  // namespace wl::detail
