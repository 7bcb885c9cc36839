// What one thread of a transform does. Both bodies run on the CPU too, for tests.
#pragma once

#include <utility>

#include "../../access.cuh"
#include "../vec/element.cuh"
#include "../zip.cuh"
#include "slots.cuh"

namespace wl::detail {

// Slots for each thread: enough that it has 16 bytes of loads in flight, which is what DRAM needs.
constexpr int slots_per_thread(int input_bytes) { return input_bytes >= 16 ? 1 : input_bytes >= 8 ? 2 : 4; }

template <class T>
WL_HOST_DEVICE words<sizeof(T)> load_global(u64 at) {
  return load_in_pieces<sizeof(T), grain_of<T, alignof(T)>, space::global>(global_address(at));
}

// An input of vector_transform.
class vector_input {
 public:
  vector_input() = default;
  template <int Operands>
  vector_input(const strided_layout<Operands>& layout, int operand, int lanes)
      : stride_(layout.dimensions[0].stride[operand]) {
    const u64 bytes = static_cast<u64>(lanes) * layout.element_bytes[operand];
    const byte_range range = layout.range(operand);
    const u64 end = range.end & (0 - bytes);
    first_wide_ = (range.begin + bytes - 1) & (0 - bytes);
    if (layout.has_contiguous_rows(operand) && end > first_wide_)
      wide_starts_ = end - bytes - first_wide_ + 1;
  }

  // Lanes [begin, end) of the vector at element `first` of a row. The others may hold bytes of the gaps.
  template <class T, int Lanes>
  WL_HOST_DEVICE auto load(u64 row, int first, int begin, int end) const {
    constexpr int bytes = sizeof(T) * Lanes;
    u64 at = row + first * stride_;
    loaded_vector<T, Lanes, alignof(T)> result{};
    if (at - first_wide_ < wide_starts_) {
      const address low = global_address(at) & (0 - address{bytes});
      result.phase = static_cast<int>(at & (bytes - 1));
      result.low = load_words<bytes, space::global>(low);
      if (result.phase != 0) result.high = load_words<bytes, space::global>(low + bytes);
    } else {
      words<sizeof(T)> lanes[Lanes] = {};
      // Stepping one address takes fewer registers than computing each, which lets more blocks run at once.
      WL_UNROLL
      for (int i = 0; i < Lanes; ++i, at += stride_) {
        if (i >= begin && i < end) lanes[i] = load_global<T>(at);
      }
      WL_UNROLL
      for (int i = 0; i < Lanes; ++i) merge_piece(result.low, i * sizeof(T), lanes[i]);
    }
    return result;
  }

 private:
  index_t stride_ = 0;
  // The addresses at which a vector is contiguous, and the aligned pieces around it lie within the view.
  u64 first_wide_ = 0;
  u64 wide_starts_ = 0;
};

// For a destination with contiguous rows. A slot is an aligned vector of it.
template <class Function, class Dst, class... Inputs>
class vector_transform {
  static constexpr int operands = 1 + sizeof...(Inputs);
  static constexpr int lanes = common_lanes<Dst, Inputs...>();
  static constexpr int bytes = sizeof(Dst) * lanes;
  static constexpr int per_thread = slots_per_thread(lanes * (0 + ... + sizeof(Inputs)));

 public:
  static bool suits(const strided_layout<operands>& layout) {
    if (!layout.has_contiguous_rows(0) || !layout.is_aligned(0, sizeof(Dst))) return false;
    // Short rows that end inside vectors are mostly edges. On an H100, elements win at a length of 7.
    return layout.row_length() > 8 || slots_per_row(layout, bytes) * lanes == layout.row_length();
  }

  vector_transform(const strided_layout<operands>& layout, const Function& function)
      : function_(function),
        length_(static_cast<int>(layout.row_length())),
        // Counting from the row's sector keeps two warps from each writing half of one.
        phase_mask_((layout.row_length() * sizeof(Dst) >= 256 ? sector_bytes : bytes) - 1),
        slots_(layout, slots_per_row(layout, phase_mask_ + 1), 2) {
    for (int i = 1; i < operands; ++i) inputs_[i] = vector_input(layout, i, lanes);
  }

  u32 blocks() const { return slots_.blocks(per_thread); }

  WL_HOST_DEVICE void operator()(u32 block, u32 thread) const {
    run(block * (block_threads * per_thread) + thread, std::index_sequence_for<Inputs...>{});
  }

 private:
  static index_t slots_per_row(const strided_layout<operands>& layout, int alignment) {
    index_t strides = 0;
    for (int d = 1; d < layout.rank; ++d) strides |= layout.dimensions[d].stride[0];
    const int phase = greatest_phase(layout.origin[0], strides, alignment);
    return round_up(phase + layout.row_length() * index_t{sizeof(Dst)}, alignment) / bytes;
  }

  // Lanes [begin, end) of the vector at `dst`.
  struct work {
    address dst;
    int begin;
    int end;
    zipped<loaded_vector<Inputs, lanes, alignof(Inputs)>...> inputs;
  };

  template <size_t... I>
  WL_HOST_DEVICE void run(u32 first_slot, std::index_sequence<I...>) const {
    work batch[per_thread] = {};
    WL_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      const slot<operands> at = slots_.find(first_slot + i * block_threads);
      const int first = at.column * lanes - static_cast<int>((at.row[0] & phase_mask_) / sizeof(Dst));
      work& w = batch[i];
      w.dst = global_address(at.row[0] + first * index_t{sizeof(Dst)}) & (0 - address{bytes});
      w.begin = first < 0 ? -first : 0;
      w.end = !at.exists ? 0 : length_ - first < lanes ? length_ - first : lanes;
      if (w.begin >= w.end) continue;
      w.inputs =
          wl::zip(inputs_[I + 1].template load<Inputs, lanes>(at.row[I + 1], first, w.begin, w.end)...);
    }
    WL_UNROLL
    for (const work& w : batch) {
      if (w.begin < w.end) w.inputs.apply([&](const auto&... loaded) { finish(w, loaded.value()...); });
    }
  }

  WL_HOST_DEVICE void finish(const work& w, const vec<Inputs, lanes>&... values) const {
    if (w.end - w.begin == lanes) {
      store_words<bytes, space::global>(w.dst, map_lanes<Dst, lanes>(function_, 0, lanes, values...));
    } else if constexpr (lanes > 1) {
      constexpr int size = sizeof(Dst);
      const auto bits = map_lanes<Dst, lanes>(function_, w.begin, w.end, values...);
      if constexpr (bytes == chunk_bytes) {
        store_part<size>(chunk_at<space::global>(w.dst), bits, w.begin * size, w.end * size);
      } else {
        WL_UNROLL
        for (int i = 0; i < lanes; ++i) {
          if (i < w.begin || i >= w.end) continue;
          store_words<size, space::global>(w.dst + i * size, piece_of<size>(bits, i * size));
        }
      }
    }
  }

  Function function_;
  int length_;
  u32 phase_mask_;
  vector_input inputs_[operands];  // Numbered as the operands are.
  slot_finder<operands> slots_;
};

// For any layout and any types. A slot is an element.
template <class Function, class Dst, class... Inputs>
class element_transform {
  static constexpr int operands = 1 + sizeof...(Inputs);
  static constexpr int per_thread = slots_per_thread((0 + ... + sizeof(Inputs)));

 public:
  element_transform(const strided_layout<operands>& layout, const Function& function)
      : function_(function), row_(layout.dimensions[0]), slots_(layout, layout.row_length(), 3) {}

  u32 blocks() const { return slots_.blocks(per_thread); }

  WL_HOST_DEVICE void operator()(u32 block, u32 thread) const {
    run(block * (block_threads * per_thread) + thread, std::index_sequence_for<Inputs...>{});
  }

 private:
  struct work {
    address dst;
    bool exists;
    zipped<loaded_element<Inputs>...> inputs;
  };

  template <size_t... I>
  WL_HOST_DEVICE void run(u32 first_slot, std::index_sequence<I...>) const {
    work batch[per_thread] = {};
    WL_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      const slot<operands> at = slots_.find(first_slot + i * block_threads);
      if (!at.exists || at.column >= row_.extent) continue;
      batch[i] = {global_address(at.row[0] + at.column * row_.stride[0]), true,
                  wl::zip(loaded_element<Inputs>{
                      load_global<Inputs>(at.row[I + 1] + at.column * row_.stride[I + 1])}...)};
    }
    WL_UNROLL
    for (const work& w : batch) {
      if (!w.exists) continue;
      w.inputs.apply([&](const auto&... loaded) {
        store_in_pieces<grain_of<Dst, alignof(Dst)>, space::global>(
            w.dst, map_lanes<Dst, 1>(function_, 0, 1, loaded.value()...));
      });
    }
  }

  Function function_;
  strided_dimension<operands> row_;
  slot_finder<operands> slots_;
};

// With its padding, a launch of this many elements has fewer than 2^31 slots.
inline constexpr index_t most_elements_per_launch = index_t{1} << 30;

// For a simplified layout. Stops once a launch has failed.
template <class Dst, class... Inputs, int Operands, class Function, class Launcher>
void launch_transform(const strided_layout<Operands>& layout, const Function& function, Launcher& launcher,
                      index_t limit = most_elements_per_launch) {
  if (layout.rank == 0) return;
  for_each_part(layout, limit, [&](const strided_layout<Operands>& part) {
    if constexpr (have_vectors<Dst, Inputs...>) {
      using by_vectors = vector_transform<Function, Dst, Inputs...>;
      if (by_vectors::suits(part)) return launcher.launch(by_vectors(part, function));
    }
    return launcher.launch(element_transform<Function, Dst, Inputs...>(part, function));
  });
}

}  // namespace wl::detail
