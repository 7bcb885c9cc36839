// Any layout and any types, with neighbouring threads on neighbouring elements of the destination. It serves
// where gaps leave nothing wider to move, and where the launch takes longer than the work.
#pragma once

#include "slots.cuh"

namespace wl::detail {

template <class Job>
class element_move {
  static constexpr int operands = Job::operands;
  using output = typename Job::output;

 public:
  // Towards the 16 bytes in flight that DRAM needs of a thread.
  static constexpr int per_thread = Job::input_bytes >= 16 ? 1 : Job::input_bytes >= 8 ? 2 : 4;

  element_move(const strided_layout<operands>& layout, const Job& job, patch shape)
      : job_(job),
        length_(static_cast<int>(layout.row_length())),
        stride_(offsets<operands>::from(layout.dimensions[0].stride)),
        slots_(layout, layout.row_length(), shape) {}

  u32 blocks() const { return static_cast<u32>(divide_up(slots_.slots(), block_threads * per_thread)); }
  const void* end_of_use() const { return slots_.end_of_use(); }

  WL_HOST_DEVICE void operator()(u32 block, u32 thread, const addresses<operands>& shift = {}) const {
    run(block * (block_threads * per_thread) + thread, slots_.origin() + shift,
        std::make_index_sequence<Job::inputs>{});
  }

 private:
  template <size_t I>
  using input = typename Job::template input<I>;

  template <size_t... I>
  WL_HOST_DEVICE void run(u32 first_slot, const addresses<operands>& origin,
                          std::index_sequence<I...>) const {
    offsets<operands> in_view[per_thread];
    int column[per_thread];
    slots_.find(first_slot, in_view, column);
    addresses<operands> at[per_thread];
    WL_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      if (column[i] >= length_) column[i] = -1;
      in_view[i].add(stride_, column[i]);
      at[i] = origin + in_view[i];
    }
    await_earlier_kernels();
    if constexpr (Job::looks_up) job_.look_up(at, column);

    zipped<words<sizeof(input<I>)>...> loaded[per_thread] = {};
    WL_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      if (column[i] < 0) continue;
      loaded[i] = wl::zip(load_in_pieces<sizeof(input<I>), piece_bytes<input<I>>, space::global>(
          global_address(at[i].of[I + 1]))...);
    }
    WL_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      if (column[i] < 0) continue;
      const auto result = loaded[i].apply(
          [&](const words<sizeof(input<I>)>&... bits) { return job_.template apply<1>(0, 1, bits...); });
      store_in_pieces<piece_bytes<output>, space::global>(global_address(at[i].of[0]), result);
    }
  }

  Job job_;
  int length_;
  offsets<operands> stride_;
  slot_finder<operands, max_view_rank> slots_;
};

}  // namespace wl::detail
