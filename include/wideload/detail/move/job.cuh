// What the engine does with the elements that it moves. Its kernels deal in bits, and leave types to a job.
#pragma once

#include <utility>

#include "../../access.cuh"
#include "../launch/body.cuh"
#include "../layout/indexer.cuh"
#include "../layout/strided.cuh"
#include "../vec/element.cuh"
#include "../zip.cuh"

namespace wl::detail {

// The widest piece in which an element can be moved, wherever it is.
template <class T>
inline constexpr int piece_bytes = grain_of<T, alignof(T)>;

// A thread that moves a struct in pieces makes L1 pass over all of it again for each further piece.
template <class T>
inline constexpr int scattered_bytes_of = (int{sizeof(T)} / piece_bytes<T> - 1) * least<int>(sizeof(T), 128);

// <tuple> would add a twentieth to the time that a unit with a copy takes to compile.
template <size_t I, class First, class... Rest>
struct nth : nth<I - 1, Rest...> {};
template <class First, class... Rest>
struct nth<0, First, Rest...> {
  using type = First;
};

// The function of a copy.
struct same_bits {};

// The operands of its layout are the destination, then the inputs.
template <class Function, class Dst, class... Inputs>
struct job {
  static constexpr int inputs = sizeof...(Inputs);
  static constexpr int operands = 1 + inputs;
  static constexpr int input_bytes = (0 + ... + sizeof(Inputs));
  static constexpr float scattered_bytes = (scattered_bytes_of<Dst> + ... + scattered_bytes_of<Inputs>);
  static constexpr bool looks_up = false;
  static constexpr bool has_vectors = have_vectors<Dst, Inputs...>;
  static constexpr int lanes = common_lanes<Dst, Inputs...>();

  using output = Dst;
  template <size_t I>
  using input = typename nth<I, Inputs..., void>::type;

  Function function;

  // The results in lanes [begin, end). The function sees no other lane.
  template <int Lanes>
  WL_HOST_DEVICE words<sizeof(Dst) * Lanes> apply([[maybe_unused]] int begin, [[maybe_unused]] int end,
                                                  const words<sizeof(Inputs) * Lanes>&... bits) const {
    if constexpr (is_same<Function, same_bits>) {
      return (bits, ...);
    } else if (end - begin == Lanes) {
      return map_lanes<Dst, Lanes>(function, 0, Lanes, copy_bits<vec<Inputs, Lanes>>(bits)...);
    } else {
      return map_lanes<Dst, Lanes>(function, begin, end, copy_bits<vec<Inputs, Lanes>>(bits)...);
    }
  }

  // The layout of all that the job may touch.
  static const strided_layout<operands>& reach(const strided_layout<operands>& layout) { return layout; }
  // Not if elements that follow each other in a row of the layout may not do so in memory.
  static bool suits_vectors(const strided_layout<operands>& /*layout*/) { return true; }
};

template <int Unit>
using copy_job = job<same_bits, vec<u8, Unit>, vec<u8, Unit>>;

}  // namespace wl::detail
