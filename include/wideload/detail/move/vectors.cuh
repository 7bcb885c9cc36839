// Straight from the inputs to a destination with contiguous rows. A thread owns an aligned vector of it, and
// shifts each input's together from the two aligned pieces that cover it.
#pragma once

#include "slots.cuh"

namespace wl::detail {

// One that is not contiguous along the rows, or is near an end of its memory, is read element by element.
class vector_input {
 public:
  vector_input() = default;
  template <int Operands>
  vector_input(const strided_layout<Operands>& layout, int operand, int lanes)
      : stride_(static_cast<int>(layout.dimensions[0].stride[operand])) {
    const u64 bytes = static_cast<u64>(lanes) * layout.element_bytes[operand];
    const byte_range range = layout.range(operand);
    const u64 end = range.end & (0 - bytes);
    first_wide_ = (range.begin + bytes - 1) & (0 - bytes);
    if (layout.has_contiguous_rows(operand) && end > first_wide_)
      wide_starts_ = end - bytes - first_wide_ + 1;
  }

  // The vector at element `first` of the row that lies `shift` past `row`. Its lanes outside the row hold
  // anything.
  template <class T, int Lanes>
  WL_HOST_DEVICE piece_pair<sizeof(T) * Lanes, alignof(T)> load(u64 row, u64 shift, int first,
                                                                int length) const {
    constexpr int size = sizeof(T);
    const u64 at = row + first * index_t{size};
    if (is_wide(at)) {
      return read_pieces_at<size * Lanes, alignof(T), space::global>(
          global_address(at + shift), greatest(-first, 0) * size, least(length - first, Lanes) * size);
    }
    // Repeating the row's first or last element is cheaper than leaving lanes out.
    words<size> lanes[Lanes];
    WL_UNROLL
    for (int i = 0; i < Lanes; ++i) {
      const int element = greatest(least(first + i, length - 1), 0);
      lanes[i] = load_in_pieces<size, piece_bytes<T>, space::global>(
          stepped(global_address(row + shift), element, stride_));
    }
    piece_pair<size * Lanes, alignof(T)> result{};
    WL_UNROLL
    for (int i = 0; i < Lanes; ++i) merge_piece(result.low, i * size, lanes[i]);
    return result;
  }

 private:
  // Whether a vector there is contiguous, and the aligned pieces around it lie within the view.
  WL_HOST_DEVICE bool is_wide(u64 at) const { return at - first_wide_ < wide_starts_; }

  int stride_ = 0;
  u64 first_wide_ = 0;
  u64 wide_starts_ = 0;
};

// More would lengthen the kernel's parameters, and with them every small copy.
inline constexpr int most_vector_rank = 8;

// Counting a long row's slots from its sector keeps two warps from each writing half of one.
inline int row_alignment(index_t row_bytes, int vector_bytes) {
  return row_bytes >= 256 ? sector_bytes : vector_bytes;
}

template <int Operands>
index_t vectors_per_row(const strided_layout<Operands>& layout, int lanes) {
  const int bytes = lanes * layout.element_bytes[0];
  const index_t row_bytes = layout.row_length() * layout.element_bytes[0];
  const int alignment = row_alignment(row_bytes, bytes);
  return round_up(greatest_phase(layout.origin[0], layout.stride_bits(0, 1), alignment) + row_bytes,
                  alignment) /
         bytes;
}

template <class Job>
class vector_move {
  static constexpr int operands = Job::operands;
  static constexpr int lanes = Job::lanes;
  static constexpr int size = sizeof(typename Job::output);
  static constexpr int bytes = size * lanes;
  // Enough that a thread has 16 bytes of loads in flight, which is what DRAM needs.
  static constexpr int per_thread = least(4, greatest(1, chunk_bytes / greatest(1, lanes* Job::input_bytes)));

 public:
  vector_move(const strided_layout<operands>& layout, const Job& job, patch shape)
      : job_(job),
        length_(static_cast<int>(layout.row_length())),
        phase_mask_(row_alignment(layout.row_length() * size, bytes) - 1),
        slots_(layout, vectors_per_row(job.reach(layout), lanes), shape) {
    for (int i = 0; i < Job::inputs; ++i) inputs_[i] = vector_input(job.reach(layout), i + 1, lanes);
  }

  u32 blocks() const { return static_cast<u32>(divide_up(slots_.slots(), block_threads * per_thread)); }
  const void* end_of_use() const { return slots_.end_of_use(); }

  WL_HOST_DEVICE void operator()(u32 block, u32 thread, const addresses<operands>& shift = {}) const {
    run(block * (block_threads * per_thread) + thread, shift, std::make_index_sequence<Job::inputs>{});
  }

 private:
  template <size_t I>
  using loaded =
      piece_pair<sizeof(typename Job::template input<I>) * lanes, alignof(typename Job::template input<I>)>;

  // Lanes [begin, end) of the vector at `dst`.
  template <size_t... I>
  struct work {
    address dst;
    int begin;
    int end;
    zipped<loaded<I>...> inputs;
  };

  template <size_t... I>
  WL_HOST_DEVICE void run(u32 first_slot, const addresses<operands>& shift, std::index_sequence<I...>) const {
    offsets<operands> in_view[per_thread];
    int column[per_thread];
    slots_.find(first_slot, in_view, column);
    addresses<operands> row[per_thread];
    WL_UNROLL
    for (int i = 0; i < per_thread; ++i) row[i] = slots_.origin() + in_view[i];
    await_earlier_kernels();
    if constexpr (Job::looks_up) job_.look_up(row, column);

    work<I...> batch[per_thread] = {};
    WL_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      const int first = column[i] * lanes - static_cast<int>((row[i].of[0] & phase_mask_) / size);
      work<I...>& w = batch[i];
      w.dst = global_address(row[i].of[0] + shift.of[0] + first * index_t{size}) & (0 - address{bytes});
      w.begin = greatest(-first, 0);
      w.end = least(length_ - first, lanes);
      if (w.begin >= w.end) continue;
      w.inputs = wl::zip(inputs_[I].template load<typename Job::template input<I>, lanes>(
          row[i].of[I + 1], shift.of[I + 1], first, length_)...);
    }
    WL_UNROLL
    for (const work<I...>& w : batch) {
      if (w.begin >= w.end) continue;
      store(w.dst, w.begin, w.end, w.inputs.apply([&](const loaded<I>&... pairs) {
        return job_.template apply<lanes>(w.begin, w.end, pairs.bits()...);
      }));
    }
  }

  WL_HOST_DEVICE static void store(address dst, int begin, int end, const words<bytes>& bits) {
    if (lanes == 1 || end - begin == lanes) {
      store_words<bytes, space::global>(dst, bits);
    } else if constexpr (bytes == chunk_bytes) {
      store_part<size>(chunk_at<space::global>(dst), bits, begin * size, end * size);
    } else {
      WL_UNROLL
      for (int i = 0; i < lanes; ++i) {
        if (i >= begin && i < end)
          store_words<size, space::global>(dst + i * size, piece_of<size>(bits, i * size));
      }
    }
  }

  Job job_;
  int length_;
  u32 phase_mask_;
  vector_input inputs_[greatest(Job::inputs, 1)];
  slot_finder<operands, most_vector_rank - 1> slots_;
};

}  // namespace wl::detail
