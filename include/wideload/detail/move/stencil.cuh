// Long contiguous rows whose inputs overlap, as the five views of a stencil do.
//
// Few of a thread's bytes come from DRAM, and the rest from L1, so shifting a vector together for every input
// costs more than the memory does. Here a thread takes every 32nd element, each one load at a fixed offset.
#pragma once

#include "../launch/profile.cuh"
#include "vectors.cuh"

namespace wl::detail {

template <class Job>
inline constexpr bool may_be_stencil = Job::has_vectors && Job::inputs > 2 && Job::input_bytes <= 64;

// For a layout with long rows that are contiguous in the destination.
template <int Operands>
bool is_stencil(const strided_layout<Operands>& layout) {
  int repeats = 0;  // Inputs that walk an earlier one's memory, in step with it.
  for (int later = 1; later < Operands; ++later) {
    if (!layout.has_contiguous_rows(later) || layout.element_bytes[later] < 2) return false;
    bool is_repeat = false;
    for (int earlier = 1; earlier < later; ++earlier) {
      const auto in_step = [&](const auto& d) { return d.stride[earlier] == d.stride[later]; };
      const byte_range a = layout.range(earlier), b = layout.range(later);
      is_repeat |= a.begin < b.end && b.begin < a.end && std::all_of(layout.begin(), layout.end(), in_step);
    }
    repeats += is_repeat ? 1 : 0;
  }
  return 2 * repeats > Operands - 1;
}

template <class Job>
class stencil_move {
  static constexpr int operands = Job::operands;
  static constexpr int size = sizeof(typename Job::output);
  // As many as fit some 40 registers.
  static constexpr int per_thread = greatest(1, 40 / greatest(Job::inputs, Job::input_bytes / 4));

 public:
  stencil_move(const strided_layout<operands>& layout, const Job& job, const device_profile& profile)
      : job_(job),
        length_(static_cast<int>(layout.row_length())),
        ahead_(static_cast<int>(profile.prefetch_bytes())),
        end_(layout.range(1).end),
        slots_(layout, divide_up(length_ + sector_bytes / size, warp_threads * per_thread) * warp_threads,
               patch_of(layout)) {}

  u32 blocks() const { return static_cast<u32>(divide_up(slots_.slots(), block_threads)); }

  WL_HOST_DEVICE void operator()(u32 block, u32 thread) const {
    run(block * block_threads + thread, std::make_index_sequence<Job::inputs>{});
  }

 private:
  template <size_t I>
  using input = typename Job::template input<I>;

  // A warp to a row, so that a block shares the rows above and below.
  static patch patch_of(const strided_layout<operands>& layout) {
    return layout.elements() >= layout.row_length() * warp_threads ? patch{1, log2_of(warp_threads)}
                                                                   : patch{};
  }

  template <size_t... I>
  WL_HOST_DEVICE void run(u32 slot, std::index_sequence<I...>) const {
    offsets<operands> rows[1];
    int column[1];
    slots_.find(slot, rows, column);
    await_earlier_kernels();
    if (column[0] < 0) return;
    const addresses<operands> starts = slots_.origin() + rows[0];
    const u64(&row)[operands] = starts.of;
    // Counted from the destination's sector, so that warps do not share one.
    const int first = (column[0] & -warp_threads) * per_thread + (column[0] & (warp_threads - 1)) -
                      static_cast<int>(row[0] % sector_bytes / size);
    const auto exists = [&](int i) {
      return static_cast<u32>(first + i * warp_threads) < static_cast<u32>(length_);
    };
    const auto at = [&](int operand, int i, index_t bytes) {
      return global_address(row[operand] + first * bytes) + i * warp_threads * bytes;
    };

    zipped<words<sizeof(input<I>)>...> loaded[per_thread] = {};
    WL_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      if (!exists(i)) continue;
      loaded[i] = wl::zip(load_in_pieces<sizeof(input<I>), piece_bytes<input<I>>, space::global>(
          at(I + 1, i, sizeof(input<I>)))...);
    }
    // The new bytes among all those loads are too few to keep DRAM busy.
    const u64 later = row[1] + index_t{column[0]} * per_thread * sizeof(input<0>) + ahead_;
    if (later < end_) prefetch_to_l2(global_address(later));
    WL_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      if (!exists(i)) continue;
      store_words<size, space::global>(at(0, i, size),
                                       loaded[i].apply([&](const words<sizeof(input<I>)>&... bits) {
                                         return job_.template apply<1>(0, 1, bits...);
                                       }));
    }
  }

  Job job_;
  int length_;
  int ahead_;
  u64 end_;
  slot_finder<operands, most_vector_rank - 1> slots_;
};

}  // namespace wl::detail
