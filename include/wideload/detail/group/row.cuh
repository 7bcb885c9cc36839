// What wl::for_each_row gives its function.
#pragma once

#include "../../group/fragment.cuh"
#include "../../group/range.cuh"
#include "cells.cuh"
#include "runs.cuh"
#include "whole_blocks.cuh"

namespace wl::detail {

// Who takes a row: a few lanes, whose warp moves all its rows as one range through shared memory; a few lanes
// by themselves, with three vectors each or with four; or one block or more, which have fewer registers if
// they are large.
enum class row_form { staged, lanes_of_three, lanes, blocks, large_blocks };

inline constexpr int row_block_threads = 128;  // In the forms with lanes.
inline constexpr int row_vectors = 4;  // With more, a softmax's floats would not fit a thread's registers.
inline constexpr int staged_elements = 24;
inline constexpr int fewest_odd_lanes = 4;  // The ends of an odd row need this many.

// Rows, and which rows that lie further on are asked for early.
struct row_extents {
  index_t rows;
  int width;
  int ahead;
};

#ifdef __CUDACC__

template <class T, row_form Form>
class row {
  using group_type = conditional<Form >= row_form::blocks, whole_blocks, some_lanes>;
  static constexpr int lanes = common_lanes<T>();
  static constexpr int edges =
      greatest(2 * lanes / (Form >= row_form::blocks ? warp_threads : fewest_odd_lanes), 1);
  using deal_type = conditional<Form == row_form::staged, deal_of_runs<staged_elements>,
                                deal<lanes, Form == row_form::lanes_of_three ? 3 : row_vectors, edges>>;

 public:
  const group_type group;
  const index_t index;
  const int width;

  WL_DEVICE row(group_type its_group, index_t its_index, const row_extents& extents)
      : group(its_group),
        index(its_index),
        width(extents.width),
        rows_(extents.rows),
        ahead_(extents.ahead) {}

  // This row of a matrix whose rows are `pitch` elements apart.
  template <class U>
  WL_DEVICE auto load(const U* matrix, index_t pitch) const {
    const auto source = source_at(global(matrix) + index * pitch);
    return load_from(deal_type(group, source, width), matrix, pitch);
  }
  template <class U>
  WL_DEVICE auto load(const U* matrix) const {
    return load(matrix, width);
  }

  // The same, in the threads and lanes of another fragment.
  template <class V, class U>
  WL_DEVICE auto load_like(const fragment<V, deal_type>& like, const U* matrix, index_t pitch) const {
    return load_from(like.deal, matrix, pitch);
  }
  template <class V, class U>
  WL_DEVICE auto load_like(const fragment<V, deal_type>& like, const U* matrix) const {
    return load_like(like, matrix, width);
  }

  template <class U, class V>
  WL_DEVICE void store(U* matrix, const fragment<V, deal_type>& x, index_t pitch) const {
    if constexpr (Form == row_form::staged) {
      if (is_warps_call(matrix, pitch)) {
        const auto rows = rows_of_warp(matrix);
        store_fragment(rows.staged + rows.own, x);
        __syncwarp();
        rows.copy(destination_at(rows.first), source_at(rows.staged));
        return __syncwarp();
      }
    }
    store_fragment(global(matrix) + index * pitch, x);
  }
  template <class U, class V>
  WL_DEVICE void store(U* matrix, const fragment<V, deal_type>& x) const {
    store(matrix, x, width);
  }

 private:
  // The rows of this warp, and room for them that is aligned as they are.
  template <class U>
  struct warp_rows {
    ptr<U, space::global> first;
    ptr<remove_const<U>, space::shared> staged;
    int own;
    int elements;

    template <class To, class From>
    WL_DEVICE void copy(To to, From from) const {
      const auto split = split_range<common_lanes<typename To::element>()>(elements, to);
      walk<batch_for(1)>(some_threads<fixed_count<warp_threads>>{own_lane()}, split, copier<To>{to},
                         reader<From>{from, 0});
    }
  };

  // Whether a whole warp is here for packed rows of one matrix. The function may leave some rows out.
  WL_DEVICE bool is_warps_call(const void* matrix, index_t pitch) const {
    if (__activemask() != ~0U) return false;
    const auto own = reinterpret_cast<unsigned long long>(matrix);
    return __all_sync(~0U, __shfl_sync(~0U, own, 0) == own && pitch == width);
  }

  template <int Bytes>
  WL_DEVICE static u8* room() {
    __shared__ chunk of_warp[row_block_threads / warp_threads][2 * staged_elements * Bytes + 1]
        __attribute__((aligned(16)));
    return reinterpret_cast<u8*>(of_warp[threadIdx.x / warp_threads]);
  }

  template <class U>
  WL_DEVICE warp_rows<U> rows_of_warp(U* matrix) const {
    const int threads_log2 = __ffs(group.size()) - 1;
    const int before = static_cast<int>(own_lane()) >> threads_log2;
    const auto first = global(matrix) + (index - before) * width;
    u8* staged = room<sizeof(U)>() + source_at(first).template phase<chunk_bytes>(0);
    return {first, proved<space::shared, alignof(U)>(reinterpret_cast<remove_const<U>*>(staged)),
            before * width, (warp_threads >> threads_log2) * width};
  }

  // A block's rows are few bytes, and it loads nothing while it computes. So it asks for those of a later
  // block.
  template <class U>
  WL_DEVICE void prefetch_later_rows(const U* matrix) const {
    const int rows = Form >= row_form::blocks ? 1 : row_block_threads / group.size();
    if (ahead_ == 0 || index + ahead_ + rows >= rows_) return;
    const u32 blocks = Form >= row_form::blocks ? blocks_in_cluster() : 1;
    const u32 share = rows * width * sizeof(U) / blocks;
    const address first = address_in<space::global>(matrix + (index + ahead_) * width) +
                          (Form >= row_form::blocks ? block_in_cluster() * share : 0);
    if (share >= chunk_bytes)
      prefetch_chunks(start_of_chunk(first + chunk_bytes - 1), share / chunk_bytes * chunk_bytes);
  }

  template <class U>
  WL_DEVICE auto load_from(const deal_type& dealt, const U* matrix, index_t pitch) const {
    if (threadIdx.x == 0 && pitch == width) prefetch_later_rows(matrix);
    if constexpr (Form == row_form::staged) {
      if (is_warps_call(matrix, pitch)) {
        const auto rows = rows_of_warp(matrix);
        rows.copy(destination_at(rows.staged), source_at(rows.first));
        __syncwarp();
        const auto loaded = load_dealt(dealt, source_at(rows.staged + rows.own));
        __syncwarp();
        return loaded;
      }
    }
    return load_dealt(dealt, source_at(global(matrix) + index * pitch));
  }

  index_t rows_;
  int ahead_;
};

#endif

}  // namespace wl::detail
